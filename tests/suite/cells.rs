//! Cells that could be taken for something else.

use rbfront::prelude::*;

use crate::common::*;

fn table(content: impl AsRef<[u8]>) -> Table {
    Table::read(folder_with("table", content).path().join("table")).unwrap()
}

/// A table whose column `x` goes four times through some cells, and whose `y` is each one's place among them.
fn cycling(cells: &[&str]) -> String {
    csv("x,y", 4 * cells.len(), |row| format!("\"{}\",{}", cells[row % cells.len()], row % cells.len()))
}

fn x_of(content: impl AsRef<[u8]>) -> Values {
    read(content, &target_y()).unwrap().table().unwrap().columns().remove(0).1
}

fn line(samples: rbfront::Result<Samples>) -> Model {
    AutoFit::new().max_units(0).fit(&samples.unwrap()).unwrap().best().unwrap()
}

#[test]
fn a_boolean_is_a_number_however_it_is_spelled() {
    let spellings = [["false", "true"], ["FALSE", "TRUE"], ["0", "1"], ["0.0", "1.0"], ["False", "1"]];
    for trained in spellings {
        assert_eq!(x_of(cycling(&trained)), Values::Numbers([0.0, 1.0].repeat(4)));
        // As categories, they are what a model of version 0.2.0 holds.
        for dialect in [Dialect::new(), Dialect::new().category("x")] {
            let model = line(read(cycling(&trained), &target_y().dialect(dialect)));
            for new in &spellings {
                let answers = model.predict(&table(cycling(new))).unwrap();
                assert_close(&answers.numbers("y_predicted").unwrap(), &[0.0, 1.0].repeat(4), 1e-3);
                assert_eq!(flags(&answers), [false; 8], "{trained:?} {new:?}");
            }
        }
    }
    let model = line(read(include_bytes!("../tables/booleans.parquet"), &target_y()));
    assert_close(&predicted(&model, &[("x", &[0.5, 0.5]), ("on", &[0.0, 1.0])]), &[0.5, 3.5], 1e-3);
    assert_fails(read("x,y\n1.5,1\n2.5,2\nTRUE,3\n4.5,4\n", &target_y()), "\"TRUE\" is not a number");
}

#[test]
fn booleans_stay_words_where_they_are_given_back() {
    let text = cycling(&["TRUE", "FALSE", "TRUE", "1", "FALSE", "false"]);
    assert_eq!(read(&text, &Roles::new().target("x")).unwrap().classes().unwrap(), ["FALSE", "TRUE"]);
    assert_eq!(table(&text).to_csv(), text.replace('"', ""));
    let runs = table(csv("x,on,y", 8, |row| format!("{row},{},{}", row % 2 == 1, row % 2 * 9 + row)));
    let suggestion = Suggest::new("y").space(&Space::new().levels("on", &["false", "true"])).maximise().after(&runs);
    assert_eq!(suggestion.unwrap().runs().unwrap().columns()[1].1, Values::Text(vec!["true".into()]));
}

#[test]
fn symbols_keep_their_letter_case_and_words_do_not() {
    let as_text = |cells: &[&str]| Values::Text(cells.repeat(4).into_iter().map(String::from).collect());
    for symbols in [
        &["AA", "Aa", "aa", "NA"][..],
        &["A", "a", "?"],
        &["AA", "Aa", "aa", "BB", "Bb", "bb", "not typed"],
        &["AABB", "AaBb", "aabb", "--"],
        &["Co", "CO", "Ni"],
    ] {
        assert_eq!(x_of(cycling(symbols)), as_text(symbols));
    }
    for (typed, meant) in [
        (["No", "No", "no", "Yes", "Yes", "YES"], ["No", "No", "No", "Yes", "Yes", "Yes"]),
        (["M", "M", "m", "F", "F", "f"], ["M", "M", "M", "F", "F", "F"]),
    ] {
        assert_eq!(x_of(cycling(&typed)), as_text(&meant));
    }
    assert_eq!(x_of(cycling(&["Fe", "Cu"]).replacen("Fe", "fe", 1)), as_text(&["Fe", "Cu"]));
}

#[test]
fn a_labelled_row_is_a_total_only_if_its_numbers_are() {
    let runs = "pooling,width,seed,y\nmax,8,1,0.61\nmax,16,1,0.7\nmax,32,1,0.74\nmin,8,1,0.52\n";
    // The sums are 64, 4 and 2.57, and the means 16, 1 and 0.6425.
    for (below, rows) in [
        ("avg,8,1,0.55\navg,16,1,0.66\navg,32,1,0.71\n", 7),
        ("avg,16,1,0.64\navg,32,1,0.71\n", 6),
        ("sum,16,1,0.9\n", 5),
        ("all,48,1,0.8\n", 5),
        ("Total,64,4,2.57\n", 4),
        ("Total,56,,2.05\n", 4),
        ("Total,64,,0.68\n", 4),
        ("Mean,16,1,0.64\nSD,11.3,0,0.1\n", 4),
    ] {
        assert_eq!(read(format!("{runs}{below}"), &target_y()).unwrap().rows(), rows, "{below}");
    }
}

#[test]
fn the_centre_of_a_design_is_no_summary() {
    let runs = "load,u,v,y\nlow,1,10,14\nlow,1,50,18\nhigh,5,10,30\nhigh,5,50,35\navg,3,30,31\n";
    assert_eq!(read(runs, &target_y()).unwrap().rows(), 5);
}

