//! Patterns and address modes: a tree, and what is made of the names in it.

use super::Model;
use super::fields::Place;
use super::parts::{Kind, Operand};
use super::table::OpId;
use super::template::{Inputs, instructions_of};
use super::terms::{Argument, transforms_an_input};
use super::tree::{Inference, Node, Shape};
use crate::diagnostic::Result;
use crate::records::{Dag, Record};
use tablesmith_isa::instruction::Role;
use tablesmith_isa::op::Op;
use tablesmith_isa::register::ClassId;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// What the matcher hands on about a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound {
    Value,
    Constant,
    Symbol,
    Target,
    /// A part of an address.
    Part(usize),
}

pub(crate) struct Pattern<'a> {
    pub tree: Node<'a>,
    /// What each `Term::Input` is.
    pub bindings: Vec<(&'a str, Bound)>,
    pub temps: Vec<ClassId>,
    pub body: Vec<Statement<'a>>,
    pub result: Term<'a>,
    pub also: Option<Also>,
    pub priority: i64,
    pub cost: i64,
}

/// An operation on two bindings, and the temporary that has its value.
pub(crate) struct Also {
    pub op: OpId,
    pub inputs: [u8; 2],
    pub temp: u8,
}

pub(crate) struct Form<'a> {
    pub record: Record<'a>,
    pub tree: Node<'a>,
    pub bindings: Vec<(&'a str, Bound)>,
    pub parts: Vec<Term<'a>>,
}

pub(crate) struct Mode<'a> {
    pub parts: Vec<Operand>,
    pub forms: Vec<Form<'a>>,
    pub syntax: Vec<Syntax<'a>>,
}

impl Mode<'_> {
    /// Whether it matches every address.
    pub fn is_total(&self) -> bool {
        self.forms.iter().any(|form| form.tree.shape == Shape::Value)
    }
}

/// As many as the engine's `Bindings` has room for.
const MAX_BINDINGS: usize = 16;

/// Reads the result of a pattern, or the parts of a form.
struct Reader<'m, 'a> {
    model: &'m Model<'a>,
    place: Place<'a>,
    inference: Inference<'m, 'a>,
    pattern: Pattern<'a>,
    /// The results that have names.
    made: Vec<(&'a str, Term<'a>)>,
    /// The operand that defines each temporary.
    origins: Vec<(Kind, String)>,
}

impl<'a> Model<'a> {
    pub(super) fn read_mode(&self, record: Record<'a>) -> Result<Mode<'a>> {
        let mut parts = Vec::new();
        self.operands(record.at("Parts"), Role::Use, &mut parts)?;
        let (syntax, forms) = (self.syntax(record.at("Syntaxes"), &Inputs::of(&parts))?, record.at("Forms").records()?);
        if parts.is_empty() || forms.is_empty() || parts.iter().any(|part| part.group.is_some()) {
            return Err(record.fault("an address mode has at least one form, and one or more plain parts"));
        }
        let form = |form: Record<'a>| {
            let (mut reader, given) = (
                Reader::new(self, form.at("Tree"), form.at("Parts"), Types::of(self.pointer))?,
                form.at("Parts").dag()?.arguments,
            );
            if given.len() != parts.len()
                || reader.pattern.tree.walk().iter().any(|node| matches!(node.shape, Shape::Address(_)))
            {
                return Err(form.fault(format!(
                    "a form of {} gives {} parts, and has no address mode in it",
                    record.title(),
                    parts.len()
                )));
            }
            let parts = given
                .into_iter()
                .zip(&parts)
                .map(|(argument, part)| reader.input(argument, part, record.kind_name()))
                .collect::<Result<_>>()?;
            reader.finish().map(|Pattern { tree, bindings, .. }| Form { record: form, tree, bindings, parts })
        };
        Ok(Mode { forms: forms.into_iter().map(form).collect::<Result<_>>()?, parts, syntax })
    }

