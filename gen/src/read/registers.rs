//! Reads registers, lists of them, and classes.

use super::tasks::has_tasks;
use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::registers::{Class, Move, Moves};
use crate::model::table::ListId;
use crate::records::{Dag, Record, Value, ValueKind};
use tablesmith_isa::register::{ClassId, Reg, Register};

/// A `Reg` is a byte.
const MAX_REGISTERS: usize = 256;
/// A `ClassId` is a byte, and their count must fit in one too.
const MAX_CLASSES: usize = 255;
/// The bytes of a 512-bit vector.
const MAX_SIZE: i64 = 64;

impl<'a> Model<'a> {
    pub(super) fn read_register(&self, record: Record<'a>) -> Result<Register<'a>> {
        let parts = self.register_list(record.at("Parts"))?;
        let mut units = self.units(&parts);
        if !record.is_a("Flags") && (parts.is_empty() || record.at("ExceedsParts").flag()) {
            // Units are given out from the lowest up, so one more than all of them is the next.
            let taken = self.registers.iter().fold(0, |all, (_, register)| all | register.units);
            units |= taken
                .checked_add(1)
                .ok_or_else(|| record.fault("a target has at most 128 registers that are not made of others"))?;
        }
        if self.registers.len() == MAX_REGISTERS {
            return Err(record.fault(format!("a target has at most {MAX_REGISTERS} registers")));
        }
        let name = |name: Record<'a>| Ok((name.at("Width").within(1..=0xffff)?, name.at("Name").text()?));
        let names = record.at("Names").records()?.into_iter().map(name).collect::<Result<Vec<_>>>()?;
        let dwarf = u16::try_from(record.at("Dwarf").within::<i32>(-1..=0xffff)?).ok();
        Ok(Register {
            name: record.at("Name").text()?,
            names: self.arena.alloc_slice_copy(&names),
            spellings: self.arena.alloc_slice_copy(&record.at("Spellings").texts()?),
            encoding: record.at("Encoding").within(0..=0xffff)?,
            dwarf,
            parts: self.arena.alloc_slice_copy(&parts),
            units,
            // It depends on the moves, so the emitter asks `class_of`.
            class: None,
        })
    }

    pub(super) fn register(&self, place: Place<'a>) -> Result<Reg> {
        self.registers.find(place.record()?, "a register", place)
    }

    pub(super) fn register_list(&self, place: Place<'a>) -> Result<Vec<Reg>> {
        place.records()?.into_iter().map(|record| self.registers.find(record, "a register", place)).collect()
    }

    /// The registers of a `RegisterSet`.
    pub(super) fn register_set(&self, place: Place<'a>) -> Result<Vec<Reg>> {
        /// Each has a bit of a number that is not negative.
        const MOST: usize = 62;
        let regs = self.register_list(place)?;
        let repeats = (0..regs.len()).any(|index| regs[..index].contains(&regs[index]));
        if repeats || !(1..=MOST).contains(&regs.len()) {
            return Err(place.fault(format!("a set has from 1 to {MOST} different registers")));
        }
        Ok(regs)
    }

    /// The `RegisterList` that a field names.
    pub(super) fn list(&self, place: Place<'a>) -> Result<ListId> {
        self.lists.find(place.record()?, "a list of registers", place)
    }

    pub(super) fn members(&self, dag: &Dag<'a>, place: Place<'a>) -> Result<Vec<Reg>> {
        let mut arguments = dag.arguments.iter().map(|&(value, _)| self.members_of(value, place));
        let mut members = Vec::new();
        match (place.operator(dag)?.keyword(), &dag.arguments[..]) {
            ("add", _) => {
                for reg in arguments.collect::<Result<Vec<_>>>()?.concat() {
                    if !members.contains(&reg) {
                        members.push(reg);
                    }
                }
            }
            ("sub", _) => {
                members = arguments.next().unwrap_or(Ok(members))?;
                for others in arguments {
                    let others = others?;
                    members.retain(|reg| !others.contains(reg));
                }
            }
            ("sequence", &[(format, _), (first, _), (last, _)])
                if let Some(format) = format.as_str()
                    && let Some(first) = first.as_int()
                    && let Some(last) = last.as_int() =>
            {
                members = self.sequence(format, first, last, place)?;
            }
            _ => {
                return Err(place.fault(
                    "registers are listed with `(add ...)`, `(sub ...)` and `(sequence \"R%u\", first, last)`",
                ));
            }
        }
        Ok(members)
    }

    /// The registers whose names are `format` with each number from `first` to `last`, up or down.
    fn sequence(&self, format: &str, first: i64, last: i64, place: Place<'a>) -> Result<Vec<Reg>> {
        let mut members = Vec::new();
        for step in 0..=first.abs_diff(last).min(MAX_REGISTERS as u64) as i64 {
            let number = if first < last { first + step } else { first - step };
            let name = format.replace("%u", &number.to_string());
            let record =
                place.def(&name).ok_or_else(|| place.fault_at(format, format!("there is no register `{name}`")))?;
            members.push(self.registers.find(record, "a register", place)?);
        }
        Ok(members)
    }

    fn members_of(&self, value: Value<'a>, place: Place<'a>) -> Result<Vec<Reg>> {
        match value.kind() {
            ValueKind::Dag(dag) => self.members(&dag, place),
            ValueKind::List(values) => {
                Ok(values.into_iter().map(|value| self.members_of(value, place)).collect::<Result<Vec<_>>>()?.concat())
            }
            ValueKind::Record(list) if list.is_a("RegisterList") => {
                Ok(self.lists[self.lists.find(list, "an earlier list", place)?].clone())
            }
            ValueKind::Record(record) => Ok(vec![self.registers.find(record, "a register", place)?]),
            _ => Err(place.fault(format!("`{value}` is not a register"))),
        }
    }

    pub(super) fn read_class(&self, record: Record<'a>) -> Result<Class<'a>> {
        let members = self.lists[self.lists.find(record, "a class", record.at("Members"))?].clone();
        let holds = self.type_list(record.at("Holds"))?;
        if members.is_empty() {
            return Err(record.at("Members").fault("a class has at least one register"));
        } else if self.classes.len() == MAX_CLASSES {
            return Err(record.fault(format!("a target has at most {MAX_CLASSES} classes")));
        }
        if let Some((other, class)) = self.classes.iter().find(|(_, class)| !class.holds.and(holds).is_empty()) {
            let message = format!(
                "{} has two classes, `{}` and `{}`",
                class.holds.and(holds),
                self.classes.name(other),
                record.name()
            );
            return Err(record.fault(message).help("a class that only narrows an operand lists no types"));
        }
        let zero = record.at("Zero").optional().map(|zero| self.register(zero)).transpose()?;
        let size: u32 = record.at("Size").within(1..=MAX_SIZE)?;
        let widest = holds.iter().map(|ty| ty.bits()).max().unwrap_or(1);
        let stated = record.at("MemberBits").optional().map(|bits| bits.within(widest.into()..=(8 * size).into()));
        let bits = stated.transpose()?.unwrap_or(8 * size);
        let in_memory = record.at("InMemory").flag();
        let needs = self.needs_of(record)?;
        if !needs.is_empty() && holds.iter().any(|ty| ty.is_int()) {
            return Err(record.fault("a class that holds integers cannot need a `NamedFeature`"));
        }
        let home = ClassId(self.classes.len() as u8);
        Ok(Class { members, holds, zero, size, bits, in_memory, needs, home, moves: None })
    }

    /// Gives each class without types the one that it shares the most registers with.
    pub(super) fn find_homes(&mut self) {
        for id in self.classes.ids() {
            let members = &self.classes[id].members;
            let typed = self.classes.iter().filter(|(_, class)| !class.holds.is_empty());
            let shared = |class: &Class<'_>| members.iter().filter(|reg| class.members.contains(reg)).count();
            let best = typed
                .filter(|(_, class)| shared(class) > 0)
                .max_by_key(|(_, class)| (shared(class), class.size))
                .map(|(home, _)| home);
            if let Some(home) = best.filter(|_| self.classes[id].holds.is_empty()) {
                self.classes[id].home = home;
                self.classes[id].size = self.classes[home].size;
                self.classes[id].bits = self.classes[home].bits;
                self.classes[id].needs = self.classes[id].needs.or(self.classes[home].needs);
            }
            self.legal = self.legal.or(self.classes[id].holds);
        }
    }

    pub(super) fn read_moves(&mut self, record: Record<'a>) -> Result<()> {
        let class = self.classes.find(record.at("Class").record()?, "a class", record.at("Class"))?;
        let mut moves = Moves::default();
        // A fault in them is not also reported as their absence.
        if self.classes[class].moves.replace(Moves::default()).is_some() {
            return Err(record.fault(format!("`{}` has its `Moves` already", self.classes.name(class))));
        }
        let (drafted, plain): (Vec<_>, Vec<_>) =
            Move::ALL.into_iter().partition(|kind| has_tasks(record.at(kind.field())));
        for kind in plain {
            moves.templates[kind as usize] = self.template(record.at(kind.field()), &Inputs::named(kind.inputs()))?;
        }
        self.classes[class].moves = Some(moves);
        if drafted.is_empty() { &mut self.moves } else { &mut self.drafted_moves }.push((class, record));
        Ok(())
    }
}
