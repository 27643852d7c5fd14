//! What the engines decided, and the `.td` lines that decided it. It is for people, and its form may change.

mod call;
mod frame;
mod select;

use crate::environment::Environment;
use crate::error::{Error, Fault};
use crate::llvm::BodyReader;
use crate::pipeline::Pipeline;
use crate::{Input, Options, Target};
pub use call::call;

impl Input<'_> {
    /// Compiles one function, and shows what that leaves in the pipeline.
    fn explain(
        self,
        target: &Target,
        options: &Options,
        name: &str,
        rivals: Vec<crate::select::losses::Rival>,
        show: impl FnOnce(&Pipeline, &Environment<'_>, &crate::ir::Function, crate::ir::module::GlobalId) -> String,
    ) -> Result<String, Error> {
        self.read(target, |unit| {
            let environment = Environment::new(&target.tables, &unit.module, options)?;
            let is_wanted =
                |(id, _): &&(_, _)| unit.module.globals[*id].name == name.trim_start_matches('@').as_bytes();
            let (id, range) = unit
                .bodies
                .iter()
                .find(is_wanted)
                .ok_or_else(|| Fault::new(0, format!("this module defines no function `{name}`")))?;
            let (mut reader, mut pipeline) = (BodyReader::new(&unit), Pipeline::default());
            (pipeline.selection.choices, pipeline.selection.rivals) = (Some(Vec::new()), rivals);
            reader.read(*id, range.clone())?;
            pipeline.compile(*id, &mut reader.function, &environment)?;
            Ok(show(&pipeline, &environment, &reader.function, *id))
        })
    }
}

/// Rows of cells, in aligned columns.
fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [_; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>().trim_end().to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}

/// The line of the text that an offset is in, and its number.
fn line_at(text: &[u8], at: u32) -> (String, usize) {
    let (before, after) = text.split_at((at as usize).min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
    (String::from_utf8_lossy(&text[start..end]).trim().to_owned(), 1 + memchr::memchr_iter(b'\n', before).count())
}
