//! What an instruction's `Upper`, `Commutable`, `Inverse`, `Expansion` and `Replaces` say is so.

use super::claim::{Claim, Drafted, Range, Sink, Subject};
use super::evidence;
use super::numbers::{self, BITS};
use super::processor::{Argument, Processor};
use super::templates::Input;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use crate::model::template::instructions_of;
use crate::model::tree::Shape;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::meaning::core::makes_number;
use tablesmith_isa::meaning::{Formula, Location, NodeId};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::types::Type;

pub(super) fn of_instructions<'a>(model: &Model<'a>, meanings: &Meanings<'a>, sink: &mut Sink<'_, 'a>) {
    for (opcode, instruction) in model.instructions.iter() {
        let record = model.instructions.record(opcode);
        if record.at("AssemblyOnly").flag() {
            continue;
        }
        let subject = |field| Subject { record, field, title: format!("`{field}` of {}", record.title()) };
        let start = || Trial::new(model, meanings, opcode);
        if instruction.upper != Upper::Unknown && instruction.has_result {
            sink(subject("Upper"), &|| start()?.upper(instruction.upper));
        }
        if instruction.commutable {
            sink(subject("Commutable"), &|| start()?.commutes());
        }
        if let Some(inverse) = instruction.inverse {
            sink(subject("Inverse"), &|| start()?.has_inverse(inverse));
        }
        if let Some(old) = instruction.replaces {
            sink(subject("Replaces"), &|| Trial::new(model, meanings, old)?.yields_to(opcode));
        }
        if !instruction.is_macro() && !instruction.cases.is_empty() {
            sink(subject("Expansion"), &|| start()?.expands());
        }
    }
}

pub(crate) fn is_shown_to_commute<'a>(model: &Model<'a>, meanings: &Meanings<'a>, opcode: Opcode) -> bool {
    evidence::is_shown(Trial::new(model, meanings, opcode).and_then(Trial::commutes))
}

pub(crate) fn are_shown_inverse<'a>(model: &Model<'a>, meanings: &Meanings<'a>, [own, other]: [Opcode; 2]) -> bool {
    evidence::is_shown_or_counted(Trial::new(model, meanings, own).and_then(|trial| trial.has_inverse(other)))
}

/// Any input that an operand takes.
pub(super) fn any_input(processor: &mut Processor<'_, '_>, operand: &Operand) -> Input {
    let model = processor.model;
    let claim = &mut processor.claim;
    let name = format!("`${}`", operand.name);
    match operand.kind {
        Kind::Class(_) | Kind::Fixed(_) => Input::Held(claim.integer(name, model.operand_bits(operand.kind))),
        Kind::Imm(imm) => Input::Plain(Argument::Number(numbers::member(claim, name, &model.imms[imm], Type::I64))),
        Kind::Label(_) => {
            let address = claim.integer(name, model.pointer.bits());
            let alignment = model.target.at("InstructionAlignment").alignment().unwrap_or(1);
            Input::Plain(Argument::Target(claim.formula.with_number(Op::And, address, -i128::from(alignment))))
        }
        Kind::Symbol => Input::Plain(Argument::Symbol(claim.integer(name, model.pointer.bits()))),
    }
}

/// An instruction with any inputs.
struct Trial<'m, 'a> {
    processor: Processor<'m, 'a>,
    opcode: Opcode,
    inputs: Vec<Input>,
}

/// Whether a value is the extension of its low bits, of which there are `kept`.
fn is_extended(formula: &mut Formula, extend: Op, value: NodeId, kept: NodeId) -> NodeId {
    let bits = formula.bits(value);
    let kept = formula.resize(Op::Zext, kept, bits);
    let is_all = formula.with_number(Op::IcmpUge, kept, bits.into());
    let is_extended = if extend == Op::Zext {
        let above = formula.binary(Op::Lshr, value, kept);
        formula.with_number(Op::IcmpEq, above, 0)
    } else {
        let top = formula.with_number(Op::Sub, kept, 1);
        let above = formula.binary(Op::Ashr, value, top);
        let zero_or_one = formula.with_number(Op::Add, above, 1);
        formula.with_number(Op::IcmpUle, zero_or_one, 1)
    };
    formula.or(is_all, is_extended)
}

