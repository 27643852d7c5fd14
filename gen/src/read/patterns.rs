//! Reads patterns and address modes.

use super::template::Inputs;
use super::terms::{Argument, transforms_an_input};
use super::tree::Inference;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use crate::model::patterns::{Also, Bound, Form, Mode, Pattern};
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use crate::records::{Dag, Record};
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::op::Op;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// As many as the engine's `Bindings` has room for.
pub(crate) const MAX_BINDINGS: usize = 16;
/// A `Term::Temp` numbers them with a byte.
const MAX_TEMPS: usize = 255;

/// The types that a register operand can take.
pub(super) struct OperandTypes {
    /// Those whose home has registers for it.
    possible: Types,
    /// Those of its own class.
    pub own: Types,
}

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
        let syntax = self.syntax(record.at("Syntaxes"), &Inputs::of(&parts))?;
        let forms = record.at("Forms").records()?;
        if parts.is_empty() || forms.is_empty() || parts.iter().any(|part| part.group.is_some()) {
            return Err(record.fault("an address mode has at least one form, and one or more plain parts"));
        }
        let forms = forms.into_iter().map(|form| self.read_form(form, record, &parts)).collect::<Result<_>>()?;
        Ok(Mode { forms, parts, syntax })
    }

    fn read_form(&self, record: Record<'a>, mode: Record<'a>, wanted: &[Operand]) -> Result<Form<'a>> {
        let mut reader = Reader::new(self, record.at("Tree"), record.at("Parts"), Types::of(self.pointer))?;
        let given = record.at("Parts").dag()?.arguments;
        let has_mode = reader.pattern.tree.walk().iter().any(|node| matches!(node.shape, Shape::Address(_)));
        if given.len() != wanted.len() || has_mode {
            let message =
                format!("a form of {} gives {} parts, and has no address mode in it", mode.title(), wanted.len());
            return Err(record.fault(message));
        }
        let mut parts = Vec::new();
        for (argument, part) in given.into_iter().zip(wanted) {
            parts.push(reader.input(argument, part, mode.kind_name())?);
        }
        let Pattern { tree, bindings, .. } = reader.finish()?;
        Ok(Form { record, tree, bindings, parts })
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
        match result {
            _ if reader.inference.types(variable) == Types::of(Type::VOID) => {}
            Some(Term::Temp(temp)) => {
                let (kind, who) = reader.origins[usize::from(temp)].clone();
                reader.hold(variable, kind, &who)?;
                reader.pattern.result = Term::Temp(temp);
            }
            Some(alias @ Term::Input(_)) if matches!(shape, Shape::Op(_)) => reader.pattern.result = alias,
            _ => {
                return Err(record
                    .at("Result")
                    .fault("this pattern must give a value, and its last instruction has no result"));
            }
        }
        let pattern = reader.finish()?;
        self.check_alias(record, &pattern)?;
        let also = match record.at("Also").optional() {
            Some(place) if self.read_stepping(record, &pattern)?.is_none() => Some(self.read_also(place, &pattern)?),
            Some(place) => return Err(place.fault("a pattern with `stepping` has a second result already")),
            None => self.read_stepping(record, &pattern)?,
        };
        let of_node = |node: &&Node<'a>| match node.shape {
            Shape::Op(op) => self.operations[op].needs,
            _ => FeatureSet::NONE,
        };
        let of_tree = pattern.tree.walk().iter().map(of_node).collect();
        let needs = self.needs_of(record)?.or(self.needs_of_template(&pattern.body)).or(of_tree);
        Ok(Pattern { also, needs, priority: record.at("Priority").int()?, ..pattern })
    }

    /// A pattern whose result is one of its inputs leaves the value where it is, so both need the same registers.
    fn check_alias(&self, record: Record<'a>, pattern: &Pattern<'a>) -> Result<()> {
        let Term::Input(alias) = pattern.result else { return Ok(()) };
        let from = pattern.tree.find(pattern.bindings[usize::from(alias)].0).map_or(Types::EMPTY, |node| node.types);
        let to = pattern.tree.types;
        let mut homes = from.or(to).iter().map(|ty| self.home(ty).map(|class| &self.classes[class].members));
        if homes.next().is_some_and(|first| homes.any(|other| other != first)) {
            return Err(record.fault(format!("a value that is {from} cannot serve as {to} without an instruction")));
        }
        Ok(())
    }

    fn read_also(&self, place: Place<'a>, pattern: &Pattern<'a>) -> Result<Also> {
        let dag = place.dag()?;
        let op = self.operations.find(place.operator(&dag)?, "an operation", place)?;
        let binding = |&(_, name): &Argument<'a>| {
            pattern.bindings.iter().position(|&(own, bound)| Some(own) == name && bound == Bound::Value)
        };
        let inputs: Vec<_> = dag.arguments.iter().map(binding).collect();
        let inputs = match inputs[..] {
            [Some(a), Some(b)] if self.operations[op].scheme.operands.len() == 2 => [a as u8, b as u8],
            _ => return Err(place.fault("this must be an operation on two values that the pattern has in registers")),
        };
        Ok(Also { op, inputs, temp: Self::spare_result(place, pattern)? })
    }

    /// The sum that a pattern makes of its `stepping` address, if it has one.
    fn read_stepping(&self, record: Record<'a>, pattern: &Pattern<'a>) -> Result<Option<Also>> {
        let place = record.at("Tree");
        let op_of = |node: &Node<'a>| if let Shape::Op(op) = node.shape { Some(self.operations[op].op) } else { None };
        let is_stepping = |node: &&Node<'a>| op_of(node) == Some(Op::Stepping);
        let nodes = pattern.tree.walk();
        let count = nodes.iter().copied().filter(is_stepping).count();
        if count == 0 {
            return Ok(None);
        }
        let accesses = nodes.iter().filter(|node| matches!(op_of(node), Some(Op::Load | Op::Store)));
        let address = accesses.filter_map(|access| access.operands.last()).find(is_stepping).filter(|_| count == 1);
        if let Some(&Node { shape: Shape::Op(op), name: None, ref operands, .. }) = address
            && operands[0].shape == Shape::Value
            && matches!(operands[1].shape, Shape::Int(_) | Shape::Imm(_))
            && let Some(base) = pattern.bindings.iter().position(|binding| Some(binding.0) == operands[0].name)
        {
            let temp = Self::spare_result(record.at("Result"), pattern)?;
            return Ok(Some(Also { op, inputs: [base as u8; 2], temp }));
        }
        Err(place.fault_at("stepping", "`stepping` stands once, as an access's address, with a name and a constant"))
    }

    fn spare_result(place: Place<'a>, pattern: &Pattern<'a>) -> Result<u8> {
        let terms = || instructions_of(&pattern.body).flat_map(|(_, terms)| terms).chain([&pattern.result]);
        let is_spare = |&temp: &u8| terms().filter(|&term| *term == Term::Temp(temp)).count() == 1;
        match (0..pattern.temps.len() as u8).filter(is_spare).collect::<Vec<_>>()[..] {
            [temp] => Ok(temp),
            _ => Err(place.fault("for this, the pattern must make exactly one result that it does not use")),
        }
    }

    pub(super) fn operand_types(&self, kind: Kind) -> OperandTypes {
        let members = match &kind {
            Kind::Class(class) => &self.classes[*class].members[..],
            Kind::Fixed(reg) => std::slice::from_ref(reg),
            _ => &[],
        };
        let sharing = self.classes.iter().filter(|(_, class)| members.iter().any(|reg| class.members.contains(reg)));
        let possible = sharing.fold(Types::EMPTY, |all, (_, class)| all.or(class.holds));
        let own = if let Kind::Class(class) = kind { self.classes[self.classes[class].home].holds } else { possible };
        OperandTypes { possible, own }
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
            needs: FeatureSet::NONE,
            is_derived: false,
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
        if self.pattern.bindings.len() > MAX_BINDINGS || self.pattern.temps.len() > MAX_TEMPS {
            return Err(self.place.fault(format!(
                "a pattern passes on at most {MAX_BINDINGS} operands, and makes at most {MAX_TEMPS} values"
            )));
        }
        Ok(self.pattern)
    }

    /// Narrows a type to what the registers of an operand hold.
    fn hold(&mut self, variable: usize, kind: Kind, who: &str) -> Result<()> {
        let OperandTypes { possible, own } = self.model.operand_types(kind);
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
        let index = bindings.iter().position(|&binding| binding == (name, bound)).unwrap_or(bindings.len());
        if index == bindings.len() {
            bindings.push((name, bound));
        }
        Term::Input(index as u8)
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
        let operator = self.place.operator(dag)?;
        if operator.keyword() != "seq" && !operator.is_a("Types") {
            return self
                .instruction(self.model.instructions.find(operator, "an instruction", self.place)?, &dag.arguments);
        }
        let mut last = None;
        for &argument in &dag.arguments {
            last = match (argument.0.as_dag(), Self::plain_name(argument)) {
                (Some(inner), _) => self.named_value(&inner, argument.1)?,
                (None, Some(name)) if let Some(made) = self.made_as(name) => Some(made),
                (None, Some(name)) => {
                    self.node(name)?;
                    Some(self.bind(name, Bound::Value))
                }
                (None, None) => return Err(self.place.fault(format!("`{}` is no instruction", argument.0))),
            };
        }
        Ok(last)
    }

    fn named_value(&mut self, dag: &Dag<'a>, name: Option<&'a str>) -> Result<Option<Term<'a>>> {
        let value = self.value(dag)?;
        if let Some(name) = name.or(dag.name)
            && let Some(value) = value
        {
            self.made.push((name, value));
        }
        Ok(value)
    }

    /// Appends an instruction, after those that make its inputs, and gives its result.
    fn instruction(&mut self, opcode: Opcode, arguments: &[Argument<'a>]) -> Result<Option<Term<'a>>> {
        let model = self.model;
        let instruction = &model.instructions[opcode];
        let title = model.instructions.name(opcode);
        let (results, operands) = instruction.operands.split_at(instruction.first_input);
        let inputs = self.all_inputs(arguments, operands, title)?;
        let first = self.pattern.temps.len();
        let mut terms = results.iter().map(|result| self.temp(result, title)).collect::<Result<Vec<_>>>()?;
        terms.extend(inputs);
        self.pattern.body.push(Statement::Inst(opcode, model.arena.alloc_slice_copy(&terms)));
        self.pattern.cost += instruction.cost;
        Ok(instruction.has_result.then_some(Term::Temp(first as u8)))
    }

    /// A new value for a result of the instruction `title`.
    fn temp(&mut self, result: &Operand, title: &str) -> Result<Term<'a>> {
        if !result.is_register() {
            // The offset of a value that lives in memory.
            return Ok(Term::Int(0));
        }
        let class = self.model.home_of_operand(result);
        let homeless = || self.place.fault_at(title, format!("`${}` of `{title}` is in no class", result.name));
        self.pattern.temps.push(class.ok_or_else(homeless)?);
        self.origins.push((result.kind, format!("the result of `{title}`")));
        Ok(Term::Temp((self.pattern.temps.len() - 1) as u8))
    }

    /// A term for each of the inputs of the instruction `title`.
    fn all_inputs(&mut self, arguments: &[Argument<'a>], operands: &[Operand], title: &str) -> Result<Vec<Term<'a>>> {
        let place = self.place;
        let miscounted = || {
            let names: Vec<_> = operands.iter().map(|operand| format!("`${}`", operand.name)).collect();
            let wanted = if names.is_empty() { "no operands".to_owned() } else { names.join(", ") };
            place.fault_at(title, format!("`{title}` takes {wanted} in a pattern"))
        };
        let mut arguments = arguments.iter().copied();
        let mut terms = Vec::new();
        while terms.len() < operands.len() {
            let argument = arguments.next().ok_or_else(miscounted)?;
            self.inputs(argument, &operands[terms.len()..], title, &mut terms)?;
        }
        if arguments.next().is_some() {
            return Err(miscounted());
        }
        Ok(terms)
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
                for (part, operand) in dag.arguments.into_iter().zip(operands) {
                    terms.push(self.input(part, operand, title)?);
                }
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
                // A value that lives in memory is at offset 0 of its slot.
                if group.is_some_and(|group| group.mode.is_none()) {
                    terms.push(Term::Int(0));
                }
            }
        }
        Ok(())
    }

    fn input(&mut self, argument: Argument<'a>, operand: &Operand, title: &str) -> Result<Term<'a>> {
        let model = self.model;
        let place = self.place;
        let who = format!("`${}` of `{title}`", operand.name);
        let made = match (argument.0.as_dag(), Self::plain_name(argument)) {
            (Some(dag), _) if operand.is_register() => self.named_value(&dag, argument.1)?.or(Some(Term::Int(0))),
            (_, Some(name)) => {
                self.made_as(name).or_else(|| operand.is_register().then(|| self.bind(name, Bound::Value)))
            }
            _ => None,
        };
        let term = match made {
            Some(term) => term,
            None => model.term(argument, place, &mut |name| self.bind_constant(name, operand.kind, &who))?,
        };
        let is_suitable = match term {
            Term::Input(index) if self.pattern.bindings[usize::from(index)].1 == Bound::Value => {
                let (_, variable) = self.node(self.pattern.bindings[usize::from(index)].0)?;
                self.hold(variable, operand.kind, &who)?;
                true
            }
            Term::Temp(temp) => {
                let made = model.operand_types(self.origins[usize::from(temp)].0).possible;
                !model.operand_types(operand.kind).possible.and(made).is_empty()
            }
            Term::Part(..) => false,
            _ => model.suits(&term, operand.kind) && operand.tied.is_none() && transforms_an_input(&term),
        };
        if is_suitable { Ok(term) } else { Err(place.fault_at(title, format!("{who} cannot take `{}`", argument.0))) }
    }

    /// Binds a name that stands for an operand other than a register.
    fn bind_constant(&mut self, name: &'a str, kind: Kind, who: &str) -> Result<Term<'a>> {
        let (shape, variable) = self.node(name)?;
        let bound = match (shape, kind) {
            (Shape::Int(_) | Shape::Imm(_), Kind::Imm(_)) => Bound::Constant,
            (Shape::Symbol(_) | Shape::Pooled, Kind::Symbol) => Bound::Symbol,
            (Shape::Symbol(_) | Shape::Pooled, Kind::Imm(imm)) if self.model.imms[imm].range.or_symbol => Bound::Symbol,
            (Shape::Value, Kind::Label(_)) if self.inference.types(variable) == Types::of(Type::BLOCK) => Bound::Target,
            _ => {
                let message = format!("`${name}` is the wrong kind of operand for {who}");
                return Err(self.place.fault_at(&format!("${name}"), message));
            }
        };
        Ok(self.bind(name, bound))
    }
}
