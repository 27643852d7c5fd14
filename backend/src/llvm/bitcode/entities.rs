//! Spells the entities of a module as LLVM's text has them, but that a body is `{}` and a constant is `^NUMBER`.

use super::attribute_table::{Groups, OF_FUNCTION};
use super::codes::module;
use super::constant_table::{ConstantId, Referent};
use super::global_table::{Properties, StoredGlobal};
use super::module::{Bitcode, Metadata, MetadataId};
use super::spelling::Spelling;
use super::stream::{alignment, entry, unknown, word_for};
use super::type_table::Class;
use crate::error::Result;
use crate::ir::module::GlobalId;
use crate::llvm::name::Name;
use rustc_hash::FxHashSet;

const EXTERNAL: u64 = 0;

#[rustfmt::skip]
fn linkage(number: u64) -> Result<&'static str> {
    Ok(match number {
        EXTERNAL => "", 2 => " appending", 3 => " internal", 7 => " extern_weak", 8 => " common", 9 => " private",
        12 => " available_externally", 16 => " weak", 17 => " weak_odr", 18 => " linkonce", 19 => " linkonce_odr",
        _ => return Err(unknown("linkage", number)),
    })
}

const VISIBILITIES: [&str; 3] = ["", " hidden", " protected"];
const UNNAMED_ADDRESSES: [&str; 3] = ["", " unnamed_addr", " local_unnamed_addr"];
const CODE_MODELS: [&str; 6] = ["", "tiny", "small", "kernel", "medium", "large"];
const THREAD_MODELS: [&str; 5] =
    ["", " thread_local", " thread_local(localdynamic)", " thread_local(initialexec)", " thread_local(localexec)"];

/// By their bits.
const SANITIZERS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

impl Bitcode<'_> {
    pub(super) fn spell_entities(&mut self, out: &mut Spelling) -> Result<()> {
        self.first_entity = out.at();
        if !self.globals.triple.is_empty() {
            self.triple_at = out.put("target triple = ").at();
            out.string(&self.globals.triple).put("\n");
        }
        let mut speller = Speller { bitcode: self, out, wanted: Vec::new() };
        speller.preamble()?;
        let mut places = Vec::new();
        for (id, global) in (0..).zip(&self.globals.globals) {
            places.push(speller.out.at());
            speller.global(GlobalId(id), global).map_err(|fault| Self::blame(fault, global.name))?;
        }
        speller.attribute_groups();
        speller.metadata()?;
        for (global, at) in self.globals.globals.iter_mut().zip(places) {
            global.at = at;
        }
        Ok(())
    }
}

struct Speller<'b> {
    bitcode: &'b Bitcode<'b>,
    out: &'b mut Spelling,
    /// The nodes that the text names, and must yet define.
    wanted: Vec<MetadataId>,
}

