//! What the user reads, where evcxr's own words will not do.

use rbfront::notebook::cell::UnusedError;
use rbfront::text::list;
use serde::Serialize;
use serde_json::{Value, json};

use super::relay::GRACE;

/// The most characters of a result that is only `Debug` text.
const LONGEST_TEXT: usize = 2000;

/// An error as Jupyter shows it. It has no colours, since none is readable on every theme.
#[derive(Serialize)]
pub struct Fault {
    ename: &'static str,
    evalue: String,
    traceback: Vec<String>,
}

impl Fault {
    fn new(ename: &'static str, message: &str, aftermath: Option<String>) -> Self {
        Self { ename, evalue: message.into(), traceback: message.lines().map(String::from).chain(aftermath).collect() }
    }

    pub fn failed(message: &str, consumed: &[String]) -> Self {
        Self::new("Error", message, gone(consumed))
    }

    pub fn of_unused(errors: &[UnusedError]) -> Option<Self> {
        let line = |UnusedError { statement, message, count }: &UnusedError| {
            let statement = statement.split_whitespace().collect::<Vec<_>>().join(" ");
            let how_often = if *count > 1 { format!(" {count} times, first with") } else { String::new() };
            format!("`{statement}` failed{how_often}: {message}")
        };
        let message = errors.iter().map(line).collect::<Vec<_>>().join("\n");
        let advice = "The cell went on. To stop at such an error, add `?`; to ignore it, put `let _ =` in front.";
        (!errors.is_empty()).then(|| Self::new("Error", &message, Some(advice.into())))
    }

    pub fn interrupted(consumed: &[String]) -> Self {
        let aftermath = gone(consumed).unwrap_or_else(|| "Your variables are kept.".into());
        Self::new("Interrupted", "Interrupted.", Some(aftermath))
    }

    pub fn killed(variables: &str) -> Self {
        let message =
            format!("The cell did not answer the interrupt in {} seconds, so it was killed.", GRACE.as_secs());
        Self::new("Interrupted", &message, all_lost(variables))
    }

    pub fn crashed(status: &str, variables: &str) -> Self {
        Self::new("Error", &format!("The process that runs the cells has ended ({status})."), all_lost(variables))
    }

    pub fn of_compiler(error: &Value) -> Self {
        let plain = |text: &Value| console::strip_ansi_codes(text.as_str().unwrap_or_default()).into_owned();
        // evcxr names a cell by a count of its own.
        let unnamed = |line: String| match line
            .split_once("[ command_")
            .and_then(|(head, rest)| Some((head, rest.split_once(':')?.1)))
        {
            Some((head, place)) => format!("{head}[ cell:{place}"),
            None => line,
        };
        let traceback = error["traceback"].as_array().into_iter().flatten().map(plain).map(unnamed).collect();
        Self { ename: "Error", evalue: plain(&error["evalue"]), traceback }
    }
}

fn gone(consumed: &[String]) -> Option<String> {
    (!consumed.is_empty()).then(|| {
        format!(
            "Lost, since the cell consumed what cannot be cloned: {}. Your other variables are kept.",
            list(consumed)
        )
    })
}

fn all_lost(variables: &str) -> Option<String> {
    let mut names: Vec<&str> = variables.lines().collect();
    names.sort_unstable();
    (!names.is_empty()).then(|| {
        format!(
            "All variables are lost: {}. Run the cells that made them again; functions, types and imports are kept.",
            list(names)
        )
    })
}

/// What the kernel says of itself. It is our own, so that it can be given while evcxr starts or is busy.
pub fn kernel_info() -> Value {
    let version = env!("CARGO_PKG_VERSION");
    json!({
        "status": "ok",
        "protocol_version": "5.3",
        "implementation": "rbfront",
        "implementation_version": version,
        "language_info": {
            "name": "Rust", "version": "", "mimetype": "text/rust", "file_extension": ".rs",
            "pygments_lexer": "rust", "codemirror_mode": "rust",
        },
        "banner": format!("rbfront {version}: Rust, through evcxr"),
        "help_links": [{ "text": "Rust's standard library", "url": "https://doc.rust-lang.org/stable/std/" }],
    })
}

/// A result under our count, with any long `Debug` text cut.
pub fn result(mut content: Value, count: usize) -> Value {
    content["execution_count"] = count.into();
    let data = &mut content["data"];
    let text = data["text/plain"].as_str().filter(|_| data.as_object().is_some_and(|forms| forms.len() == 1));
    if let Some((text, (end, _))) = text.and_then(|text| Some((text, text.char_indices().nth(LONGEST_TEXT)?))) {
        let hint = "Show one part of the value, or print all of it with println!(\"{:?}\", …).";
        data["text/plain"] =
            format!("{}…\n\nCut from {} characters. {hint}", &text[..end], text.chars().count()).into();
    }
    content
}

/// Without the names that are there for the kernel's sake.
pub fn completions(mut content: Value) -> Value {
    let is_offered = |name: &Value| !name.as_str().unwrap_or_default().to_lowercase().starts_with("evcxr");
    let offered: Vec<bool> = content["matches"].as_array().into_iter().flatten().map(is_offered).collect();
    for path in ["/matches", "/metadata/_jupyter_types_experimental"] {
        let mut offered = offered.iter();
        if let Some(all) = content.pointer_mut(path).and_then(Value::as_array_mut) {
            all.retain(|_| offered.next() == Some(&true));
        }
    }
    content
}
