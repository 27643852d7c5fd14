//! Makes a pattern of a tree over one instruction's inputs.

use super::tree::Inference;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use crate::model::patterns::{Bound, Pattern};
use crate::model::table::OpId;
use crate::model::tree::{Node, Shape};
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A tree that an instruction may do.
#[derive(Clone, PartialEq)]
pub(crate) struct Sketch {
    pub part: Part,
    pub operands: Vec<Sketch>,
    /// Those that are worth trying.
    pub types: Types,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Op(OpId),
    Number(i64),
    /// The index of an operand, or of the first of an address.
    Input(usize),
}

impl Sketch {
    pub fn leaf(part: Part, types: Types) -> Self {
        Self { part, operands: Vec::new(), types }
    }

    /// All its parts, its own first.
    pub fn parts(&self) -> Vec<Part> {
        [self.part].into_iter().chain(self.operands.iter().flat_map(Self::parts)).collect()
    }
}

impl<'a> Model<'a> {
    fn name_in_pattern(&self, operand: &Operand) -> &'a str {
        self.arena.alloc_str(operand.group.as_ref().map_or(&operand.name, |group| &group.name))
    }

    fn sketched(
        &self,
        inference: &mut Inference<'_, 'a>,
        operands: &[Operand],
        sketch: &Sketch,
        variable: usize,
    ) -> Result<Node<'a>> {
        let mut node = Node {
            shape: Shape::Value,
            name: None,
            operands: Vec::new(),
            variable,
            types: Types::EMPTY,
            is_narrowed: false,
        };
        let mut types = sketch.types;
        match sketch.part {
            Part::Number(number) => node.shape = Shape::Int(number),
            Part::Op(op) => {
                node.shape = Shape::Op(op);
                for (inner, variable) in sketch.operands.iter().zip(inference.apply(op, variable)?) {
                    node.operands.push(self.sketched(inference, operands, inner, variable)?);
                }
            }
            Part::Input(index) => {
                let operand = &operands[index];
                node.name = Some(self.name_in_pattern(operand));
                match (operand.group.as_ref().and_then(|group| group.mode), operand.kind) {
                    (Some(mode), _) => node.shape = Shape::Address(mode),
                    (_, Kind::Imm(imm)) => {
                        node.shape = Shape::Imm(imm);
                        types = types.filter(Type::is_int);
                    }
                    (_, Kind::Label(_)) => types = types.and(Types::of(Type::BLOCK)),
                    (_, kind) => types = types.and(self.operand_types(kind).own),
                }
            }
        }
        inference.narrow(variable, types, "")?;
        Ok(node)
    }

    /// The pattern, unless the instruction's classes rule it out. `chosen` narrows variables of an earlier result.
    pub(crate) fn sketched_pattern(
        &self,
        opcode: Opcode,
        sketch: &Sketch,
        chosen: &[(usize, Types)],
    ) -> Result<Pattern<'a>> {
        let instruction = &self.instructions[opcode];
        let mut inference = Inference::new(self, self.instructions.record(opcode).at("Does"));
        let root = inference.variable(Types::ALL, String::new());
        let mut tree = self.sketched(&mut inference, &instruction.operands, sketch, root)?;
        let mut temps = Vec::new();
        let mut terms = Vec::new();
        let mut bindings = Vec::new();
        let mut part = 0;
        for (index, operand) in instruction.operands.iter().enumerate() {
            if index < instruction.first_input {
                inference.narrow(root, self.operand_types(operand.kind).own, "")?;
                terms.push(Term::Temp(temps.len() as u8));
                temps.push(self.home_of_operand(operand).ok_or_else(Diagnostic::already_reported)?);
                continue;
            }
            terms.push(Term::Input(bindings.len() as u8));
            let first = &instruction.operands[index - part];
            let bound = match (&first.group, operand.kind) {
                (Some(group), _) => {
                    let own = part;
                    part = (part + 1) % group.length;
                    Bound::Part(own)
                }
                (_, Kind::Imm(_)) => Bound::Constant,
                (_, Kind::Label(_)) => Bound::Target,
                _ => Bound::Value,
            };
            bindings.push((self.name_in_pattern(first), bound));
        }
        chosen.iter().try_for_each(|&(variable, types)| inference.narrow(variable, types, ""))?;
        inference.finish(&mut tree)?;
        let result = if temps.is_empty() { Term::Absent } else { Term::Temp(0) };
        let body = vec![Statement::Inst(opcode, self.arena.alloc_slice_copy(&terms))];
        Ok(self.derived_pattern(tree, bindings, temps, body, result))
    }
}