/// The type of an instruction's result, if all patterns use it alone, for arithmetic on floats of that one type.
fn computed_floats(model: &Model<'_>, opcode: Opcode) -> Option<Type> {
    let patterns = model.patterns.as_slice().iter();
    let users = patterns.filter(|pattern| instructions_of(&pattern.body).any(|each| each.0 == opcode));
    let mut types = users.map(|pattern| {
        let computes = matches!(pattern.tree.shape, Shape::Op(id) if makes_number(model.operations[id].op));
        pattern.tree.types.only().filter(|_| computes && instructions_of(&pattern.body).count() == 1)
    });
    let first = types.next()?;
    first.filter(|_| types.all(|ty| ty == first))
}

/// The floats in the low bits of a register, with all ones for each NaN.
fn with_one_nan(formula: &mut Formula, content: NodeId, ty: Type) -> NodeId {
    let mut value = formula.unpack(content, ty);
    for lane in &mut value.lanes {
        let Some(is_nan) = formula.is_nan(*lane) else { continue };
        let ones = formula.constant(ty.element_bits(), -1);
        *lane = formula.select(is_nan, ones, *lane);
    }
    formula.pack(&value)
}

impl<'m, 'a> Trial<'m, 'a> {
    fn new(model: &'m Model<'a>, meanings: &'m Meanings<'a>, opcode: Opcode) -> Drafted<Self> {
        let mut processor = Processor::new(model, meanings);
        processor.check_operands(opcode)?;
        processor.memory.is_open = true;
        processor.trusts_immediates = true;
        let instruction = &model.instructions[opcode];
        let operands = &instruction.operands[instruction.first_input..];
        let inputs = operands.iter().map(|operand| any_input(&mut processor, operand)).collect();
        Ok(Self { processor, opcode, inputs })
    }

    fn run(&mut self, opcode: Opcode) -> Drafted<Vec<NodeId>> {
        self.processor.on_values(opcode, &self.inputs, None, false)
    }

    fn upper(mut self, upper: Upper) -> Drafted<Claim> {
        self.processor.flags_are_dead = self.processor.claim.noise(1);
        let result = self.run(self.opcode)?[0];
        let claim = &mut self.processor.claim;
        claim.assume(self.processor.run.live);
        let bits = claim.formula.bits(result);
        let known = |&input: &Input| match input {
            Input::Held(value) | Input::Plain(Argument::Number(value)) => Some(value),
            Input::Plain(_) => None,
        };
        let inputs: Vec<_> = self.inputs.iter().map(known).collect();
        let first = inputs.first().copied().flatten().unwrap_or(result);
        let (extend, from, kept) = match upper {
            Upper::Sign(kept) => (Op::Sext, result, kept),
            Upper::Zero(kept) => (Op::Zext, result, kept),
            Upper::SignExtends(kept) => (Op::Sext, first, kept),
            Upper::ZeroExtends(kept) => (Op::Zext, first, kept),
            Upper::MaskedBelow(kept) => {
                Self::follows_inputs(claim, result, &inputs, &[Op::Zext], true);
                (Op::Zext, result, kept)
            }
            _ => {
                Self::follows_inputs(claim, result, &inputs, &[Op::Sext, Op::Zext], upper == Upper::Masked);
                return Ok(self.processor.claim);
            }
        };
        let expected = match u32::from(kept).min(claim.formula.bits(from)) {
            0 => claim.formula.constant(bits, 0),
            kept => {
                let low = claim.formula.slice(from, 0, kept);
                claim.formula.resize(extend, low, bits)
            }
        };
        claim.demand_equal(expected, result, || "its result is another".to_owned());
        Ok(self.processor.claim)
    }

