use rbfront::prelude::*;

use crate::common::*;

const CLEAN: &str = "größe,kind,day,y\n1.5,red,2024-01-15,1200.25\n-2.25,dark blue,2024-02-03,0.5\n,red,2024-03-28,7\n\
                     4.125,dark blue,,8.5\n5,red,2024-05-02,9.75\n6.5,red,2024-06-20,-3\n";

fn columns(content: impl AsRef<[u8]>) -> String {
    format!("{:?}", read(content, &target_y()).unwrap().table().unwrap().columns())
}

fn by_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn a_clean_file_gives_its_own_values() {
    let table = read(CLEAN, &target_y()).unwrap().table().unwrap();
    assert_eq!(table.names(), ["größe", "kind", "day", "y"]);
    assert_eq!(table.numbers("y").unwrap(), [1200.25, 0.5, 7.0, 8.5, 9.75, -3.0]);
    assert!(table.numbers("GRO\u{308}SSE ").unwrap()[2].is_nan());
}

#[test]
fn files_as_people_save_them_give_the_clean_files_result() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let with_gaps = CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,");
    let variants = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        european.replace("1200,25", "1.200,25"),
        european.replace(';', "\t"),
        format!("sep=;\n{european}"),
        CLEAN.replace("1200.25", "\"1,200.25\""),
        by_line(CLEAN, |line| format!("\"{}\"", line.replace(',', "\",\""))),
        by_line(CLEAN, |line| format!(",{line},,\n,,,,,,")),
        format!("Runs in spring\nBy,the lab\n\n{CLEAN}"),
        format!("Runs in spring,,,\n,,,\n{CLEAN}Total,,,1223\n"),
        with_gaps.replace("dark blue", "\"dark blue\"").replace(',', "   "),
        with_gaps.replace("NA", "#N/A").replace('?', "NaN"),
        CLEAN.replacen("red", " RED ", 1).replace("-2.25", "−2.25"),
        CLEAN.replacen("red", "ｒｅｄ", 1),
        CLEAN
            .replace("2024-01-15", "15/01/2024")
            .replace("2024-02-03", "03/02/2024")
            .replace("2024-03-28", "28 Mar 2024"),
        CLEAN
            .replace("2024-01-15", "1/15/2024")
            .replace("2024-02-03", "2/3/2024")
            .replace("2024-03-28", "2024-03-28T02:00:00+02:00"),
        by_line(CLEAN, |line| {
            format!(
                "{},{line}",
                CLEAN
                    .lines()
                    .position(|other| other == line)
                    .filter(|&row| row > 0)
                    .map_or(String::new(), |row| row.to_string())
            )
        }),
    ];
    let clean = columns(CLEAN);
    for variant in variants {
        assert_eq!(columns(&variant), clean, "{variant}");
    }
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let latin: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    for bytes in [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin,
        include_bytes!("../tables/runs.xlsx").to_vec(),
        include_bytes!("../tables/runs.parquet").to_vec(),
    ] {
        assert_eq!(columns(bytes), clean);
    }
}

#[test]
fn parquets_narrow_decimal_and_zoned_types_are_read() {
    let samples = read(include_bytes!("../tables/types.parquet"), &target_y()).unwrap().table().unwrap();
    assert_eq!([samples.numbers("byte").unwrap(), samples.numbers("price").unwrap()], [[200.0, 1.0], [1.25, 2.5]]);
    assert_eq!(samples.columns()[2].1, Values::Text(vec!["2024-01-01 10:30:00".into(), "2024-01-02".into()]));
}

#[test]
fn a_point_groups_thousands_only_in_a_file_of_decimal_commas() {
    let y = |text: &str| read(text, &target_y()).unwrap().table().unwrap().numbers("y").unwrap();
    assert_eq!(y("x;y\n1,5;1.234\n2,5;12\n"), [1234.0, 12.0]);
    assert_eq!(y("x,y\n\"1,5\",1.234\n\"2,5\",12\n"), [1.234, 12.0]);
}

