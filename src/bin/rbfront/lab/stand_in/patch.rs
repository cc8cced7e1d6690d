//! Adds calls of [`rbfront::notebook::cell`] to the code that evcxr generates. No line moves, since evcxr finds the
//! user's code in an error by its line.
//!
//! evcxr takes each variable from its store, runs the cell in a closure, and puts back those that the cell neither
//! replaces nor consumes. If the cell fails, the others would be gone.

use std::path::Path;

use serde_json::Value;

pub const CELL: &str = "::rbfront::notebook::cell";

/// Pieces of evcxr 0.22's code.
const ENTRY: &str = "\npub extern \"C\" fn run_user_code_";
const TAKE: &str = " = evcxr_variable_store.take_variable::<";
const BEFORE_CELL: &str = "match std::panic::catch_unwind(\n  std::panic::AssertUnwindSafe(||{\n";
const AFTER_CELL: &str = "})) { \n  Ok(_) => {}\n  Err(_) => {\n";
/// In place of those two while there is neither a variable nor a `?`, as after `:clear`.
const BEFORE_BARE_CELL: &str = "-> *mut u8 {\nif std::panic::catch_unwind(||{\n";
const AFTER_BARE_CELL: &str = "}).is_err() {\n";
const END: &str = "evcxr_variable_store\n}\n";
const QUESTION_MARK: &str = "for EvcxrUserCodeError {\n";
const DISPLAY: &str = "\n).evcxr_display();\n";

struct Variable<'a> {
    /// The name, after any `mut`.
    binding: &'a str,
    name: &'a str,
    kind: &'a str,
}

fn variables(code: &str) -> Vec<Variable<'_>> {
    let head = code.split_once(BEFORE_CELL).unwrap_or_default().0;
    let variable = |(at, _)| {
        let (before, after) = head.split_at(at);
        let binding = before.rsplit_once("\nlet ")?.1;
        let kind = after.strip_prefix(TAKE)?.split_once(">(stringify!(")?.0;
        Some(Variable { binding, name: binding.strip_prefix("mut ").unwrap_or(binding), kind })
    };
    head.match_indices(TAKE).filter_map(variable).collect()
}

pub fn variable_names(code: &str) -> Vec<&str> {
    variables(code).iter().map(|variable| variable.name).collect()
}

pub struct Generated<'a> {
    code: &'a str,
    /// The variables that evcxr does not put back, each with whether the cell consumes it.
    at_risk: Vec<(Variable<'a>, bool)>,
    shows_directly: bool,
}

impl<'a> Generated<'a> {
    /// evcxr first tries a value's `evcxr_display`, and compiles again if it has none. One go is enough if `is_stock`
    /// says that no other crate or format has a say.
    pub fn new(code: &'a str, is_stock: bool) -> Self {
        let (cell, tail) = code.rsplit_once(AFTER_CELL).unwrap_or_default();
        let stores = |code: &str, name: &str| code.contains(&format!("(stringify!({name}), {name});"));
        let at_risk = variables(code).into_iter().filter(|variable| !stores(tail, variable.name));
        let at_risk =
            at_risk.map(|variable| (!stores(cell, variable.name), variable)).map(|(moved, variable)| (variable, moved));
        Self { code, at_risk: at_risk.collect(), shows_directly: is_stock && !code.contains("fn evcxr_display") }
    }

