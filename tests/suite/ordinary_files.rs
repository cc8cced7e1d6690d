//! Files as other programs write them, each against the same invented table written plainly.

use std::path::PathBuf;

use rbfront::prelude::*;

use crate::common::*;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/tables/ordinary", name].iter().collect()
}

fn gain() -> Roles {
    Roles::new().target("gain")
}

#[track_caller]
fn values(name: &str, roles: &Roles) -> String {
    let columns = roles.read(path(name)).unwrap().table().unwrap().columns();
    format!("{:?}", columns.into_iter().map(|(_, values)| values).collect::<Vec<_>>())
}

#[test]
fn each_file_gives_the_clean_files_cells() {
    for name in ["merged-cells.xlsx", "typed-number-among-commas.xlsx", "two-digit-years.csv", "months.csv"] {
        let clean = format!("{}-clean.csv", name.split('.').next().unwrap());
        assert_eq!(values(name, &gain()), values(&clean, &gain()), "{name}");
    }
    for name in ["pandas-index.csv", "pandas-index.parquet", "units-row.csv"] {
        assert_eq!(values(name, &gain()), values("clean.csv", &gain()), "{name}");
    }
    for zone in ["hour-offset", "minutes-offset", "minutes-z", "spaced-offset"] {
        assert_eq!(values(&format!("timestamps-{zone}.csv"), &gain()), values("timestamps-clean.csv", &gain()));
    }
    for (sign, target) in [("micro", "lead µg/L"), ("pound", "cost £")] {
        let name = format!("windows-1252-{sign}.csv");
        assert_eq!(values(&name, &Roles::new().target(target)), values("clean.csv", &gain()));
        assert_fails(gain().read(path(&name)), "as windows-1252; --encoding");
    }
    let verdict = Roles::new().target("verdict");
    for name in ["error-cells-in-target.xlsx", "r-na-in-target.csv"] {
        assert_eq!(values(name, &verdict), values("missing-classes-clean.csv", &verdict), "{name}");
    }
}

#[test]
fn an_ambiguity_names_the_option_that_settles_it() {
    for (name, option, dialect, clean) in [
        ("ambiguous-dates", "--date-order", Dialect::new().date_order(DateOrder::DayFirst), "months"),
        ("year-first-dates", "--date-order", Dialect::new().date_order(DateOrder::YearFirst), "year-first-dates"),
        ("ambiguous-thousands", "--decimal", Dialect::new().decimal(Decimal::Point), "ambiguous-thousands"),
    ] {
        assert_fails(gain().read(path(&format!("{name}.csv"))), option);
        assert_eq!(
            values(&format!("{name}.csv"), &gain().dialect(dialect)),
            values(&format!("{clean}-clean.csv"), &gain())
        );
    }
    let years =
        csv("2021,2022,2023", 20, |row| format!("{},{},{}", 900 + row * row * 7, 3000 - row * 99, 1000 + row * 91));
    assert_fails(read(&years, &Roles::new().target("3")), "--header 1 or --header 0");
    for (line, rows) in [(1, 20), (0, 21)] {
        assert_eq!(read(&years, &Roles::new().target("3").dialect(Dialect::new().header(line))).unwrap().rows(), rows);
    }
    assert_eq!(read(&years, &Roles::new().target("2023")).unwrap().rows(), 20);
}

#[test]
fn cells_whose_values_are_not_known_are_refused() {
    for (name, words) in [
        ("formulas-without-values.xlsx", "formula in cell A52"),
        ("formulas-cached-as-zero.xlsx", "formula in cell A52"),
        ("short-rows.csv", "line 13 has 2 cells"),
        ("mixed-encodings.csv", "--encoding"),
        ("mixed-encodings-with-bom.csv", "line 62 is not UTF-8"),
        ("column-of-list.parquet", "column \"extra\" holds lists"),
    ] {
        assert_fails(gain().read(path(name)), words);
    }
    assert_eq!(gain().ignore("dose").read(path("formulas-without-values.xlsx")).unwrap().rows(), 80);
    assert_fails(gain().dialect(Dialect::new().sheet("Runs")).read(path("merged-cells.xlsx")), "no worksheet \"Runs\"");
    let late = csv("x,town,y", 50_000, |row| format!("{row},Zürich,1")).into_bytes();
    assert_fails(read([&late[..], b"1,Gen\xe8ve,2\n"].concat(), &target_y()), "line 50002 is not UTF-8");
}

