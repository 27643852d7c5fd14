//! Reads expansions and library calls, and infers the [`Shape`] of each value.

use super::terms::Argument;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::lowering::{Callee, Expansion, Lowering, Shape, Source, Step, Typed, Way};
use crate::model::operations::Signature;
use crate::model::table::OpId;
use crate::records::{Dag, Record, ValueKind};
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// The tables number the steps of an expansion with a byte.
const MAX_STEPS: usize = u8::MAX as usize;

/// Reads the `To` of an expansion.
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
        let needs = self.needs_of(record)?;
        if !record.is_a("LibraryCall") {
            return Ok(Lowering { needs, ..self.read_expansion(record.at("From"), record.at("To"), priority)? });
        }
        let op = self.operations.find(record.at("Op").record()?, "an operation", record.at("Op"))?;
        let limits = [Some(self.named_types(record.at("Result"))?), Some(self.named_types(record.at("Operand"))?)];
        let way = Way::Call(record.at("Function").text()?);
        Ok(Lowering { signatures: self.signatures(op, &limits), priority, needs, way })
    }

    fn read_expansion(&self, from: Place<'a>, to: Place<'a>, priority: i64) -> Result<Lowering<'a>> {
        let mut dag = from.dag()?;
        // The types that `From` spells, for the result and then for each operand.
        let mut limits = vec![None];
        let operator = from.operator(&dag)?;
        if let [(inner, _)] = dag.arguments[..]
            && operator.is_a("Types")
        {
            limits[0] = Some(self.types(operator, from)?);
            dag = inner.as_dag().ok_or_else(|| from.fault("an expansion starts from an operation"))?;
        }
        let op = self.lowerable(self.operation(&dag, from)?, from)?;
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
        let way = Way::Expand(Expansion { steps: reader.steps, result, shapes });
        Ok(Lowering { signatures, priority, needs: Default::default(), way })
    }

    /// The engines alone make the links of chains and stepping addresses.
    fn lowerable(&self, id: OpId, place: Place<'a>) -> Result<OpId> {
        match self.operations[id].op {
            op if op.is_link() || op == Op::Stepping => {
                Err(place.fault_at(op.name(), format!("`{}` stands only in patterns", op.name())))
            }
            _ => Ok(id),
        }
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
    /// A new type variable, of which `shape` may be known.
    fn variable(&mut self, shape: Option<Shape>) -> usize {
        let variable = self.roots.len();
        self.roots.push(variable);
        if let Some(shape) = shape {
            self.claims.push((variable, shape));
        }
        variable
    }

    /// A variable for the result of an operation and for each operand.
    fn instantiate(&mut self, op: OpId) -> Vec<usize> {
        let scheme = &self.model.operations[op].scheme;
        let mut own = [None; 2];
        let variable = |slot| match slot {
            Slot::Variable(index) => *own[index].get_or_insert_with(|| self.variable(None)),
            Slot::Fixed(ty) => self.variable(Some(Shape::Exactly(ty))),
        };
        scheme.slots().map(variable).collect()
    }

    fn merge(&mut self, a: usize, b: usize) {
        let kept = self.roots[a];
        let merged = self.roots[b];
        for root in self.roots.iter_mut().filter(|root| **root == merged) {
            *root = kept;
        }
    }

    /// The first claim about a variable, if the others give the same type at each of the signatures.
    fn shape(&self, variable: usize, signatures: &[Signature]) -> Result<Shape> {
        let mut claims =
            self.claims.iter().filter(|claim| self.roots[claim.0] == self.roots[variable]).map(|claim| claim.1);
        let unknown = || {
            self.place
                .fault("the type of a value in this expansion cannot be inferred")
                .help("spell it, as in `(i32 (zext $a))`")
        };
        let first = claims.next().ok_or_else(unknown)?;
        for other in claims {
            if let Some(&at) = signatures.iter().find(|&&at| first.at(at) != other.at(at)) {
                let both = format!("{} and {}", first.at(at).name(), other.at(at).name());
                return Err(self.place.fault(format!("type conflict: a value in this expansion is both {both}")));
            }
        }
        Ok(first)
    }

    fn value(&mut self, (value, name): Argument<'a>) -> Result<Typed> {
        let place = self.place;
        match (value.kind(), name) {
            (ValueKind::Dag(dag), _) => {
                let typed = self.dag(&dag)?;
                if let Some(name) = name {
                    self.names.push((name, typed));
                }
                Ok(typed)
            }
            (ValueKind::Record(record), _) if record.keyword() == "signbit" => {
                Ok(Typed(Source::SignBit, self.variable(None)))
            }
            (ValueKind::Unset | ValueKind::Record(_), Some(name)) => {
                let known = self.names.iter().rev().find(|known| known.0 == name).map(|known| known.1);
                known.ok_or_else(|| {
                    place.fault_at(&format!("${name}"), format!("`${name}` is not bound by the expansion"))
                })
            }
            _ => {
                let constant = value.as_int().ok_or_else(|| place.fault(format!("`{value}` is not a value")))?;
                Ok(Typed(Source::Const(constant), self.variable(None)))
            }
        }
    }

    /// What an operator such as `i32` or `result_type` says about its operand.
    fn claim(&self, operator: Record<'a>) -> Result<Option<Shape>> {
        Ok(match operator.keyword() {
            "result_type" => Some(Shape::Result),
            "operand_type" => Some(Shape::Operand),
            "double_type" => Some(Shape::Double),
            _ if operator.is_a("Types") => {
                self.model.types(operator, self.place)?.only().filter(|ty| ty.is_simple()).map(Shape::Exactly)
            }
            _ => None,
        })
    }

    fn dag(&mut self, dag: &Dag<'a>) -> Result<Typed> {
        let operator = self.place.operator(dag)?;
        let claim = self.claim(operator)?;
        match (operator.keyword(), &dag.arguments[..]) {
            (_, &[only]) if let Some(shape) = claim => {
                let typed = self.value(only)?;
                self.claims.push((typed.1, shape));
                Ok(typed)
            }
            ("width", &[(plus, _)]) if let Some(plus) = plus.as_int() => {
                Ok(Typed(Source::Width(plus), self.variable(None)))
            }
            ("seq", &[ref earlier @ .., last]) => {
                for &each in earlier {
                    self.value(each)?;
                }
                self.value(last)
            }
            ("libcall", &[(function, _), ref arguments @ ..]) if let Some(function) = function.as_str() => {
                let result = self.variable(None);
                self.step(Callee::Library(function), &[result], arguments)
            }
            _ => {
                let op = self.model.lowerable(self.model.operation(dag, self.place)?, self.place)?;
                let variables = self.instantiate(op);
                self.step(Callee::Op(op), &variables, &dag.arguments)
            }
        }
    }

    /// Appends a step. `variables` has the type of its result, and then those of its operands if it prescribes them.
    fn step(&mut self, callee: Callee<'a>, variables: &[usize], arguments: &[Argument<'a>]) -> Result<Typed> {
        let operands = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        for (operand, &wanted) in operands.iter().zip(&variables[1..]) {
            self.merge(operand.1, wanted);
        }
        if self.steps.len() == MAX_STEPS {
            return Err(self.place.fault(format!("an expansion has at most {MAX_STEPS} operations")));
        }
        self.steps.push(Step { callee, shape: variables[0], operands });
        Ok(Typed(Source::Step(self.steps.len() - 1), variables[0]))
    }
}
