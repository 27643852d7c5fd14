//! The `static` that a target is.

use super::code::{Code, Struct, array, atom, hex, option, rows, slice, text, texts, tuple};
use super::emitter::{Emitter, heading, ty};
use super::encodings::relocation_table;
use super::writer::Writer;
use crate::diagnostic::Result;
use crate::model::encoding::BYTE_ORDER;
use crate::model::operands::Kind;
use crate::records::Record;
use tablesmith_isa::relocation::{Bits, Origin, Patch, Relocation};
use tablesmith_isa::types::Type;

/// An offset in an address is an `i32` in the engines.
const MAX_OFFSET_BITS: i64 = 32;

fn section(section: Record<'_>) -> Result<Code> {
    let name = text(section.at("Name").text()?);
    let elf_type = hex(section.at("ElfType").within::<u32>(0..=u32::MAX.into())?);
    let bytes = section.at("Bytes").ints()?.into_iter().map(|byte| hex(byte as u8));
    Ok(tuple(vec![name, elf_type, slice(bytes.collect())]))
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
        let homes = simple_types.map(|each| option(model.home(each).map(|class| self.class(class))));
        let tables = Struct::tall("Tables")
            .field("description", text(description))
            .field("triple", text(triple))
            .field("architectures", texts(&architectures))
            .field("other_abis", texts(&record.at("OtherAbis").texts()?))
            .field("platform_registers", self.platform_registers()?)
            .field("jump_to_symbol", option(self.jump_to_symbol()?))
            .field("clang_flags", texts(&record.at("ClangFlags").texts()?))
            .field("wide_vector_features", texts(&record.at("WideVectorFeatures").texts()?))
            .field("soft_float_features", texts(&record.at("SoftFloatFeatures").texts()?))
            .field("wide_vector_processors", texts(&record.at("WideVectorProcessors").texts()?))
            .field("requests", self.requests()?)
            .field("guard_bases", self.guard_bases()?)
            .field("data_layout", text(data_layout))
            .field("pointer", ty(model.pointer))
            .field("machine", self.machine()?)
            .field("unaligned_access", atom(record.at("UnalignedAccess").flag()))
            .field("prefers_sign_extension", atom(record.at("PrefersSignExtension").flag()))
            .field("offset_bits", atom(record.at("OffsetBits").int()?.clamp(0, MAX_OFFSET_BITS)))
            .field("is_incomplete", atom(record.at("Incomplete").flag()))
            .field("classes", atom("CLASSES"))
            .field("homes", array(homes.collect()))
            .field("reserved", hex(model.reserved))
            .field("select", atom("select"))
            .field("legality", atom("Legality::of(LEGAL)"))
            .field("symbol_ways", atom(self.derived.coverage.symbol_ways))
            .field("shuffles", atom("shuffles"))
            .field("intrinsics", atom("&INTRINSICS"))
            .field("lowerings", atom("LOWERINGS"))
            .field("library", atom("LIBRARY"))
            .field("conventions", atom("CONVENTIONS"))
            .field("frame", atom("FRAME"))
            .field("examples", atom("inspect!(&inspected::EXAMPLES)"));
        let target = Struct::tall("Target").field("name", text(name)).field("tables", tables.end());
        out.gap();
        out.doc(&heading(record));
        out.item("pub static TARGET: Target", &target.end());
        Ok(())
    }

    fn machine(&self) -> Result<Code> {
        let order = || atom(format!("ByteOrder::{BYTE_ORDER:?}"));
        Ok(Struct::tall("Machine")
            .field("registers", atom("REGISTERS"))
            .field("instructions", atom("INSTRUCTIONS"))
            .field("jump", self.jump()?)
            .field("nops", self.nops()?)
            .field("instruction_order", order())
            .field("data_order", order())
            .field("address_size", atom(self.model.pointer.bytes()))
            .field("object", self.object_format()?)
            .end())
    }

    fn jump(&self) -> Result<Code> {
        let place = self.model.target.at("Jump");
        let record = place.record()?;
        let opcode = self.model.instructions.find(record, "an instruction", place)?;
        match &self.model.instructions[opcode].operands[..] {
            [only] if matches!(only.kind, Kind::Label(_)) => Ok(self.opcode(opcode)),
            _ => Err(place.fault(format!("{} must have a label as its one operand", record.title()))),
        }
    }

    fn jump_to_symbol(&self) -> Result<Option<Code>> {
        let Some(place) = self.model.target.at("JumpToSymbol").optional() else { return Ok(None) };
        let record = place.record()?;
        let opcode = self.model.instructions.find(record, "an instruction", place)?;
        match &self.model.instructions[opcode].operands[..] {
            [only] if matches!(only.kind, Kind::Symbol) => Ok(Some(self.opcode(opcode))),
            _ => Err(place.fault(format!("{} must have a symbol as its one operand", record.title()))),
        }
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

    fn nops(&self) -> Result<Code> {
        let place = self.model.target.at("Nops");
        let mut nops = Vec::new();
        for record in place.records()? {
            let opcode = self.model.instructions.find(record, "an instruction", place)?;
            let instruction = &self.model.instructions[opcode];
            if instruction.is_macro() || !instruction.operands.is_empty() {
                return Err(place.fault(format!("{} must have an encoding, and no operands", record.title())));
            }
            nops.push(self.opcode(opcode));
        }
        Ok(slice(nops))
    }

    fn object_format(&self) -> Result<Code> {
        let record = self.model.target;
        let sections = record.at("Sections").records()?.into_iter().map(section).collect::<Result<_>>()?;
        let has_wide_addresses = self.model.pointer == Type::I64;
        let absolute_64 = || has_wide_addresses.then(|| self.data_relocation("Absolute64", 8, Origin::Zero));
        let relative_64 = record.at("Relative64").optional();
        let relative_64 = relative_64.map(|_| self.data_relocation("Relative64", 8, Origin::Place));
        let differences = record.at("Differences").records()?.into_iter().map(|pair| self.difference(pair));
        Ok(Struct::tall("ObjectFormat")
            .field("machine", atom(record.at("ElfMachine").within::<u16>(0..=u16::MAX.into())?))
            .field("flags", hex(record.at("ElfFlags").within::<u32>(0..=u32::MAX.into())?))
            .field("instruction_alignment", atom(record.at("InstructionAlignment").alignment()?))
            .field("function_alignment", atom(record.at("FunctionAlignment").alignment()?))
            .field("loop_alignment", atom(record.at("LoopAlignment").alignment()?))
            .field("preamble", texts(&record.at("Preamble").texts()?))
            .field("absolute_64", option(absolute_64().transpose()?))
            .field("absolute_32", self.data_relocation("Absolute32", 4, Origin::Zero)?)
            .field("relative_32", self.data_relocation("Relative32", 4, Origin::Place)?)
            .field("relative_64", option(relative_64.transpose()?))
            .field("differences", rows(differences.collect::<Result<_>>()?))
            .field("code_symbol", text(record.at("CodeMappingSymbol").text()?))
            .field("data_symbol", text(record.at("DataMappingSymbol").text()?))
            .field("assembler_words", texts(&record.at("AssemblerWords").texts()?))
            .field("sections", rows(sections))
            .end())
    }

    fn difference(&self, pair: Record<'a>) -> Result<Code> {
        let width = pair.at("Width").int()?;
        if !matches!(width, 8 | 16 | 32 | 64) {
            return Err(pair.at("Width").fault("data has 8, 16, 32 or 64 bits"));
        }
        // Each changes what the place holds, which is more than `Bits` can say, so only a linker applies them.
        let relocation = |field| -> Result<Code> {
            let place = pair.at(field);
            let named = self.model.relocations[self.model.relocations.find(place.record()?, "a relocation", place)?];
            Ok(relocation_table(&Relocation { patch: None, ..*named }).reference())
        };
        Ok(Struct::tall("DifferenceRelocations")
            .field("size", atom(width / 8))
            .field("add", relocation("Add")?)
            .field("subtract", relocation("Subtract")?)
            .end())
    }

    /// A relocation for data. The field that names it says what it does, so the description gives only its number.
    fn data_relocation(&self, field: &'static str, size: u8, origin: Origin) -> Result<Code> {
        let place = self.model.target.at(field);
        let named = self.model.relocations[self.model.relocations.find(place.record()?, "a relocation", place)?];
        let patch = Patch { size, order: BYTE_ORDER, fixed: 0, bits: &[Bits(0, 8 * size, 0)] };
        Ok(relocation_table(&Relocation { origin, bias: 0, patch: Some(patch), ..*named }).reference())
    }
}
