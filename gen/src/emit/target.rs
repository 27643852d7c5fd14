//! The `static` that a target is.

use super::code::{Code, Struct, array, atom, hex, option, rows, slice, text, texts, tuple};
use super::emitter::{Emitter, heading, ty};
use super::writer::Writer;
use crate::diagnostic::Result;
use crate::model::operands::Kind;
use tablesmith_isa::machine::{DifferenceRelocations, ObjectFormat};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::types::Type;

/// An offset in an address is an `i32` in the engines.
const MAX_OFFSET_BITS: i64 = 32;

/// What the engines compare between a front end's layout and the description's.
const ALIGNED_TYPES: [&str; 10] = ["i16", "i32", "i64", "i128", "f16", "f32", "f64", "f128", "ptr", "struct"];

fn section(&(name, elf_type, bytes): &(&str, u32, &[u8])) -> Code {
    tuple(vec![text(name), hex(elf_type), slice(bytes.iter().map(|&byte| hex(byte)).collect())])
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn target(&self, name: &str, out: &mut Writer) -> Result<()> {
        let model = self.model;
        let record = model.target;
        let description = record.at("Description").text()?;
        let triple = record.at("Triple").text()?;
        let data_layout = record.at("DataLayout").text()?;
        let architectures: Vec<_> = triple.split('-').take(1).chain(record.at("OtherArchitectures").texts()?).collect();
        let simple_types = Type::all_named().filter(|each| each.is_simple());
        let legal = model.legal_with(model.features.baseline);
        let home = |each| model.home(each).filter(|_| legal.contains(each));
        let homes = simple_types.map(|each| option(home(each).map(|class| self.class(class))));
        let baseline = self.features(model.features.baseline).to_string();
        let tables = Struct::tall("Tables")
            .field("description", text(description))
            .field("triple", text(triple))
            .field("architectures", texts(&architectures))
            .field("other_abis", texts(&record.at("OtherAbis").texts()?))
            .field("platform_registers", self.platform_registers()?)
            .field("jump_to_symbol", option(self.jump_to_symbol()?))
            .field("linking", atom("&linked::LINKING"))
            .field("clang_flags", texts(&record.at("ClangFlags").texts()?))
            .field("front_end", option(self.front_end()?))
            .field("macros", texts(&self.macros()?))
            .field("wide_vector_features", texts(&record.at("WideVectorFeatures").texts()?))
            .field("soft_float_features", texts(&record.at("SoftFloatFeatures").texts()?))
            .field("wide_vector_processors", texts(&record.at("WideVectorProcessors").texts()?))
            .field("features", atom(&baseline))
            .field("optional", atom("&OPTIONAL"))
            .field("requests", self.requests()?)
            .field("guard_bases", self.guard_bases()?)
            .field("inline", self.inline()?)
            .field("data_layout", text(data_layout))
            .field("pointer", ty(model.pointer))
            .field("machine", self.machine())
            .field("own_machine", atom("|| &TARGET.tables.machine"))
            .field("assembler_machine", option(None))
            .field("unaligned_access", atom(record.at("UnalignedAccess").flag()))
            .field("prefers_sign_extension", atom(record.at("PrefersSignExtension").flag()))
            .field("shifts_by_one", atom(record.at("ShiftsByOne").flag()))
            .field("steps_addresses", atom(self.model.steps_addresses()))
            .field("moves_lanes", atom(self.model.moves_lanes()))
            .field("offset_bits", atom(record.at("OffsetBits").int()?.clamp(0, MAX_OFFSET_BITS)))
            .field("scaled_offset_bits", atom(record.at("ScaledOffsetBits").int()?.clamp(0, MAX_OFFSET_BITS)))
            .field("habits", self.habits())
            .field("is_incomplete", atom(record.at("Incomplete").flag()))
            .field("classes", atom("CLASSES"))
            .field("homes", array(homes.collect()))
            .field("reserved", hex(model.reserved))
            .field("select", atom("select"))
            .field("legality", atom(format!("Legality::of(LEGAL, {baseline})")))
            .field("symbol_ways", atom(self.derived.coverage.symbol_ways))
            .field("shuffles", atom("shuffles"))
            .field("intrinsics", atom("&INTRINSICS"))
            .field("directs", atom("DIRECTS"))
            .field("lowerings", atom("LOWERINGS"))
            .field("library", atom("LIBRARY"))
            .field("helper_conventions", self.helper_conventions()?)
            .field("has_islands", atom(model.instructions.iter().any(|(_, each)| each.loaded_by.is_some())))
            .field("flag_roles", self.flag_roles())
            .field("conventions", atom("CONVENTIONS"))
            .field("frame", atom("FRAME"))
            .field("scheduling", option(self.described.scheduling.map(|_| atom("&SCHEDULING"))))
            .field("examples", atom("inspect!(&inspected::EXAMPLES)"))
            .field("meanings", atom("meanings!(&meant::MEANINGS)"));
        let target = Struct::tall("Target").field("name", text(name)).field("tables", tables.end());
        out.gap();
        out.doc(&heading(record));
        out.item("pub static TARGET: Target", &target.end());
        Ok(())
    }

    fn machine(&self) -> Code {
        let machine = self.described.machine;
        Struct::tall("Machine")
            .field("registers", atom("REGISTERS"))
            .field("instructions", atom("INSTRUCTIONS"))
            .field(
                "language",
                atom(if self.forms_bundles() { "&assembly::LANGUAGE" } else { "assembly!(&assembly::LANGUAGE)" }),
            )
            .field("jump", self.opcode(machine.jump))
            .field("nops", slice(machine.nops.iter().map(|&nop| self.opcode(nop)).collect()))
            .field("instruction_order", atom(format!("ByteOrder::{:?}", machine.instruction_order)))
            .field("data_order", atom(format!("ByteOrder::{:?}", machine.data_order)))
            .field("address_size", atom(machine.address_size))
            .field("object", self.object_format(&machine.object))
            .end()
    }

    fn front_end(&self) -> Result<Option<Code>> {
        let triple = self.model.target.at("FrontEnd").text()?;
        let place = self.model.target.at("FrontEndDifferences");
        let differences = place.texts()?;
        if let Some(other) = differences.iter().find(|name| !ALIGNED_TYPES.contains(name)) {
            return Err(place.fault_at(other, format!("`{other}` is none of {}", ALIGNED_TYPES.join(", "))));
        }
        if triple.is_empty() && !differences.is_empty() {
            return Err(place.fault("this target has no `FrontEnd`"));
        }
        let front_end = Struct::new("FrontEnd").field("triple", text(triple)).field("differences", texts(&differences));
        Ok((!triple.is_empty()).then(|| front_end.end()))
    }

    fn macros(&self) -> Result<Vec<&'a str>> {
        let place = self.model.target.at("Macros");
        let macros = place.texts()?;
        let starts_with_name = |definition: &str| {
            let rest = definition.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
            definition.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
                && (rest.is_empty() || rest.starts_with(['=', '(']))
        };
        match macros.iter().find(|definition| !starts_with_name(definition)) {
            Some(other) => Err(place.fault_at(other, format!("`{other}` is neither `NAME` nor `NAME=VALUE`"))),
            None => Ok(macros),
        }
    }

    fn jump_to_symbol(&self) -> Result<Option<Code>> {
        let Some(place) = self.model.target.at("JumpToSymbol").optional() else { return Ok(None) };
        let record = place.record()?;
        let opcode = self.model.instructions.find(record, "an instruction", place)?;
        match &self.model.instructions[opcode].operands[..] {
            [only] if matches!(only.kind, Kind::Symbol) && !record.at("AssemblyOnly").flag() => {
                Ok(Some(self.opcode(opcode)))
            }
            _ => Err(place.fault(format!("{} must have a symbol as its one operand", record.title()))),
        }
    }

    /// Each function that has a `HelperConvention`, with the index of that convention.
    fn helper_conventions(&self) -> Result<Code> {
        let mut all = Vec::new();
        for record in self.model.helpers.iter().filter(|record| record.is_a("HelperConvention")) {
            let place = record.at("Follows");
            let wanted = place.record()?;
            let index = self.model.conventions.iter().position(|convention| convention.record == wanted);
            let index =
                index.ok_or_else(|| place.fault(format!("{} is no convention of this target", wanted.title())))?;
            all.extend(record.at("Functions").texts()?.into_iter().map(|name| tuple(vec![text(name), atom(index)])));
        }
        Ok(rows(all))
    }

    fn platform_registers(&self) -> Result<Code> {
        let mut all = Vec::new();
        for record in self.model.target.at("PlatformRegisters").records()? {
            let place = record.at("Kept");
            let register = self.model.registers.find(place.record()?, "a register", place)?;
            all.push(tuple(vec![self.reg(register), texts(&record.at("Systems").texts()?)]));
        }
        Ok(slice(all))
    }

    fn object_format(&self, format: &ObjectFormat<'_>) -> Code {
        let relocation = |relocation: &Relocation<'_>| self.relocation_table(relocation).reference();
        let difference = |pair: &DifferenceRelocations<'_>| {
            Struct::tall("DifferenceRelocations")
                .field("size", atom(pair.size))
                .field("add", relocation(pair.add))
                .field("subtract", relocation(pair.subtract))
                .end()
        };
        Struct::tall("ObjectFormat")
            .field("machine", atom(format.machine))
            .field("flags", hex(format.flags))
            .field("instruction_alignment", atom(format.instruction_alignment))
            .field("function_alignment", atom(format.function_alignment))
            .field("loop_alignment", atom(format.loop_alignment))
            .field("preamble", texts(format.preamble))
            .field("absolute_64", option(format.absolute_64.map(relocation)))
            .field("absolute_32", relocation(format.absolute_32))
            .field("absolute_16", option(format.absolute_16.map(relocation)))
            .field("relative_32", option(format.relative_32.map(relocation)))
            .field("relative_64", option(format.relative_64.map(relocation)))
            .field(
                "thread_offset",
                option(format.thread_offset.map(|(own, spelt)| tuple(vec![relocation(own), text(spelt)]))),
            )
            .field("differences", rows(format.differences.iter().map(difference).collect()))
            .field("has_implicit_addends", atom(format.has_implicit_addends))
            .field("function_mark", atom(format.function_mark))
            .field("type_mark", text(format.type_mark))
            .field("code_symbol", text(format.code_symbol))
            .field("data_symbol", text(format.data_symbol))
            .field("assembler_words", texts(format.assembler_words))
            .field("sections", rows(format.sections.iter().map(section).collect()))
            .end()
    }
}
