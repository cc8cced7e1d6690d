//! A fit in words, and as JSON.

use serde_json::json;

use super::Fitted;
use crate::error::{Result, invalid};
use crate::fit::constants::notes::NOTED_REPEATS;
use crate::fit::search::TeacherResult;
use crate::fit::settings::Plan;
use crate::fit::validation::Role;
use crate::model::{Link, Threshold, thresholds};
use crate::table::{Content, Field};
use crate::text::{count, exact, list, number, percent, significant};

/// A teacher with its held-out error, as on the front, and its weight in the stack.
pub(crate) struct TeacherRow {
    pub targets: String,
    pub teacher: String,
    pub error: f64,
    pub weight: f64,
}

impl Fitted {
    /// The result in a few lines.
    pub fn summary(&self) -> Vec<String> {
        let (model, samples, held_out) = (&self.model, &self.samples, self.held_out());
        let line = if model.classes().is_some() { "Logistic regression" } else { "A straight line" };
        let rows = match &self.assembly.outcomes[0].folds {
            folds if folds.by_time => format!("Error on later rows, by {}", folds.date.as_deref().unwrap_or_default()),
            _ => "Held-out error".into(),
        };
        let mut lines = vec![
            format!(
                "Model of {}: {} in {} ({}), from {} and {}.",
                list(samples.target_names()),
                count(model.units(), "unit"),
                count(model.bytes(), "byte"),
                model.method(),
                count(samples.rows(), "row"),
                count(samples.inputs.len(), "input")
            ),
            format!("{rows}: {}. {line}: {}.", held_out.headline(), self.line().headline()),
        ];
        if let Some(confusion) = &held_out.confusion {
            let mut recalls: Vec<_> =
                confusion.classes.iter().zip(&confusion.recall).filter(|(_, recall)| !recall.is_nan()).collect();
            // A long list is cut, so the worst come first.
            recalls.sort_by(|a, b| a.1.total_cmp(b.1));
            let recalls = list(recalls.into_iter().map(|(class, &recall)| format!("{} of {class:?}", percent(recall))));
            lines.push(match confusion.classes.len() {
                1 => "All rows are of one class, so there is nothing to learn.".into(),
                _ => format!("Log loss {}, AUC {:.3}. It finds {recalls}.", number(confusion.log_loss), confusion.auc),
            });
        }
        if let Some((class, all)) = self.thresholds() {
            let shown = all.iter().filter(|one| [0.1, 0.3, 0.5].contains(&one.threshold));
            let each = shown
                .map(|one| format!("at {}, {} with {}", one.threshold, percent(one.caught), percent(one.false_alarms)));
            lines.push(format!(
                "By threshold, the share of {class:?} caught, with that of false alarms: {}.",
                each.collect::<Vec<_>>().join("; ")
            ));
        }
        lines.extend(
            self.test()
                .map(|scores| format!("On the file's {}: {}.", count(scores.rows, "test row"), scores.headline())),
        );
        lines.extend(samples.left_out_sentence());
        [&lines, self.notes()].concat()
    }

    /// The summary as one JSON object, for programs. A number that is not defined is `null`.
    pub fn summary_json(&self) -> Result<String> {
        let model = &self.model;
        let teachers = self.teachers().into_iter();
        let teachers = teachers.map(
            |row| json!({"targets": row.targets, "teacher": row.teacher, "error": row.error, "weight": row.weight}),
        );
        let summary = json!({
            "targets": model.target_names(),
            "inputs": model.input_names(),
            "left_out": self.samples.left_out().iter().map(|(name, reason)| json!({"column": name, "reason": reason})).collect::<Vec<_>>(),
            "rows": self.samples.rows(),
            "method": model.method(),
            "units": model.units(),
            "bytes": model.bytes(),
            "held_out": self.held_out(),
            "line": self.line(),
            "mean": self.mean(),
            "later": self.later(),
            "repeats": self.repeats(),
            "without_outliers": self.without_outliers(),
            "test": self.test(),
            "thresholds": self.thresholds().map(|(class, all)| json!({"class": class, "at": all})),
            "front": self.front(),
            "teachers_error": self.teachers_error(),
            "teachers": teachers.collect::<Vec<_>>(),
            "notes": self.notes(),
        });
        serde_json::to_string_pretty(&summary).map_err(|error| invalid!("cannot write the summary as JSON: {error}"))
    }

