//! The `static` that a target is.

use super::{Emitter, hex, number, option, ty};
use crate::diagnostic::Result;
use crate::model::fields::Place;
use crate::model::instructions::Kind;
use crate::records::Record;
use proc_macro2::TokenStream;
use quote::quote;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

impl<'a> Emitter<'_, 'a> {
    fn object_format(&self) -> Result<TokenStream> {
        let (model, record) = (self.model, self.model.target);
        let elf_type = |place: Place<'a>| {
            Ok(number(model.relocations[model.relocations.find(place.record()?, "a relocation", place)?].elf_type))
        };
        let section = |section: Record<'a>| {
            let (name, elf_type) =
                (section.at("Name").text()?, hex(section.at("ElfType").within::<u32>(0..=u32::MAX.into())?));
            let bytes = proc_macro2::Literal::byte_string(
                &section.at("Bytes").ints()?.into_iter().map(|byte| byte as u8).collect::<Vec<_>>(),
            );
            Ok(quote!((#name, #elf_type, #bytes)))
        };
        let sections = record.at("Sections").records()?.into_iter().map(section).collect::<Result<Vec<_>>>()?;
        let (machine, flags) = (
            number(record.at("ElfMachine").within::<u16>(0..=0xffff)?),
            hex(record.at("ElfFlags").within::<u32>(0..=u32::MAX.into())?),
        );
        let [instructions, functions, loops] = ["InstructionAlignment", "FunctionAlignment", "LoopAlignment"]
            .map(|field| record.at(field).alignment().map(number));
        let (instructions, functions, loops, preamble) =
            (instructions?, functions?, loops?, record.at("Preamble").texts()?);
        let absolute_64 = option((model.pointer == Type::I64).then(|| elf_type(record.at("Absolute64"))).transpose()?);
        let (absolute_32, relative_32) = (elf_type(record.at("Absolute32"))?, elf_type(record.at("Relative32"))?);
        Ok(quote! {
            ObjectFormat {
                machine: #machine, flags: #flags, function_alignment: #functions, loop_alignment: #loops, instruction_alignment: #instructions,
                absolute_32: #absolute_32, absolute_64: #absolute_64, relative_32: #relative_32, sections: &[#(#sections),*], preamble: &[#(#preamble),*],
            }
        })
    }

    /// An instruction that the engines use by themselves, which has one label or no operand.
    fn plain_instruction(&self, record: Record<'a>, place: Place<'a>, has_label: bool) -> Result<TokenStream> {
        let id = self.model.instructions.find(record, "an instruction", place)?;
        match (&self.model.instructions[id].operands[..], has_label) {
            ([], false) if !self.model.instructions[id].encodings.is_empty() => Ok(self.opcode(id)),
            ([only], true) if matches!(only.kind, Kind::Label(_)) => Ok(self.opcode(id)),
            _ => Err(place.fault(format!(
                "{} must have {}",
                record.title(),
                if has_label { "a label as its one operand" } else { "an encoding, and no operands" }
            ))),
        }
    }

    pub(super) fn target(&self, name: &str) -> Result<TokenStream> {
        let (model, record) = (self.model, self.model.target);
        let (description, triple, layout) =
            (record.at("Description").text()?, record.at("Triple").text()?, record.at("DataLayout").text()?);
        let architectures = triple.split('-').take(1).chain(record.at("OtherArchitectures").texts()?);
        let jump = self.plain_instruction(record.at("Jump").record()?, record.at("Jump"), true)?;
        let nops = record
            .at("Nops")
            .records()?
            .into_iter()
            .map(|nop| self.plain_instruction(nop, record.at("Nops"), false))
            .collect::<Result<Vec<_>>>()?;
        let homes = Types::ALL
            .iter()
            .filter(|&each| each.is_simple())
            .map(|each| option(model.home(each).map(|class| self.class(class))));
        let (doc, flags, pointer, object, reserved) = (
            self.doc(record),
            record.at("ClangFlags").texts()?,
            ty(model.pointer),
            self.object_format()?,
            hex(model.reserved),
        );
        let (wide, soft) = (record.at("WideVectorFeatures").texts()?, record.at("SoftFloatFeatures").texts()?);
        let (prefers_sign, offset_bits) =
            (record.at("PrefersSignExtension").flag(), number(record.at("OffsetBits").int()?.clamp(0, 32)));
        let (unaligned, is_incomplete, ways) = (
            record.at("UnalignedAccess").flag(),
            record.at("Incomplete").flag(),
            number(self.derived.coverage.symbol_ways),
        );
        Ok(quote! {
            #doc
            pub static TARGET: Target = Target {
                name: #name,
                tables: Tables {
                    description: #description, triple: #triple, architectures: &[#(#architectures),*], clang_flags: &[#(#flags),*],
                    wide_vector_features: &[#(#wide),*], soft_float_features: &[#(#soft),*],
                    data_layout: #layout, pointer: #pointer, unaligned_access: #unaligned, prefers_sign_extension: #prefers_sign, offset_bits: #offset_bits, is_incomplete: #is_incomplete, object: #object,
                    registers: REGISTERS, classes: CLASSES, homes: [#(#homes),*], reserved: #reserved,
                    instructions: INSTRUCTIONS, jump: #jump, nops: &[#(#nops),*],
                    select, legality: Legality::of(LEGAL), symbol_ways: #ways, shuffles, intrinsics: INTRINSICS, lower, library: LIBRARY,
                    conventions: CONVENTIONS, frame: FRAME, examples: EXAMPLES,
                },
            };
        })
    }
}
