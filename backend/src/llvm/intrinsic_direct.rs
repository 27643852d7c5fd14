//! The intrinsics that the description gives to one instruction.

use super::arguments::Arguments;
use super::reader::{BodyReader, Leaves};
use super::types::Ty;
use crate::error::Result;
use crate::ir::direct::DirectUse;
use crate::ir::{Op, Type, Value, Values};
use crate::tables::{Direct, OperandInfo, OperandKind, Tables, Term};
use smallvec::{SmallVec, smallvec};
use tablesmith_isa::operand::Operand;

/// Why a row does not serve a call.
enum Misfit {
    Types,
    /// A message that follows the intrinsic's name.
    Because(String),
}

/// A name, and what is left of it as the types that end it are taken off one by one.
pub(super) fn shorter_names(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let dot = name.bytes().rposition(|byte| byte == b'.')?;
        matches!(&name.as_bytes()[dot + 1..], [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | b"bf16")
            .then(|| &name[..dot])
    })
}

/// The index of each row for a name, best first, with the place of its overload.
fn rows(directs: &'static [Direct], full_name: &str) -> impl Iterator<Item = (usize, usize)> {
    shorter_names(full_name).flat_map(move |name| {
        let ending = full_name[name.len()..].strip_prefix('.').unwrap_or("");
        let starts_ending = move |overload: &&str| {
            !overload.is_empty()
                && ending.strip_prefix(overload).is_some_and(|rest| matches!(rest.get(..1), None | Some(".")))
        };
        let first = directs.partition_point(|row| row.name < name);
        let named = (first..).zip(&directs[first..]).take_while(move |(_, row)| row.name == name);
        named.filter_map(move |(index, row)| {
            Some((index, if row.overloads.is_empty() { 0 } else { row.overloads.iter().position(starts_ending)? }))
        })
    })
}

/// Whether a value of a type has room in an operand.
fn has_room(target: &Tables, row: &Direct, operand: &OperandInfo<'_>, ty: Type) -> bool {
    let home = target.home_of_operand(target.instruction(row.opcode), operand);
    home.is_some_and(|home| ty.bytes() <= target.class(home).size)
}

impl<'u> BodyReader<'_, 'u> {
    pub(super) fn has_direct(&mut self, full_name: &str) -> bool {
        if let Some(&known) = self.has_rows.get(full_name) {
            return known;
        }
        let has_rows = rows(self.target().directs, full_name).next().is_some();
        self.has_rows.insert(full_name.into(), has_rows);
        has_rows
    }

    /// The results of a call that a row serves, or else what to say of it if nothing else can do it.
    pub(super) fn direct_intrinsic(
        &mut self,
        full_name: &str,
        result: Ty,
        arguments: &Arguments,
        at: u32,
    ) -> Result<std::result::Result<Leaves, Option<String>>> {
        let mut misfit = Misfit::Types;
        for (index, overload) in rows(self.target().directs, full_name) {
            let results: SmallVec<[Type; 4]> = match result {
                Ty::Void => SmallVec::new(),
                _ => self.parser.types.leaves(result, at)?.iter().map(|leaf| leaf.ty).collect(),
            };
            match self.direct_inputs(index, overload, &results, &arguments.values) {
                Ok(inputs) => return Ok(Ok(self.append_direct(index, &inputs, &results, arguments))),
                Err(Misfit::Types) => {}
                // The last row needs the least.
                Err(cause) => misfit = cause,
            }
        }
        Ok(Err(if let Misfit::Because(cause) = misfit { Some(cause) } else { None }))
    }

    /// The value of an intrinsic without effects, if a row serves it.
    pub(super) fn direct_value(&mut self, full_name: &str, ty: Type, values: &[Value]) -> Option<Value> {
        rows(self.target().directs, full_name).find_map(|(index, overload)| {
            let inputs = self.direct_inputs(index, overload, &[ty], values).ok()?;
            let inst = self.function.direct(DirectUse::pure(index), ty, &inputs, self.at);
            Some(self.append(inst))
        })
    }

    fn target(&self) -> &'u Tables {
        self.unit.source.target
    }

    /// A value for each input of a row's instruction.
    fn direct_inputs(
        &mut self,
        index: usize,
        overload: usize,
        results: &[Type],
        values: &[Value],
    ) -> std::result::Result<Values, Misfit> {
        let target = self.target();
        let row = &target.directs[index];
        let instruction = target.instruction(row.opcode);
        let mut outputs = instruction.outputs();
        let takes_results = results.iter().all(|&ty| outputs.next().is_some_and(|own| has_room(target, row, own, ty)));
        if !takes_results || values.len() != usize::from(row.arguments) {
            return Err(Misfit::Types);
        }
        let constants = |number: fn(Type, i64) -> i64| -> SmallVec<[Operand; 9]> {
            let constant = |&value| Some(number(self.function.ty(value), self.function.as_const(value)?));
            let constants = values.iter().map(constant).chain([Some(overload as i64)]);
            constants.map(|constant| constant.map_or(Operand::None, Operand::Imm)).collect()
        };
        let readings = [constants(|_, signed| signed), constants(|ty, signed| ty.unsigned(signed) as i64)];
        let registers = target.machine.registers;
        if !readings.iter().any(|constants| row.when.holds(constants, registers)) {
            return Err(Misfit::Types);
        }
        if let Some(missing) = row.needs.without(self.function.traits.features).indices().next_back() {
            return Err(Misfit::Because(format!("needs the feature `{}`", target.optional.features[missing].name)));
        }
        let mut inputs = Values::new();
        for (term, operand) in row.inputs.iter().zip(instruction.inputs()) {
            inputs.push(match (*term, operand.kind) {
                (Term::Reg(_) | Term::Absent, _) => self.function.immediate(0, target.pointer),
                (Term::Input(argument), OperandKind::Reg(..)) => {
                    let value = values[usize::from(argument)];
                    has_room(target, row, operand, self.function.ty(value)).then_some(value).ok_or(Misfit::Types)?
                }
                (_, OperandKind::Imm(range)) => {
                    let is_known = term.input().is_none_or(|argument| readings[0][argument] != Operand::None);
                    let mut numbers = readings.iter().filter_map(|constants| term.evaluate(constants, registers).imm());
                    let Some(number) = numbers.find(|&number| is_known && range.accepts(number)) else {
                        let argument = term.input().map_or(0, |argument| argument + 1);
                        let which = match term {
                            Term::Input(_) if range.step == 1 && range.predicate.is_none() => {
                                format!("from {} to {}", range.min, range.max)
                            }
                            _ => "that its instruction can hold".to_owned(),
                        };
                        return Err(Misfit::Because(format!("takes as argument {argument} a constant {which}")));
                    };
                    self.function.immediate(number, target.pointer)
                }
                _ => return Err(Misfit::Types),
            });
        }
        Ok(inputs)
    }

    fn append_direct(&mut self, row: usize, inputs: &[Value], results: &[Type], arguments: &Arguments) -> Leaves {
        let has_effect = self.target().directs[row].has_effect
            || arguments.declared.is_empty()
            || arguments.declared.iter().any(|argument| matches!(argument.ty, Ty::Pointer(_)));
        if let [only] = *results
            && !has_effect
        {
            let inst = self.function.direct(DirectUse::pure(row), only, inputs, self.at);
            return smallvec![self.append(inst)];
        }
        let leaves: Leaves = results.iter().map(|&ty| self.new_value(Op::Result, ty)).collect();
        let inst = self.function.direct(DirectUse::with_results(row, &leaves), Type::VOID, inputs, self.at);
        self.append(inst);
        self.function.order.extend(&leaves);
        leaves
    }
}