    pub(super) fn read_pattern(&self, record: Record<'a>) -> Result<Pattern<'a>> {
        let mut reader = Reader::new(self, record.at("Tree"), record.at("Result"), Types::ALL)?;
        let Node { shape, variable, .. } = reader.pattern.tree;
        let is_block_copy =
            matches!(shape, Shape::Op(op) if matches!(self.operations[op].op, Op::Memcpy | Op::Memmove | Op::Memset));
        if matches!(shape, Shape::Value | Shape::Address(_)) || is_block_copy {
            return Err(record.at("Tree").fault("a pattern matches an operation, a constant or a symbol"));
        }
        let result = reader.value(&record.at("Result").dag()?)?;
        match (reader.inference.types(variable) == Types::of(Type::VOID), result) {
            (true, _) => {}
            (false, Some(Term::Temp(temp))) => {
                let (kind, who) = reader.origins[usize::from(temp)].clone();
                reader.hold(variable, kind, &who)?;
                reader.pattern.result = Term::Temp(temp);
            }
            (false, Some(alias @ Term::Input(_))) if matches!(shape, Shape::Op(_)) => reader.pattern.result = alias,
            _ => {
                return Err(record
                    .at("Result")
                    .fault("this pattern must give a value, and its last instruction has no result"));
            }
        }
        let pattern = reader.finish()?;
        if let Term::Input(alias) = pattern.result {
            let from =
                pattern.tree.find(pattern.bindings[usize::from(alias)].0).map_or(Types::EMPTY, |node| node.types);
            let mut homes =
                from.or(pattern.tree.types).iter().map(|ty| self.home(ty).map(|class| &self.classes[class].members));
            if homes.next().is_some_and(|first| homes.any(|other| other != first)) {
                return Err(record.fault(format!(
                    "a value that is {from} cannot serve as {} without an instruction",
                    pattern.tree.types
                )));
            }
        }
        let also = record.at("Also").optional().map(|place| self.read_also(place, &pattern)).transpose()?;
        Ok(Pattern { also, priority: record.at("Priority").int()?, ..pattern })
    }

    fn read_also(&self, place: Place<'a>, pattern: &Pattern<'a>) -> Result<Also> {
        let dag = place.dag()?;
        let op = self.operations.find(place.operator(&dag)?, "an operation", place)?;
        let binding = |&(_, name): &Argument<'a>| {
            pattern.bindings.iter().position(|&(own, bound)| Some(own) == name && bound == Bound::Value)
        };
        let inputs: Vec<_> = dag.arguments.iter().map(binding).collect();
        let (&[Some(a), Some(b)], 2) = (&inputs[..], self.operations[op].scheme.operands.len()) else {
            return Err(place.fault("this must be an operation on two values that the pattern has in registers"));
        };
        let terms = || instructions_of(&pattern.body).flat_map(|(_, terms)| terms).chain([&pattern.result]);
        let is_spare = |&temp: &u8| terms().filter(|&term| *term == Term::Temp(temp)).count() == 1;
        match (0..pattern.temps.len() as u8).filter(is_spare).collect::<Vec<_>>()[..] {
            [temp] => Ok(Also { op, inputs: [a as u8, b as u8], temp }),
            _ => Err(place.fault("for this, the pattern must make exactly one result that it does not use")),
        }
    }

    /// The types whose home has registers for an operand, and those that its own class lists.
    fn operand_types(&self, kind: Kind) -> (Types, Types) {
        let (members, own) = match kind {
            Kind::Class(class) => {
                (self.classes[class].members.clone(), Some(self.classes[self.classes[class].home].holds))
            }
            Kind::Fixed(reg) => (vec![reg], None),
            _ => (Vec::new(), None),
        };
        let sharing = self.classes.iter().filter(|(_, class)| members.iter().any(|reg| class.members.contains(reg)));
        let possible = sharing.fold(Types::EMPTY, |all, (_, class)| all.or(class.holds));
        (possible, own.unwrap_or(possible))
    }
}

impl<'m, 'a> Reader<'m, 'a> {
    fn new(model: &'m Model<'a>, tree: Place<'a>, place: Place<'a>, types: Types) -> Result<Self> {
        let mut inference = Inference::new(model, tree);
        let variable = inference.variable(types, "the whole".to_owned());
        let tree = inference.node((tree.value()?, None), variable)?;
        let pattern = Pattern {
            tree,
            bindings: Vec::new(),
            temps: Vec::new(),
            body: Vec::new(),
            result: Term::Absent,
            also: None,
            priority: 0,
            cost: 0,
        };
        Ok(Self { model, place, inference, pattern, made: Vec::new(), origins: Vec::new() })
    }

