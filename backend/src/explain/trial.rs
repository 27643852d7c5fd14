//! Compiles one function of a module, and keeps all that the passes left behind.

use super::text::Lines;
use crate::compile::{Contents, Input};
use crate::environment::Environment;
use crate::error::{Error, Fault};
use crate::ir;
use crate::ir::module::GlobalId;
use crate::llvm::BodyReader;
use crate::options::Options;
use crate::pipeline::Pipeline;
use crate::select::losses::{Rival, Witness};
use crate::tables::Target;

/// A function just after its last pass.
pub(super) struct Trial<'a> {
    pub text: &'a Lines<'a>,
    pub environment: &'a Environment<'a>,
    pub id: GlobalId,
    /// Its IR, as selection saw it.
    pub function: &'a ir::Function,
    pub pipeline: &'a Pipeline,
}

/// Compiles the function of this name for `show`. Selection notes why each of the `rivals` lost.
pub(super) fn run(
    input: Input<'_>,
    target: &Target,
    options: &Options,
    name: &str,
    rivals: Vec<Rival>,
    show: fn(&Trial<'_>, &str) -> String,
) -> Result<String, Error> {
    let contents = input.contents.clone();
    input.read(target, |mut unit| {
        unit.choose_features(options)?;
        let environment = Environment::new(&target.tables, &unit.module, options)?;
        let wanted = name.trim_start_matches('@').as_bytes();
        let Some(body) = unit.bodies.iter().find(|body| unit.module.globals[body.id].name == wanted) else {
            return Err(Fault::new(0, format!("this module defines no function `{name}`")));
        };
        let mut reader = BodyReader::new(&unit);
        reader.read(body)?;
        let mut pipeline = Pipeline::default();
        pipeline.keeps_instructions = true;
        pipeline.selection.witness = Some(Witness::new(rivals));
        pipeline.compile(body.id, &mut reader.function, &environment)?;
        let target = environment.target.with_features(reader.function.traits.features);
        let environment = Environment { target, ..environment };
        let text = &match &contents {
            Contents::Text(text) => Lines::Text(text),
            Contents::Skeleton(_) => return Err(Fault::new(0, "explaining a function needs the whole text")),
            Contents::Bitcode(bitcode) => Lines::Bitcode(bitcode.listing(body.id)),
        };
        let trial =
            Trial { text, environment: &environment, id: body.id, function: &reader.function, pipeline: &pipeline };
        Ok(show(&trial, name))
    })
}
