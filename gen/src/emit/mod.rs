//! From a checked model to Rust: one module for each target, with one `static` in it.

mod calls;
mod encoder;
mod examples;
mod format;
mod ingredients;
mod instructions;
mod matcher;
mod names;
mod selection;
mod target;
mod terms;

use crate::check::Derived;
use crate::diagnostic::Result;
use crate::model::Model;
use crate::model::encoding::Body;
use crate::model::table::*;
use crate::records::Record;
use names::Names;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::cell::RefCell;
use tablesmith_isa::types::Type;

struct Emitter<'m, 'a> {
    model: &'m Model<'a>,
    derived: &'m Derived<'a>,
    /// How many others name each encoding.
    encoding_uses: Vec<usize>,
    /// The functions that code may call, by their numbers.
    library: RefCell<Vec<String>>,
    /// For the text of each list of operands, the first instruction that has it.
    operand_lists: RefCell<rustc_hash::FxHashMap<String, (InstId, TokenStream)>>,
    locals: Names<String>,
    functions: Names<usize>,
    regs: Names<RegId>,
    lists: Names<ListId>,
    sets: Names<ListId>,
    classes: Names<ClassId>,
    moves: Names<ClassId>,
    imms: Names<ImmId>,
    ranges: Names<ImmId>,
    transforms: Names<TransformId>,
    relocations: Names<RelocationId>,
    encodings: Names<EncodingId>,
    encoding_tests: Names<EncodingId>,
    modes: Names<ModeId>,
    addresses: Names<ModeId>,
    opcodes: Names<InstId>,
    operand_names: Names<InstId>,
    encoders: Names<InstId>,
    patterns: Names<PatternId>,
}

/// The names that generated functions use, and that therefore no record may give to anything.
const TAKEN: &[&str] = &["bind", "bind_values", "code", "field", "lower", "operands", "select", "shuffles"];

/// The name of a target's module.
pub(crate) fn module_name(target: &str) -> proc_macro2::Ident {
    Names::lower(&[]).get((), || target.to_owned())
}

/// The source of one target's module. `backend` is the path of the crate that has the engines.
pub(crate) fn emit(model: &Model<'_>, derived: &Derived<'_>, name: &str, backend: &syn::Path) -> Result<String> {
    let mut encoding_uses = vec![0; model.encodings.len()];
    let inner = model.encodings.iter().filter_map(|(_, encoding)| {
        if let Body::Concat(uses) | Body::OneOf(uses) = &encoding.body { Some(uses) } else { None }
    });
    inner
        .chain(model.instructions.iter().map(|(_, instruction)| &instruction.encodings))
        .flatten()
        .for_each(|used| encoding_uses[used.0.0] += 1);
    let emitter = Emitter {
        model,
        derived,
        encoding_uses,
        library: RefCell::default(),
        operand_lists: RefCell::default(),
        locals: Names::lower(TAKEN),
        functions: Names::upper(),
        regs: Names::upper(),
        lists: Names::upper(),
        sets: Names::upper(),
        classes: Names::upper(),
        moves: Names::upper(),
        imms: Names::lower(TAKEN),
        ranges: Names::upper(),
        transforms: Names::lower(TAKEN),
        relocations: Names::upper(),
        encodings: Names::lower(TAKEN),
        encoding_tests: Names::lower(TAKEN),
        modes: Names::upper(),
        addresses: Names::lower(TAKEN),
        opcodes: Names::upper(),
        operand_names: Names::upper(),
        encoders: Names::lower(TAKEN),
        patterns: Names::upper(),
    };
    // Each part may name items of those after it, which are written only if they are named.
    let target = emitter.target(name)?;
    let parts = [
        Emitter::conventions,
        Emitter::frame_tables,
        Emitter::examples,
        Emitter::selection,
        Emitter::registers,
        Emitter::instructions,
        Emitter::encoders,
        Emitter::arithmetic,
        Emitter::constants,
        Emitter::library,
    ];
    let parts =
        std::iter::once(quote!(use #backend::tables::*; #target)).chain(parts.iter().map(|part| part(&emitter)));
    let (module, doc) =
        (module_name(name), format!(" Generated from the description of `{}`. Do not edit it.", name.escape_debug()));
    let head = quote! {
        #[doc = #doc]
        #[allow(clippy::all, unused_imports, reason = "it mirrors the description")]
        pub mod #module
    };
    format::module(head, parts)
        .map_err(|error| model.target.fault(format!("internal error: the generated code is malformed: {error}")))
}

impl Emitter<'_, '_> {
    /// The comment that heads the item of a record.
    fn doc(&self, record: Record<'_>) -> TokenStream {
        let text = format!(" {}: `{}`", record.source().escape_debug(), record.kind_name().escape_debug());
        quote!(#[doc = #text])
    }

    fn function(&self, name: &str) -> TokenStream {
        let mut library = self.library.borrow_mut();
        let index = library.iter().position(|known| known == name).unwrap_or(library.len());
        if index == library.len() {
            library.push(name.to_owned());
        }
        let name = self.functions.get(index, || name.to_owned());
        quote!(library::#name)
    }

    fn library(&self) -> TokenStream {
        let constants = self
            .functions
            .used()
            .into_iter()
            .map(|(index, name)| (name, number(index as i64)))
            .map(|(name, index)| quote!(pub const #name: u16 = #index;));
        let (constants, names) =
            (module("library", "The functions that code may call.", constants), self.library.take());
        quote! {
            /// The symbol of each function in `library`.
            static LIBRARY: &[&str] = &[#(#names),*];
            #constants
        }
    }
}

fn module(name: &str, doc: &str, items: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let (name, doc, items) = (format_ident!("{name}"), format!(" {doc}"), items.into_iter().collect::<TokenStream>());
    if items.is_empty() { items } else { quote!(#[doc = #doc] pub mod #name { use super::*; #items }) }
}

/// An expression that stays one operand.
fn group(code: TokenStream) -> TokenStream {
    quote!((#code))
}

fn number<T: Into<i64>>(value: T) -> TokenStream {
    let value = value.into();
    let magnitude = Literal::u64_unsuffixed(value.unsigned_abs());
    if value < 0 { quote!(-#magnitude) } else { quote!(#magnitude) }
}

fn hex(value: impl Into<u128>) -> TokenStream {
    format!("{:#x}", value.into()).parse().unwrap_or_default()
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn ty(ty: Type) -> TokenStream {
    let name = format_ident!("{}", ty.name().to_uppercase());
    quote!(Type::#name)
}