#[test]
fn whole_days_are_a_duration_also_in_a_single_column() {
    let cells = ["1 day", "9 days", "23 days", "2 days 12:00:00"];
    assert_eq!(x_of(listing(&cells)), Values::Numbers(vec![1.0, 9.0, 23.0, 2.5]));
    assert_eq!(table(format!("x\n{}\n", cells.join("\n"))).names(), ["x"]);
}

/// A table with one row for each of the cells of `x`.
fn listing(cells: &[&str]) -> String {
    csv("x;y", cells.len(), |row| format!("{};{row}", cells[row]))
}

#[test]
fn numbers_in_two_units_are_refused_with_both_signs() {
    for (cells, words) in [
        (["$1.50", "50¢", "$2.00"], "\"50¢\" is in ¢, but other cells are in $"),
        (["1,5 €", "2,5 €", "3,5 CHF"], "is in CHF, but other cells are in €"),
        (["R$ 1", "$2", "R$ 3"], "is in $, but other cells are in R$"),
        (["5%", "£2", "7%"], "is in £, but other cells are in %"),
        (["1.50", "50¢", "2.00"], "\"1.50\" has no ¢"),
    ] {
        assert_fails(read(listing(&cells), &target_y()), words);
    }
    let dollars = listing(&["$1.50", "2.50", "$3.50", "$4.50"]);
    assert_eq!(x_of(&dollars), Values::Numbers(vec![1.5, 2.5, 3.5, 4.5]));
    let model = Model::from_json(&line(read(dollars, &target_y())).to_json().unwrap()).unwrap();
    assert_fails(model.predict(&table(listing(&["50¢", "75¢"]))), "is in ¢, but the model learned from cells in $");
    assert_close(&predicted(&model, &[("x", &[2.5])]), &[1.0], 1e-3);
}

#[test]
fn an_open_end_is_a_number_just_past_its_bound() {
    for (cells, numbers) in [
        ([">20", "20", "1", "<1"], [20.5, 20.0, 1.0, 0.5]),
        (["65+", "≥ 40", "30", "<=18"], [65.0, 40.0, 30.0, 18.0]),
        (["<0,05", "0,3", "1,5", "> 2,0"], [0.045, 0.3, 1.5, 2.05]),
        (["<1%", "5%", "50%", ">90%"], [0.005, 0.05, 0.5, 0.905]),
        (["<1e-4", "0.01", "-3", "<-5"], [5e-5, 0.01, -3.0, -5.5]),
    ] {
        let samples = read(listing(&cells), &target_y()).unwrap();
        assert_close(&samples.table().unwrap().numbers("x").unwrap(), &numbers, 1e-12);
        assert_noted(samples.notes(), &format!("such as {:?} as {}", cells[0], numbers[0]));
    }
    let model = line(read(listing(&["0", "1", "2", "3"]), &target_y()));
    assert_close(&model.predict(&table("x\n>2\n1\n")).unwrap().numbers("y_predicted").unwrap(), &[2.5, 1.0], 1e-3);
    assert!(matches!(x_of(cycling(&["1", "2", "3", ">3"])), Values::Text(levels) if levels[3] == ">3"));
    assert_fails(read(listing(&["1", ">2", "many", "2"]), &target_y()), "\"many\" is not a number");
}

#[test]
fn times_are_read_with_any_space_and_decimal_mark() {
    for (time, meant) in [
        ("18:30:05,25", " 18:30:05.25"),
        ("18:30:05,25+01:00", " 17:30:05.25"),
        ("06:30\u{202f}PM", " 18:30:00"),
        ("6:30:05\u{a0}p.m.", " 18:30:05"),
        ("\u{200e}18:30", " 18:30:00"),
    ] {
        let text = csv("x;y", 9, |row| format!("2024-01-1{row}\u{a0}{time};{row}"));
        assert_eq!(x_of(text), Values::Text((0..9).map(|row| format!("2024-01-1{row}{meant}")).collect()), "{time}");
    }
    let ends_of_days = x_of(listing(&["2024-01-31 23:00", "2024-01-31 24:00"]));
    assert_eq!(ends_of_days, Values::Text(vec!["2024-01-31 23:00:00".into(), "2024-02-01".into()]));
    let clocks = x_of(listing(&["6:00\u{202f}PM", "00:00:00,0", "24:00", "36:00"]));
    assert_eq!(clocks, Values::Numbers(vec![0.75, 0.0, 1.0, 1.5]));
}

#[test]
fn a_workbooks_hours_may_pass_24_and_its_dates_begin_in_1900() {
    let columns = table(include_bytes!("../tables/hours.xlsx")).columns();
    assert_eq!(columns[0].1, Values::Numbers(vec![0.5, 1.0, 1.25]));
    assert_eq!(columns[1].1, Values::Numbers(vec![1.5, 2.0, 70.0]));
    assert_eq!(columns[2].1, Values::Text(["1900-01-02", "1900-07-01", "1901-07-01"].map(String::from).into()));
}

#[test]
fn parquets_times_keep_their_units_and_their_years() {
    let durations = table(include_bytes!("../tables/durations.parquet"));
    for unit in ["s", "ms", "us", "ns"] {
        assert_eq!(durations.numbers(unit).unwrap(), [17.0, 0.25], "{unit}");
    }
    let far = Roles::new().target("x").apply(&table(include_bytes!("../tables/far-int96.parquet"))).unwrap();
    assert_eq!(far.table().unwrap().columns()[0].1, Values::Text(vec!["9999-12-31".into(), "1600-01-01".into()]));
}
