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
        ("Total,64,,0.68\n", 4),
        ("Mean,16,1,0.64\nSD,11.3,0,0.1\n", 4),
    ] {
        assert_eq!(read(format!("{runs}{below}"), &target_y()).unwrap().rows(), rows, "{below}");
    }
}
