//! Finds the type that a value has by itself.

use super::reader::Reader;
use crate::diagnostic::Result;
use crate::read::terms::Argument;
use crate::records::{Dag, Record, Value};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::Location;
use tablesmith_isa::meaning::float::EXCEPTION_BITS;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// It takes any, as a number does.
    Open,
    /// It has this one unless its place wants another, as a register does.
    Usual(Type),
    Firm(Type),
}

impl Guess {
    pub fn ty(self) -> Option<Type> {
        if let Self::Usual(ty) | Self::Firm(ty) = self { Some(ty) } else { None }
    }

    /// That for two values of one type.
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Open, _) | (Self::Usual(_), Self::Firm(_)) => other,
            _ => self,
        }
    }
}

/// The type of so many bits, if a node can have them.
pub(super) fn integer(width: Value<'_>) -> Option<Type> {
    width.as_int().filter(|bits| (1..=Int::MAX_BITS.into()).contains(bits)).map(|bits| Type::int(bits as u32))
}

/// Whether the type of an operation's result says nothing about its operand's.
pub(super) fn converts(op: Op) -> bool {
    let changes_lanes = op.on_each_low_lane().is_some() || op.as_long_product().is_some();
    (Op::Zext..=Op::Uitofp).contains(&op) || op == Op::SignBits || changes_lanes
}

fn is_in_run(dag: &Dag<'_>) -> bool {
    dag.operator.as_record().is_some_and(|operator| operator.keyword() == "in_run")
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn named_value(&self, (value, name): Argument<'a>) -> Option<&tablesmith_isa::meaning::core::Value> {
        let name = name.filter(|_| value.as_dag().is_none())?;
        self.names.iter().rev().find(|known| known.0 == name).map(|known| &known.1)
    }

    /// What a leaf names, and its bits.
    pub(super) fn location(&self, (value, name): Argument<'a>) -> Result<Option<(Location, u32)>> {
        let model = self.model;
        if let Some(dag) = value.as_dag().filter(is_in_run) {
            return self.member_of_run(&dag).map(Some);
        }
        if let Some(index) = self.operands.iter().position(|operand| Some(&*operand.name) == name) {
            return Ok(Some((Location::Operand(index as u8), model.operand_bits(self.operands[index].kind))));
        }
        let Some(record) = value.as_record() else { return Ok(None) };
        Ok(if record.keyword() == "PC" {
            Some((Location::Counter, model.pointer.bits()))
        } else if record.is_a("State") {
            let state = self.meanings.states.find(record, "a state", self.place)?;
            Some((Location::State(state), self.meanings.states[state].bits))
        } else if record.is_a("Register") && !record.is_a("Flags") {
            let reg = model.registers.find(record, "a register", self.place)?;
            Some((Location::Register(reg), model.register_bits(reg)))
        } else {
            None
        })
    }

    /// What `(in_run $x, n)` names, and its bits.
    fn member_of_run(&self, dag: &Dag<'a>) -> Result<(Location, u32)> {
        let member = || {
            let [(_, name), (step, _)] = dag.arguments[..] else { return None };
            let index = self.operands.iter().position(|operand| Some(&*operand.name) == name)?;
            let operand = &self.operands[index];
            let step = u8::try_from(step.as_int()?).ok().filter(|&step| step < operand.run && operand.is_register())?;
            let location = if step == 0 { Location::Operand(index as u8) } else { Location::InRun(index as u8, step) };
            Some((location, self.model.operand_bits(operand.kind)))
        };
        member().ok_or_else(|| self.place.fault_at("in_run", "`in_run` takes a `RegisterRun` and a place in it"))
    }

    fn one_type(&self, record: Record<'a>) -> Option<Type> {
        record.is_a("Types").then(|| self.model.types(record, self.place).ok()?.only())?.filter(|ty| ty.bits() != 0)
    }

    /// The type that a dag such as `(i32 x)` gives its last operand.
    pub(super) fn annotation(&self, dag: &Dag<'a>) -> Option<Type> {
        /// Bounds the size of a formula.
        const MAX_LANES: i64 = 64;
        let operator = dag.operator.as_record()?;
        match (operator.keyword(), &dag.arguments[..]) {
            ("sized", &[(width, _), _]) => integer(width),
            ("lanes", &[(count, _), (element, _), _]) => {
                let count = count.as_int().filter(|count| (1..=MAX_LANES).contains(count))?;
                let element = self.one_type(element.as_record()?)?.element();
                Some(element.with_lanes((count > 1).then_some(count as u32)))
            }
            (_, [_]) => self.one_type(operator),
            _ => None,
        }
    }

    pub(super) fn guess_all(&self, arguments: &[Argument<'a>]) -> Guess {
        arguments.iter().fold(Guess::Open, |all, &argument| all.with(self.guess(argument)))
    }

    /// A value with a fault is `Open`, and the fault is found when it is read.
    pub(super) fn guess(&self, argument: Argument<'a>) -> Guess {
        if let Some(value) = self.named_value(argument) {
            return Guess::Firm(value.ty);
        }
        if let Some(dag) = argument.0.as_dag().filter(|dag| !is_in_run(dag)) {
            return self.guess_dag(&dag).unwrap_or(Guess::Open);
        }
        match self.location(argument) {
            Ok(Some((Location::Operand(index), bits))) => match &self.operands[usize::from(index)] {
                operand if !operand.is_register() => Guess::Open,
                operand => Guess::Usual(Type::int(if operand.width == 0 { bits } else { operand.width.into() })),
            },
            Ok(Some((Location::State(_), bits))) => Guess::Firm(Type::int(bits)),
            Ok(Some((_, bits))) => Guess::Usual(Type::int(bits)),
            _ => Guess::Open,
        }
    }

    fn guess_dag(&self, dag: &Dag<'a>) -> Option<Guess> {
        if let Some(ty) = self.annotation(dag) {
            return Some(Guess::Firm(ty));
        }
        let arguments = &dag.arguments[..];
        let keyword = dag.operator.as_record()?.keyword();
        let like_lanes = |element: Type| element.with_lanes(self.guess_all(arguments).ty().and_then(Type::lanes));
        Some(match keyword {
            "seq" | "rounded" | "saturated" => self.guess(*arguments.last()?),
            "slice" => Guess::Firm(integer(arguments.get(2)?.0)?),
            "join" => {
                let bits = arguments.iter().map(|&part| Some(self.guess(part).ty()?.bits())).sum::<Option<u32>>()?;
                (1..=Int::MAX_BITS).contains(&bits).then(|| Guess::Firm(Type::int(bits)))?
            }
            "exceptions" => Guess::Firm(Type::int(EXCEPTION_BITS)),
            "signals" => Guess::Firm(like_lanes(Type::I1)),
            _ => match Op::named(keyword)? {
                op if op.is_test() => Guess::Firm(like_lanes(Type::I1)),
                op if converts(op) => Guess::Open,
                Op::Load | Op::Splat | Op::Scmp | Op::Ucmp => Guess::Open,
                Op::Select => self.guess_all(arguments.get(1..)?),
                Op::Extractelement => Guess::Firm(self.guess(*arguments.first()?).ty()?.element()),
                Op::Insertelement | Op::LanesShl | Op::LanesLshr | Op::LanesAshr => self.guess(*arguments.first()?),
                Op::Shuffle | Op::Slide | Op::BlendLanes => self.guess_all(arguments.get(..2)?),
                _ => self.guess_all(arguments),
            },
        })
    }
}
