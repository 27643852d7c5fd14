//! What the bang operators compute from lists and dags.

use super::data::Kind;
use super::evaluator::Evaluator;
use super::fold::{Folded, fault, known};
use super::ids::{ValueId, Values};
use super::operator::Operator;
use super::types::TypeId;
use crate::diagnostic::Result;
use crate::limits::MAX_LENGTH;

pub(super) fn checked_length(length: i128) -> Result<usize> {
    match usize::try_from(length) {
        Ok(length) if length <= MAX_LENGTH => Ok(length),
        _ => fault(format!("a length must be 0 to {MAX_LENGTH}, not {length}")),
    }
}

/// The integers from `first` to `last`, up or down.
pub(super) fn through(first: i64, last: i64) -> Result<impl Iterator<Item = i64>> {
    let count = checked_length(i128::from(first.abs_diff(last)) + 1)? as i64;
    Ok((0..count).map(move |step| if first < last { first + step } else { first - step }))
}

impl Evaluator {
    pub(super) fn int_list(&mut self, ints: impl IntoIterator<Item = i64>) -> ValueId {
        let ints: Values = ints.into_iter().map(|int| self.store.int(int)).collect();
        self.store.list(TypeId::INT, &ints)
    }

    pub(super) fn fold_list(&mut self, operator: Operator, ty: TypeId, operands: &[ValueId]) -> Folded {
        use Operator::*;
        let first = operands[0];
        let int = |this: &Self, at: usize| this.store.as_int(operands[at]);
        match operator {
            Size | Empty => {
                let size = match self.store[first].kind {
                    Kind::List => self.store.children(first).len(),
                    Kind::Dag => self.store.children(first).len() / 2 - 1,
                    _ => known!(self.store.as_str(first)).len(),
                };
                Ok(Some(if operator == Size { self.store.int(size as i64) } else { self.truth(size == 0) }))
            }
            ListSplat => {
                let count = checked_length(known!(int(self, 1)).into())?;
                Ok(Some(self.store.list(self.store[first].ty, &vec![first; count])))
            }
            Through => Ok(Some(self.int_list(through(known!(int(self, 0)), known!(int(self, 1)))?))),
            Range => {
                let start = i128::from(known!(int(self, 0)));
                let end = i128::from(known!(int(self, 1)));
                let step = i128::from(known!(int(self, 2)));
                if step == 0 {
                    return fault("the step of `!range` cannot be 0");
                }
                let count = checked_length(((end - start + step - step.signum()) / step).max(0))?;
                Ok(Some(self.int_list((0..count as i128).map(|index| (start + index * step) as i64))))
            }
            Head => Ok(self.store.element(first, 0)),
            _ => self.rearrange(operator, ty, operands),
        }
    }

    /// The operators that make a list out of the elements of others.
    fn rearrange(&mut self, operator: Operator, ty: TypeId, operands: &[ValueId]) -> Folded {
        let mut elements = known!(self.store.parts(operands[0], Kind::List));
        let others = known!(self.store.parts(operands[operands.len() - 1], Kind::List));
        let mut result_type = self.store[operands[0]].ty;
        match operator {
            Operator::Tail if elements.is_empty() => return fault("an empty list has no tail"),
            Operator::Tail => drop(elements.remove(0)),
            Operator::ListConcat => elements.extend_from_slice(&others),
            Operator::ListRemove => {
                self.spend(elements.len().saturating_mul(others.len()))?;
                elements.retain(|&mut element| {
                    !others.iter().any(|&other| self.store.compare(Operator::Eq, element, other) == Some(true))
                });
            }
            Operator::Slice => {
                elements.clear();
                for index in others {
                    elements.push(known!(self.store.element(operands[0], known!(self.store.as_int(index)))));
                }
            }
            // `!listflatten` leaves a list that has no lists as it is.
            _ if result_type == ty => {}
            _ => {
                result_type = ty;
                for inner in std::mem::take(&mut elements) {
                    elements.extend_from_slice(&known!(self.store.parts(inner, Kind::List)));
                    checked_length(elements.len() as i128)?;
                }
            }
        }
        checked_length(elements.len() as i128)?;
        Ok(Some(self.store.make(Kind::List, result_type, &elements)))
    }