    /// `filter` is the program that printed text is to go through. Before the kernel `has_started`, evcxr runs a bare
    /// cell of its own, and would wait for ever for someone to read the end of its text.
    pub fn patched(&self, filter: Option<&Path>, has_started: bool) -> String {
        let mut code = self.code.to_owned();
        if self.shows_directly {
            replace_last(&mut code, DISPLAY, "\n).rbfront_value().rbfront_show();\n");
        }
        if code.contains(BEFORE_CELL) && code.contains(AFTER_CELL) && code.ends_with(END) {
            let (copies, rescues): (String, String) = self.at_risk.iter().enumerate().map(rescue).unzip();
            code = code.replacen(
                BEFORE_CELL,
                &format!("{copies}let mut rbfront_cell = {CELL}::Cell::begin(); {BEFORE_CELL}"),
                1,
            );
            let caught =
                AFTER_CELL.replace("Err(_) => {", "Err(rbfront_panic) => { rbfront_cell.panicked(&*rbfront_panic);");
            replace_last(&mut code, AFTER_CELL, &caught);
            replace_last(&mut code, END, &format!("{rescues}rbfront_cell.end(); {END}"));
            if let Some((before, after)) = code.split_once(QUESTION_MARK) {
                let after = after.replacen("eprintln!(", &format!("{CELL}::fail(format_args!("), 1);
                code = format!("{before}{QUESTION_MARK}{}", after.replacen(", error);", ", error));", 1));
            }
        } else if has_started && code.contains(BEFORE_BARE_CELL) && code.ends_with(END) {
            let begun = BEFORE_BARE_CELL.replace("\nif", &format!("\nlet rbfront_cell = {CELL}::Cell::begin(); if"));
            replace_last(&mut code, BEFORE_BARE_CELL, &begun);
            replace_last(&mut code, AFTER_BARE_CELL, "}).map_err(|panic| rbfront_cell.panicked(&*panic)).is_err() {\n");
            replace_last(&mut code, END, &format!("rbfront_cell.end(); {END}"));
        }
        let body = code.rfind(ENTRY).and_then(|entry| Some(entry + code[entry..].find('{')? + 1));
        if let Some((body, filter)) = body.zip(filter) {
            code.insert_str(body, &format!("{CELL}::filter_output({:?});", filter.to_string_lossy()));
        }
        code + &format!("use {CELL}::{{AsValue as _, Otherwise as _}}; use ::rbfront::notebook::Shown as _;\n")
    }

    /// Learns from the compiler's messages which of the replaced variables are consumed as well, as in
    /// `let a = a.changed()?`. Returns whether there are any.
    pub fn learn_from(&mut self, messages: &str) -> bool {
        let (last_statement, mut has_learned) = (self.code.lines().count() - 1, false);
        for message in diagnostics(messages) {
            let is_ours =
                message["spans"].as_array().into_iter().flatten().any(|span| span["line_start"] == last_statement);
            let named = message["message"].as_str().and_then(|text| text.split(['`', '.']).nth(1));
            for (_, is_consumed) in
                self.at_risk.iter_mut().filter(|(variable, _)| is_ours && named == Some(variable.name))
            {
                has_learned |= !std::mem::replace(is_consumed, true);
            }
        }
        has_learned
    }
}

/// The compiler's errors and warnings.
pub fn diagnostics(messages: &str) -> impl Iterator<Item = Value> {
    // cargo wraps what rustc says.
    let unwrapped =
        |mut message: Value| if message["message"].is_object() { message["message"].take() } else { message };
    messages.lines().filter_map(|line| serde_json::from_str(line).ok()).map(unwrapped)
}

/// The statements that go before and after the cell for one variable.
fn rescue((number, (variable, is_consumed)): (usize, &(Variable<'_>, bool))) -> (String, String) {
    let Variable { binding, name, kind } = variable;
    let (copy, old) = match is_consumed {
        true => (
            format!("let rbfront_old_{number} = {CELL}::AsValue::rbfront_value(&{name}).rbfront_copy(); "),
            format!("rbfront_old_{number}"),
        ),
        false => (String::new(), format!("::std::option::Option::Some({name})")),
    };
    let recovery = format!("let {binding}: {kind} = evcxr_variable_store.take_variable({name:?});\n");
    let store = format!("|rbfront_old| evcxr_variable_store.put_variable({name:?}, rbfront_old)");
    (copy, format!("rbfront_cell.rescue({name:?}, {old}, {recovery:?}, {store}); "))
}

fn replace_last(code: &mut String, old: &str, new: &str) {
    if let Some(at) = code.rfind(old) {
        code.replace_range(at..at + old.len(), new);
    }
}
