//! Makes the units of a module, and has gimli write them.

use super::addresses::Code;
use super::builder::{Builder, path};
use super::call_sites::Callees;
use super::globals;
use super::sections::{Sections, SourceFile, bytes_of};
use crate::debug::Described;
use crate::debug::described::{Position, ScopeId};
use crate::error::{Fault, Result};
use crate::ir::metadata::{Key, Kind, Metadata, Node, NodeId, emission};
use crate::ir::module::{GlobalId, Module};
use crate::tables::Tables;
use gimli::write::{self, Address, AttributeValue, LineProgram, LineString, RangeList, StringTable, Unit};
use rustc_hash::FxHashMap;
use tablesmith_mc::unwind::Relocatable;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// Of DWARF: 4 or 5.
    pub version: u16,
    /// The module is written as assembly text.
    pub is_text: bool,
}

/// The version of DWARF for a module that asks for one.
pub(crate) fn version(asked: Option<u64>, target: &Tables) -> u16 {
    // Before version 5, lists do not say how large their addresses are, and readers go by ELF's class.
    if asked.is_some_and(|asked| asked < 5) && target.machine.address_size >= 4 { 4 } else { 5 }
}

/// What goes into one unit.
#[derive(Default)]
struct Contents<'a> {
    /// The units of the source. The first gives it its name.
    sources: Vec<Node<'a>>,
    functions: Vec<Code<'a>>,
}

/// An assembler makes one line table, which no two units may share. So text has one unit for all.
fn divide<'a>(functions: &'a [(GlobalId, Described)], metadata: &'a dyn Metadata, is_text: bool) -> Vec<Contents<'a>> {
    let mut units: Vec<Contents<'_>> = Vec::new();
    let mut numbers = FxHashMap::default();
    for id in metadata.units().into_iter().chain(functions.iter().map(|(_, described)| described.unit)) {
        numbers.entry(id).or_insert_with(|| {
            let is_wanted = |node: &Node<'_>| node.number(Key::EmissionKind) != emission::NOTHING;
            let node = metadata.node(id).filter(|node| node.kind == Kind::CompileUnit).filter(is_wanted)?;
            if units.is_empty() || !is_text {
                units.push(Contents::default());
            }
            units.last_mut()?.sources.push(node);
            Some(units.len() - 1)
        });
    }
    for (id, described) in functions {
        let code = Code { id: *id, described, is_text };
        if let Some(number) = numbers[&described.unit].filter(|_| !code.is_empty(&(Position::START..described.end()))) {
            units[number].functions.push(code);
        }
    }
    units
}

/// The debug data of a module whose functions have these descriptions. It is `None` if the source asks for none.
pub(crate) fn write(
    module: &Module<'_>,
    functions: Vec<(GlobalId, Described)>,
    metadata: &dyn Metadata,
    target: &Tables,
    format: Format,
) -> Result<Option<Sections>> {
    let encoding = gimli::Encoding {
        address_size: target.machine.address_size,
        format: gimli::Format::Dwarf32,
        version: format.version,
    };
    let symbols = globals::symbols(module, metadata);
    let asked_for = functions.iter().map(|(id, described)| (*id, &described.entry_values[..])).collect();
    let callees = Callees { module, asked_for };
    let mut dwarf = write::Dwarf::new();
    let mut files = Vec::new();
    let mut file_numbers = FxHashMap::default();
    for contents in divide(&functions, metadata, format.is_text) {
        let mut builder = Builder::new(&contents.sources[0], metadata, target, encoding, &mut dwarf.strings);
        builder.fill(&contents, &callees, &symbols);
        if format.is_text {
            (files, file_numbers) = builder.listed_files();
        }
        let unit = builder.unit;
        // A unit must have some entry.
        if unit.count() > 1 {
            dwarf.units.add(unit);
        }
    }
    if dwarf.units.count() == 0 && functions.is_empty() {
        return Ok(None);
    }
    let mut written = write::Sections::new(Relocatable::new(target.machine.data_order));
    dwarf
        .write(&mut written)
        .map_err(|error| Fault::new(0, format!("DWARF cannot hold this module's debug data: {error}")))?;
    let is_needed = |(_, described): &(GlobalId, Described)| format.is_text || described.unwinding.is_some();
    let functions = functions.into_iter().filter(is_needed).collect();
    Ok(Some(Sections::new(written, format.version, files, file_numbers, functions)))
}

