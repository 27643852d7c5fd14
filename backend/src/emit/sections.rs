//! Which section each function and each variable goes in.

use crate::ir::module::{Data, Global, GlobalId};
use crate::options::Options;
use std::borrow::Cow;
use tablesmith_mc::section::{Contents, Placement, SectionKey};

/// The sections from which `llvm-cov` reads what its counters mean. The program has no use for them.
const COVERAGE_MAPS: [&str; 4] = ["__llvm_covmap", "__llvm_covfun", "__llvm_covdata", "__llvm_covnames"];

/// Whether the options give a global a section of its own, and what tells that from the others.
#[derive(Clone, Copy)]
enum Apart {
    No,
    ByName,
    ByNumber(GlobalId),
}

impl Apart {
    fn new(is_wanted: bool, id: GlobalId, options: &Options) -> Self {
        match (is_wanted, options.plain_section_names) {
            (false, _) => Self::No,
            (true, false) => Self::ByName,
            (true, true) => Self::ByNumber(id),
        }
    }
}

pub(crate) fn of_function<'a>(id: GlobalId, function: &'a Global<'_>, options: &Options) -> Placement<'a> {
    let apart = Apart::new(options.function_sections, id, options);
    Placement {
        code: own_or(function, ".text", Contents::Code, apart),
        jump_tables: SectionKey { link: None, ..beside(function, ".rodata", Contents::ReadOnly, apart) },
        align: function.align,
    }
}

pub(crate) fn of_variable<'a>(id: GlobalId, global: &'a Global<'_>, data: &Data, options: &Options) -> SectionKey<'a> {
    let (name, contents) = usual(global, data, options.zeros_in_data);
    // The linker drops and merges strings one by one anyway.
    let is_wanted = options.data_sections && contents != Contents::Strings;
    own_or(global, name, global.shared_contents.unwrap_or(contents), Apart::new(is_wanted, id, options))
}

/// The name of the section that variables like this one go in, and what such a section holds.
pub(super) fn usual(global: &Global<'_>, data: &Data, zeros_in_data: bool) -> (&'static str, Contents) {
    let is_named = |prefix: &str| global.section.as_ref().is_some_and(|name| name.starts_with(prefix.as_bytes()));
    let is_zero = data.bytes.is_empty() && data.addresses.is_empty() && data.differences.is_empty();
    // A section that the source names may hold other variables, so it is without bytes only if its name says so.
    let needs_no_bytes = |usual: &str| is_zero && (global.section.is_none() && !zeros_in_data || is_named(usual));
    if global.thread_local.is_some() {
        let is_zeros = needs_no_bytes(".tbss");
        (if is_zeros { ".tbss" } else { ".tdata" }, Contents::ThreadLocal { is_zeros })
    } else if !data.constant || is_zero && global.section.as_ref().is_some_and(|name| is_within(name, ".bss")) {
        if needs_no_bytes(".bss") { (".bss", Contents::Zeros) } else { (".data", Contents::Writable) }
    } else if COVERAGE_MAPS.into_iter().any(is_named) {
        ("", Contents::UNLOADED)
    } else if data.mergeable_string && global.align == 1 && global.section.is_none() {
        (".rodata.str1.1", Contents::Strings)
    } else if data.addresses.iter().all(|address| address.relative) {
        (".rodata", Contents::ReadOnly)
    } else {
        // The loader writes its addresses, and may then make it read-only.
        (".data.rel.ro", Contents::Writable)
    }
}

/// The section that the source names for a global, or else the usual one.
fn own_or<'a>(global: &'a Global<'_>, usual: &'a str, contents: Contents, apart: Apart) -> SectionKey<'a> {
    match &global.section {
        Some(name) => holding(global, (**name).into(), contents),
        None => beside(global, usual, contents, apart),
    }
}

/// What is in a group or describes another has a section of its own, which the linker can drop. So has what it must
/// keep.
fn beside<'a>(global: &'a Global<'_>, usual: &'a str, contents: Contents, apart: Apart) -> SectionKey<'a> {
    let is_tied = global.comdat.is_some() || global.kept_group.is_some() || global.associated.is_some();
    match apart {
        Apart::No if !is_tied && !global.is_retained => SectionKey::plain(usual, contents),
        Apart::No | Apart::ByName => holding(global, [usual.as_bytes(), b".", &global.name].concat().into(), contents),
        Apart::ByNumber(id) => SectionKey { owner: Some(id), ..holding(global, usual.as_bytes().into(), contents) },
    }
}

fn holding<'a>(global: &'a Global<'_>, name: Cow<'a, [u8]>, contents: Contents) -> SectionKey<'a> {
    SectionKey {
        name,
        contents,
        comdat: global.comdat.as_deref().or(global.kept_group.as_deref()).map(Into::into),
        keeps_copies: global.kept_group.is_some(),
        link: global.associated,
        is_retained: global.is_retained,
        owner: None,
    }
}

/// Whether a name is that of a usual section, or of one that linkers join with it.
pub(super) fn is_within(name: &[u8], usual: &str) -> bool {
    name.strip_prefix(usual.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}
