//! Makes a statement whose `Result` is not used report its error. The compiler's warnings tell which those are.

use std::collections::BTreeSet;

use serde_json::Value;

use super::patch::{CELL, diagnostics};

/// The source with a report added to each such statement, if it has any. No line moves.
pub fn reported(source: &str, messages: &str) -> Option<String> {
    // A statement in a macro is warned of at each use.
    let places: BTreeSet<_> = diagnostics(messages).filter_map(|warning| place_of_unused_result(&warning)).collect();
    let mut insertions = Vec::new();
    for (start, end) in places {
        let Some(statement) = source.get(start..end) else { continue };
        let report = format!(
            ").inspect_err(|rbfront_error| {{ use {CELL}::{{DebugMessage as _, Otherwise as _}}; \
             {CELL}::note_unused({statement:?}, {CELL}::AsValue::rbfront_value(rbfront_error).rbfront_message()) }})"
        );
        insertions.extend([(start, "(".to_owned()), (end, report)]);
    }
    insertions.sort_by_key(|(at, _)| *at);
    let mut patched = source.to_owned();
    insertions.iter().rev().for_each(|(at, text)| patched.insert_str(*at, text));
    (!insertions.is_empty()).then_some(patched)
}

/// The bytes of the expression in the cell's source.
fn place_of_unused_result(warning: &Value) -> Option<(usize, usize)> {
    let kind = warning["message"].as_str()?.strip_prefix("unused `")?.strip_suffix("` that must be used")?;
    if kind.rsplit("::").next() != Some("Result") {
        return None;
    }
    let span = warning["spans"].as_array()?.iter().find(|span| span["is_primary"] == true);
    // The expression may come from another crate's macro, such as `writeln!`.
    let mut outwards = std::iter::successors(span, |span| span["expansion"].get("span"));
    let span =
        outwards.find(|span| span["file_name"].as_str().is_some_and(|name| name.replace('\\', "/") == "src/lib.rs"))?;
    let byte = |name: &str| usize::try_from(span[name].as_u64()?).ok();
    byte("byte_start").zip(byte("byte_end"))
}
