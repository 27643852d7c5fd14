//! Expansions and library calls.

use super::Model;
use super::fields::Place;
use super::operations::Signature;
use super::table::OpId;
use super::terms::Argument;
use crate::diagnostic::Result;
use crate::records::{Record, ValueKind};
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A type, perhaps in terms of the operation that is expanded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Exactly(Type),
    Result,
    Operand,
    Double,
}

impl Shape {
    pub fn at(self, signature: Signature) -> Type {
        match self {
            Self::Exactly(ty) => ty,
            Self::Result => signature.result,
            Self::Operand => signature.operand,
            Self::Double if signature.operand.bits() == 0 => Type::ANY_INT,
            Self::Double => Type::int(2 * signature.operand.bits()).or_any_int(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Operand(usize),
    Step(usize),
    Const(i64),
    Width(i64),
    SignBit,
}

/// A value, with an index into `Expansion::shapes`.
#[derive(Clone, Copy)]
pub(crate) struct Typed(pub Source, pub usize);

#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Op(OpId),
    Library(&'a str),
}

pub(crate) struct Step<'a> {
    pub callee: Callee<'a>,
    pub shape: usize,
    pub operands: Vec<Typed>,
}

pub(crate) struct Expansion<'a> {
    pub steps: Vec<Step<'a>>,
    pub result: Typed,
    pub shapes: Vec<Shape>,
}

pub(crate) enum Way<'a> {
    Expand(Expansion<'a>),
    Call(&'a str),
}

pub(crate) struct Lowering<'a> {
    pub signatures: Vec<Signature>,
    pub priority: i64,
    pub way: Way<'a>,
}

struct Reader<'m, 'a> {
    model: &'m Model<'a>,
    place: Place<'a>,
    steps: Vec<Step<'a>>,
    names: Vec<(&'a str, Typed)>,
    /// For each type variable, the one that it has been merged into.
    roots: Vec<usize>,
    /// All that is said about the variables. What is said about one must agree.
    claims: Vec<(usize, Shape)>,
}

impl<'a> Model<'a> {
    pub(super) fn read_lowering(&self, record: Record<'a>) -> Result<Lowering<'a>> {
        let priority = record.at("Priority").int()?;
        if record.is_a("LibraryCall") {
            let op = self.operations.find(record.at("Op").record()?, "an operation", record.at("Op"))?;
            let types = |field| self.types(record.at(field).record()?, record.at(field));
            let signatures = self.signatures(op, &[Some(types("Result")?), Some(types("Operand")?)]);
            return Ok(Lowering { signatures, priority, way: Way::Call(record.at("Function").text()?) });
        }
        let (from, to) = (record.at("From"), record.at("To"));
        let (mut dag, mut limits) = (from.dag()?, vec![None]);
        if let (true, [(inner, _)]) = (from.operator(&dag)?.is_a("Types"), &dag.arguments[..]) {
            limits[0] = Some(self.types(from.operator(&dag)?, from)?);
            dag = inner.as_dag().ok_or_else(|| from.fault("an expansion starts from an operation"))?;
        }
        let op = self.operation(&dag, from)?;
        let mut reader = Reader {
            model: self,
            place: to,
            steps: Vec::new(),
            names: Vec::new(),
            roots: Vec::new(),
            claims: Vec::new(),
        };
        let variables = reader.instantiate(op);
        reader.claims.extend(variables.iter().copied().zip([Shape::Result, Shape::Operand]));
        for (index, &(value, name)) in dag.arguments.iter().enumerate() {
            let name = name
                .filter(|_| value.as_dag().is_none())
                .ok_or_else(|| from.fault("each operand of an expansion is a `$name`"))?;
            limits.push(value.as_record().map(|types| self.types(types, from)).transpose()?);
            reader.names.push((name, Typed(Source::Operand(index), variables[index + 1])));
        }
        let result = reader.value((to.value()?, None))?;
        reader.merge(result.1, variables[0]);
        let signatures = self.signatures(op, &limits);
        let shapes =
            (0..reader.roots.len()).map(|variable| reader.shape(variable, &signatures)).collect::<Result<_>>()?;
        Ok(Lowering { signatures, priority, way: Way::Expand(Expansion { steps: reader.steps, result, shapes }) })
    }

    /// Those of an operation within limits on its result and operands. Vectors must be asked for.
    fn signatures(&self, op: OpId, limits: &[Option<Types>]) -> Vec<Signature> {
        let wants_vectors = limits.iter().flatten().any(|types| types.iter().any(Type::is_vector));
        let fits = |typing: &Vec<Type>| {
            typing.iter().zip(limits).all(|(&ty, limit)| limit.is_none_or(|types| types.contains(ty)))
                && (wants_vectors || !typing.iter().any(|ty| ty.is_vector()))
        };
        self.operations[op].scheme.typings().filter(fits).map(|typing| Signature::of(op, &typing)).collect()
    }
}

impl<'a> Reader<'_, 'a> {
    fn variable(&mut self, shape: Option<Shape>) -> usize {
        self.claims.extend(shape.map(|shape| (self.roots.len(), shape)));
        self.roots.push(self.roots.len());
        self.roots.len() - 1
    }

