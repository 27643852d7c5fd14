//! What the bang operators compute from numbers, strings and records.

use super::data::{Kind, Node};
use super::evaluator::{Evaluator, Pass};
use super::ids::ValueId;
use super::operator::{Operation, Operator};
use super::plain::Outcome;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::limits::MAX_VALUE;

/// The result of an operator, or `None` while its operands are not known.
pub(super) type Folded = Result<Option<ValueId>>;

/// Unwraps an operand, or leaves the operation for later.
macro_rules! known {
    ($operand:expr) => {
        match $operand {
            Some(known) => known,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

pub(super) fn fault<T>(message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::unplaced(message))
}

impl Evaluator {
    /// Computes an operation of type `ty` if it can, and otherwise keeps it for later.
    pub(super) fn apply(
        &mut self,
        operation: Operation,
        ty: TypeId,
        operands: &[ValueId],
        pass: Pass,
    ) -> Result<ValueId> {
        use Operator::*;
        let Operation { operator, given, layer } = operation;
        let size = |&operand: &ValueId| match &self.store[operand] {
            Node { kind: Kind::String { .. }, weight, .. } => *weight as usize / 4,
            other => other.len as usize,
        };
        // The others may go through all of their operands. Loops count their own turns.
        let is_brief =
            matches!(operator, If | Cond | Size | Empty | Element | Head | Eq | Ne | And | Or | Add | Shl | Not | IsA);
        if !is_brief && operator.binders().is_empty() {
            self.spend(operands.iter().map(size).sum::<usize>() / 4)?;
        }
        let folded = match operator {
            _ if operator.is_plain() => Ok(self.fold_plain(operator, operands)),
            Foreach | Filter | Foldl => self.iterate(operator, ty, operands, pass.record),
            Mul | Div | Xor | Shl | Sra | Srl | Not | LogTwo => self.arithmetic(operator, operands),
            StrConcat => self.concatenate(operands),
            Interleave => self.interleave(operands[0], operands[1]),
            Match => self.fold_match(operands[0], operands[1]),
            Substr | Find | ToLower | ToUpper => self.fold_string(operator, operands),
            Cond => self.fold_cond(ty, operands),
            Cast => self.fold_cast(operands[0], ty, layer, pass),
            IsA => Ok(self.fold_isa(operands[0], given)),
            Exists => Ok(self.fold_exists(operands[0], given, layer, pass)),
            Instances if pass.record.is_some() && !pass.is_final => Ok(None),
            Instances => self.fold_instances(operands[0], given, layer),
            Initialized => Ok(self.store[operands[0]].concrete.then(|| self.truth(operands[0] != ValueId::UNSET))),
            Repr => self.fold_repr(operands[0]),
            Subst => self.fold_subst(operands),
            Con | Dag | GetDagOp | GetDagOpName | GetDagArg | GetDagName | SetDagOp | SetDagOpName | SetDagArg
            | SetDagName => self.fold_dag(operator, ty, operands),
            _ => self.fold_list(operator, ty, operands),
        };
        Ok(folded?.unwrap_or_else(|| self.store.make(Kind::Operation(operation), ty, operands)))
    }

    pub(super) fn truth(&mut self, holds: bool) -> ValueId {
        self.store.int(holds.into())
    }

    fn fold_plain(&mut self, operator: Operator, operands: &[ValueId]) -> Option<ValueId> {
        let first = Outcome::Value(operands[0]);
        if operator == Operator::If {
            return Some(operands[self.store.branch(first)?]);
        }
        let outcome = self.store.outcome(operator, first, Outcome::Value(operands[1]))?;
        Some(self.store.value_of(outcome))
    }

    fn arithmetic(&mut self, operator: Operator, operands: &[ValueId]) -> Folded {
        use Operator::*;
        let a = known!(self.store.as_int(operands[0]));
        let b = known!(self.store.as_int(operands[operands.len() - 1]));
        let result = match operator {
            Not => (a == 0).into(),
            LogTwo if a <= 0 => return fault(format!("`!logtwo` needs a positive number, not {a}")),
            LogTwo => a.ilog2().into(),
            Mul => a.wrapping_mul(b),
            Div if b == 0 => return fault("division by zero"),
            Div if a.checked_div(b).is_none() => return fault("this division overflows"),
            Div => a / b,
            Xor => a ^ b,
            _ if !(0..64).contains(&b) => return fault(format!("a shift count must be 0 to 63, not {b}")),
            Shl => a << b,
            Sra => a >> b,
            _ => (a.cast_unsigned() >> b).cast_signed(),
        };
        Ok(Some(self.store.int(result)))
    }

    fn new_string(&mut self, text: &str, is_code: bool) -> Folded {
        let string = self.store.formatted_string(text, is_code);
        self.spend(0).map(|()| Some(string))
    }

    fn concatenate(&mut self, strings: &[ValueId]) -> Folded {
        if strings.iter().any(|&string| self.store.as_symbol(string).is_none()) {
            return Ok(None);
        }
        let string = self.store.joined(strings);
        self.spend(0).map(|()| Some(string))
    }

    fn fold_string(&mut self, operator: Operator, operands: &[ValueId]) -> Folded {
        let store = &self.store;
        let text = known!(store.as_str(operands[0]));
        let position = |at: i64| match usize::try_from(at) {
            Ok(at) if at <= text.len() => Ok(at),
            _ => fault(format!("position {at} is outside a string of {} bytes", text.len())),
        };
        match operator {
            Operator::ToLower => self.new_string(&text.to_ascii_lowercase(), false),
            Operator::ToUpper => self.new_string(&text.to_ascii_uppercase(), false),
            Operator::Substr => {
                let start = known!(store.as_int(operands[1]));
                let length = known!(store.as_int(operands[2]));
                let Ok(length) = usize::try_from(length) else { return fault("a length cannot be negative") };
                let rest = &text.as_bytes()[position(start)?..];
                let part = String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned();
                self.new_string(&part, self.store.is_code(operands[0]))
            }
            _ => {
                let needle = known!(store.as_str(operands[1]));
                let start = known!(store.as_int(operands[2]));
                let start = text.ceil_char_boundary(position(start)?);
                let found = text[start..].find(needle).map_or(-1, |at| (start + at) as i64);
                Ok(Some(self.store.int(found)))
            }
        }
    }

    fn interleave(&mut self, list: ValueId, separator: ValueId) -> Folded {
        let elements = known!(self.store.parts(list, Kind::List));
        let separator = known!(self.store.as_str(separator));
        let mut text = String::new();
        for (at, &element) in elements.iter().enumerate() {
            if text.len() > MAX_VALUE {
                break;
            }
            text.push_str(if at == 0 { "" } else { separator });
            match self.store.as_str(element) {
                Some(part) => text.push_str(part),
                None => text.push_str(&known!(self.store.as_int(element)).to_string()),
            }
        }
        self.new_string(&text, elements.iter().skip(1).any(|&element| self.store.is_code(element)))
    }

    fn fold_cond(&mut self, ty: TypeId, operands: &[ValueId]) -> Folded {
        for case in operands.chunks(2) {
            if known!(self.store.as_int(case[0])) != 0 {
                return Ok(self.store.cast(case[1], ty));
            }
        }
        fault("no condition of this `!cond` holds")
    }

    fn fold_cast(&mut self, value: ValueId, ty: TypeId, layer: Layer, pass: Pass) -> Folded {
        if ty == TypeId::STRING {
            if let Some(def) = self.store.as_def(value) {
                return Ok(Some(self.settle_name(self.store[def].name)));
            }
            if let Some(int) = self.store.as_int(value) {
                return Ok(Some(self.store.numbered("", int)));
            }
        } else if let Some(name) = self.store.as_symbol(value).filter(|_| self.store.classes(ty).is_some()) {
            return match self.find_def(name, layer, pass) {
                Some(def) if self.store.is_a(self.store[def].ty, ty) => Ok(Some(def)),
                Some(_) => fault(format!("`{}` is not a `{}`", self.store.text(name), self.store.show_type(ty))),
                None if pass.is_final => Err(self.unknown_name("record", name, &mut self.store.defs.names())),
                None => Ok(None),
            };
        }
        Ok(self.store.convert(value, ty))
    }

    fn fold_isa(&mut self, value: ValueId, class: TypeId) -> Option<ValueId> {
        let ty = Some(self.store[value].ty).filter(|&ty| ty != TypeId::NONE)?;
        let is_one = self.store.is_convertible(ty, class);
        let may_become_one = self.store.classes(class).is_some() && !self.store[value].concrete;
        (is_one || !may_become_one).then(|| self.truth(is_one))
    }

    fn fold_exists(&mut self, name: ValueId, class: TypeId, layer: Layer, pass: Pass) -> Option<ValueId> {
        match self.find_def(self.store.as_symbol(name)?, layer, pass) {
            Some(def) => Some(self.truth(self.store.is_a(self.store[def].ty, class))),
            None => pass.is_final.then(|| self.truth(false)),
        }
    }

    fn fold_repr(&mut self, value: ValueId) -> Folded {
        let fields = self.store.as_def(value).into_iter().flat_map(|def| &self.store[def].fields);
        let weight: usize =
            fields.map(|field| field.value).chain([value]).map(|part| self.store[part].weight as usize).sum();
        self.spend(4 * weight)?;
        let text = match self.store.as_def(value) {
            Some(def) => self.store.show_record(def).to_string(),
            None if self.store[value].concrete => self.store.show(value).to_string(),
            None => return Ok(None),
        };
        self.new_string(&text, false)
    }

    fn fold_subst(&mut self, operands: &[ValueId]) -> Folded {
        let old = operands[0];
        let new = operands[1];
        let within = operands[2];
        match (self.store[old].kind, self.store[new].kind, self.store[within].kind) {
            (Kind::Def(_), Kind::Def(_), Kind::Def(_)) | (Kind::Variable(_), Kind::Variable(_), Kind::Variable(_)) => {
                Ok(Some(if old == within { new } else { within }))
            }
            _ => {
                let old = known!(self.store.as_str(old));
                let new = known!(self.store.as_str(new));
                let within = known!(self.store.as_str(within));
                if old.is_empty() || within.matches(old).count().saturating_mul(new.len()) > MAX_VALUE {
                    return fault("this `!subst` would make a string without end");
                }
                self.new_string(&within.replace(old, new), false)
            }
        }
    }
}
