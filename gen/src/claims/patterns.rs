//! The instructions of a pattern do what its tree says, and the parts of a form make its address.

use super::claim::{Claim, Drafted, Obstacle, Sink, Subject};
use super::evidence;
use super::matched::{Matched, Typing};
use super::numbers;
use super::processor::{Argument, Processor};
use super::templates::Input;
use super::trees::Computed;
use super::trial;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operands::Kind;
use crate::model::patterns::{Form, Pattern};
use crate::model::table::ModeId;
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

/// A tree with more is tried at the first so many, and has an obstacle for the rest.
const MAX_TYPINGS: usize = 1 << 10;

/// Whether the IR has a node at these types.
fn is_possible(model: &Model<'_>, node: &Node<'_>, typing: &Typing) -> bool {
    let Some(&ty) = typing.get(&node.variable) else { return true };
    match node.shape {
        Shape::Int(number) => ty.normalize(number) == number,
        Shape::Op(op) => {
            let scheme = &model.operations[op].scheme;
            let nodes = || std::iter::once(node).chain(&node.operands);
            let of = |index| scheme.slots().zip(nodes()).find(|(slot, _)| *slot == Slot::Variable(index));
            match [0, 1].map(|index| typing.get(&of(index)?.1.variable)) {
                [Some(&first), Some(&second)] => scheme.relates(first, second),
                _ => true,
            }
        }
        _ => true,
    }
}

/// Up to one more than `MAX_TYPINGS`.
pub(crate) fn typings(model: &Model<'_>, tree: &Node<'_>) -> Vec<Typing> {
    let nodes = tree.walk();
    let mut all = vec![Typing::default()];
    for node in &nodes {
        if all.first().is_some_and(|typing| !typing.contains_key(&node.variable)) {
            let with = |typing: &Typing, ty| typing.clone().into_iter().chain([(node.variable, ty)]).collect();
            let extended = all.iter().flat_map(|typing| node.types.iter().map(move |ty| with(typing, ty)));
            let possible = extended.filter(|typing| nodes.iter().all(|node| is_possible(model, node, typing)));
            all = possible.take(MAX_TYPINGS + 1).collect();
        }
    }
    all
}

fn is_too_wide(typing: &Typing) -> bool {
    typing.values().any(|ty| ty.bits() > Int::MAX_BITS)
}

/// As in `(add i32, (zext i8))`.
fn show(model: &Model<'_>, node: &Node<'_>, typing: &Typing) -> String {
    let ty = typing[&node.variable].name();
    match node.shape {
        Shape::Op(op) => {
            let operands: Vec<_> =
                node.operands.iter().map(|operand| format!(" {}", show(model, operand, typing))).collect();
            let applied = format!("({}{})", model.operations.name(op), operands.join(","));
            let is_fixed = matches!(model.operations[op].scheme.result, Slot::Fixed(_));
            let is_implied = is_fixed || node.operands.iter().any(|each| each.variable == node.variable);
            if is_implied { applied } else { format!("({ty} {applied})") }
        }
        Shape::Int(number) => number.to_string(),
        Shape::Imm(imm) => format!("({ty} {})", model.imms.name(imm)),
        Shape::Pooled => format!("({ty} pooled)"),
        Shape::Symbol(_) => "symbol".to_owned(),
        Shape::Address(mode) => model.modes.name(mode).to_owned(),
        Shape::Value => ty.to_owned(),
    }
}

pub(super) fn of_patterns<'a>(model: &Model<'a>, meanings: &Meanings<'a>, sink: &mut Sink<'_, 'a>) {
    for (id, pattern) in model.patterns.iter() {
        for (index, typing) in typings(model, &pattern.tree).iter().enumerate() {
            let title = format!("the pattern for `{}`", show(model, &pattern.tree, typing));
            sink(Subject { record: model.patterns.record(id), field: "", title }, &|| match index {
                MAX_TYPINGS => Err(Obstacle::TooLarge),
                _ if is_too_wide(typing) => Err(Obstacle::WideVector),
                _ => of_pattern(Matched::new(Processor::new(model, meanings), &pattern.tree, typing), pattern),
            });
        }
    }
}

/// Whether a pattern can be shown to be right at some types without a solver.
pub(crate) fn is_shown<'a>(model: &Model<'a>, meanings: &Meanings<'a>, pattern: &Pattern<'a>, typing: &Typing) -> bool {
    !is_too_wide(typing)
        && evidence::is_shown(of_pattern(Matched::new(Processor::new(model, meanings), &pattern.tree, typing), pattern))
}

/// Whether a pattern is right at some types, for more values than any other is tried on.
pub(crate) fn passes_trial<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    pattern: &Pattern<'a>,
    typing: &Typing,
) -> bool {
    let draft = || of_pattern(Matched::new(Processor::new(model, meanings), &pattern.tree, typing), pattern);
    !is_too_wide(typing) && draft().is_ok_and(|claim| trial::passes_long_trial(&claim))
}

pub(super) fn of_forms<'a>(model: &Model<'a>, meanings: &Meanings<'a>, sink: &mut Sink<'_, 'a>) {
    for (id, mode) in model.modes.iter() {
        for form in &mode.forms {
            for typing in &typings(model, &form.tree) {
                let title = format!("the form `{}` of `{}`", show(model, &form.tree, typing), model.modes.name(id));
                sink(Subject { record: form.record, field: "", title }, &|| {
                    if is_too_wide(typing) {
                        return Err(Obstacle::WideVector);
                    }
                    of_form(Matched::new(Processor::new(model, meanings), &form.tree, typing), id, form)
                });
            }
        }
    }
}

