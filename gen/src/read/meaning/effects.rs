//! Reads the effects of a `Does`.

use super::reader::Reader;
use super::typing::Guess;
use crate::diagnostic::Result;
use crate::model::operands::Kind;
use crate::read::terms::Argument;
use crate::records::Dag;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::meaning::{Action, Effect, Location};
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

impl<'a> Reader<'_, 'a> {
    pub(super) fn effects(&mut self) -> Result<()> {
        for dag in self.place.dags()? {
            self.effect(&dag)?;
        }
        let is_set = |index: usize| {
            let sets =
                |effect: &Effect| matches!(effect.action, Action::Set(to, _) if to == Location::Operand(index as u8));
            self.meaning.effects.iter().any(sets)
        };
        let unset =
            self.operands.iter().enumerate().find(|(index, operand)| operand.role != Role::Use && !is_set(*index));
        match unset {
            Some((_, operand)) => Err(self.place.fault(format!("`Does` never sets the result `${}`", operand.name))),
            None => Ok(()),
        }
    }

    fn effect(&mut self, dag: &Dag<'a>) -> Result<()> {
        let operator = self.place.operator(dag)?;
        let action = match (operator.keyword(), &dag.arguments[..]) {
            ("set", &[place, value]) => self.set(place, value)?,
            ("store", &[value, address]) => {
                let value = self.whole_bytes(value)?;
                Action::Store { value, address: self.bits_of(address, self.model.pointer)? }
            }
            ("trap", []) => Action::Trap,
            ("seq", values) => return values.iter().try_for_each(|&value| self.as_guessed(value).map(drop)),
            ("when", &[test, ref effects @ ..]) => {
                let outer = self.guard;
                let test = self.bits_of(test, Type::I1)?;
                self.guard = self.meaning.formula.and(outer, test);
                for &effect in effects {
                    self.effect(&effect.0.as_dag().ok_or_else(|| self.fault(effect, "an effect must stand here"))?)?;
                }
                self.guard = outer;
                return Ok(());
            }
            _ => {
                let help =
                    "effects are `(set place, value)`, `(store value, address)`, `(trap)` and `(when test, ...)`";
                return Err(self.place.fault_at(operator.name(), "this is no effect").help(help));
            }
        };
        let clearing = self.clearing(action);
        for action in std::iter::once(action).chain(clearing) {
            self.meaning.effects.push(Effect { guard: self.guard, action });
        }
        Ok(())
    }

    /// What a write does besides, if its register is the part of one that is `ClearedByPart`.
    fn clearing(&mut self, action: Action) -> Option<Action> {
        let Action::Set(location, value) = action else { return None };
        let model = self.model;
        let cleared = &self.meanings.cleared;
        let formula = &mut self.meaning.formula;
        match location {
            Location::Operand(index) => {
                let whole = match self.operands[usize::from(index)].kind {
                    Kind::Class(class) => model.classes[class].members.iter().find_map(|reg| cleared.get(reg)),
                    Kind::Fixed(reg) => cleared.get(&reg),
                    _ => None,
                };
                let further =
                    model.register_bits(*whole?).checked_sub(formula.bits(value)).filter(|&bits| bits != 0)?;
                Some(Action::Set(Location::Beyond(index), formula.constant(further, 0)))
            }
            Location::Register(reg) => {
                let whole = *cleared.get(&reg)?;
                Some(Action::Set(
                    Location::Register(whole),
                    formula.resize(Op::Zext, value, model.register_bits(whole)),
                ))
            }
            _ => None,
        }
    }

    fn whole_bytes(&mut self, argument: Argument<'a>) -> Result<tablesmith_isa::meaning::NodeId> {
        let value = self.as_guessed(argument)?;
        if !value.ty.bits().is_multiple_of(8) {
            return Err(self.fault(argument, "memory takes whole bytes"));
        }
        self.packed(argument, &value)
    }

    fn set(&mut self, place: Argument<'a>, argument: Argument<'a>) -> Result<Action> {
        let (location, bits) = self.writable(place)?;
        let ty = if let Guess::Firm(ty) = self.guess(argument) { ty } else { Type::int(bits) };
        let mut value = self.bits_of(argument, ty)?;
        let home = match location {
            Location::Operand(index) => self.model.home_of_operand(&self.operands[usize::from(index)]),
            Location::Register(reg) => self.model.home_of(reg),
            _ => None,
        };
        if let Some(holding) = self.meanings.holdings.get(&ty).filter(|_| home == self.model.home(ty)) {
            value = holding.filled(&mut self.meaning.formula, value, bits);
        }
        if self.meaning.formula.bits(value) != bits {
            let fault = self.fault(argument, format!("this value has {} bits, and its place has {bits}", ty.bits()));
            return Err(fault.help("say what becomes of the others, with `zext`, `sext`, `trunc` or `join`"));
        }
        Ok(Action::Set(location, value))
    }

    /// A place that an instruction may write, and its bits.
    fn writable(&self, place: Argument<'a>) -> Result<(Location, u32)> {
        let is_result = place.0.as_record().is_some_and(|record| record.keyword() == "result");
        let first = || self.operands.first().map(|first| (Location::Operand(0), self.model.operand_bits(first.kind)));
        let found = if is_result { first() } else { self.location(place)? };
        let is_writable = |&(location, bits): &(Location, u32)| match location {
            _ if bits > Int::MAX_BITS => false,
            Location::Operand(index) | Location::InRun(index, _) => {
                let operand = &self.operands[usize::from(index)];
                // The allocator takes an input to outlive the instruction.
                operand.is_register() && (operand.role != Role::Use || self.place.record.at("AssemblyOnly").flag())
            }
            _ => true,
        };
        let unfit = || self.fault(place, "only a result, a register, a `State` or `PC` can be set");
        found.filter(is_writable).ok_or_else(unfit)
    }
}
