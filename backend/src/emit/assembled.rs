//! Gives the text of a module that has assembly to the assembler, and its faults back to the source.

use super::file::Text;
use crate::error::{Fault, Result};
use crate::lines;
use crate::options::Options;
use crate::tables::Tables;
use tablesmith_asm::{Assembled, Error};

/// A message shows so many letters of a line of the text.
const MAX_SHOWN: usize = 100;

impl Text {
    /// The object, and the assembler's warnings.
    pub fn assemble(&self, target: &Tables, options: &Options) -> Result<(Assembled<'static>, Vec<Fault>)> {
        let options = tablesmith_asm::Options { include_dirs: options.include_dirs.clone(), definitions: Vec::new() };
        let machine = target.assembler_machine.unwrap_or_else(target.own_machine);
        let assembled = tablesmith_asm::assemble(machine, self.text.as_bytes(), &options);
        let assembled = assembled.map_err(|error| self.fault(&error))?;
        let warnings = assembled.warnings.iter().map(|warning| self.fault(warning)).collect();
        Ok((assembled, warnings))
    }

    /// A fault at the statement that some text is from, which shows that text's line.
    fn fault(&self, error: &Error) -> Fault {
        let (text, place, origin) = match &error.included {
            Some((name, text)) => {
                let includes = self.text.find(".include").unwrap_or(0);
                (
                    &text[..],
                    format!("line {} of `{name}`", lines::line_number(text, error.offset.min(text.len()))),
                    includes,
                )
            }
            None => (self.text.as_bytes(), "this line of assembly".to_owned(), error.offset),
        };
        let started = self.origins.partition_point(|&(start, _)| start <= origin);
        let at = self.origins[..started].last().map_or(0, |&(_, at)| at);
        let start = lines::line_start(text, error.offset.min(text.len()));
        let line = String::from_utf8_lossy(&text[start..start + lines::line_length(&text[start..])]).replace('\t', " ");
        let line: String = line.trim().chars().take(MAX_SHOWN).collect();
        let advice = error.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
        Fault::new(at, &*error.message).help(format!("it is in {place}: {line}{advice}"))
    }
}