    /// Where the argument that an index or a name selects stands among the parts of a dag.
    fn dag_position(&self, parts: &[ValueId], key: ValueId) -> Result<Option<usize>> {
        let count = parts.len() / 2 - 1;
        let index = match (self.store[key].kind, self.store.as_symbol(key)) {
            (Kind::Int(index), _) => usize::try_from(index).ok().filter(|&index| index < count),
            (_, Some(name)) => (0..count).find(|index| self.store.as_symbol(parts[2 * index + 3]) == Some(name)),
            _ => return Ok(None),
        };
        match index {
            Some(index) => Ok(Some(2 * index + 2)),
            None => fault(format!("this dag has no argument {}", self.store.show(key))),
        }
    }

    pub(super) fn fold_dag(&mut self, operator: Operator, ty: TypeId, operands: &[ValueId]) -> Folded {
        use Operator::*;
        if operator == Dag {
            return self.build_dag(operands[0], operands[1], operands[2]);
        }
        let mut parts = known!(self.store.parts(operands[0], Kind::Dag));
        match operator {
            GetDagOp if self.store[parts[0]].kind == Kind::Unset => return Ok(Some(parts[0])),
            GetDagOp if !self.store.is_a(self.store[parts[0]].ty, ty) => {
                return fault(format!(
                    "the operator `{}` is not a `{}`",
                    self.store.show(parts[0]),
                    self.store.show_type(ty)
                ));
            }
            GetDagOp => return Ok(Some(parts[0])),
            GetDagOpName => return Ok(Some(parts[1])),
            GetDagArg => {
                let argument = parts[known!(self.dag_position(&parts, operands[1])?)];
                let fits = self.store.is_convertible(self.store[argument].ty, ty);
                return Ok(Some(if fits { argument } else { ValueId::UNSET }));
            }
            GetDagName => return Ok(self.dag_position(&parts, operands[1])?.map(|at| parts[at + 1])),
            SetDagOp => {
                known!(self.store.as_def(operands[1]));
                parts[0] = operands[1];
                parts[1] = ValueId::UNSET;
            }
            SetDagOpName => {
                known!(self.store.as_str(operands[1]));
                parts[1] = operands[1];
            }
            SetDagArg | SetDagName => {
                let at = known!(self.dag_position(&parts, operands[1])?);
                parts[at + usize::from(operator == SetDagName)] = operands[2];
            }
            _ => {
                let others = known!(self.store.parts(operands[1], Kind::Dag));
                if !self.store[parts[0]].concrete || !self.store[others[0]].concrete {
                    return Ok(None);
                }
                if parts[0] != ValueId::UNSET && others[0] != ValueId::UNSET && parts[0] != others[0] {
                    let a = self.store.show(parts[0]);
                    let b = self.store.show(others[0]);
                    return fault(format!("`!con` joins dags with one operator, not `{a}` and `{b}`"));
                }
                // The operator and its name come from whichever dag has them.
                for at in 0..2 {
                    if parts[at] == ValueId::UNSET {
                        parts[at] = others[at];
                    }
                }
                parts.extend_from_slice(&others[2..]);
                checked_length(parts.len() as i128 / 2)?;
            }
        }
        Ok(Some(self.store.make(Kind::Dag, TypeId::DAG, &parts)))
    }

    /// `!dag`, where either list may be `?`.
    fn build_dag(&mut self, operator: ValueId, values: ValueId, names: ValueId) -> Folded {
        let list =
            |value| if value == ValueId::UNSET { Some(None) } else { self.store.parts(value, Kind::List).map(Some) };
        let values = known!(list(values));
        let names = known!(list(names));
        let count = known!(values.as_ref().or(names.as_ref())).len();
        if names.as_ref().is_some_and(|names| names.len() != count) {
            return fault("`!dag` needs as many names as arguments");
        }
        let mut parts = Values::from_slice(&[operator, ValueId::UNSET]);
        for at in 0..count {
            let value = values.as_ref().map_or(ValueId::UNSET, |values| values[at]);
            let name = names.as_ref().map_or(ValueId::UNSET, |names| names[at]);
            if !self.store[name].concrete {
                return Ok(None);
            }
            if name != ValueId::UNSET && self.store.as_str(name).is_none() {
                return fault("the names of `!dag` are strings");
            }
            parts.extend([value, name]);
        }
        Ok(Some(self.store.make(Kind::Dag, TypeId::DAG, &parts)))
    }
}
