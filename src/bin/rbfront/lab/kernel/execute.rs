//! Runs one cell, tells truly how it ended, and gives back the variables that a failure would have cost.

use rbfront::Result;
use rbfront::notebook::cell::Outcome;
use serde_json::{Value, json};

use super::relay::Relay;
use super::wire::Message;
use super::wording::{self, Fault};
use crate::lab::cache::remove;

impl Relay {
    /// Returns the content of the reply.
    pub fn execute(&mut self, request: &Message) -> Result<Value> {
        let (code, is_silent) = (request.content["code"].as_str().unwrap_or_default(), request.is_silent());
        self.cells_run += usize::from(!is_silent && request.content["store_history"] != false);
        let count = self.cells_run;
        self.publish(request, "execute_input", json!({ "code": code, "execution_count": count }));
        if code.lines().any(|line| [":fmt", ":types"].iter().any(|command| line.trim_start().starts_with(command))) {
            std::fs::write(self.workspace.own_format(), "")?;
        }

        let earlier = self.cell.replace(request.clone());
        self.is_executing = true;
        let answer = self.ask(request)?;
        self.is_executing = false;
        let was_interrupted = self.workspace.interrupt().exists();
        remove(&self.workspace.interrupt())?;
        let variables = std::fs::read_to_string(self.workspace.running()).unwrap_or_default();
        let outcome = std::fs::read(self.workspace.outcome()).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let Outcome { failure, recovery, lost, unused } = outcome.unwrap_or_default();
        if !recovery.is_empty() {
            self.run_unseen(&recovery)?;
        }
        if is_silent {
            // What threads print from now on belongs to a cell that can be seen.
            self.cell = earlier;
        }

        let (errors, results): (Vec<_>, Vec<_>) =
            answer.outputs.into_iter().partition(|output| output.kind() == "error");
        let crash = errors
            .iter()
            .find_map(|error| error.content["evalue"].as_str()?.split_once("Subprocess terminated with status: "));
        let mut faults = match (crash, failure) {
            (Some(_), _) if answer.was_killed => vec![Fault::killed(&variables)],
            (Some((_, status)), _) => vec![Fault::crashed(status, &variables)],
            (None, failure) if was_interrupted && (failure.is_some() || !errors.is_empty()) => {
                vec![Fault::interrupted(&lost)]
            }
            (None, Some(failure)) => vec![Fault::failed(&failure, &lost)],
            (None, None) => errors.iter().map(|error| Fault::of_compiler(&error.content)).collect(),
        };
        faults.extend(Fault::of_unused(&unused));
        for result in results {
            self.publish(request, result.kind(), wording::result(result.content.clone(), count));
        }
        faults.iter().for_each(|fault| self.publish(request, "error", json!(fault)));
        if was_interrupted || !faults.is_empty() && !is_silent && request.content["stop_on_error"] != false {
            self.refuse_waiting_cells()?;
        }
        let mut reply =
            faults.first().map_or_else(|| json!({ "payload": [], "user_expressions": {} }), |fault| json!(fault));
        reply["status"] = if faults.is_empty() { "ok" } else { "error" }.into();
        reply["execution_count"] = count.into();
        Ok(reply)
    }

    /// Also those that were sent before the failure could be seen, and are still on their way.
    fn refuse_waiting_cells(&mut self) -> Result<()> {
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.queue.len()) != self.queue.len() {
            self.listen()?;
        }
        self.queue.iter_mut().for_each(|(_, is_refused)| *is_refused = true);
        Ok(())
    }
}