#[test]
fn a_file_without_a_header_loses_no_row() {
    for text in
        ["1.5,2\n2.5,4\n3.5,7\n", "1,5;2\n2,5;4\n3,5;7\n", " 1.5   2\n 2.5   4\n 3.5   7\n", "1,5 2\n2,5 4\n3,5 7\n"]
    {
        let table = read(text, &Roles::new().target("2")).unwrap().table().unwrap();
        assert_eq!(
            (table.numbers("column_1").unwrap(), table.numbers("column_2").unwrap()),
            (vec![1.5, 2.5, 3.5], vec![2.0, 4.0, 7.0]),
            "{text}"
        );
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    let refused = |text: &str, words| assert_fails(read(text, &target_y()), words);
    refused(
        &csv("x,y", 5000, |row| format!("{},1", if row == 4320 { "oops".into() } else { row.to_string() })),
        "row 4321 (line 4322) of column \"x\": \"oops\"",
    );
    refused("x,y\r\n1,2\r\n\r\n2,inf\r\n3,4\r\n", "row 2 (line 4) of column \"y\": \"inf\"");
    refused(",x,y\n1,oops,2\n2,3,4\n3,5,6\n4,6,7\n", "\"oops\"");
    refused("x,y\n0,m\n1,2\n2,3\n", "\"m\" is not a number");
    refused("x,y\n01/02/2024,1\n03/04/2024,2\n", "day from month");
    refused("x,y\n2024-01-02,1\n2024-02-30,2\n2024-03-01,2\n", "\"2024-02-30\" is not a date");
    refused("x;y\n1,234;1\n2,345;2\n", "decimals or thousands");
    refused("x,y\n1,2\n2,3,5\n3,4\n4,5\n", "line 3 has 3 cells");
    refused("x,k,y\n1,a,2\n2,\"a,3\n3,b,4\n4,b,5\n", "quote opens on line 3");
    refused("x z y\n1 2 3\n4 5\n6 7 8\n9 1 2\n", "line 3 has 2 cells");
    refused("a,b\n1,2\n3,4\n", "no column \"y\"; the columns are \"a\" and \"b\"");
    refused("x,y\n", "no rows");
    refused("", "empty");
    refused("x,y\n4,1\n4,2\n", "\"x\" (constant)");
    refused("\0\u{1}\u{2}", "not a table");
    refused(&"1,".repeat(30_000), "limit is 20000");
    refused(&csv("x,y", 30_000, |row| format!("k{},1", row / 2)), "limit is 10000");
}

#[test]
fn useless_columns_are_left_out_and_named() {
    let text = csv("No.,t,same,blank,remark,y", 30, |row| {
        format!("{},{row},4,,note {row},{}", row + 1, if row == 3 { String::new() } else { (row % 7).to_string() })
    });
    let samples = read(text, &target_y()).unwrap();
    let reasons: Vec<String> = samples.left_out().iter().map(|(name, reason)| format!("{name}: {reason}")).collect();
    assert_eq!(
        reasons,
        ["same: constant", "blank: empty", "remark: text that is different in most rows", "No.: a row counter"]
    );
    assert_eq!((samples.input_names(), samples.rows()), (vec!["t".to_owned()], 29));
    assert_noted(samples.notes(), "1 row without a target");
    assert_eq!(read(csv("id,y", 30, |row| format!("{row},{}", row % 7)), &target_y()).unwrap().input_names(), ["id"]);
}

#[test]
fn na_is_a_category_among_words_and_missing_is_another() {
    let text = csv("region,y", 40, |row| format!("{},{}", ["NA", "EU", "", "#N/A"][row % 4], [1, 5, 9, 9][row % 4]));
    let model = AutoFit::new().fit(&read(text, &target_y()).unwrap()).unwrap().best().unwrap();
    assert_eq!(model.categories("region").unwrap(), ["", "EU", "NA"]);
    assert_close(&[f64::NAN, 1.0, 2.0].map(|code| model.predict_row(&[code]).unwrap()[0]), &[9.0, 5.0, 1.0], 1e-6);
}

#[test]
fn an_input_that_gives_the_target_away_is_pointed_out() {
    let text = csv("x,psi,y", 40, |row| format!("{},{},{}", row % 5, 145.0 * (row as f64).sin(), (row as f64).sin()));
    let samples = read(text, &target_y()).unwrap();
    assert_eq!(samples.notes().len(), 1);
    assert_noted(samples.notes(), "\"psi\" alone gives \"y\" away");
}

#[test]
fn groups_and_equal_inputs_stay_in_one_fold() {
    let text = csv("x,batch,y", 120, |row| format!("{},b{},{row}", row / 2, row / 20));
    let fold_of = |samples: &Samples| {
        let folds = samples.folds(5, 1).unwrap();
        (0..samples.rows()).map(|row| folds.iter().position(|fold| fold.contains(&row)).unwrap()).collect::<Vec<_>>()
    };
    let grouped = fold_of(&read(&text, &target_y().group("batch")).unwrap());
    assert!(
        grouped.chunks(20).all(|batch| batch.iter().all(|&fold| fold == batch[0])) && grouped.iter().max() == Some(&4)
    );
    let paired = fold_of(&read(&text, &target_y().ignore("batch")).unwrap());
    assert!(paired.chunks(2).all(|pair| pair[0] == pair[1]));
}

/// The first column of a table whose cells `x` gives, as it is read.
fn first_column(delimiter: char, x: impl Fn(usize) -> String) -> rbfront::Result<Values> {
    let text = csv(&format!("x{delimiter}y"), 14, |row| format!("{}{delimiter}{}", x(row), row % 5));
    Ok(read(text, &target_y())?.table()?.columns().remove(0).1)
}

#[test]
fn dates_times_and_money_are_read_as_people_write_them() {
    let july = Values::Text((1..15).map(|day| format!("2022-07-{day:02}")).collect());
    for delimiter in [',', ';', '\t'] {
        for form in ["D Jul 2022", "D. 7. 2022", "2022. 07. D.", "2022年07月D日"] {
            let read = first_column(delimiter, |row| form.replace('D', &format!("{:02}", row + 1)));
            assert_eq!(read.unwrap(), july, "{form}");
        }
    }
    let months = Values::Text((0..14).map(|row| format!("2022-{:02}-01", row % 12 + 1)).collect());
    assert_eq!(first_column(',', |row| format!("{:02}.2022", row % 12 + 1)).unwrap(), months);
    for (form, first, step) in
        [("N:00", 0.0, 1.0), ("N:30:00", 0.5, 1.0), ("2 days N:00:00", 48.0, 1.0), ("kr N", 0.0, 24.0)]
    {
        let Values::Numbers(days) = first_column(',', |row| form.replace('N', &format!("{row:02}"))).unwrap() else {
            panic!("{form}")
        };
        assert_close(&days, &mapped(&grid(13.0, 14), |row| (first + step * row) / 24.0), 1e-12);
    }
    assert_fails(
        first_column(',', |row| format!("{row}{}", if row == 3 { "" } else { "%" })),
        "\"3\" has no percent sign",
    );
    let below_a_limit = read("x,z,y\n<1,,\n2,3,4\n3,4,5\n4,5,7\n", &Roles::new().target("x")).unwrap();
    assert_eq!(below_a_limit.table().unwrap().numbers("x").unwrap(), [0.5, 2.0, 3.0, 4.0]);
}

#[test]
fn letter_case_counts_where_it_is_all_there_is_or_the_user_says_so() {
    let fit = |levels: [&str; 3], roles: Roles| {
        let samples = read(csv("x,y", 30, |row| format!("{},{}", levels[row % 3], row % 3 * 10)), &roles).unwrap();
        let model = AutoFit::new().fit(&samples).unwrap().best().unwrap();
        let new = Table::new(vec![("x".into(), Values::Text(levels.map(String::from).into()))]).unwrap();
        (model.predict(&new).unwrap().numbers("y_predicted").unwrap(), samples.notes().to_vec())
    };
    assert_close(&fit(["AA", "Aa", "aa"], target_y()).0, &[0.0, 10.0, 20.0], 0.1);
    assert_close(&fit(["mM", "MM", "nM"], target_y()).0, &[0.0, 10.0, 20.0], 0.1);
    let words = ["Polish", "polish", "wax"];
    assert_close(&fit(words, target_y().dialect(Dialect::new().category("x"))).0, &[0.0, 10.0, 20.0], 0.1);
    let (merged, notes) = fit(words, target_y());
    assert_eq!(merged[0], merged[1]);
    assert_noted(&notes, "--category keeps them apart");
}

#[test]
fn sums_and_remarks_around_a_table_are_no_data() {
    let rows = csv("x,y,,", 9, |row| format!("{row},{},,{}", 2 * row + 1, if row == 2 { "check this" } else { "" }));
    for (below, kept) in [(",,,\n2.74,5.48,,\n4,9,,\n", 9), ("\n36,81,,\n", 9), ("4,9,,\n", 10), ("\n4,8,,\n", 10)] {
        let samples = read(rows.clone() + below, &target_y()).unwrap();
        assert_eq!((samples.rows(), samples.input_names()), (kept, vec!["x".into()]), "{below}");
    }
}
