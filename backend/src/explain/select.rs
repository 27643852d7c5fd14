//! Each instruction of the source beside the patterns that won, and the code that came of it.

use super::text::{Line, line_at};
use super::trial::{self, Trial};
use crate::compile::Input;
use crate::error::{Error, Fault};
use crate::options::Options;
use crate::select::losses::Rival;
use crate::tables::Target;
use std::collections::BTreeMap;
use std::fmt::Write;

impl Input<'_> {
    /// Shows what was selected for a function. `why` is the `.td` line of a pattern whose losses to explain.
    #[doc(hidden)]
    pub fn explain_selection(
        self,
        target: &Target,
        options: &Options,
        function: &str,
        why: Option<&str>,
    ) -> Result<String, Error> {
        let rivals = why.map_or(Vec::new(), |line| Rival::on_line(&target.tables, line));
        if let Some(line) = why
            && rivals.is_empty()
        {
            let fault = Fault::new(0, format!("`{}` has no pattern there", target.name));
            return Err(fault.within_call(format!("error: {line}")));
        }
        trial::run(self, target, options, function, rivals, |trial, _| show(trial))
    }
}

fn show(trial: &Trial<'_>) -> String {
    let mut shown = String::new();
    for (at, notes) in notes_by_place(trial) {
        let Line { text, number } = line_at(trial.text, at);
        let notes = if notes.is_empty() { "(no code of its own)".to_owned() } else { notes.join("\n        ") };
        _ = writeln!(shown, "{number:>5}  {text}\n        {notes}");
    }
    shown
}

/// For each instruction of the source, by its offset: the patterns that won, and then the code.
fn notes_by_place(trial: &Trial<'_>) -> BTreeMap<u32, Vec<String>> {
    let Trial { environment, id, function, pipeline, .. } = *trial;
    // Constants have no place within the function.
    let placed = function.insts.iter().filter(|inst| inst.at >= function.at);
    let mut notes: BTreeMap<u32, Vec<String>> = placed.map(|inst| (inst.at, Vec::new())).collect();
    // Selection walks backwards.
    for choice in pipeline.selection.witness.iter().flat_map(|witness| &witness.choices).rev() {
        let op = function.insts[choice.value].op.name();
        let ty = function.ty(choice.value);
        let here = notes.entry(choice.at).or_default();
        let origin = match choice.pattern {
            pattern if pattern.is_derived => ", derived from `Does`",
            // Only the prelude's files are named with a folder.
            pattern if pattern.source.starts_with("tablesmith/") => ", made by the library",
            _ => "",
        };
        here.push(format!("{}: `{op}` of {ty}{origin}", choice.pattern.source));
        here.extend(choice.loss.clone());
    }
    for (at, code) in pipeline.encoder.instructions(id, environment.module, environment.target) {
        notes.entry(at).or_default().push(format!("    {}", code.replace('\t', " ")));
    }
    notes
}