    /// For two classes: the rarer one, and what each threshold on it does to the held-out rows.
    pub(crate) fn thresholds(&self) -> Option<(String, Vec<Threshold>)> {
        let classes = self.model.classes().filter(|classes| classes.len() == 2)?;
        let (shares, (samples, probabilities)) = (self.model.encoder.output_scales(), self.held_out_rows());
        let rarer = usize::from(shares[1].0 <= shares[0].0);
        let positive: Vec<bool> =
            self.model.encoder.truth(&samples).column(rarer).iter().map(|&flag| flag > 0.5).collect();
        Some((classes[rarer].clone(), thresholds(probabilities.column(rarer), &positive, &samples.relative_weights())))
    }

    pub(crate) fn teachers(&self) -> Vec<TeacherRow> {
        let (assembly, names) = (&self.assembly, self.samples.target_names());
        let bundles = assembly.outcomes.iter().zip(&assembly.targets);
        let rows = bundles.flat_map(|(outcome, targets)| outcome.teachers.iter().map(move |result| (targets, result)));
        let row = |(targets, result): (&Vec<usize>, &TeacherResult)| TeacherRow {
            targets: list(targets.iter().map(|&target| &names[target])),
            teacher: result.teacher.clone(),
            error: assembly.error(std::iter::repeat(result.deviance)),
            weight: result.weight,
        };
        rows.map(row).collect()
    }

    /// What [`FrontPoint::error`](crate::model::FrontPoint::error) measures.
    pub(crate) fn measure(&self) -> String {
        match (&self.model.links[..], &self.samples.target_names()[0]) {
            ([Link::Softmax], _) => "log loss".into(),
            ([Link::Logarithm], target) => format!("relative error of {target}"),
            ([_], target) => format!("RMSE of {target}"),
            _ => "RMSE, in standard deviations".into(),
        }
    }

    /// How rows were held out, as the end of a sentence.
    pub(crate) fn protocol(&self) -> String {
        match &self.assembly.outcomes[0].folds {
            folds if folds.by_time => "each predicted from earlier rows alone".into(),
            folds if folds.judged == 1 => "on which nothing was trained".into(),
            folds if folds.leaves_one_out() => "each left out in turn".into(),
            folds => format!("by {}-fold cross-validation", folds.judged),
        }
    }

    pub(super) fn all_notes(&self, plan: &Plan) -> Vec<String> {
        let (mut notes, names) = (self.samples.notes().to_vec(), self.samples.target_names());
        for ((outcome, candidate), targets) in self.chosen_candidates().zip(&self.assembly.targets) {
            let targets = list(targets.iter().map(|&target| &names[target]));
            let subject =
                if self.assembly.outcomes.len() > 1 { format!("the model of {targets}") } else { "the model".into() };
            let is_capped = outcome.front.len() == outcome.chosen + 1
                && (plan.limits.max_units < usize::MAX || plan.limits.max_bytes < usize::MAX);
            let rivals = if is_capped { " of the allowed size" } else { "" };
            notes.extend(outcome.folds.note.iter().chain(&outcome.notes).cloned());
            notes.extend(match candidate.role {
                _ if candidate.origin != outcome.front[outcome.chosen].origin || plan.is_out_of_time() => None,
                _ if outcome.folds.all.len() <= 2 => {
                    Some("Two rows cannot test a model, so the error is only the gap between them.".into())
                }
                Role::Mean => {
                    Some(format!("Nothing{rivals} clearly beats the mean on held-out rows, so {subject} is the mean."))
                }
                Role::Line => Some(format!(
                    "No network{rivals} clearly beats a straight line on held-out rows, so {subject} is that line."
                )),
                _ => None,
            });
        }
        notes.extend(self.on_outliers());
        notes.extend(self.on_targets());
        notes.extend(self.on_inputs());
        notes.extend(
            plan.is_out_of_time().then(|| "The time limit ended the search; this is the best model so far.".into()),
        );
        let mut seen = std::collections::HashSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        notes
    }

    fn on_outliers(&self) -> Vec<String> {
        let named = |(target, rows): (&Field, &Vec<usize>)| {
            let (places, cells) = self.places_and_cells(target, rows)?;
            let reason = "nothing in the inputs explains it, and all other rows are fitted far better";
            Some(format!("Gave little or no weight to {places}, where {:?} is {cells}: {reason}.", target.name))
        };
        let without = self.without_outliers().map(|scores| {
            format!("The held-out error counts such rows, and the front does not. Without them: {}.", scores.headline())
        });
        self.samples.targets.iter().zip(&self.outliers).filter_map(named).chain(without).collect()
    }

