//! Gives an instruction's operands registers or slots, as the allocator might.

use super::claim::{Drafted, Obstacle};
use super::numbers::BITS;
use super::processor::{Argument, Processor};
use super::templates::Input;
use crate::model::operands::{Kind, Operand};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::op::Op;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;

impl Processor<'_, '_> {
    /// The inputs whose register a macro's result may have too, since the cases may differ by that.
    pub fn sharers(&self, opcode: Opcode) -> Vec<usize> {
        let instruction = &self.model.instructions[opcode];
        let operands = &instruction.operands;
        let is_free = |result: &&Operand| {
            instruction.is_macro() && result.role == Role::Def && operands.iter().all(|input| input.tied != Some(0))
        };
        let Some(Kind::Class(own)) = operands.first().filter(is_free).map(|result| result.kind) else {
            return Vec::new();
        };
        let may_share = |&index: &usize| match operands[index].kind {
            Kind::Class(class) => {
                operands[index].tied.is_none() && self.model.classes[class].home == self.model.classes[own].home
            }
            _ => false,
        };
        (instruction.first_input..operands.len()).filter(may_share).collect()
    }

    /// A register for each operand that takes one. They differ, but for ties and the input that `shares` the result's.
    pub fn allocate(&self, opcode: Opcode, shares: Option<usize>) -> Drafted<Vec<Option<Reg>>> {
        let model = self.model;
        let instruction = &model.instructions[opcode];
        let fixed = |kind| if let Kind::Fixed(reg) = kind { Some(reg) } else { None };
        let mut registers: Vec<_> = instruction.operands.iter().map(|operand| fixed(operand.kind)).collect();
        let mut taken = registers
            .iter()
            .flatten()
            .fold(instruction.clobbers | instruction.uses, |all, &reg| all | model.registers[reg].units);
        for (index, operand) in instruction.operands.iter().enumerate() {
            let Kind::Class(class) = operand.kind else { continue };
            if model.classes[class].in_memory {
                continue;
            }
            let result = operand.tied.or((shares == Some(index)).then_some(0));
            let is_free = |&reg: &Reg| model.registers[reg].units & taken == 0;
            let members = || model.classes[class].members.iter().copied();
            let own = || model.order(class).into_iter().rev().chain(members()).find(is_free);
            let reg = result.and_then(|result| registers[result]).or_else(own).ok_or(Obstacle::TooLarge)?;
            taken |= model.registers[reg].units;
            registers[index] = Some(reg);
        }
        Ok(registers)
    }

    /// The cell of a frame slot, at some bytes from the stack pointer.
    pub fn slot(&mut self, offset: NodeId, bits: u32) -> usize {
        let base = self.read(self.model.frame.stack_pointer);
        let narrow = self.claim.formula.resize(Op::Sext, offset, self.claim.formula.bits(base));
        let address = self.claim.formula.binary(Op::Add, base, narrow);
        self.memory.cell(&mut self.claim, address, bits, |claim| claim.noise(bits))
    }

    /// Gives each operand that takes a value its home, and says so in `arguments`.
    fn homes(&mut self, opcode: Opcode, shares: Option<usize>, arguments: &mut [Argument]) -> Drafted<Vec<Home>> {
        /// Holds any value that a formula does.
        const SLOT_BYTES: usize = Int::MAX_BITS as usize / 8;
        let model = self.model;
        let instruction = &model.instructions[opcode];
        let mut homes = vec![Home::None; arguments.len()];
        for (index, reg) in self.allocate(opcode, shares)?.into_iter().enumerate() {
            let operand = &instruction.operands[index];
            if let Some(reg) = reg {
                arguments[index] = Argument::Register(reg);
                homes[index] = Home::Register(reg);
            } else if let Kind::Class(class) = operand.kind {
                let owner = operand.tied.unwrap_or(if shares == Some(index) { 0 } else { index });
                let offset = self.claim.formula.constant(BITS, (owner * SLOT_BYTES) as i128);
                let cell = self.slot(offset, 8 * model.classes[class].size);
                self.memory.cells[cell].is_writable = owner < instruction.first_input;
                arguments[index] = Argument::Register(model.frame.stack_pointer);
                arguments[index + 1] = Argument::Number(offset);
                homes[index] = Home::Slot(cell);
                homes[index + 1] = Home::Offset(offset);
            }
        }
        Ok(homes)
    }

    /// Puts a value in the low bits of a home, and leaves the others open.
    fn put(&mut self, home: Home, value: NodeId) {
        match home {
            Home::Register(reg) => {
                let always = self.claim.formula.truth(true);
                self.write(reg, value, always);
            }
            Home::Slot(cell) => {
                let bits = self.claim.formula.bits(self.memory.cells[cell].content);
                self.memory.cells[cell].content = self.widened(value, bits);
            }
            Home::Offset(_) | Home::None => {}
        }
    }

    fn content(&mut self, home: Home) -> Option<NodeId> {
        match home {
            Home::Register(reg) => Some(self.read(reg)),
            Home::Slot(cell) => Some(self.memory.cells[cell].content),
            Home::Offset(offset) => Some(offset),
            Home::None => None,
        }
    }

    /// Runs an instruction on values, each of which is put in a register or a slot if its operand takes one, and gives
    /// the contents of its results. With `expands`, it is its `Expansion` that runs.
    pub fn on_values(
        &mut self,
        opcode: Opcode,
        inputs: &[Input],
        shares: Option<usize>,
        expands: bool,
    ) -> Drafted<Vec<NodeId>> {
        let instruction = &self.model.instructions[opcode];
        self.check_operands(opcode)?;
        let mut arguments = vec![Argument::Absent; instruction.operands.len()];
        let homes = self.homes(opcode, shares, &mut arguments)?;
        let results = &homes[..instruction.first_input];
        for (&home, operand) in results.iter().zip(&instruction.operands).filter(|pair| pair.1.is_register()) {
            let stale = self.open_bits(self.model.operand_bits(operand.kind));
            self.put(home, stale);
        }
        for (index, &input) in (instruction.first_input..).zip(inputs) {
            match (input, homes[index]) {
                (Input::Held(value), home) => self.put(home, value),
                (Input::Plain(_), Home::Offset(_)) => {}
                (Input::Plain(argument), _) => arguments[index] = argument,
            }
        }
        if expands {
            self.assume_no_encoding(opcode, &arguments)?;
            self.cases(&instruction.cases, &arguments)?
        } else {
            self.instruction(opcode, &arguments)?
        }
        Ok(results.iter().filter_map(|&home| self.content(home)).collect())
    }
}

/// Where the value of an operand is.
#[derive(Clone, Copy)]
enum Home {
    None,
    Register(Reg),
    /// The index of a cell of memory, for a class that lives there.
    Slot(usize),
    /// It is the offset of the slot before it.
    Offset(NodeId),
}