#[test]
fn a_header_of_numbers_is_found() {
    for (name, target) in [("numeric-header-spectra.csv", "label"), ("numeric-header-years.csv", "2023")] {
        let samples = Roles::new().target("4").read(path(name)).unwrap();
        assert_eq!((samples.rows(), samples.target_names()), (80, vec![target.to_owned()]));
    }
    for header in [",400,410,420", "day,2024-01,2024-02,2024-03"] {
        let text = csv(header, 20, |row| format!("{row},0.{}1,0.{}2,0.{}3", row % 7, row % 5, row % 3));
        assert_eq!(read(text, &Roles::new().target("4")).unwrap().rows(), 20, "{header}");
    }
}

#[test]
fn typed_columns_keep_their_types() {
    let sites = Roles::new().target("site").read(path("text-codes.parquet")).unwrap();
    assert_eq!(sites.classes().unwrap()[..2], ["01", "02"]);
    assert_eq!(
        Roles::new().target("e").read(path("whole-categories.parquet")).unwrap().classes().unwrap(),
        ["0", "1", "2", "3"]
    );
    let frame = rbfront::polars::df!("site" => ["01", "1", "01", "1"], "y" => [1, 2, 3, 4]).unwrap();
    assert_eq!(
        Roles::new().target("site").apply(&Table::from_frame(&frame).unwrap()).unwrap().classes().unwrap(),
        ["01", "1"]
    );
    let folds = |name| gain().group("batch").read(path(name)).unwrap().folds(20, 1).unwrap();
    assert_eq!(folds("long-integer-ids.parquet"), folds("long-integer-ids-clean.csv"));
    let ids = |name| Table::read(path(name)).unwrap().columns().pop().unwrap();
    assert!(matches!(ids("long-integer-ids.parquet").1, Values::Text(ids) if ids[0] == "1700000000000000000"));
}

#[test]
fn a_column_that_is_not_used_may_be_of_any_type() {
    let model = AutoFit::new().max_units(0).fit(&gain().read(path("clean.csv")).unwrap()).unwrap().best().unwrap();
    let predict = |name: &str| model.predict(&Table::read(path(name)).unwrap()).unwrap().columns();
    for kind in ["timedelta", "list", "struct", "binary", "float16", "period", "offset-zone"] {
        let name = format!("column-of-{kind}.parquet");
        assert_eq!(values(&name, &gain().ignore("extra")), values("clean.csv", &gain()), "{kind}");
        assert_eq!(predict(&name), predict("clean.csv"), "{kind}");
    }
    for name in ["long-cells.parquet", "long-cells.xlsx"] {
        assert_eq!(target_y().ignore("note").read(path(name)).unwrap().input_names(), ["x"]);
        assert_fails(target_y().read(path(name)), "limit of 200 MB");
    }
}

#[test]
fn recurring_words_among_few_numbers_are_levels_and_a_stray_one_is_an_error() {
    let doors = |odd: &str| {
        csv("doors,y", 40, |row| format!("{},{row}", if row == 9 { odd } else { ["2", "3", "4", "5more"][row % 4] }))
    };
    let samples = read(doors("3"), &target_y()).unwrap();
    assert_noted(samples.notes(), "\"doors\" as categories");
    assert_fails(read(doors("oops"), &target_y()), "--category");
    assert!(read(doors("oops"), &target_y().dialect(Dialect::new().category("doors"))).is_ok());
    let decades = csv("decade,y", 60, |row| format!("'{}0s,{row}", 7 + row % 3));
    assert_eq!(read(decades, &target_y()).unwrap().rows(), 60);
}