    /// Two lists, unless there are no rows.
    fn places_and_cells(&self, field: &Field, rows: &[usize]) -> Option<(String, String)> {
        let cell = |&row: &usize| match &field.content {
            Content::Numbers(values) if exact(values[row]).len() > 8 => significant(values[row], 5),
            content => content.select(&[row]).to_values().text(0),
        };
        (!rows.is_empty())
            .then(|| (list(rows.iter().map(|&row| self.samples.places[row])), list(rows.iter().map(cell))))
    }

    /// Inputs whose scale is straight but for a few far values, which may be codes.
    fn on_far_inputs(&self) -> impl Iterator<Item = String> {
        self.model.coverage.inputs.iter().filter_map(|domain| {
            let (field, span) =
                (&self.samples.inputs[domain.input], self.model.encoder.inputs[domain.input].coding.span()?);
            let (places, cells) = self.places_and_cells(field, &span.far_rows(field.content.numbers()?))?;
            Some(format!(
                "In {places}, {:?} is {cells}, far from all other rows. If that is a code, give it to --missing.",
                field.name
            ))
        })
    }

    fn on_targets(&self) -> Vec<String> {
        let (mut notes, targets) = (Vec::new(), self.samples.targets.iter().zip(&self.model.links));
        let logarithms: Vec<&String> =
            targets.clone().filter(|(_, link)| **link == Link::Logarithm).map(|(target, _)| &target.name).collect();
        if !logarithms.is_empty() {
            let size = if targets.len() == 1 {
                format!(", by about {}", percent(self.front()[self.chosen].error))
            } else {
                String::new()
            };
            notes.push(format!(
                "The logarithm suits {}: errors grow with the value{size}. A prediction is still the mean.",
                list(logarithms)
            ));
        }
        for (target, _) in targets.clone() {
            let Some(values) = target.content.numbers() else { continue };
            if targets.len() == 1
                && values.len() > 3
                && values.contains(&0.0)
                && values.contains(&1.0)
                && values.iter().all(|&value| value == 0.0 || value == 1.0)
            {
                notes.push(format!("{:?} holds only 0 and 1. If these are classes, add --classify to get probabilities and thresholds.", target.name));
            }
            let gaps = values.iter().filter(|value| value.is_nan()).count();
            notes.extend((gaps > 0).then(|| {
                format!("{:?} learns from the {} that have it.", target.name, count(values.len() - gaps, "row"))
            }));
        }
        if let Some(confusion) = self.held_out().confusion {
            let is_never_taken = |&class: &usize| confusion.counts.iter().all(|row| row[class] == 0);
            let never: Vec<String> = (0..confusion.classes.len())
                .filter(is_never_taken)
                .map(|class| format!("{:?}", confusion.classes[class]))
                .collect();
            let advice = "Use the probabilities, or give `predict` a lower --threshold";
            notes.extend((!never.is_empty()).then(|| {
                format!(
                    "The model never predicts {} on held-out rows: another class is always likelier. {advice}.",
                    list(never)
                )
            }));
        }
        notes
    }

    fn on_inputs(&self) -> Vec<String> {
        let (mut notes, inputs) = (Vec::new(), &self.model.encoder.inputs);
        notes.extend(self.on_far_inputs().take(3));
        notes.extend(self.repeats().filter(|scores| scores.rows >= NOTED_REPEATS * self.samples.rows() / 100).map(
            |scores| {
                format!(
                    "Settings repeat. The held-out error is at new ones; at one that the table has, expect {}.",
                    scores.headline()
                )
            },
        ));
        if let Some((later, date)) = self.later().zip(self.assembly.outcomes[0].folds.date.as_ref()) {
            let advice = format!("To choose the model by that error, add --time {}", crate::text::shell_word(date));
            notes.push(format!(
                "{date:?} is a date. On the latest fifth of the rows, from the earlier ones alone: {}. {advice}.",
                later.headline()
            ));
        }
        // Whole numbers in a row, such as counts and flags, have nothing between them.
        let has_room =
            |levels: &[f64]| levels.windows(2).any(|pair| pair[0].fract() != 0.0 || pair[1] != pair[0] + 1.0);
        let few = self.model.coverage.inputs.iter().filter(|domain| has_room(&domain.levels) && self.model.units() > 0);
        let few: Vec<String> = few
            .map(|domain| {
                format!(
                    "{} ({})",
                    inputs[domain.input].name,
                    domain.levels.iter().map(|&level| exact(level + 0.0)).collect::<Vec<_>>().join(", ")
                )
            })
            .collect();
        if !few.is_empty() {
            notes.push(format!("The error holds only at the few levels of {}. Rows between them are marked as extrapolated, with wide intervals.", list(few)));
        }
        notes
    }
}
