//! Instructions and their operands.

use super::Model;
use super::encoding::Use;
use super::fields::Place;
use super::registers::Units;
use super::table::{ClassId, ImmId, InstId, ModeId, RegId};
use super::template::{Action, Case, Inputs, Statement};
use super::terms::{Argument, Condition, Term};
use crate::diagnostic::Result;
use crate::records::Record;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Use,
    Def,
    EarlyDef,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Class(ClassId),
    Fixed(RegId),
    Imm(ImmId),
    Label(ImmId),
    Symbol,
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    /// The width whose name is printed, or 0.
    pub width: u16,
    /// The result whose register it is in.
    pub tied: Option<usize>,
    /// For the base of an address, how many operands later its offset is.
    pub offset_after: Option<usize>,
    /// For the first of several operands that the description gives as one, that one.
    pub group: Option<Group>,
}

#[derive(Clone)]
pub(crate) struct Group {
    pub name: String,
    pub length: usize,
    /// `None` for a value that lives in memory.
    pub mode: Option<ModeId>,
}

pub(crate) struct Syntax<'a> {
    pub when: Condition,
    pub text: &'a str,
}

pub(crate) struct Instruction<'a> {
    /// Results, temporaries, then inputs.
    pub operands: Vec<Operand>,
    pub has_result: bool,
    pub first_input: usize,
    pub syntax: Vec<Syntax<'a>>,
    pub encodings: Vec<Use>,
    pub cases: Vec<Case>,
    /// The inputs that may stay in their slots, each with what the instruction then becomes.
    pub folds: Vec<(usize, Vec<Case>)>,
    pub clobbers: Units,
    pub sets_flags: bool,
    pub reads_flags: bool,
    pub commutable: bool,
    pub inverse: Option<InstId>,
    /// With the size of one access.
    pub pair: Option<(InstId, u8)>,
    /// The variant of `Upper` in the tables, with its width.
    pub upper: Option<(&'static str, Option<u8>)>,
    pub cost: i64,
    /// Its `cases` and its `inverse` could be read.
    pub is_linked: bool,
}

impl Operand {
    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Class(_) | Kind::Fixed(_))
    }
}

/// The names that a format has after its dollar signs.
pub(crate) fn fields_of(format: &str) -> impl Iterator<Item = &str> {
    format.split("$$").flat_map(|piece| piece.split('$').skip(1)).map(|rest| {
        let rest = rest.strip_prefix('{').unwrap_or(rest);
        rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or_default()
    })
}

impl<'a> Model<'a> {
    /// Appends the operands that a field declares.
    pub(super) fn operands(&self, place: Place<'a>, role: Role, operands: &mut Vec<Operand>) -> Result<()> {
        for argument in place.dag()?.arguments {
            let start = operands.len();
            self.operand(argument, place, role, operands)?;
            if let Some(twice) =
                operands[start..].iter().find(|new| operands[..start].iter().any(|old| old.name == new.name))
            {
                return Err(place.fault_at(
                    &format!("${}", twice.name),
                    format!("two operands of {} are called `${}`", place.record.title(), twice.name),
                ));
            }
        }
        let position = |name: &str| operands.iter().position(|operand| operand.name == name);
        if let Some((base, offset)) = position("base").zip(position("offset")).filter(|(base, offset)| base < offset) {
            operands[base].offset_after = Some(offset - base);
        }
        Ok(())
    }

    fn operand(
        &self,
        (value, name): Argument<'a>,
        place: Place<'a>,
        role: Role,
        operands: &mut Vec<Operand>,
    ) -> Result<()> {
        let (mut record, name) =
            value.as_record().zip(name).ok_or_else(|| place.fault("an operand is written `Type:$name`"))?;
        let mut width = 0;
        if record.is_a("RegisterView") {
            (width, record) = (record.at("Width").within(1..=0xffff)?, record.at("Of").record()?);
        }
        let new = |name: String, kind| Operand { name, kind, role, width, tied: None, offset_after: None, group: None };
        let group = |length, mode| Some(Group { name: name.to_owned(), length, mode });
        let kind = if record.is_a("AddressMode") && role == Role::Use {
            let mode = self.modes.find(record, "an earlier address mode", place)?;
            let parts = &self.modes[mode].parts;
            operands.push(Operand { group: group(parts.len(), Some(mode)), ..parts[0].clone() });
            operands.extend_from_slice(&parts[1..]);
            return Ok(());
        } else if record.is_a("RegisterClass") {
            Kind::Class(self.classes.find(record, "a class", place)?)
        } else if record.is_a("Register") || role != Role::Use {
            Kind::Fixed(self.registers.find(record, "a register or a class", place)?)
        } else if record.is_a("Label") {
            Kind::Label(self.imms.find(record.at("Range").record()?, "an immediate", place)?)
        } else if record.is_a("Symbol") {
            Kind::Symbol
        } else {
            Kind::Imm(self.imms.find(record, "a type of operand", place)?)
        };
        if matches!(kind, Kind::Class(class) if self.classes[class].in_memory) {
            let offset = self.imms.named("slot_offset").map_or(Kind::Symbol, Kind::Imm);
            operands.push(Operand {
                offset_after: Some(1),
                group: group(2, None),
                ..new(format!("{name}_base"), kind)
            });
            operands.push(new(format!("{name}_offset"), offset));
        } else {
            operands.push(new(name.to_owned(), kind));
        }
        Ok(())
    }

