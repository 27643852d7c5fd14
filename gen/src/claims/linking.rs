//! The numbers that the linker makes of symbols.

use super::claim::{Drafted, Obstacle};
use super::numbers::BITS;
use super::processor::{Argument, Processor, Site};
use super::templates::Input;
use crate::model::meanings::{Expression, Relocated};
use crate::model::operands::Kind;
use crate::model::table::ModeId;
use tablesmith_isa::encoding::Piece;
use tablesmith_isa::meaning::{NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::Opcode;

impl<'m, 'a> Processor<'m, 'a> {
    /// The first relocation for an operand, among the choices that may apply.
    fn relocation_of(&mut self, pieces: &[Piece<'a>], operand: usize, site: &Site<'_>) -> Option<&'a Relocation<'a>> {
        pieces.iter().find_map(|piece| match *piece {
            Piece::Relocate(relocation, index) if usize::from(index) == operand => Some(relocation),
            Piece::OneOf(choices) => choices.iter().find_map(|choice| {
                let holds = self.holds(&choice.1, site.operands);
                if self.claim.formula.is(holds, 0) { None } else { self.relocation_of(choice.2, operand, site) }
            }),
            _ => None,
        })
    }

    fn relocation_meaning(&mut self, opcode: Opcode, operand: usize, site: &Site<'_>) -> Drafted<&'m Relocated> {
        let model = self.model;
        let relocation = self.relocation_of(model.instructions[opcode].encoding, operand, site);
        let is_this = |each: &&Relocation<'_>| relocation.is_some_and(|relocation| std::ptr::eq(*each, relocation));
        let found = model.relocations.as_slice().iter().position(is_this);
        found
            .and_then(|index| self.meanings.relocations[index].as_ref())
            .ok_or_else(|| Obstacle::NoMeaning(format!("the relocation of `{}`", model.instructions.name(opcode))))
    }

    /// An operand, once the linker has made a number of any symbol.
    pub fn relocated(&mut self, opcode: Opcode, operand: usize, site: &Site<'_>) -> Drafted<Argument> {
        let argument = site.operands[operand];
        if !matches!(argument, Argument::Symbol(_) | Argument::Partner(_)) {
            return Ok(argument);
        }
        let relocated = self.relocation_meaning(opcode, operand, site)?;
        if !self.claim.relocations.contains(&relocated.span) {
            self.claim.relocations.push(relocated.span);
        }
        let mut own = Site { operands: &[argument], ..*site };
        let refers = match argument {
            Argument::Partner(label) => {
                own.address = self.run.labels[label].address;
                own.next = self.open_bits(self.model.pointer.bits());
                self.run.labels[label].refers.unwrap_or(own.address)
            }
            _ => self.value_at(&relocated.refers, &own),
        };
        if let Some(here) = self.run.here {
            self.run.labels[here].refers = Some(refers);
        }
        let number = self.value_at(&relocated.fills, &Site { operands: &[Argument::Symbol(refers)], ..own });
        let number = self.claim.formula.resize(Op::Sext, number, BITS);
        self.assume_linked(opcode, operand, number);
        Ok(Argument::Number(number))
    }

    /// The linker refuses a number that does not fit the field of a `WithSymbol`, if the relocation asks it to.
    fn assume_linked(&mut self, opcode: Opcode, operand: usize, number: NodeId) {
        let model = self.model;
        let record = model.instructions.record(opcode);
        if record.is_a("WithSymbol")
            && record.at("RelocatedBy").record().is_ok_and(|relocation| relocation.is_a("FitsSigned"))
            && let Some(plain) = record.at("AliasOf").record().ok().and_then(|plain| model.instructions.id_of(plain))
            && let Some(Kind::Imm(imm)) = model.instructions[plain].operands.get(operand).map(|own| own.kind)
        {
            let range = model.imms[imm].range;
            let formula = &mut self.claim.formula;
            let field = formula.slice(number, 0, (u64::BITS - range.max.abs_diff(range.min).leading_zeros()).max(1));
            let held = formula.resize(Op::Sext, field, BITS);
            let fits = formula.equal(held, number);
            self.claim.assume(fits);
        }
    }

    /// The address that some parts make, one of them a symbol, in each instruction of the compiler that takes them.
    pub fn linked_addresses(&mut self, mode: ModeId, means: &Expression, parts: &[Input]) -> Drafted<Vec<NodeId>> {
        let model = self.model;
        let address = self.claim.noise(model.pointer.bits());
        let next = self.claim.noise(model.pointer.bits());
        let mut addresses = Vec::new();
        for (opcode, instruction) in model.instructions.iter() {
            if instruction.is_macro() || model.instructions.record(opcode).at("AssemblyOnly").flag() {
                continue;
            }
            let mut groups = instruction.operands.iter().map(|operand| operand.group.as_ref());
            let Some(first) = groups.position(|group| group.is_some_and(|group| group.mode == Some(mode))) else {
                continue;
            };
            let registers = self.allocate(opcode, None)?;
            let mut operands: Vec<_> =
                registers.iter().map(|reg| reg.map_or(Argument::Absent, Argument::Register)).collect();
            for (operand, part) in operands[first..].iter_mut().zip(parts) {
                if let Input::Plain(argument) = *part {
                    *operand = argument;
                }
            }
            let site = Site { operands: &operands, address, next };
            let linked = (first..).zip(parts).map(|(index, part)| match *part {
                Input::Held(value) => Ok(Argument::Number(value)),
                Input::Plain(_) => self.relocated(opcode, index, &site),
            });
            let linked = linked.collect::<Drafted<Vec<_>>>()?;
            addresses.push(self.value_at(means, &Site { operands: &linked, ..site }));
        }
        Ok(addresses)
    }

    /// Lets instructions read the memory that relocations read, as a thread's block that holds its own address.
    pub fn allow_linker_reads(&mut self, symbol: NodeId) {
        let expressions = self.meanings.relocations.iter().flatten().flat_map(|each| [&each.refers, &each.fills]);
        for expression in expressions {
            if expression.meaning.sources.iter().any(|source| matches!(source, Source::Memory { .. })) {
                let address = self.claim.noise(self.model.pointer.bits());
                self.reading_anywhere(|this| this.evaluate(expression, &[Argument::Symbol(symbol)], address));
            }
        }
    }
}
