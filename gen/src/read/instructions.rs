//! Instructions. Each is read by itself first, and what names other instructions once all are known.

use super::operands::{format, tie};
use super::tasks::cases_have_tasks;
use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::operands::{Kind, Operand};
use crate::model::template::{Flags, instructions_of};
use crate::records::Record;
use tablesmith_isa::instruction::{Role, Upper};
use tablesmith_isa::register::Reg;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// The allocator keeps a bit for each operand in a word.
const MAX_OPERANDS: usize = 32;
/// The costs of a pattern's instructions are added, and this keeps the sum from overflowing.
const MAX_COST: i64 = 1 << 20;
/// The simulator reads a branch and its slots at once, from a few dozen bytes.
const MAX_DELAY_SLOTS: i64 = 4;

fn upper(place: Place<'_>) -> Result<Upper> {
    let record = place.record()?;
    let kind = record.at("Kind").choice(&[
        "Sign",
        "Zero",
        "SignExtends",
        "ZeroExtends",
        "LikeAll",
        "Masked",
        "MaskedBelow",
    ])?;
    let width = record.at("Width").within(0..=128)?;
    Ok(match kind {
        "Sign" => Upper::Sign(width),
        "Zero" => Upper::Zero(width),
        "SignExtends" => Upper::SignExtends(width),
        "ZeroExtends" => Upper::ZeroExtends(width),
        "LikeAll" => Upper::LikeAll,
        "MaskedBelow" => Upper::MaskedBelow(width),
        _ => Upper::Masked,
    })
}

/// Swapping inputs gains something only where the first is tied to the result.
fn is_commutable(record: Record<'_>, operands: &[Operand]) -> Result<bool> {
    let place = record.at("Commutable");
    let is_commutable = place.flag() && operands.get(1).is_some_and(|first| first.tied.is_some());
    if is_commutable && operands.get(2).is_none_or(|second| !second.is_register() || second.group.is_some()) {
        return Err(place.fault("the first two inputs of a commutable instruction are registers"));
    }
    Ok(is_commutable)
}