#[test]
fn notes_may_follow_a_table_but_not_interrupt_it() {
    let samples = read("y,x\n1,2\n# warm\n2,4\n3,7\nSource: the lab\n", &target_y()).unwrap();
    assert_eq!(samples.table().unwrap().numbers("x").unwrap(), [2.0, 4.0, 7.0]);
    assert_noted(samples.notes(), "from line 6 on");
    assert_fails(read("k,y\na,2\nb,3\nb\na,4\nb,7\n", &target_y()), "line 4 has too few cells");
    assert_fails(read("x,y\n1,2\n2,3\n3,5\n4", &target_y()), "line 5 has 1 cell");
}

#[test]
fn a_model_reads_a_new_file_as_it_read_its_own() {
    let fit = |samples: Samples| {
        Model::from_json(&AutoFit::new().max_units(0).fit(&samples).unwrap().best().unwrap().to_json().unwrap())
            .unwrap()
    };
    let first = |model: &Model, table: Table| model.predict(&table).unwrap().numbers("gain_predicted").unwrap()[0];
    let model = fit(gain().read(path("point-groups-thousands.csv")).unwrap());
    let new = Table::read(path("point-groups-thousands-new.csv")).unwrap();
    assert_close(&[first(&model, new)], &model.predict_row(&[2776.0, 54.0]).unwrap(), 1e-9);

    let row = |text: &str| Table::read(folder_with("new.csv", text).path().join("new.csv")).unwrap();
    let model = fit(gain().dialect(Dialect::new().missing("-999")).read(path("two-digit-years.csv")).unwrap());
    assert_eq!(first(&model, row("day,temp\n01/02/45,-999.0\n")), first(&model, row("day,temp\n1945-01-02,\n")));
}

#[test]
fn a_word_that_is_utf_8_by_chance_is_no_mix_of_encodings() {
    let regions = ["PÓŁNOC", "POŁUDNIE", "WSCHÓD", "ZACHÓD"];
    let text = csv("region;długość;y", 12, |row| format!("{};{};{row}", regions[row % 4], row % 5));
    let columns = read(encoding_rs::WINDOWS_1250.encode(&text).0, &target_y()).unwrap().table().unwrap().columns();
    assert_eq!(columns[0].1, Values::Text(regions.repeat(3).into_iter().map(String::from).collect()));
    assert_eq!(columns[1].0, "długość");
}

#[test]
fn gzip_may_be_padded_but_loses_no_rows() {
    let packed = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let (first, second) = (packed("x,y\n1,2\n2,4\n"), packed("3,7\n"));
    for padding in [&[][..], &[0], &[0; 20_000], b"\r\n"] {
        let samples = read([&first, padding, &second, padding].concat(), &target_y()).unwrap();
        assert_eq!(samples.table().unwrap().numbers("y").unwrap(), [2.0, 4.0, 7.0]);
    }
    assert_fails(read([&first[..], b"\x003,7\n4,9\n5,11\n"].concat(), &target_y()), "gzip");
    assert!(read([&first[..], &second[..second.len() - 4]].concat(), &target_y()).is_err());
}

#[test]
fn a_label_before_the_names_is_no_name() {
    for (label, gap) in [("Data:", "   "), ("%", " "), ("Columns:", "\t")] {
        let rows = csv(&format!("{label}{gap}y{gap}x"), 12, |row| format!("{row}.5{gap}{}", row * row));
        for dialect in [Dialect::new(), Dialect::new().header(4)] {
            let text = format!("Bench log\nSample:   rod 4   (invented)\n\n{rows}");
            let table = read(text, &target_y().dialect(dialect)).unwrap().table().unwrap();
            assert_eq!((table.names(), table.rows()), (vec!["x".into(), "y".into()], 12), "{label}");
            assert_eq!([table.numbers("y").unwrap()[3], table.numbers("x").unwrap()[3]], [3.5, 9.0]);
        }
    }
}
