//! Reads the trees that patterns and address forms match, and infers their types.

use super::terms::Argument;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::table::OpId;
use crate::model::tree::{Node, Shape};
use crate::records::{Record, ValueKind};
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A type that is being inferred.
struct Variable {
    /// The variable that it has been merged into, or itself.
    root: usize,
    /// What the operations alone allow.
    natural: Types,
    /// What the pattern allows of that.
    allowed: Types,
    /// The pattern spells its type, rather than leaving it to the instructions' classes.
    is_explicit: bool,
    /// What last narrowed it, for messages.
    witness: String,
}

/// Reads one tree, and unifies the types of its nodes.
pub(super) struct Inference<'m, 'a> {
    model: &'m Model<'a>,
    place: Place<'a>,
    variables: Vec<Variable>,
    names: Vec<(&'a str, usize)>,
    /// Each operation's two variables.
    relations: Vec<(OpId, [usize; 2])>,
}

/// Bounds the size of a pattern, and so the depth of every recursion over its tree.
const MAX_VARIABLES: usize = 256;

/// How often the operations' relations are applied. One may narrow a variable of another that came before it.
const RELATION_ROUNDS: usize = 2;

impl<'m, 'a> Inference<'m, 'a> {
    pub fn new(model: &'m Model<'a>, place: Place<'a>) -> Self {
        Self { model, place, variables: Vec::new(), names: Vec::new(), relations: Vec::new() }
    }

    /// A new variable, for those of `types` that can reach the selector. `witness` names it in messages.
    pub fn variable(&mut self, types: Types, witness: String) -> usize {
        let types = types.and(self.model.legal.or(Types::new(&[Type::VOID, Type::BLOCK])));
        self.variables.push(Variable {
            root: self.variables.len(),
            natural: types,
            allowed: types,
            is_explicit: false,
            witness,
        });
        self.variables.len() - 1
    }

    fn get(&self, variable: usize) -> &Variable {
        &self.variables[self.variables[variable].root]
    }

    pub fn types(&self, variable: usize) -> Types {
        self.get(variable).allowed
    }

    pub fn is_explicit(&self, variable: usize) -> bool {
        self.get(variable).is_explicit || self.types(variable).only().is_some()
    }

    /// Keeps of a variable's types those that `who` allows.
    pub fn narrow(&mut self, variable: usize, types: Types, who: &str) -> Result<()> {
        let root = self.variables[variable].root;
        let Variable { allowed, witness, .. } = &mut self.variables[root];
        if allowed.and(types).is_empty() {
            // The caret goes to a name of the pattern's own, or else to an instruction or an operation.
            let quoted = |text| str::split(text, '`').skip(1).step_by(2).last();
            let mut needles: Vec<_> = [quoted(who), quoted(witness)].into_iter().flatten().collect();
            needles.sort_by_key(|needle| !needle.starts_with('$'));
            return Err(self
                .place
                .fault_at_first(needles, format!("type conflict: {witness} is {allowed}, but {who} is {types}")));
        }
        if allowed.and(types) != *allowed {
            *allowed = allowed.and(types);
            *witness = who.to_owned();
        }
        Ok(())
    }

    /// Narrows a variable to the types that the pattern spells.
    fn annotate(&mut self, variable: usize, types: Types, who: &str) -> Result<()> {
        let root = self.variables[variable].root;
        self.variables[root].is_explicit = true;
        self.narrow(variable, types, who)?;
        self.variables[root].witness = who.to_owned();
        Ok(())
    }

    /// Makes two variables one.
    pub fn merge(&mut self, a: usize, b: usize) -> Result<()> {
        let a = self.variables[a].root;
        let b = self.variables[b].root;
        self.narrow(a, self.variables[b].allowed, &self.variables[b].witness.clone())?;
        self.variables[a].natural = self.variables[a].natural.and(self.variables[b].natural);
        self.variables[a].is_explicit |= self.variables[b].is_explicit;
        for each in self.variables.iter_mut().filter(|each| each.root == b) {
            each.root = a;
        }
        Ok(())
    }