    /// Demands that the result is extended from any width from which the inputs are.
    fn follows_inputs(claim: &mut Claim, result: NodeId, inputs: &[Option<NodeId>], ways: &[Op], is_masked: bool) {
        let width = claim.variable("the width", BITS, Range::Listed(vec![1, 8, 16, 31, 32, 33]));
        let formula = &mut claim.formula;
        let below = formula.with_number(Op::Sub, width, 1);
        let is_width = formula.with_number(Op::IcmpUlt, below, formula.bits(result).into());
        claim.assume(is_width);
        for &extend in ways {
            let formula = &mut claim.formula;
            let needs_all = extend == Op::Sext || !is_masked;
            let premise = inputs.iter().fold(formula.truth(needs_all), |others, input| {
                let own = input
                    .map(|value| is_extended(formula, extend, value, width))
                    .unwrap_or_else(|| formula.truth(false));
                formula.binary(if needs_all { Op::And } else { Op::Or }, others, own)
            });
            let conclusion = is_extended(formula, extend, result, width);
            let holds = formula.implies(premise, conclusion);
            claim.demand(holds, None, || "its result is wider than its inputs".to_owned());
        }
    }

    /// Demands that a second run ends as the one that has been made and gave `results`. Of a result that is only ever
    /// some floats, the bits above do not count, and any NaN is as good as another.
    fn demand_alike(
        mut self,
        results: &[NodeId],
        floats: Option<Type>,
        expands: bool,
        otherwise: &str,
    ) -> Drafted<Claim> {
        let contents: Vec<_> = self.processor.memory.cells.iter().map(|cell| cell.content).collect();
        let first = self.processor.restart();
        self.processor.memory.is_open = false;
        let again = self.processor.on_values(self.opcode, &self.inputs, None, expands)?;
        let processor = &mut self.processor;
        let mut pairs: Vec<_> = results.iter().copied().zip(again).collect();
        if let Some((ty, (expected, actual))) = floats.zip(pairs.first_mut()) {
            *expected = with_one_nan(&mut processor.claim.formula, *expected, ty);
            *actual = with_one_nan(&mut processor.claim.formula, *actual, ty);
        }
        pairs.extend(contents.into_iter().zip(processor.memory.cells.iter().map(|cell| cell.content)));
        pairs.extend([(first.has_left, processor.run.has_left), (first.exit, processor.run.exit)]);
        for state in processor.meanings.states.ids().map(Location::State) {
            let Some(&value) = first.written.get(&state) else { continue };
            pairs.push((value, processor.own_bits(state, processor.claim.formula.bits(value))));
        }
        for (expected, actual) in pairs {
            processor.claim.demand_equal(expected, actual, || otherwise.to_owned());
        }
        Ok(self.processor.claim)
    }

    fn commutes(mut self) -> Drafted<Claim> {
        let results = self.run(self.opcode)?;
        self.inputs.swap(0, 1);
        let floats = computed_floats(self.processor.model, self.opcode);
        self.demand_alike(&results, floats, false, "it does something else with its inputs swapped")
    }

    fn expands(mut self) -> Drafted<Claim> {
        let results = self.run(self.opcode)?;
        self.demand_alike(&results, None, true, "it does something else than the instruction")
    }

    fn yields_to(mut self, new: Opcode) -> Drafted<Claim> {
        let results = self.run(self.opcode)?;
        self.processor.check_operands(new)?;
        self.opcode = new;
        self.demand_alike(&results, None, false, "it does something else than the instruction that it replaces")
    }

    fn has_inverse(mut self, inverse: Opcode) -> Drafted<Claim> {
        self.run(self.opcode)?;
        let own = self.processor.restart();
        self.run(inverse)?;
        let claim = &mut self.processor.claim;
        let differ = claim.formula.binary(Op::Xor, own.has_left, self.processor.run.has_left);
        claim.demand(differ, None, || "both branches are taken, or neither is".to_owned());
        Ok(self.processor.claim)
    }
}