/// What a term is, where the bindings are `inputs`.
fn input(processor: &mut Processor<'_, '_>, term: &Term<'_>, inputs: &[Input], temps: &[Option<NodeId>]) -> Input {
    match *term {
        Term::Input(index) => inputs[usize::from(index)],
        Term::Temp(temp) => temps[usize::from(temp)].map_or(Input::Plain(Argument::Absent), Input::Held),
        _ => {
            let plain = |&input: &Input| if let Input::Plain(argument) = input { argument } else { Argument::Absent };
            Input::Plain(processor.term(term, &inputs.iter().map(plain).collect::<Vec<_>>(), 0))
        }
    }
}

fn of_form<'a>(mut matched: Matched<'_, 'a>, mode: ModeId, form: &Form<'a>) -> Drafted<Claim> {
    let model = matched.processor.model;
    let expected = matched.value(&form.tree)?;
    expected.assume_defined(&mut matched.processor.claim);
    let inputs = matched.bindings(&form.bindings)?;
    let parts: Vec<_> = form.parts.iter().map(|term| input(&mut matched.processor, term, &inputs, &[])).collect();
    for (part, given) in model.modes[mode].parts.iter().zip(&parts) {
        let claim = &mut matched.processor.claim;
        if let (Kind::Imm(imm), Input::Plain(Argument::Number(number))) = (part.kind, *given) {
            let fits = numbers::accepts(&mut claim.formula, model.imms[imm].range, number);
            claim.demand(fits, None, || format!("`${}` gets a number that it cannot hold", part.name));
        }
    }
    let addresses = match parts.iter().any(|part| matches!(part, Input::Plain(Argument::Symbol(_)))) {
        true => {
            let means = matched.means(mode)?;
            matched.processor.linked_addresses(mode, means, &parts)?
        }
        false => vec![matched.address(mode, &parts)?],
    };
    for actual in addresses {
        expected.demand(&mut matched.processor.claim, actual, "its parts make another address");
    }
    Ok(matched.processor.claim)
}

/// Runs the instructions, and gives the values that they make. Each macro's result has the register of its
/// `sharer`th possible input, if it has so many.
fn run(
    processor: &mut Processor<'_, '_>,
    pattern: &Pattern<'_>,
    inputs: &[Input],
    sharer: usize,
) -> Drafted<Vec<Option<NodeId>>> {
    let model = processor.model;
    let body: Vec<_> = instructions_of(&pattern.body).collect();
    let mut temps = vec![None; pattern.temps.len()];
    for (index, &(opcode, terms)) in body.iter().enumerate() {
        let (results, operands) = terms.split_at(model.instructions[opcode].first_input);
        let given: Vec<_> = operands.iter().map(|term| input(processor, term, inputs, &temps)).collect();
        let mut later = body[index + 1..].iter().map(|&(opcode, _)| &model.instructions[opcode]);
        let is_read = later.find(|each| each.reads_flags || each.sets_flags).is_some_and(|next| next.reads_flags);
        processor.flags_are_dead = if is_read { processor.claim.formula.truth(false) } else { processor.open_bits(1) };
        let shares = processor.sharers(opcode).get(sharer).copied();
        for (term, content) in results.iter().zip(processor.on_values(opcode, &given, shares, false)?) {
            let Term::Temp(temp) = *term else { continue };
            // A spill on the way to its user keeps no more than this.
            let bits = model.classes[pattern.temps[usize::from(temp)]].bits.min(processor.claim.formula.bits(content));
            temps[usize::from(temp)] = Some(processor.claim.formula.slice(content, 0, bits));
        }
    }
    Ok(temps)
}

fn of_pattern<'a>(mut matched: Matched<'_, 'a>, pattern: &Pattern<'a>) -> Drafted<Claim> {
    let model = matched.processor.model;
    let promise = matched.promise()?;
    let inputs = matched.bindings(&pattern.bindings)?;
    let mut also = None;
    if let Some(stated) = pattern.also.as_ref().filter(|stated| model.operations[stated.op].op == Op::Stepping) {
        let nodes = pattern.tree.walk();
        let address = nodes.iter().find(|node| node.shape == Shape::Op(stated.op)).expect("that made it an `Also`");
        let operands = address.operands.iter().map(|operand| matched.value(operand)).collect::<Drafted<Vec<_>>>()?;
        let sum = Computed::of(&mut matched.processor.claim, Op::Add, "add", model.pointer, &operands)?;
        also = Some((sum, Term::Temp(stated.temp)));
    } else if let Some(stated) = &pattern.also {
        let operands = stated.inputs.map(|index| matched.named(pattern.bindings[usize::from(index)].0));
        let operands = operands.into_iter().collect::<Drafted<Vec<_>>>()?;
        let op = model.operations[stated.op].op;
        let ty = if op.is_test() { Type::I1 } else { operands[0].value.ty };
        let computed = Computed::of(&mut matched.processor.claim, op, model.operations.name(stated.op), ty, &operands)?;
        also = Some((computed, Term::Temp(stated.temp)));
    }
    let sharers = instructions_of(&pattern.body).map(|(opcode, _)| matched.processor.sharers(opcode).len()).max();
    for sharer in (0..=sharers.unwrap_or(0)).rev() {
        let temps = run(&mut matched.processor, pattern, &inputs, sharer)?;
        promise.demand(&mut matched.processor);
        let result = promise.value.as_ref().map(|value| (value, pattern.result, "its instructions give another value"));
        let second =
            also.as_ref().map(|(value, term)| (value, *term, "its instructions give another value for `Also`"));
        for (expected, term, otherwise) in result.into_iter().chain(second) {
            let Input::Held(content) = input(&mut matched.processor, &term, &inputs, &temps) else { continue };
            matched.demand_held(expected, content, otherwise)?;
        }
        matched.processor.restart();
    }
    Ok(matched.processor.claim)
}