    pub(super) fn syntax(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Vec<Syntax<'a>>> {
        let read = |record: Record<'a>| {
            let when = self.condition(record.at("When"), &mut |name| inputs.single(name, record.at("When")))?;
            Ok(Syntax { when, text: format(record.at("Text"), inputs)? })
        };
        place.records()?.into_iter().map(read).collect()
    }

    pub(super) fn read_instruction(&self, record: Record<'a>) -> Result<Instruction<'a>> {
        if self.instructions.len() == usize::from(u16::MAX) {
            return Err(record.fault(format!("a target has at most {} instructions", u16::MAX)));
        }
        let mut operands = Vec::new();
        self.operands(
            record.at("Outs"),
            if record.at("EarlyResult").flag() { Role::EarlyDef } else { Role::Def },
            &mut operands,
        )?;
        let has_result = !operands.is_empty();
        self.operands(record.at("Temps"), Role::EarlyDef, &mut operands)?;
        let first_input = operands.len();
        self.operands(record.at("Ins"), Role::Use, &mut operands)?;
        tie(record.at("Constraints"), &mut operands)?;
        let commutable = record.at("Commutable").flag() && operands.get(1).is_some_and(|first| first.tied.is_some());
        if operands.len() > 32 {
            return Err(record.fault("an instruction has at most 32 operands"));
        } else if commutable && operands.get(2).is_none_or(|second| !second.is_register() || second.group.is_some()) {
            return Err(record
                .at("Commutable")
                .fault("the first two inputs of a commutable instruction are registers"));
        }
        let inputs = Inputs::of(&operands);
        let encodings = self.uses(record.at("Encodings"), &mut |name| inputs.single(name, record.at("Encodings")))?;
        let mut syntax = self.syntax(record.at("Aliases"), &inputs)?;
        syntax.push(Syntax { when: Condition::All(Vec::new()), text: format(record.at("Asm"), &inputs)? });
        syntax.retain(|_| !encodings.is_empty());
        let (defs, uses) = (self.register_list(record.at("Defs"))?, self.register_list(record.at("Uses"))?);
        let has_flags = |regs: &[RegId]| regs.iter().any(|&reg| self.registers[reg].is_flags);
        let upper = |place: Place<'a>| {
            let upper = place.record()?;
            let kind = upper.at("Kind").choice(&["Sign", "Zero", "SignExtends", "ZeroExtends", "LikeAll", "Masked"])?;
            Ok((kind, Some(upper.at("Width").within(0..=128)?).filter(|_| !matches!(kind, "LikeAll" | "Masked"))))
        };
        Ok(Instruction {
            has_result,
            first_input,
            syntax,
            encodings,
            cases: Vec::new(),
            folds: Vec::new(),
            clobbers: self.units(&defs),
            sets_flags: has_flags(&defs),
            reads_flags: has_flags(&uses),
            commutable,
            inverse: None,
            pair: None,
            is_linked: false,
            upper: record.at("Upper").optional().map(upper).transpose()?,
            cost: record.at("Cost").within(0..=1 << 20)?,
            operands,
        })
    }

    pub(super) fn read_fold(&mut self, record: Record<'a>) -> Result<()> {
        let id = self.instructions.find(record.at("Of").record()?, "an instruction", record.at("Of"))?;
        let (instruction, name) = (&self.instructions[id], record.at("Input").text()?);
        let is_foldable = |operand: &Operand| {
            let is_plain = operand.role == Role::Use && operand.tied.is_none() && operand.group.is_none();
            operand.name == name && is_plain && matches!(operand.kind, Kind::Class(_))
        };
        let index = instruction.operands.iter().position(is_foldable).ok_or_else(|| {
            record.fault(format!("`{}` has no input `${name}` that may be any register", self.instructions.name(id)))
        })?;
        let cases = self.cases(record.at("Cases"), &Inputs::of(&instruction.operands))?;
        let is_base = |Statement(action, terms): &Statement| match *action {
            Action::Inst(inner) => (self.instructions[inner].operands.iter().zip(terms))
                .all(|(operand, term)| *term != Term::Input(index) || operand.offset_after.is_some()),
            _ => true,
        };
        if !cases.iter().flat_map(|case| &case.body).all(is_base) {
            return Err(record.fault(format!("`${name}` is a slot here, so it can only be the base of an address")));
        }
        if !cases.last().is_some_and(|case| matches!(&case.when, Condition::All(all) if all.is_empty())) {
            return Err(record.fault("the last case of a fold must always apply"));
        }
        self.instructions[id].folds.push((index, cases));
        Ok(())
    }

    /// Reads the fields that name other instructions, once all are known.
    pub(super) fn link_instruction(&mut self, id: InstId) -> Result<()> {
        let record = self.instructions.record(id);
        self.instructions[id].cases =
            self.cases(record.at("Expansion"), &Inputs::of(&self.instructions[id].operands))?;
        if let Some(place) = record.at("Inverse").optional() {
            let (name, inverse) = (place.text()?, self.instruction_named(place)?);
            if self.instructions[inverse].operands.len() != self.instructions[id].operands.len() {
                return Err(place.fault(format!("`{name}` has other operands than {}", record.title())));
            }
            self.instructions[id].inverse = Some(inverse);
        }
        if let Some(place) = record.at("Pair").optional() {
            let pair = self.instruction_named(place)?;
            let size = match (&self.instructions[id].operands[..], &self.instructions[pair].operands[..]) {
                ([one, base, ..], [lower, upper, pair_base, Operand { kind: Kind::Imm(offset), .. }])
                    if [lower, upper].iter().all(|each| (each.kind, each.role) == (one.kind, one.role))
                        && [base, pair_base]
                            .iter()
                            .all(|each| (each.kind, each.offset_after) == (base.kind, Some(1))) =>
                {
                    u8::try_from(self.imms[*offset].step).ok()
                }
                _ => None,
            };
            let wrong = || {
                place.fault(format!(
                    "a pair needs two registers like that of {}, its base and an offset",
                    record.title()
                ))
            };
            self.instructions[id].pair = Some((pair, size.ok_or_else(wrong)?));
        }
        self.instructions[id].is_linked = true;
        Ok(())
    }

    fn instruction_named(&self, place: super::fields::Place<'a>) -> Result<InstId> {
        let name = place.text()?;
        let unknown = || {
            place
                .fault(format!("there is no instruction `{name}`"))
                .suggest(name, self.instructions.ids().map(|id| self.instructions.name(id)))
        };
        self.instructions.find(place.def(name).ok_or_else(unknown)?, "an instruction", place)
    }
}

fn format<'a>(place: Place<'a>, inputs: &Inputs<'_>) -> Result<&'a str> {
    let text = place.text()?;
    fields_of(text).try_for_each(|name| inputs.find(name, place).map(drop))?;
    Ok(text)
}

fn tie(place: Place<'_>, operands: &mut [Operand]) -> Result<()> {
    for constraint in place.text()?.split(',').filter(|text| !text.trim().is_empty()) {
        let find = |name: &str| {
            operands
                .iter()
                .position(|operand| operand.is_register() && Some(&*operand.name) == name.trim().strip_prefix('$'))
        };
        let pair =
            constraint.split_once('=').and_then(|(a, b)| find(a).zip(find(b))).map(|(a, b)| (a.min(b), a.max(b)));
        match pair.filter(|&(result, input)| operands[result].role != Role::Use && operands[input].role == Role::Use) {
            // Two operands that are fixed to one register need no tie.
            Some((result, input)) if matches!(operands[result].kind, Kind::Fixed(_)) => {
                operands[input].kind = operands[result].kind
            }
            Some((result, input)) => operands[input].tied = Some(result),
            None => {
                return Err(place.fault(format!("`{}` does not tie an input register to a result", constraint.trim())));
            }
        }
    }
    Ok(())
}