    /// A variable for the result of an operation and for each operand.
    fn instantiate(&mut self, op: OpId) -> Vec<usize> {
        let (operation, mut own) = (&self.model.operations[op], [None; 2]);
        let variable = |slot: &Slot| match *slot {
            Slot::Variable(index) => *own[index].get_or_insert_with(|| self.variable(None)),
            Slot::Fixed(ty) => self.variable(Some(Shape::Exactly(ty))),
        };
        [&operation.scheme.result].into_iter().chain(&operation.scheme.operands).map(variable).collect()
    }

    fn merge(&mut self, a: usize, b: usize) {
        let (a, b) = (self.roots[a], self.roots[b]);
        self.roots.iter_mut().filter(|root| **root == b).for_each(|root| *root = a);
    }

    fn shape(&self, variable: usize, signatures: &[Signature]) -> Result<Shape> {
        let mut claims =
            self.claims.iter().filter(|claim| self.roots[claim.0] == self.roots[variable]).map(|claim| claim.1);
        let unknown = || {
            self.place
                .fault("the type of a value in this expansion cannot be inferred")
                .help("spell it, as in `(i32 (zext $a))`")
        };
        let first = claims.next().ok_or_else(unknown)?;
        match claims
            .flat_map(|other| signatures.iter().map(move |&at| (first.at(at), other.at(at))))
            .find(|(a, b)| a != b)
        {
            Some((a, b)) => Err(self.place.fault(format!(
                "type conflict: a value in this expansion is both {} and {}",
                a.name(),
                b.name()
            ))),
            None => Ok(first),
        }
    }

    fn value(&mut self, (value, name): Argument<'a>) -> Result<Typed> {
        let (model, place) = (self.model, self.place);
        let dag = match (value.kind(), name) {
            (ValueKind::Dag(dag), _) => dag,
            (ValueKind::Record(record), _) if record.name() == "signbit" => {
                return Ok(Typed(Source::SignBit, self.variable(None)));
            }
            (ValueKind::Unset | ValueKind::Record(_), Some(name)) => {
                let known = self.names.iter().rev().find(|known| known.0 == name).map(|known| known.1);
                return known.ok_or_else(|| {
                    place.fault_at(&format!("${name}"), format!("`${name}` is not bound by the expansion"))
                });
            }
            _ => {
                return Ok(Typed(
                    Source::Const(value.as_int().ok_or_else(|| place.fault(format!("`{value}` is not a value")))?),
                    self.variable(None),
                ));
            }
        };
        let operator = place.operator(&dag)?;
        let claim = match operator.name() {
            "result_type" => Some(Shape::Result),
            "operand_type" => Some(Shape::Operand),
            "double_type" => Some(Shape::Double),
            _ if operator.is_a("Types") => {
                model.types(operator, place)?.only().filter(|&ty| ty.is_simple()).map(Shape::Exactly)
            }
            _ => None,
        };
        let typed = match (operator.name(), claim, &dag.arguments[..]) {
            (_, Some(shape), &[only]) => self.value(only).inspect(|typed| self.claims.push((typed.1, shape)))?,
            ("width", _, &[(plus, _)]) if let Some(plus) = plus.as_int() => {
                Typed(Source::Width(plus), self.variable(None))
            }
            ("seq", _, &[ref first @ .., last]) => {
                first.iter().try_for_each(|&each| self.value(each).map(drop)).and_then(|()| self.value(last))?
            }
            ("libcall", _, &[(function, _), ref arguments @ ..]) if let Some(function) = function.as_str() => {
                let shape = self.variable(None);
                self.step(Callee::Library(function), &[shape], arguments)?
            }
            _ => {
                let op = model.operation(&dag, place)?;
                let variables = self.instantiate(op);
                self.step(Callee::Op(op), &variables, &dag.arguments)?
            }
        };
        self.names.extend(name.map(|name| (name, typed)));
        Ok(typed)
    }

    fn step(&mut self, callee: Callee<'a>, variables: &[usize], arguments: &[Argument<'a>]) -> Result<Typed> {
        let operands = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        operands.iter().zip(&variables[1..]).for_each(|(operand, &wanted)| self.merge(operand.1, wanted));
        if self.steps.len() == 255 {
            return Err(self.place.fault("an expansion has at most 255 operations"));
        }
        self.steps.push(Step { callee, shape: variables[0], operands });
        Ok(Typed(Source::Step(self.steps.len() - 1), variables[0]))
    }
}
