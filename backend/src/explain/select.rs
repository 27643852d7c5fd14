//! Each instruction of the source beside the patterns that won, and the code that came of it.

use super::line_at;
use crate::emit::assembly::FunctionWriter;
use crate::error::{Error, Fault};
use crate::select::losses::Rival;
use crate::{Input, Options, Target};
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
        let text = self.text;
        let rivals = why.map_or(Vec::new(), |line| Rival::on_line(&target.tables, line));
        if let Some(line) = why.filter(|_| rivals.is_empty()) {
            return Err(
                Fault::new(0, format!("`{}` has no pattern there", target.name)).within_call(format!("error: {line}"))
            );
        }
        self.explain(target, options, function, rivals, |pipeline, environment, source, id| {
            let mut notes: BTreeMap<u32, Vec<String>> =
                source.insts.iter().filter(|inst| inst.at >= source.at).map(|inst| (inst.at, Vec::new())).collect();
            for choice in pipeline.selection.choices.iter().flatten().rev() {
                let (notes, ty) = (notes.entry(choice.at).or_default(), source.ty(choice.value));
                notes.push(format!("{}: `{}` of {ty}", choice.pattern.source, source.insts[choice.value].op.name()));
                notes.extend(choice.loss.clone());
            }
            let (module, ordering) = (environment.module, &pipeline.ordering);
            let writer =
                FunctionWriter { target: environment.target, module, id, function: &pipeline.machine, ordering };
            for (at, code) in writer.instructions(pipeline.encoder.body()) {
                notes.entry(at).or_default().push(format!("    {}", code.replace('\t', " ")));
            }
            let mut shown = String::new();
            for (at, notes) in notes {
                let (line, number) = line_at(text, at);
                let notes = if notes.is_empty() { "(no code of its own)".to_owned() } else { notes.join("\n        ") };
                _ = writeln!(shown, "{number:>5}  {line}\n        {notes}");
            }
            shown
        })
    }
}