impl Speller<'_> {
    fn preamble(&mut self) -> Result<()> {
        let globals = &self.bitcode.globals;
        for (start, value) in [("source_filename", &globals.source_name), ("target datalayout", &globals.data_layout)] {
            if !value.is_empty() {
                self.out.put(start).put(" = ").string(value).put("\n");
            }
        }
        for line in globals.assembly.split_inclusive(|&byte| byte == b'\n') {
            self.out.put("module asm ").string(line.strip_suffix(b"\n").unwrap_or(line)).put("\n");
        }
        for comdat in globals.comdats.iter().filter(|comdat| comdat.keeps_every_copy) {
            self.out.put("$").string(comdat.name).put(" = comdat nodeduplicate\n").check_size()?;
        }
        Ok(())
    }

    fn name(&mut self, name: Name<'_>) {
        match name {
            Name::Number(number) => self.out.put("@").number(number),
            Name::Plain(bytes) | Name::Escaped(bytes) => self.out.put("@").string(bytes),
        };
    }

    /// A pointer that is a value of the module, counted from 1.
    fn pointer(&mut self, value: u64) {
        let number = value.saturating_sub(1);
        self.out.put(" ptr ");
        match self.bitcode.as_global(Referent::Constant(ConstantId(number))) {
            Some(id) => self.name(self.bitcode.global(id).name),
            None => _ = self.out.put("^").number(number),
        }
    }

    fn global(&mut self, id: GlobalId, global: &StoredGlobal<'_>) -> Result<()> {
        let properties = self.bitcode.globals.properties(global);
        let groups = self.bitcode.attributes.list(properties.attributes)?;
        if global.code == module::FUNCTION {
            self.header(global, &properties, groups)?;
            self.properties(id, &properties, " ")?;
        } else {
            self.variable(global, &properties)?;
            self.properties(id, &properties, ", ")?;
        }
        if let Some(group) = groups.of_function() {
            self.out.put(" #").number(group.number.into());
        }
        self.out.put(if properties.has_body { " {}\n" } else { "\n" }).check_size()
    }

    fn qualifiers(&mut self, properties: &Properties) -> Result<()> {
        self.out.put(linkage(properties.linkage)?).put(if properties.dso_local { " dso_local" } else { "" });
        self.out.put(word_for(&VISIBILITIES, properties.visibility, "visibility")?);
        self.out.put(word_for(&THREAD_MODELS, properties.thread_model, "model of thread-local storage")?);
        Ok(())
    }

    fn unnamed_addr(&mut self, properties: &Properties) -> Result<()> {
        self.out.put(word_for(&UNNAMED_ADDRESSES, properties.unnamed_addr, "kind of `unnamed_addr`")?);
        Ok(())
    }

    /// A variable, an alias or an `ifunc`, up to its properties.
    fn variable(&mut self, global: &StoredGlobal<'_>, properties: &Properties) -> Result<()> {
        let types = &self.bitcode.types;
        self.name(global.name);
        self.out.put(if properties.value == 0 && properties.linkage == EXTERNAL { " = external" } else { " =" });
        self.qualifiers(properties)?;
        self.unnamed_addr(properties)?;
        self.out.put(match global.code {
            module::ALIAS => " alias ",
            module::IFUNC => " ifunc ",
            _ if properties.is_constant => " constant ",
            _ => " global ",
        });
        types.spell(types.id(properties.ty)?, self.out)?;
        if global.code != module::VARIABLE {
            self.out.put(",");
            self.pointer(properties.value);
        } else if let Some(initializer) = properties.value.checked_sub(1) {
            self.out.put(" ^").number(initializer);
        }
        Ok(())
    }

    /// A function, up to its properties.
    fn header(&mut self, global: &StoredGlobal<'_>, properties: &Properties, mut groups: Groups<'_>) -> Result<()> {
        let types = &self.bitcode.types;
        let signature = types.signature(properties.ty)?;
        let mut attributes = |subject| groups.take(subject).map(|group| group.spelling).unwrap_or_default();
        self.out.put(if properties.has_body { "define" } else { "declare" });
        self.qualifiers(properties)?;
        if properties.convention != 0 {
            self.out.put(" cc").number(properties.convention);
        }
        self.out.repeat(attributes(0)).put(" ").repeat(types.spelling(signature.result)).put(" ");
        self.name(global.name);
        self.out.put("(");
        for (index, &param) in types.members[signature.params.range()].iter().enumerate() {
            self.out
                .put(if index == 0 { "" } else { ", " })
                .repeat(types.spelling(param))
                .repeat(attributes(index + 1));
        }
        if signature.variadic {
            self.out.put(if signature.params.is_empty() { "..." } else { ", ..." });
        }
        self.out.put(")");
        self.unnamed_addr(properties)
    }

    /// All that ends a variable or a header, each after a separator.
    fn properties(&mut self, id: GlobalId, properties: &Properties, separator: &str) -> Result<()> {
        let globals = &self.bitcode.globals;
        if let Some(section) = listed(&globals.sections, properties.section, "section")? {
            self.out.put(separator).put("section ").string(section);
        }
        if properties.partition[1] != 0 {
            self.out.put(separator).put("partition ").string(globals.string(properties.partition)?);
        }
        if properties.code_model != 0 {
            let model = word_for(&CODE_MODELS, properties.code_model, "code model")?;
            self.out.put(separator).put("code_model ").string(model.as_bytes());
        }
        for (_, word) in SANITIZERS.iter().enumerate().filter(|(bit, _)| properties.sanitizers >> bit & 1 != 0) {
            self.out.put(separator).put(word);
        }
        if let Some(comdat) = listed(&globals.comdats, properties.comdat, "COMDAT")? {
            self.out.put(separator).put("comdat");
            if self.bitcode.global(id).name != Name::Plain(comdat.name) {
                self.out.put("($").string(comdat.name).put(")");
            }
        }
        if let Some(align) = alignment(properties.align)? {
            self.out.put(separator).put("align ").number(align.into());
        }
        if let Some(collector) = listed(&globals.collectors, properties.collector, "collector")? {
            self.out.put(" gc ").string(collector);
        }
        let values = [properties.prefix, properties.prologue, properties.personality];
        for (word, value) in [" prefix", " prologue", " personality"].into_iter().zip(values) {
            if value != 0 {
                self.out.put(word);
                self.pointer(value);
            }
        }
        // Debugging information is decoded instead.
        for (kind, node) in self.bitcode.attached_to(id).filter(|&(kind, _)| kind != b"dbg") {
            self.out.put(separator).put("!").string(kind).put(" ").check_size()?;
            self.node_name(node);
        }
        Ok(())
    }

    fn attribute_groups(&mut self) {
        for group in self.bitcode.attributes.groups.iter().filter(|group| group.subject == OF_FUNCTION) {
            self.out.put("attributes #").number(group.number.into()).put(" = {").repeat(group.spelling).put(" }\n");
        }
    }

    fn node_name(&mut self, id: MetadataId) {
        self.out.put("!").number(id.0);
        self.wanted.push(id);
    }

    /// The named metadata, and the tuples that it and the globals lead to.
    fn metadata(&mut self) -> Result<()> {
        for (name, nodes) in &self.bitcode.metadata.named {
            self.out.put("!").string(name).put(" = !{");
            for (index, &node) in nodes.iter().enumerate() {
                self.out.put(if index == 0 { "" } else { ", " });
                self.node_name(self.bitcode.metadata_id(None, node));
            }
            self.out.put("}\n").check_size()?;
        }
        let mut seen = FxHashSet::default();
        while let Some(id) = self.wanted.pop() {
            if let Metadata::Tuple(members) = self.bitcode.item(id)
                && seen.insert(id)
            {
                self.out.put("!").number(id.0).put(" = !{");
                for (index, &member) in members.iter().enumerate() {
                    self.out.put(if index == 0 { "" } else { ", " }).check_size()?;
                    self.member(self.bitcode.member_id(id, member));
                }
                self.out.put("}\n");
            }
        }
        Ok(())
    }

    fn member(&mut self, id: Option<MetadataId>) {
        match id.map(|id| (id, self.bitcode.item(id))) {
            Some((_, Metadata::String(bytes))) => _ = self.out.put("!").string(bytes),
            Some((_, Metadata::Value(value))) => self.value(value),
            Some((id, _)) => self.node_name(id),
            None => _ = self.out.put("null"),
        }
    }

    /// A member that is a value. Only integers and pointers say anything to a compiler.
    fn value(&mut self, value: Referent) {
        let bitcode = self.bitcode;
        let class = bitcode.as_constant(value).map(|constant| bitcode.types.class(constant.ty));
        match (class, bitcode.as_integer(value), value) {
            (Some(Class::Integer(1)), Some(bit), _) => _ = self.out.put(if bit == 0 { "i1 false" } else { "i1 true" }),
            (Some(Class::Integer(bits)), Some(number), _) => {
                self.out.put("i").number(bits).put(if number < 0 { " -" } else { " " }).number(number.unsigned_abs());
            }
            (Some(Class::Pointer(_)), _, Referent::Constant(id)) => self.pointer(id.0 + 1),
            _ => _ = self.out.put("ptr undef"),
        }
    }
}

/// What a field names that counts from 1.
fn listed<'t, T>(table: &'t [T], field: u64, what: &str) -> Result<Option<&'t T>> {
    field.checked_sub(1).map(|index| entry(table, index).ok_or_else(|| unknown(what, field))).transpose()
}