    fn finish(mut self) -> Result<Pattern<'a>> {
        self.inference.finish(&mut self.pattern.tree)?;
        // The mask of a shuffle may pick nothing from an operand.
        let is_shuffle =
            matches!(self.pattern.tree.shape, Shape::Op(op) if self.model.operations[op].op == Op::Shuffle);
        let nodes = self.pattern.tree.walk();
        for name in nodes.iter().filter_map(|node| node.name).filter(|_| !is_shuffle) {
            let is_repeated = nodes.iter().filter(|node| node.name == Some(name)).count() > 1;
            if !is_repeated && self.pattern.bindings.iter().all(|binding| binding.0 != name) {
                let fault = self.place.fault_at(&format!("${name}"), format!("`${name}` is matched, but never used"));
                return Err(fault.help("leave its name out, if that is meant"));
            }
        }
        if self.pattern.bindings.len() > MAX_BINDINGS || self.pattern.temps.len() > 255 {
            return Err(self
                .place
                .fault(format!("a pattern passes on at most {MAX_BINDINGS} operands, and makes at most 255 values")));
        }
        Ok(self.pattern)
    }

    /// Narrows a type to what the registers of an operand hold.
    fn hold(&mut self, variable: usize, kind: Kind, who: &str) -> Result<()> {
        let (possible, own) = self.model.operand_types(kind);
        let overrides =
            self.inference.is_explicit(variable) && !self.inference.types(variable).and(possible).is_empty();
        self.inference.narrow(variable, if overrides { possible } else { own }, who)
    }

    fn node(&self, name: &str) -> Result<(Shape, usize)> {
        let unbound = || {
            let fault = self.place.fault_at(&format!("${name}"), format!("`${name}` is not bound by the pattern"));
            fault.suggest_after("$", name, self.pattern.tree.walk().into_iter().filter_map(|node| node.name))
        };
        self.pattern.tree.find(name).map(|node| (node.shape, node.variable)).ok_or_else(unbound)
    }

    fn bind(&mut self, name: &'a str, bound: Bound) -> Term<'a> {
        let bindings = &mut self.pattern.bindings;
        bindings.extend((!bindings.contains(&(name, bound))).then_some((name, bound)));
        Term::Input(bindings.iter().position(|&binding| binding == (name, bound)).unwrap_or(0) as u8)
    }

    /// The name that an argument is, if it is nothing else.
    fn plain_name((value, name): Argument<'a>) -> Option<&'a str> {
        name.filter(|_| value.is_unset() || value.as_record().is_some())
    }

    fn made_as(&self, name: &str) -> Option<Term<'a>> {
        self.made.iter().rev().find(|made| made.0 == name).map(|made| made.1)
    }

    /// Appends the instructions of a dag, and gives its value.
    fn value(&mut self, dag: &Dag<'a>) -> Result<Option<Term<'a>>> {
        let (operator, mut last) = (self.place.operator(dag)?, None);
        if operator.keyword() != "seq" && !operator.is_a("Types") {
            return self
                .instruction(self.model.instructions.find(operator, "an instruction", self.place)?, &dag.arguments);
        }
        for &argument in &dag.arguments {
            last = match (argument.0.as_dag(), Self::plain_name(argument)) {
                (Some(inner), _) => self.named_value(&inner, argument.1)?,
                (None, Some(name)) if let Some(made) = self.made_as(name) => Some(made),
                (None, Some(name)) => self.node(name).map(|_| Some(self.bind(name, Bound::Value)))?,
                (None, None) => return Err(self.place.fault(format!("`{}` is no instruction", argument.0))),
            };
        }
        Ok(last)
    }

    fn named_value(&mut self, dag: &Dag<'a>, name: Option<&'a str>) -> Result<Option<Term<'a>>> {
        let value = self.value(dag)?;
        self.made.extend(name.or(dag.name).zip(value));
        Ok(value)
    }

    fn instruction(&mut self, id: Opcode, arguments: &[Argument<'a>]) -> Result<Option<Term<'a>>> {
        let (model, mut inputs) = (self.model, Vec::new());
        let (instruction, title) = (&model.instructions[id], model.instructions.name(id));
        let (operands, mut arguments) = (&instruction.operands[instruction.first_input..], arguments.iter().copied());
        let miscounted = || {
            let names: Vec<_> = operands.iter().map(|operand| format!("`${}`", operand.name)).collect();
            format!(
                "`{title}` takes {} in a pattern",
                if names.is_empty() { "no operands".to_owned() } else { names.join(", ") }
            )
        };
        while inputs.len() < operands.len() {
            let argument = arguments.next().ok_or_else(|| self.place.fault_at(title, miscounted()))?;
            self.inputs(argument, &operands[inputs.len()..], title, &mut inputs)?;
        }
        if arguments.next().is_some() {
            return Err(self.place.fault_at(title, miscounted()));
        }
        let first = self.pattern.temps.len();
        let result = |operand: &Operand| {
            let class = match operand.kind {
                Kind::Class(class) => Some(model.classes[class].home),
                Kind::Fixed(reg) => model
                    .classes
                    .iter()
                    .filter(|(_, class)| class.members.contains(&reg))
                    .map(|(_, class)| class.home)
                    .max_by_key(|&class| model.classes[class].size),
                _ => return Ok(Term::Int(0)),
            };
            self.pattern.temps.push(class.ok_or_else(|| {
                self.place.fault_at(title, format!("`${}` of `{title}` is in no class", operand.name))
            })?);
            self.origins.push((operand.kind, format!("the result of `{title}`")));
            Ok(Term::Temp((self.pattern.temps.len() - 1) as u8))
        };
        let results = instruction.operands[..instruction.first_input].iter().map(result).collect::<Result<Vec<_>>>()?;
        self.pattern.body.push(Statement::Inst(id, model.arena.alloc_slice_copy(&[results, inputs].concat())));
        self.pattern.cost += instruction.cost;
        Ok(instruction.has_result.then_some(Term::Temp(first as u8)))
    }

    /// Appends the terms for the first of `operands`, or for the whole group that it starts.
    fn inputs(
        &mut self,
        argument: Argument<'a>,
        operands: &[Operand],
        title: &str,
        terms: &mut Vec<Term<'a>>,
    ) -> Result<()> {
        let group = operands[0].group.as_ref();
        let bound_mode = Self::plain_name(argument).and_then(|name| Some((name, self.pattern.tree.find(name)?.shape)));
        match (argument.0.as_dag(), bound_mode) {
            (Some(dag), _)
                if self.place.operator(&dag)?.is_a("AddressMode") && dag.arguments.len() <= operands.len() =>
            {
                dag.arguments
                    .into_iter()
                    .zip(operands)
                    .try_for_each(|(part, operand)| self.input(part, operand, title).map(|term| terms.push(term)))?;
            }
            (_, Some((name, Shape::Address(mode)))) => {
                let parts = &self.model.modes[mode].parts;
                if parts.len() > operands.len()
                    || parts.iter().zip(operands).any(|(part, operand)| part.is_register() != operand.is_register())
                {
                    let message =
                        format!("`${name}` is a `{}`, which `{title}` does not take here", self.model.modes.name(mode));
                    return Err(self.place.fault_at(&format!("${name}"), message));
                }
                terms.extend((0..parts.len()).map(|part| self.bind(name, Bound::Part(part))));
            }
            _ => {
                terms.push(self.input(argument, &operands[0], title)?);
                terms.extend(group.filter(|group| group.mode.is_none()).map(|_| Term::Int(0)));
            }
        }
        Ok(())
    }

    fn input(&mut self, argument: Argument<'a>, operand: &Operand, title: &str) -> Result<Term<'a>> {
        let (model, place, who) = (self.model, self.place, format!("`${}` of `{title}`", operand.name));
        let made = match (argument.0.as_dag(), Self::plain_name(argument)) {
            (Some(dag), _) if operand.is_register() => self.named_value(&dag, argument.1)?.or(Some(Term::Int(0))),
            (_, Some(name)) => {
                self.made_as(name).or_else(|| operand.is_register().then(|| self.bind(name, Bound::Value)))
            }
            _ => None,
        };
        let term = match made {
            Some(term) => term,
            None => model.term(argument, place, &mut |name| {
                let (shape, variable) = self.node(name)?;
                let bound = match (shape, operand.kind) {
                    (Shape::Int(_) | Shape::Imm(_), Kind::Imm(_)) => Bound::Constant,
                    (Shape::Symbol(_) | Shape::Pooled, Kind::Symbol) => Bound::Symbol,
                    (Shape::Symbol(_) | Shape::Pooled, Kind::Imm(imm)) if model.imms[imm].range.or_symbol => {
                        Bound::Symbol
                    }
                    (Shape::Value, Kind::Label(_)) if self.inference.types(variable) == Types::of(Type::BLOCK) => {
                        Bound::Target
                    }
                    _ => {
                        return Err(place.fault_at(
                            &format!("${name}"),
                            format!("`${name}` is the wrong kind of operand for {who}"),
                        ));
                    }
                };
                Ok(self.bind(name, bound))
            })?,
        };
        let is_suitable = match term {
            Term::Input(index) if self.pattern.bindings[usize::from(index)].1 == Bound::Value => {
                let (_, variable) = self.node(self.pattern.bindings[usize::from(index)].0)?;
                self.hold(variable, operand.kind, &who).map(|()| true)?
            }
            Term::Temp(temp) => !model
                .operand_types(operand.kind)
                .0
                .and(model.operand_types(self.origins[usize::from(temp)].0).0)
                .is_empty(),
            Term::Part(..) => false,
            _ => model.suits(&term, operand.kind) && operand.tied.is_none() && transforms_an_input(&term),
        };
        if is_suitable { Ok(term) } else { Err(place.fault_at(title, format!("{who} cannot take `{}`", argument.0))) }
    }
}