    /// Reads a tree whose type is `variable`.
    pub fn node(&mut self, (value, name): Argument<'a>, variable: usize) -> Result<Node<'a>> {
        let model = self.model;
        let place = self.place;
        if self.variables.len() > MAX_VARIABLES {
            return Err(place.fault("this pattern is too large"));
        }
        let who = name.map_or_else(|| format!("`{value}`"), |name| format!("`${name}`"));
        let mut name = name;
        let mut operands = Vec::new();
        let shape = match value.kind() {
            ValueKind::Unset => Shape::Value,
            ValueKind::Dag(dag) => match (place.operator(&dag)?, &dag.arguments[..]) {
                (operator, &[(inner, inner_name)]) if operator.is_a("Types") => {
                    let who = inner_name.map_or(who, |name| format!("`${name}`"));
                    self.annotate(variable, model.types(operator, place)?, &who)?;
                    return self.node((inner, inner_name.or(name)), variable);
                }
                _ => {
                    let op = model.operation(&dag, place)?;
                    name = name.or(dag.name);
                    operands = self.operands(op, &dag.arguments, variable)?;
                    Shape::Op(op)
                }
            },
            ValueKind::Record(record) => self.leaf(record, variable, &who)?,
            _ => Shape::Int(value.as_int().ok_or_else(|| place.fault(format!("a pattern cannot match `{value}`")))?),
        };
        if let Some(name) = name {
            match self.names.iter().find(|known| known.0 == name) {
                Some(&(_, earlier)) => self.merge(earlier, variable)?,
                None => self.names.push((name, variable)),
            }
        }
        Ok(Node { shape, name, operands, variable, types: Types::EMPTY, is_narrowed: false })
    }

    /// What a record matches where it stands as an operand.
    fn leaf(&mut self, record: Record<'a>, variable: usize, who: &str) -> Result<Shape> {
        let model = self.model;
        let place = self.place;
        if record.is_a("Types") {
            self.annotate(variable, model.types(record, place)?, who)?;
            Ok(Shape::Value)
        } else if record.is_a("RegisterClass") || record.is_a("RegisterView") {
            let class = if record.is_a("RegisterView") { record.at("Of").record()? } else { record };
            let home = model.classes[model.classes.find(class, "a class", place)?].home;
            self.annotate(variable, model.classes[home].holds, who)?;
            Ok(Shape::Value)
        } else if record.is_a("Imm") {
            Ok(Shape::Imm(model.imms.find(record, "an immediate", place)?))
        } else if record.keyword() == "pooled" {
            Ok(Shape::Pooled)
        } else {
            self.narrow(variable, Types::of(model.pointer), who)?;
            match record.is_a("Symbol") {
                true => Ok(Shape::Symbol(record.at("Ways").within(1..=u8::MAX.into())?)),
                false => Ok(Shape::Address(model.modes.find(record, "something that a pattern can match", place)?)),
            }
        }
    }

    /// Reads the operands of an operation whose type is the variable `result`.
    fn operands(&mut self, op: OpId, arguments: &[Argument<'a>], result: usize) -> Result<Vec<Node<'a>>> {
        let variables = self.apply(op, result)?;
        arguments.iter().zip(variables).map(|(&argument, variable)| self.node(argument, variable)).collect()
    }

    /// The variables of the operands of an operation whose type is the variable `result`.
    pub fn apply(&mut self, op: OpId, result: usize) -> Result<Vec<usize>> {
        let operation = &self.model.operations[op];
        let name = self.model.operations.name(op);
        let own = operation.scheme.variables.map(|types| self.variable(types, format!("`{name}`")));
        self.relations.push((op, own));
        let variable = |this: &mut Self, slot: Slot, what: &str| match slot {
            Slot::Variable(index) => own[index],
            Slot::Fixed(ty) => this.variable(Types::of(ty), format!("{what} of `{name}`")),
        };
        let given = variable(self, operation.scheme.result, "the result");
        self.merge(result, given)?;
        Ok(operation.scheme.operands.iter().map(|&slot| variable(self, slot, "this operand")).collect())
    }

    /// Drops the types that no conversion could have, and gives each node those that are left.
    pub fn finish(&mut self, tree: &mut Node<'a>) -> Result<()> {
        for (op, variables) in self.relations.repeat(RELATION_ROUNDS) {
            self.relate(op, variables)?;
        }
        self.settle(tree);
        Ok(())
    }

    /// Keeps of each of an operation's two variables the types that go with some type of the other.
    fn relate(&mut self, op: OpId, [first, second]: [usize; 2]) -> Result<()> {
        let scheme = &self.model.operations[op].scheme;
        let name = self.model.operations.name(op);
        let from = self.types(first);
        let to = self.types(second);
        let possible = from.filter(|a| to.iter().any(|b| scheme.relates(a, b)));
        if possible.is_empty() {
            return Err(self.place.fault_at(name, format!("type conflict: `{name}` cannot go from {from} to {to}")));
        }
        self.narrow(first, possible, name)?;
        self.narrow(second, to.filter(|b| possible.iter().any(|a| scheme.relates(a, b))), name)
    }

    fn settle(&self, node: &mut Node<'a>) {
        let Variable { root, natural, allowed, .. } = *self.get(node.variable);
        node.variable = root;
        node.types = allowed;
        node.is_narrowed = allowed != natural;
        // The matcher compares with constants as the IR keeps them, in which 255 of `i8` is -1.
        if let Shape::Int(value) = &mut node.shape
            && let Some(first) = allowed.iter().next().map(|ty| ty.normalize(*value))
            && allowed.iter().all(|ty| ty.normalize(*value) == first)
        {
            *value = first;
        }
        for operand in &mut node.operands {
            self.settle(operand);
        }
    }
}
