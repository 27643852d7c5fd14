//! Reads the values of a meaning, each at the type that its place wants.

use super::reader::Reader;
use super::typing::{Guess, converts, integer};
use crate::diagnostic::Result;
use crate::model::meanings::Application;
use crate::read::template::Inputs;
use crate::read::terms::Argument;
use crate::records::Dag;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::core::{Applied, Value};
use tablesmith_isa::meaning::float::{EXCEPTION_BITS, Rounding};
use tablesmith_isa::meaning::{Kind, Location, Node, NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

/// What a message calls a type.
fn show(ty: Type) -> String {
    if ty.is_simple() { ty.name().to_owned() } else { ty.to_string() }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn packed(&mut self, argument: Argument<'a>, value: &Value) -> Result<NodeId> {
        self.check_width(argument, value.ty)?;
        Ok(self.meaning.formula.pack(value))
    }

    fn check_width(&self, argument: Argument<'a>, ty: Type) -> Result<()> {
        match ty.bits() > Int::MAX_BITS {
            true => Err(self.fault(argument, format!("this has more than {} bits", Int::MAX_BITS))),
            false => Ok(()),
        }
    }

    pub(super) fn bits_of(&mut self, argument: Argument<'a>, ty: Type) -> Result<NodeId> {
        let value = self.value(argument, ty)?;
        self.packed(argument, &value)
    }

    /// A value whose place wants no type. A number alone is as wide as a pointer.
    pub(super) fn as_guessed(&mut self, argument: Argument<'a>) -> Result<Value> {
        self.value(argument, self.guess(argument).ty().unwrap_or(self.model.pointer))
    }

    fn guessed_bits(&mut self, argument: Argument<'a>) -> Result<NodeId> {
        let value = self.as_guessed(argument)?;
        self.packed(argument, &value)
    }

    /// A value at a type. One of another type with as many bits is taken for its bits.
    fn value(&mut self, argument: Argument<'a>, ty: Type) -> Result<Value> {
        if ty.element_bits() > Int::MAX_BITS {
            self.check_width(argument, ty)?;
        }
        let value = match (self.named_value(argument), argument.0.as_dag()) {
            (Some(value), _) => value.clone(),
            (None, Some(dag)) => {
                let value = self.dag(argument, &dag, ty)?;
                self.names.extend(argument.1.or(dag.name).map(|name| (name, value.clone())));
                value
            }
            (None, None) => self.leaf(argument, ty)?,
        };
        if value.ty == ty {
            return Ok(value);
        } else if value.ty.bits() != ty.bits() {
            let message = format!("type conflict: this is {}, where {} must stand", show(value.ty), show(ty));
            return Err(self.fault(argument, message));
        }
        let bits = self.packed(argument, &value)?;
        Ok(self.meaning.formula.unpack(bits, ty))
    }

    /// All of a node, as an integer.
    fn whole(&self, node: NodeId) -> Value {
        Value::scalar(Type::int(self.meaning.formula.bits(node)), node)
    }

    fn leaf(&mut self, argument: Argument<'a>, ty: Type) -> Result<Value> {
        let pointer = self.model.pointer;
        if let Some(number) = argument.0.as_int() {
            return Ok(Value::splat(ty, self.meaning.formula.constant(ty.element_bits(), number.into())));
        }
        let mut groups = self.operands.iter().filter_map(|operand| operand.group.as_ref());
        if let Some(mode) = groups.find(|group| Some(&*group.name) == argument.1).and_then(|group| group.mode) {
            let means = self.model.modes.record(mode).at("Means");
            if !self.meanings.modes.contains_key(&mode) {
                return Err(self.fault(argument, format!("{} needs a sound `Means` for this", means.record.title())));
            }
            return self.value((means.value()?, None), pointer);
        }
        let (location, bits) = match (self.location(argument)?, argument.0.as_record().map(|record| record.keyword())) {
            (Some(found), _) => found,
            (None, Some("NEXT")) => {
                return Ok(Value::scalar(pointer, self.meaning.input(Source::Next, pointer.bits())));
            }
            (None, Some("undefined")) => {
                let lanes =
                    (0..ty.lanes().unwrap_or(1)).map(|_| self.meaning.input(Source::Undefined, ty.element_bits()));
                return Ok(Value { ty, lanes: lanes.collect() });
            }
            _ => {
                argument.1.map(|name| Inputs::of(self.operands).single(name, self.place)).transpose()?;
                return Err(self.fault(argument, format!("`{}` is not a value", argument.0)));
            }
        };
        self.check_width(argument, Type::int(bits))?;
        let node = self.meaning.input(Source::Read(location), bits);
        Ok(match location {
            Location::Operand(index) if !self.operands[usize::from(index)].is_register() => {
                Value::splat(ty, self.meaning.formula.resize(Op::Sext, node, ty.element_bits()))
            }
            Location::Operand(_) | Location::InRun(..) | Location::Register(_) if ty.bits() <= bits => {
                self.meaning.formula.unpack(node, ty)
            }
            _ => self.whole(node),
        })
    }

    fn dag(&mut self, whole: Argument<'a>, dag: &Dag<'a>, ty: Type) -> Result<Value> {
        let operator = self.place.operator(dag)?;
        if let Some(own) = self.annotation(dag) {
            return self.value(dag.arguments[dag.arguments.len() - 1], own);
        }
        let misused = |this: &Self| this.fault(whole, format!("`{}` cannot take these operands", operator.name()));
        let node = match (operator.keyword(), &dag.arguments[..]) {
            ("seq", &[ref earlier @ .., last]) => {
                earlier.iter().try_for_each(|&each| self.as_guessed(each).map(drop))?;
                return self.value(last, ty);
            }
            ("in_run", _) => return self.leaf(whole, ty),
            ("rounded", &[mode, inner]) => {
                let mode = self.bits_of(mode, Type::int(Rounding::BITS))?;
                let outer = self.rounding.replace(mode);
                let value = self.value(inner, ty);
                self.rounding = outer;
                return value;
            }
            ("saturated", &[inner]) => {
                let converts = |dag: &Dag<'a>| {
                    dag.operator.as_record().is_some_and(|record| matches!(record.keyword(), "fptosi" | "fptoui"))
                };
                let conversion = inner.0.as_dag().filter(converts).ok_or_else(|| misused(self))?;
                return self.operation(inner, &conversion, ty, |_, applied| applied.value);
            }
            ("signals", &[inner]) => {
                let floats = self.as_guessed(inner)?;
                let lanes: Option<_> =
                    floats.lanes.iter().map(|&lane| self.meaning.formula.is_signalling(lane)).collect();
                return Ok(Value {
                    ty: Type::I1.with_lanes(floats.ty.lanes()),
                    lanes: lanes.ok_or_else(|| misused(self))?,
                });
            }
            ("slice", &[inner, (low, _), (width, _)]) => {
                let from = self.guessed_bits(inner)?;
                let bits = integer(width).ok_or_else(|| misused(self))?.bits();
                let room = i64::from(self.meaning.formula.bits(from)) - i64::from(bits);
                let low = low.as_int().filter(|low| (0..=room).contains(low)).ok_or_else(|| misused(self))?;
                self.meaning.formula.slice(from, low as u32, bits)
            }
            ("join", &[highest, ref others @ ..]) => {
                let mut all = self.guessed_bits(highest)?;
                for &part in others {
                    let low = self.guessed_bits(part)?;
                    self.check_width(
                        whole,
                        Type::int(self.meaning.formula.bits(all) + self.meaning.formula.bits(low)),
                    )?;
                    all = self.meaning.formula.join(all, low);
                }
                all
            }
            ("exceptions", &[inner]) => {
                let results = self.as_guessed(inner)?;
                self.exceptions(&results).ok_or_else(|| misused(self))?
            }
            ("got", &[inner]) if self.place.record.is_a("Relocation") => {
                let held = self.bits_of(inner, self.model.pointer)?;
                self.meaning.input(Source::Entry(held), self.model.pointer.bits())
            }
            ("load", &[address]) if ty.bits().is_multiple_of(8) && ty.bits() <= Int::MAX_BITS => {
                let address = self.bits_of(address, self.model.pointer)?;
                self.meaning.input(Source::Memory { address, guard: self.guard }, ty.bits())
            }
            _ if operator.is_a("Operation") => return self.operation(whole, dag, ty, Self::or_undefined),
            ("", _) => return Err(self.fault(whole, format!("{} is not an operation", operator.title()))),
            _ => return Err(misused(self)),
        };
        Ok(self.whole(node))
    }

    /// Those that any lane of an operation raises.
    fn exceptions(&mut self, results: &Value) -> Option<NodeId> {
        let formula = &mut self.meaning.formula;
        results.lanes.iter().try_fold(formula.constant(EXCEPTION_BITS, 0), |all, &lane| {
            let node = formula[lane];
            let Kind::Float(op) = node.kind else { return None };
            let own = formula.add(Node::new(Kind::Exceptions(op, node.bits() as u8), EXCEPTION_BITS, node.operands()));
            Some(formula.or(all, own))
        })
    }

    fn or_undefined(&mut self, Applied { mut value, is_open }: Applied) -> Value {
        for (lane, is_open) in value.lanes.iter_mut().zip(is_open) {
            if !self.meaning.formula.is(is_open, 0) {
                let any = self.meaning.input(Source::Undefined, value.ty.element_bits());
                *lane = self.meaning.formula.select(is_open, any, *lane);
            }
        }
        value
    }

    /// An operation of the core IR. `settle` says what it gives where the IR leaves that open.
    fn operation(
        &mut self,
        whole: Argument<'a>,
        dag: &Dag<'a>,
        wanted: Type,
        settle: fn(&mut Self, Applied) -> Value,
    ) -> Result<Value> {
        let id = self.model.operation(dag, self.place)?;
        let op = self.model.operations[id].op;
        let arguments = &dag.arguments[..];
        let ty = match self.guess(whole) {
            Guess::Firm(own) => own,
            _ => wanted,
        };
        let own = |arguments| self.guess_all(arguments).ty().unwrap_or(self.model.pointer);
        let types = match op {
            _ if op.is_test() || converts(op) || matches!(op, Op::Scmp | Op::Ucmp) => [own(arguments); 3],
            Op::Select => [Type::I1.with_lanes(own(&arguments[..1]).lanes()), ty, ty],
            Op::Splat => [ty.element(); 3],
            Op::Extractelement => [own(&arguments[..1]), Type::I32, Type::VOID],
            Op::Insertelement => [ty, ty.element(), Type::I32],
            Op::LanesShl | Op::LanesLshr | Op::LanesAshr => [ty, Type::I32, Type::VOID],
            Op::Shuffle => [ty, ty, Type::I64],
            Op::Slide | Op::BlendLanes => [ty, ty, Type::I32],
            _ => [ty; 3],
        };
        let operands =
            arguments.iter().zip(types).map(|(&each, ty)| self.value(each, ty)).collect::<Result<Vec<_>>>()?;
        let applied = self.meaning.formula.apply(op, ty, &operands, self.rounding).ok_or_else(|| {
            let name = self.model.operations.name(id);
            self.fault(whole, format!("`{name}` has no meaning from {} to {}", show(types[0]), show(ty)))
        })?;
        let result = settle(self, applied);
        self.applications.push(Application { op: id, operands, result: result.clone() });
        Ok(result)
    }
}
