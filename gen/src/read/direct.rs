//! Reads the intrinsics that are one instruction.

use super::patterns::MAX_BINDINGS;
use super::terms::transforms_an_input;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::direct::Direct;
use crate::model::operands::{Kind, Operand};
use crate::model::tree::Shape;
use crate::records::{Dag, Record};
use std::cmp::Reverse;
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

/// The names of a call's arguments.
const ARGUMENTS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// A `DirectIntrinsic`, and the instruction that it is for.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    direct: Record<'a>,
    pub instruction: Record<'a>,
    /// The one of the two that has said so.
    owner: Record<'a>,
}

impl Row<'_> {
    fn accumulates(&self) -> bool {
        self.direct.is_a("AccumulatedIntrinsic")
    }
}

/// The rows of some instructions, and those that name their instructions themselves.
pub(super) fn rows<'a>(instructions: &[Record<'a>], directs: &[Record<'a>]) -> Result<Vec<Row<'a>>> {
    let mut rows = Vec::new();
    for &instruction in instructions {
        for direct in instruction.at("Intrinsics").records()? {
            if !direct.is_a("Requires") || directs.contains(&direct) {
                rows.push(Row { direct, instruction, owner: instruction });
            }
        }
    }
    for &direct in directs {
        let place = direct.at("Inputs");
        let instruction = place.operator(&place.dag()?)?;
        if instruction.keyword() != "ins" {
            rows.push(Row { direct, instruction, owner: direct });
        }
    }
    Ok(rows)
}

/// How many arguments the names of a dag count on.
fn arguments_named(dag: &Dag<'_>) -> usize {
    let each = dag.arguments.iter().map(|(value, name)| {
        let own = ARGUMENTS.iter().position(|known| Some(*known) == *name).map_or(0, |place| place + 1);
        own.max(value.as_dag().map_or(0, |inner| arguments_named(&inner)))
    });
    each.max().unwrap_or(0)
}

impl<'a> Model<'a> {
    /// Reads all rows, and sorts them by name and then best first.
    pub(super) fn read_directs(&mut self, rows: &[Row<'a>], errors: &mut Vec<Diagnostic>) {
        let mut directs = Vec::new();
        for &row in rows.iter().filter(|row| !row.accumulates()) {
            directs.extend(self.read_direct(row).map_err(|error| errors.push(error)));
        }
        directs.sort_by_key(|direct| {
            let registers = self.input_slots(direct.opcode).iter().filter(|operand| operand.is_register()).count();
            (direct.name, Reverse(direct.record.layer()), Reverse(direct.needs.len()), registers)
        });
        for &row in rows.iter().filter(|row| row.accumulates()) {
            errors.extend(self.add_accumulator(row, &mut directs).err());
        }
        self.directs = directs;
    }

    /// Gives an `AccumulatedIntrinsic` to the row that it extends.
    fn add_accumulator(&self, row: Row<'a>, directs: &mut [Direct<'a>]) -> Result<()> {
        let own = self.read_direct(row)?;
        let outer = Op::named(row.direct.at("Outer").record()?.keyword()).filter(|op| matches!(op, Op::Add | Op::Sub));
        let outer = outer.ok_or_else(|| row.owner.fault("an intrinsic is accumulated by `add` or by `sub`"))?;
        // An immediate counts by its numbers, since its words may differ.
        let shape = |operand: &Operand| match operand.kind {
            Kind::Imm(imm) => Err(&self.imms[imm].members),
            kind => Ok((kind, operand.run)),
        };
        let shapes = |opcode: Opcode| self.instructions[opcode].operands.iter().map(shape).collect::<Vec<_>>();
        let wanted = shapes(own.opcode);
        let is_plain = |direct: &&mut Direct<'a>| {
            let plain = shapes(direct.opcode);
            (direct.name, &direct.overloads, &direct.inputs) == (own.name, &own.overloads, &own.inputs)
                && direct.needs.has_all(own.needs)
                && self.instructions[own.opcode].first_input == 1
                && matches!(plain.split_first(), Some((result, inputs)) if wanted == [&[*result; 2], inputs].concat())
        };
        let Some(plain) = directs.iter_mut().find(is_plain) else {
            let message = format!("no row for `llvm.{}` has the result and the later inputs of this one", own.name);
            return Err(row.owner.fault(message));
        };
        plain.accumulators.push((outer, own.opcode));
        Ok(())
    }

    fn read_direct(&self, row: Row<'a>) -> Result<Direct<'a>> {
        let Row { direct, instruction, owner } = row;
        let place = direct.at("Inputs");
        let opcode = self.instructions.find(instruction, "an instruction", place)?;
        let name = direct.at("Name").text()?;
        let is_permutation = direct.is_a("Permutation");
        let Some(name) = name.strip_prefix("llvm.").filter(|name| !name.is_empty()).or(is_permutation.then_some(""))
        else {
            return Err(owner.fault(format!("the name of an intrinsic starts with `llvm.`, and \"{name}\" does not")));
        };
        self.check_operands_of_direct(opcode, owner)?;
        let dag = place.dag()?;
        let is_listed = place.operator(&dag)?.keyword() == "ins";
        if is_listed != (owner == instruction) {
            return Err(owner.fault("in an instruction's `Intrinsics`, the inputs are written `(ins ...)`"));
        }
        let slots: Vec<_> = self.input_slots(opcode).into_iter().skip(row.accumulates().into()).collect();
        let is_in_order = is_listed && dag.arguments.is_empty();
        let named = arguments_named(&dag).max(arguments_named(&direct.at("When").dag()?));
        let arguments = if is_in_order { named.max(slots.len()) } else { named };
        let overloads = direct.at("Overloads").texts()?;
        let mut scope = |name: &str| match ARGUMENTS.iter().position(|&known| known == name) {
            Some(argument) => Ok(Term::Input(argument as u8)),
            None if name == "overload" && !overloads.is_empty() => Ok(Term::Input(arguments as u8)),
            None => Err(place
                .fault_at(&format!("${name}"), format!("a call of an intrinsic has no `${name}`"))
                .help("its arguments are `$a` to `$h`, and with `Overloads` there is `$overload`")),
        };
        let given = match is_in_order {
            true => (0..slots.len()).map(|argument| Term::Input(argument as u8)).collect(),
            false => dag
                .arguments
                .iter()
                .map(|&each| self.plain_term(each, place, &mut scope))
                .collect::<Result<Vec<_>>>()?,
        };
        if given.len() != slots.len() {
            return Err(owner.fault(format!(
                "{} takes {} inputs, not {}",
                instruction.title(),
                slots.len(),
                given.len()
            )));
        }
        let mut inputs = Vec::new();
        for (term, operand) in given.into_iter().zip(slots) {
            let is_overload = term == Term::Input(arguments as u8);
            let suits = self.suits(&term, operand.kind)
                && transforms_an_input(&term)
                && !(operand.is_register() && is_overload)
                && (operand.run == 1 || matches!(term, Term::Input(_)));
            match operand.group.as_ref().and_then(|group| group.mode) {
                Some(mode) if matches!(term, Term::Input(_)) && !is_overload => {
                    let plain = self.modes[mode].forms.iter().find(|form| form.tree.shape == Shape::Value);
                    let plain =
                        plain.ok_or_else(|| owner.fault("an intrinsic's address needs a form for any pointer"))?;
                    inputs.extend(plain.parts.iter().map(|part| self.substitute(part, &[term])));
                }
                None if suits => inputs.push(term),
                _ => {
                    let title = instruction.title();
                    return Err(
                        owner.fault(format!("`${}` of {title} is given the wrong kind of operand", operand.name))
                    );
                }
            }
        }
        if inputs.len() + usize::from(row.accumulates()) > MAX_BINDINGS {
            return Err(owner.fault(format!("the instruction of an intrinsic has at most {MAX_BINDINGS} inputs")));
        }
        let when = self.condition(direct.at("When"), &mut scope)?;
        let has_effect = direct.at("HasEffect").flag();
        let needs = self.instructions[opcode].needs.or(self.needs_of(direct)?);
        let accumulators = Vec::new();
        let bytes = if is_permutation { self.permuted_bytes(direct, opcode, &inputs)? } else { Vec::new() };
        Ok(Direct {
            record: owner,
            name,
            overloads,
            bytes,
            opcode,
            arguments,
            inputs,
            when,
            has_effect,
            needs,
            accumulators,
        })
    }

    fn permuted_bytes(&self, record: Record<'a>, opcode: Opcode, inputs: &[Term<'_>]) -> Result<Vec<u8>> {
        let size = Type::V16I8.bytes();
        let instruction = &self.instructions[opcode];
        let is_vector = |operand: &Operand| {
            matches!(operand.kind, Kind::Class(class) if self.classes[class].size >= size) && operand.run == 1
        };
        let fits = |(term, operand): (&Term<'_>, &Operand)| match *term {
            Term::Input(source) => source < 2 && is_vector(operand),
            _ => term.is_constant(),
        };
        let takes_vectors = inputs.iter().zip(&instruction.operands[instruction.first_input..]).all(fits);
        if !instruction.has_result || !is_vector(&instruction.operands[0]) || !takes_vectors {
            return Err(record.fault("a permutation makes a vector of `$a`, `$b` and constants"));
        }
        let limit = size * if inputs.contains(&Term::Input(1)) { 2 } else { 1 };
        let place = record.at("Bytes");
        let bytes = place.ints()?;
        if bytes.len() > size as usize || !bytes.iter().all(|byte| (0..limit.into()).contains(byte)) {
            return Err(place.fault(format!("`Bytes` has up to {size} numbers, each from 0 to {}", limit - 1)));
        }
        Ok(bytes.into_iter().map(|byte| byte as u8).collect())
    }

    /// The input that each term of a row is for. A run takes a term for each register, and an address one in all.
    fn input_slots(&self, opcode: Opcode) -> Vec<&Operand> {
        let instruction = &self.instructions[opcode];
        let mut rest = &instruction.operands[instruction.first_input..];
        let mut slots = Vec::new();
        while let [first, ..] = rest {
            slots.extend(std::iter::repeat_n(first, first.run.into()));
            rest = &rest[first.group.as_ref().map_or(1, |group| group.length)..];
        }
        slots
    }

    /// Refuses an instruction to which the engines cannot bring the values of a call.
    fn check_operands_of_direct(&self, opcode: Opcode, owner: Record<'a>) -> Result<()> {
        let instruction = &self.instructions[opcode];
        let record = self.instructions.record(opcode);
        let has_home = |operand: &Operand| match operand.kind {
            Kind::Class(class) => self.order(class).first().is_some_and(|&reg| self.class_of(reg).is_some()),
            Kind::Fixed(reg) => self.class_of(reg).is_some_and(|class| !self.classes[class].in_memory),
            Kind::Imm(_) => true,
            Kind::Label(_) | Kind::Symbol => false,
        };
        let is_scheduled = || self.records.derived_from("Scheduling").next().is_some();
        let cause = match instruction.operands.iter().find(|operand| !has_home(operand)) {
            Some(operand) => format!("`${}` is neither a number nor a register that holds values", operand.name),
            None if instruction.reads_flags => "it reads flags that it does not set".to_owned(),
            None if instruction.is_macro() && record.at("AssemblyOnly").flag() => "it is only a text".to_owned(),
            None if instruction.operands.iter().any(|operand| operand.run > 1) && is_scheduled() => {
                "a target with a `Scheduling` cannot allocate a `RegisterRun`".to_owned()
            }
            None => return Ok(()),
        };
        Err(owner.fault(format!("{} cannot do an intrinsic: {cause}", record.title())))
    }
}
