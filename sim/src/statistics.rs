//! How often each instruction has run, in each function.

use crate::code::Code;
use crate::elf::Functions;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// What a program has run. Each list has the greatest count first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// All instructions. Each member of a bundle is one.
    pub instructions: u64,
    /// By the names of the description's records.
    pub by_instruction: Vec<(String, u64)>,
    /// By the program's symbols.
    pub by_function: Vec<(String, u64)>,
    /// The calls of the host. One that the description does not name has its number.
    pub by_call: Vec<(String, u64)>,
}

/// The counts of the steps that have been forgotten, and those of calls.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    by_instruction: BTreeMap<String, u64>,
    by_function: BTreeMap<String, u64>,
    pub by_call: BTreeMap<String, u64>,
}

impl Tally {
    pub fn add(&mut self, code: &Code, functions: &Functions) {
        for step in code.steps().filter(|step| step.runs.get() != 0) {
            let function = functions.find(step.address).map_or("(no symbol)", |found| found.0);
            *self.by_function.entry(function.to_owned()).or_default() += step.runs.get() * step.instructions();
            for &opcode in &step.opcodes {
                *self.by_instruction.entry(code.target.instruction(opcode).name.to_owned()).or_default() +=
                    step.runs.get();
            }
        }
    }

    pub fn finish(self) -> Statistics {
        let ranked = |counts: BTreeMap<String, u64>| {
            let mut list: Vec<_> = counts.into_iter().collect();
            list.sort_by_key(|entry| std::cmp::Reverse(entry.1));
            list
        };
        Statistics {
            instructions: self.by_instruction.values().sum(),
            by_instruction: ranked(self.by_instruction),
            by_function: ranked(self.by_function),
            by_call: ranked(self.by_call),
        }
    }
}

impl Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.instructions.to_string().len();
        write!(out, "{} instructions", self.instructions)?;
        let lists = [("instruction", &self.by_instruction), ("function", &self.by_function), ("call", &self.by_call)];
        for (kind, list) in lists {
            write!(out, "\nby {kind}:")?;
            let total = list.iter().map(|entry| entry.1).sum::<u64>() as f64;
            for (name, count) in list {
                write!(out, "\n  {count:width$} {:5.1}%  {name}", 100.0 * *count as f64 / total)?;
            }
        }
        Ok(())
    }
}
