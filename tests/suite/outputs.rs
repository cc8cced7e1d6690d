//! Where the commands write, and when.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rbfront::prelude::*;

use crate::common::*;

const MODEL: &str = include_str!("../models/version-1.json");

fn runs() -> String {
    csv("x,y", 20, |row| format!("{row},{}", row * row))
}

#[test]
fn a_bad_output_is_noticed_before_the_table_is_read() {
    let earlier = r#"{"version":"0.1.0"}"#;
    let folder = folder_with("kept.json", earlier);
    let here = folder.path();
    std::fs::create_dir(here.join("locked")).unwrap();
    for name in ["kept.json", "locked"] {
        let mut permissions = here.join(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(here.join(name), permissions).unwrap();
    }
    let fit = |out: &str| rbfront(here, &format!("fit absent.csv --target y --out {out}"));
    refuse(&mut fit("kept.json"), 1, "kept.json: it is read-only");
    refuse(&mut fit("kept.json/m.json"), 1, "not a folder");
    refuse(&mut rbfront(here, "report --out kept.html"), 1, "kept.json: it is read-only");
    if cfg!(unix) {
        refuse(&mut fit("locked/new/m.json"), 1, "its folder is read-only");
        refuse(&mut fit(&"m".repeat(300)), 1, "cannot write");
        refuse(&mut rbfront(&here.join("locked"), "fit absent.csv --target y"), 1, "its folder is read-only");
    }
    assert_fails(Model::from_json(MODEL).unwrap().save(here.join("kept.json")), "read-only");
    assert_eq!(std::fs::read_to_string(here.join("kept.json")).unwrap(), earlier);
}

#[test]
fn fits_at_the_same_time_each_keep_their_model() {
    let folder = folder_with("runs.csv", runs());
    let start = |_| rbfront(folder.path(), "fit runs.csv --target y --units 0").stdout(Stdio::null()).spawn().unwrap();
    let fits: Vec<_> = (0..6).map(start).collect();
    fits.into_iter().for_each(|mut fit| assert!(fit.wait().unwrap().success()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 13);
    let taken = [("new.json", "a"), ("runs.csv", "b")].map(|(name, text)| (folder.path().join(name), text.to_owned()));
    assert!(!rbfront::files::write_new(&taken).unwrap() && !taken[0].0.exists());
    assert_eq!(std::fs::read_to_string(&taken[1].0).unwrap(), runs());
}

#[test]
#[cfg(unix)]
fn no_page_goes_beside_a_device() {
    let folder = folder_with("runs.csv", runs());
    std::os::unix::fs::symlink("/dev/null", folder.path().join("sink")).unwrap();
    assert!(
        succeed(&mut rbfront(folder.path(), "fit runs.csv --target y --units 0 --out sink")).ends_with("is sink.\n")
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn rows_from_a_pipe_are_answered_as_they_come() {
    let folder = folder_with("m.json", MODEL);
    let mut command = rbfront(folder.path(), "predict m.json -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next = || lines.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
    let prediction = |line: String| line.split(',').nth(3).unwrap().to_owned();
    // The model's own dates had the day first. This file's first row shows that its do not.
    writeln!(input, "x,kind,day\n4,b,01/13/1970").unwrap();
    assert!(next().starts_with("x,kind,day,y_predicted") && next().starts_with("4,b,01/13/1970,"));
    writeln!(input, "4,b,01/11/1970\n4,b,1970-01-11").unwrap();
    assert_eq!(prediction(next()), prediction(next()));
    writeln!(input, "4,b,13/01/1970").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("--date-order"));
}

#[test]
fn a_prediction_that_overflows_is_blank_and_flagged() {
    assert_fails(Model::from_json(&MODEL.replace("\"weights\": [2]", "\"weights\": [1e308]")), "damaged");
    let folder = folder_with("m.json", MODEL.replace("\"scale\": 10}", "\"scale\": 1e308}"));
    std::fs::write(folder.path().join("new.csv"), "x,kind,day\n1e9,a,\n").unwrap();
    let output = rbfront(folder.path(), "predict m.json new.csv").output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().nth(1), Some("1e9,a,,,true"));
}

#[test]
fn a_file_that_nobody_named_replaces_only_its_like() {
    let folder = folder_with("runs.csv", runs());
    let here = folder.path();
    let fit = || rbfront(here, "fit runs.csv --target y --method ridge-gcv --out index.json");
    std::fs::write(here.join("index.html"), "<!doctype html>mine").unwrap();
    refuse(&mut fit(), 1, "index.html, which is not from rbfront");
    std::fs::remove_file(here.join("index.html")).unwrap();
    (0..2).for_each(|_| drop(succeed(&mut fit())));
    refuse(&mut rbfront(here, "report --out index.html"), 1, "index.json, which holds something else");
}
