//! What a `Target` says of its objects, and the instructions that layout inserts by itself.

use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operands::Kind;
use crate::records::Record;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::{DifferenceRelocations, ObjectFormat};
use tablesmith_isa::relocation::{Bits, Origin, Patch, Relocation};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::types::Type;

/// The bytes of the data whose bits a field gives.
pub(super) fn data_size(place: Place<'_>) -> Result<u8> {
    match place.int()? {
        width @ (8 | 16 | 32 | 64) => Ok(width as u8 / 8),
        _ => Err(place.fault("data has 8, 16, 32 or 64 bits")),
    }
}

impl<'a> Model<'a> {
    pub(crate) fn jump(&self) -> Result<Opcode> {
        let place = self.target.at("Jump");
        let record = place.record()?;
        let opcode = self.instructions.find(record, "an instruction", place)?;
        match &self.instructions[opcode].operands[..] {
            [only] if matches!(only.kind, Kind::Label(_)) => Ok(opcode),
            _ => Err(place.fault(format!("{} must have a label as its one operand", record.title()))),
        }
    }

    pub(super) fn nops(&self, place: Place<'a>) -> Result<&'a [Opcode]> {
        let mut nops = Vec::new();
        for record in place.records()? {
            let opcode = self.instructions.find(record, "an instruction", place)?;
            let instruction = &self.instructions[opcode];
            if instruction.is_macro() || !instruction.operands.is_empty() {
                return Err(place.fault(format!("{} must have an encoding, and no operands", record.title())));
            }
            nops.push(opcode);
        }
        Ok(self.arena.alloc_slice_copy(&nops))
    }

    pub(super) fn texts(&self, place: Place<'a>) -> Result<&'a [&'a str]> {
        Ok(self.arena.alloc_slice_copy(&place.texts()?))
    }

    /// What is made of each of some records.
    pub(super) fn each<T>(
        &self,
        records: Vec<Record<'a>>,
        read: impl FnMut(Record<'a>) -> Result<T>,
    ) -> Result<&'a [T]> {
        Ok(self.arena.alloc_slice_fill_iter(records.into_iter().map(read).collect::<Result<Vec<_>>>()?))
    }

    pub(super) fn read_byte_orders(&mut self) -> Result<()> {
        // A layout that cannot be read is reported with the target's other fields.
        let layout = self.target.at("DataLayout").text().unwrap_or_default();
        self.data_order = if layout.split('-').any(|item| item == "E") { ByteOrder::Big } else { ByteOrder::Little };
        let stated = self.target.at("InstructionOrder").optional().map(|place| place.choice(&["little", "big"]));
        self.instruction_order = match stated.transpose()? {
            None => self.data_order,
            Some("big") => ByteOrder::Big,
            Some(_) => ByteOrder::Little,
        };
        Ok(())
    }

    pub(super) fn object_format(&self) -> Result<ObjectFormat<'a>> {
        let record = self.target;
        let absolute_64 =
            (self.pointer == Type::I64).then(|| self.data_relocation(record.at("Absolute64"), 8, Origin::Zero));
        let absolute_16 =
            (self.pointer == Type::I16).then(|| self.data_relocation(record.at("Absolute16"), 2, Origin::Zero));
        let relative_32 = record.at("Relative32").optional().map(|place| self.data_relocation(place, 4, Origin::Place));
        let relative_64 = record.at("Relative64").optional().map(|place| self.data_relocation(place, 8, Origin::Place));
        let instruction_alignment = record.at("InstructionAlignment").alignment()?;
        Ok(ObjectFormat {
            sections: self.each(record.at("Sections").records()?, |section| self.section(section))?,
            machine: record.at("ElfMachine").within(0..=u16::MAX.into())?,
            flags: record.at("ElfFlags").within(0..=u32::MAX.into())?,
            instruction_alignment,
            function_alignment: record.at("FunctionAlignment").alignment()?,
            loop_alignment: record.at("LoopAlignment").alignment()?,
            preamble: self.texts(record.at("Preamble"))?,
            absolute_64: absolute_64.transpose()?,
            absolute_32: self.data_relocation(record.at("Absolute32"), 4, Origin::Zero)?,
            absolute_16: absolute_16.transpose()?,
            relative_32: relative_32.transpose()?,
            relative_64: relative_64.transpose()?,
            thread_offset: self.thread_offset()?,
            differences: self.each(record.at("Differences").records()?, |pair| self.difference(pair))?,
            has_implicit_addends: record.at("ImplicitAddends").flag(),
            function_mark: record
                .at("FunctionMark")
                .within(0..=i64::from(instruction_alignment.min(u8::MAX.into())) - 1)?,
            type_mark: record.at("TypeMark").choice(&["@", "%"])?,
            code_symbol: record.at("CodeMappingSymbol").text()?,
            data_symbol: record.at("DataMappingSymbol").text()?,
            assembler_words: self.texts(record.at("AssemblerWords"))?,
        })
    }

    fn thread_offset(&self) -> Result<Option<(&'a Relocation<'a>, &'a str)>> {
        let Some(place) = self.target.at("ThreadOffset").optional() else { return Ok(None) };
        let relocation = self.data_relocation(place, self.pointer.bytes() as u8, Origin::Zero)?;
        Ok(Some((relocation, self.target.at("ThreadOffsetText").text()?)))
    }

    fn section(&self, section: Record<'a>) -> Result<(&'a str, u32, &'a [u8])> {
        let bytes = section.at("Bytes").ints()?.into_iter().map(|byte| byte as u8);
        let elf_type = section.at("ElfType").within(0..=u32::MAX.into())?;
        Ok((section.at("Name").text()?, elf_type, self.arena.alloc_slice_fill_iter(bytes)))
    }

    fn relocation(&self, place: Place<'a>) -> Result<&'a Relocation<'a>> {
        Ok(self.relocations[self.relocations.find(place.record()?, "a relocation", place)?])
    }

    fn difference(&self, pair: Record<'a>) -> Result<DifferenceRelocations<'a>> {
        // Each changes what the place holds, which is more than `Bits` can say, so only a linker applies them.
        let unpatched = |field| Ok(&*self.arena.alloc(Relocation { patch: None, ..*self.relocation(pair.at(field))? }));
        Ok(DifferenceRelocations {
            size: data_size(pair.at("Width"))?,
            add: unpatched("Add")?,
            subtract: unpatched("Subtract")?,
        })
    }

    /// A relocation for data. The field that names it says what it does, so the description gives only its number.
    pub(super) fn data_relocation(&self, place: Place<'a>, size: u8, origin: Origin) -> Result<&'a Relocation<'a>> {
        let patch = Patch { size, order: self.data_order, fixed: 0, bits: self.arena.alloc([Bits(0, 8 * size, 0)]) };
        Ok(self.arena.alloc(Relocation { origin, bias: 0, patch: Some(patch), ..*self.relocation(place)? }))
    }
}
