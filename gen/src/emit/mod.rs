//! From a checked model to Rust: one module for each target, with one `static` in it.
//!
//! In goes a model that has passed its checks, with what they derived. Out comes formatted text. All of it is data for
//! `isa`'s evaluators and for the engines, but for the matcher, which is a function for each operation.
//!
//! What must hold:
//! - It is for reading. Items are named after their records and stand under their `.td` lines, and no line or function
//!   is too long to take in.
//! - It compiles without a warning, in any edition since 2021, whatever the records are called. The description's text
//!   appears only in string literals and comments.
//! - Only what the tables name is written. So parts are made in an order in which each may name those after it.

mod bundles;
mod calls;
mod code;
mod direct;
mod emitter;
mod encodings;
mod examples;
mod features;
mod frame;
mod habits;
mod hardening;
mod host;
mod inline;
mod instructions;
mod language;
mod linking;
mod matcher;
mod meanings;
mod names;
mod origins;
mod registers;
mod requests;
mod scheduling;
mod selection;
mod target;
mod terms;
mod writer;

use crate::check::Derived;
use crate::diagnostic::Result;
use crate::model::Model;
use crate::model::described::Described;
use crate::model::host::Hosting;
use crate::model::meanings::Meanings;
use crate::model::probes::Probing;
use emitter::Emitter;
use names::Names;
use writer::Writer;

/// The name of a target's module.
pub(crate) fn module_name(target: &str) -> String {
    Names::lower(&[]).get((), || target.to_owned())
}

/// The source of one target's module. `backend` is the path of the crate that has the engines.
pub(crate) fn emit<'a>(
    model: &Model<'a>,
    derived: &Derived<'a>,
    described: &Described<'a>,
    meanings: &Meanings<'a>,
    (probing, hosting): (&Probing<'a>, &Hosting<'a>),
    name: &str,
    backend: &syn::Path,
) -> Result<String> {
    let emitter = Emitter::new(model, derived, described);
    let segments: Vec<_> = backend.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let backend = format!("{}{}", if backend.leading_colon.is_some() { "::" } else { "" }, segments.join("::"));

    let mut out = Writer::default();
    out.doc(&format!("Generated from the description of `{name}`. Do not edit it."));
    out.line("#[allow(clippy::all, unused, reason = \"it mirrors the description\")]");
    out.open(&format!("pub mod {}", module_name(name)));
    out.line(&format!("use {backend}::tables::{{words::*, *}};"));
    emitter.target(name, &mut out)?;
    emitter.optional(&mut out)?;
    emitter.conventions(&mut out);
    emitter.frame(&mut out)?;
    emitter.matcher(&mut out);
    emitter.selection(&mut out)?;
    emitter.directs(&mut out);
    emitter.registers(&mut out);
    emitter.instructions(&mut out);
    emitter.scheduling(&mut out);
    emitter.shared_encodings(&mut out);
    emitter.meanings(meanings, probing, hosting, &mut out);
    emitter.relocations(&mut out);
    emitter.examples(&mut out);
    emitter.arithmetic(&mut out);
    emitter.constants(&mut out);
    emitter.feature_names(&mut out);
    out.close();
    Ok(out.finish())
}