impl<'a> Model<'a> {
    pub(crate) fn read_instruction(&self, record: Record<'a>) -> Result<Instruction<'a>> {
        if self.instructions.len() == usize::from(u16::MAX) {
            return Err(record.fault(format!("a target has at most {} instructions", u16::MAX)));
        }
        let mut operands = Vec::new();
        let result_role = if record.at("EarlyResult").flag() { Role::EarlyDef } else { Role::Def };
        self.operands(record.at("Outs"), result_role, &mut operands)?;
        let has_result = !operands.is_empty();
        self.operands(record.at("Temps"), Role::EarlyDef, &mut operands)?;
        let first_input = operands.len();
        self.operands(record.at("Ins"), Role::Use, &mut operands)?;
        tie(record.at("Constraints"), &mut operands)?;
        if operands.len() > MAX_OPERANDS {
            return Err(record.fault(format!("an instruction has at most {MAX_OPERANDS} operands")));
        }
        let commutable = is_commutable(record, &operands)?;

        let inputs = Inputs::of(&operands);
        let encodings = self.uses(record.at("Encodings"), &mut |name| inputs.single(name, record.at("Encodings")))?;
        let mut syntax = self.syntax(record.at("Aliases"), &inputs)?;
        syntax.push(Syntax(Condition::Always, format(record.at("Asm"), &inputs)?));
        if encodings.is_empty() {
            syntax.clear();
        }
        let defs = self.register_list(record.at("Defs"))?;
        let uses = self.register_list(record.at("Uses"))?;
        let has_flags = |regs: &[Reg]| regs.iter().any(|&reg| self.registers.record(reg).is_a("Flags"));
        Ok(Instruction {
            delay_slots: self.delay_slots(record, encodings.is_empty())?,
            has_result,
            first_input,
            syntax,
            encoding: self.flatten(&encodings, operands.len()),
            encodings,
            cases: Vec::new(),
            folds: Vec::new(),
            clobbers: self.units(&defs),
            uses: self.units(&uses),
            sets_flags: has_flags(&defs),
            reads_flags: has_flags(&uses),
            commutable,
            inverse: None,
            pair: None,
            loaded_by: None,
            is_linked: false,
            flag_role: None,
            derived: Vec::new(),
            upper: record.at("Upper").optional().map_or(Ok(Upper::Unknown), upper)?,
            cost: record.at("Cost").within(0..=MAX_COST)?,
            needs: self.needs_of(record)?.or(self.needs_of_operands(&operands)),
            replaces: None,
            operands,
        })
    }

    fn delay_slots(&self, record: Record<'a>, is_macro: bool) -> Result<u8> {
        let place = record.at("DelaySlots");
        let slots = place.within(0..=MAX_DELAY_SLOTS)?;
        if slots != 0 && is_macro {
            return Err(place.fault("a macro has no delay slots: those of its instructions are within it"));
        } else if slots != 0 && self.target.at("Nops").records()?.is_empty() {
            return Err(place.fault("a delay slot needs one of the target's `Nops`"));
        } else if slots != 0 && self.records.derived_from("Bundling").next().is_some() {
            return Err(place.fault("a target with a `Bundling` cannot have delay slots"));
        }
        Ok(slots)
    }

    /// Reads the fields that name other instructions.
    pub(super) fn link_instruction(&mut self, opcode: Opcode) -> Result<()> {
        let record = self.instructions.record(opcode);
        let instruction = &self.instructions[opcode];
        let flags = if instruction.sets_flags || record.at("AssemblyOnly").flag() { Flags::Free } else { Flags::Kept };
        let waits = !record.at("AssemblyOnly").flag() && cases_have_tasks(record.at("Expansion"));
        if !waits {
            self.instructions[opcode].cases =
                self.cases(record.at("Expansion"), &Inputs::of(&instruction.operands), flags)?;
        }
        if let Some(place) = record.at("Inverse").optional() {
            let inverse = self.instruction_named(place)?;
            if self.instructions[inverse].operands.len() != self.instructions[opcode].operands.len() {
                return Err(place.fault(format!("`{}` has other operands than {}", place.text()?, record.title())));
            }
            if self.instructions[inverse].delay_slots != self.instructions[opcode].delay_slots {
                return Err(place.fault(format!("`{}` has other delay slots than {}", place.text()?, record.title())));
            }
            self.instructions[opcode].inverse = Some(inverse);
        }
        if let Some(place) = record.at("Pair").optional() {
            let pair = self.instruction_named(place)?;
            let Some(size) = self.size_in_pair(opcode, pair) else {
                let title = record.title();
                return Err(
                    place.fault(format!("a pair needs two registers like that of {title}, its base and an offset"))
                );
            };
            self.instructions[opcode].pair = Some((pair, size));
        }
        if let Some(place) = record.at("Replaces").optional() {
            self.instructions[opcode].replaces =
                Some(self.instructions.find(place.record()?, "an instruction", place)?);
        }
        if record.is_a("PooledValue") {
            self.instructions[opcode].loaded_by = Some(self.load_of(opcode, record.at("LoadedBy"))?);
        }
        self.instructions[opcode].is_linked = !waits;
        Ok(())
    }

    /// The instruction that loads a `PooledValue`.
    fn load_of(&self, pooled: Opcode, place: Place<'a>) -> Result<Opcode> {
        let opcode = self.instructions.find(place.record()?, "an instruction", place)?;
        let own = &self.instructions[pooled];
        let load = &self.instructions[opcode];
        let results =
            |of: &Instruction<'_>| of.operands[..of.first_input].iter().map(|each| each.kind).collect::<Vec<_>>();
        if !matches!(own.operands[own.first_input..], [Operand { kind: Kind::Imm(_) | Kind::Symbol, .. }]) {
            return Err(place.record.at("Ins").fault("a value in a pool has one input, which is a number or a symbol"));
        }
        let cause = match load.operands[load.first_input..] {
            _ if load.is_macro() || load.encodings.len() > 1 => "must have one encoding",
            _ if results(load) != results(own) => "must have the same results",
            _ if load.sets_flags || load.clobbers != 0 => "must change nothing but its results",
            [Operand { kind: Kind::Label(imm), .. }] if self.imms[imm].range.max > 0 => return Ok(opcode),
            _ => "must have one input, which is a label that may lie ahead",
        };
        Err(place.fault(format!("the load of a value in a pool {cause}")))
    }

    /// The bytes of one access, if `pair` has the operands to do two of `single`.
    fn size_in_pair(&self, single: Opcode, pair: Opcode) -> Option<u8> {
        let [one, base, ..] = &self.instructions[single].operands[..] else { return None };
        let [lower, upper, pair_base, offset] = &self.instructions[pair].operands[..] else { return None };
        let Kind::Imm(offset) = offset.kind else { return None };
        let are_alike = [lower, upper].iter().all(|each| each.kind == one.kind && each.role == one.role);
        let are_bases = [base, pair_base].iter().all(|each| each.kind == base.kind && each.offset_after == Some(1));
        u8::try_from(self.imms[offset].range.step).ok().filter(|_| are_alike && are_bases)
    }

    fn instruction_named(&self, place: Place<'a>) -> Result<Opcode> {
        let name = place.text()?;
        let Some(record) = place.def(name) else {
            let known = self.instructions.ids().map(|opcode| self.instructions.name(opcode));
            return Err(place.fault(format!("there is no instruction `{name}`")).suggest(name, known));
        };
        self.instructions.find(record, "an instruction", place)
    }

    pub(super) fn read_fold(&mut self, record: Record<'a>) -> Result<()> {
        let opcode = self.instructions.find(record.at("Of").record()?, "an instruction", record.at("Of"))?;
        let operands = &self.instructions[opcode].operands;
        let name = record.at("Input").text()?;
        let is_foldable = |operand: &Operand| {
            let is_plain = operand.role == Role::Use && operand.tied.is_none() && operand.group.is_none();
            operand.name == name && is_plain && matches!(operand.kind, Kind::Class(_))
        };
        let Some(index) = operands.iter().position(is_foldable) else {
            let instruction = self.instructions.name(opcode);
            return Err(record.fault(format!("`{instruction}` has no input `${name}` that may be any register")));
        };
        let cases = self.cases(record.at("Cases"), &Inputs::of(operands), Flags::Free)?;
        let slot = Term::Input(index as u8);
        for (inner, terms) in cases.iter().flat_map(|case| instructions_of(case.body)) {
            let mut given = self.instructions[inner].operands.iter().zip(terms);
            if given.any(|(operand, term)| *term == slot && operand.offset_after.is_none()) {
                return Err(record.fault(format!("`${name}` is a slot here, so it can only be the base of an address")));
            }
        }
        if cases.last().is_none_or(|case| case.when != Condition::Always) {
            return Err(record.fault("the last case of a fold must always apply"));
        }
        self.instructions[opcode].folds.push((index as u8, cases));
        Ok(())
    }
}