impl<'a> Builder<'a> {
    fn new(
        source: &Node<'_>,
        metadata: &'a dyn Metadata,
        target: &'a Tables,
        encoding: gimli::Encoding,
        strings: &'a mut StringTable,
    ) -> Self {
        let file = metadata.follow(source, Key::File);
        let [folder, name] = [Key::Directory, Key::Filename].map(|key| path(file.as_ref(), key));
        let [first_folder, first_name] = [&folder, &name].map(|path| LineString::String(path.clone()));
        let program = LineProgram::new(encoding, gimli::LineEncoding::default(), first_folder, None, first_name, None);
        let language = gimli::DwLang(source.number(Key::Language) as u16);
        let is_c = [gimli::DW_LANG_C, gimli::DW_LANG_C89, gimli::DW_LANG_C99, gimli::DW_LANG_C11, gimli::DW_LANG_C17];
        let mut builder = Self {
            metadata,
            target,
            unit: Unit::new(encoding, program),
            strings,
            is_c: is_c.contains(&language),
            files: Default::default(),
            paths: Default::default(),
            entries: Default::default(),
            pending: Default::default(),
            inlined: Default::default(),
            abstract_parameters: Default::default(),
            blocks_with_statics: Default::default(),
            callees: Default::default(),
            locals: Default::default(),
            copy: ScopeId::ROOT,
            has_named_local: false,
        };
        if let Some(file) = source.node(Key::File) {
            builder.file(file);
        }
        let root = builder.root();
        builder.set_text(root, gimli::DW_AT_producer, source.text(Key::Producer));
        builder.set_number(root, gimli::DW_AT_language, language.0.into());
        builder.set_text(root, gimli::DW_AT_name, &name);
        builder.set_text(root, gimli::DW_AT_comp_dir, &folder);
        builder
    }

    fn fill(&mut self, contents: &Contents<'_>, callees: &Callees<'_>, symbols: &FxHashMap<NodeId, GlobalId>) {
        let metadata = self.metadata;
        let full = || contents.sources.iter().filter(|source| source.number(Key::EmissionKind) == emission::FULL);
        let listed = |key| full().flat_map(|source| metadata.list(source, key)).collect::<Vec<_>>();
        let globals = self.gather_globals(&listed(Key::Globals), symbols);
        let scopes = contents.functions.iter().flat_map(|code| code.described.scopes.iter());
        self.inlined.extend(scopes.filter(|scope| scope.call.is_some()).map(|scope| scope.node));
        for &code in &contents.functions {
            self.add_function(code, callees);
        }
        self.locals.clear();
        for global in &globals {
            self.add_global(global, callees.module);
        }
        for id in [Key::Enums, Key::RetainedTypes, Key::Imports].into_iter().flat_map(listed) {
            self.entry(id);
        }
        self.complete();
        if !contents.functions.is_empty() {
            let ranges = self.unit.ranges.add(RangeList(contents.functions.iter().map(Code::extent).collect()));
            self.set(self.root(), gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
            self.set(self.root(), gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        }
    }

    /// The files of the line table in their order, and the index among those for each node.
    fn listed_files(&self) -> (Vec<SourceFile>, FxHashMap<NodeId, usize>) {
        let program = &self.unit.line_program;
        let file = |(_, name, folder)| SourceFile::of(program, folder, bytes_of(name));
        let indices: FxHashMap<_, _> = program.files().map(|file| file.0).zip(0..).collect();
        (program.files().map(file).collect(), self.files.iter().map(|(&node, id)| (node, indices[id])).collect())
    }
}
