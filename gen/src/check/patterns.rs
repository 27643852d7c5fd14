//! Every pattern can win, none ties with another, and each gives its instructions what they hold.

use super::instructions::reads_unset_flags;
use super::rivals::Rivals;
use super::rows::{Row, has_types_of, includes, overlap, overrides, root, ties};
use super::sample::Samples;
use super::trial::Operands;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MAX_ERRORS, MAX_RIVALRIES};
use crate::model::Model;
use crate::model::parts::Kind;
use crate::model::patterns::Bound;
use crate::model::table::PatternId;
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use crate::records::Record;
use std::collections::BTreeMap;
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;

pub(super) fn check(model: &Model<'_>, rows: &[Row<'_>], samples: &Samples, errors: &mut Vec<Diagnostic>) {
    errors.extend(model.patterns.ids().filter_map(|id| check_body(model, id).err()));
    for (_, mode) in model.modes.iter() {
        for form in &mode.forms {
            let parts = mode.parts.iter().zip(&form.parts);
            errors.extend(
                parts
                    .filter_map(|(part, term)| {
                        fits(
                            model,
                            form.record,
                            &form.tree,
                            &form.bindings,
                            term,
                            part.kind,
                            &format!("`${}`", part.name),
                        )
                        .err()
                    })
                    .take(1),
            );
        }
    }
    let mut shadows = BTreeMap::new();
    let mut rivalries = 0;
    for family in rows.chunk_by(|a, b| root(&a.tree) == root(&b.tree)) {
        let mut earlier = Rivals::default();
        for (index, row) in family.iter().enumerate() {
            let near = earlier.of(model, &row.tree);
            earlier.insert(model, &row.tree, index);
            rivalries += near.len();
            if errors.len() > MAX_ERRORS {
                return;
            } else if rivalries > MAX_RIVALRIES {
                let message = format!("more than {MAX_RIVALRIES} pairs of patterns overlap");
                return errors.push(model.patterns.record(row.pattern).fault(message));
            }
            // A built-in pattern may lose to one of the description's own, in a tie or everywhere.
            let mut rivals = near
                .iter()
                .map(|&other| &family[other])
                .filter(|other| !overrides(model, other, row))
                .filter(|other| other.pattern != row.pattern && overlap(model, samples, &other.tree, &row.tree));
            let tie = rivals.clone().find(|other| ties(model, samples, other, row));
            errors.extend(tie.map(|other| {
                let fault = model
                    .patterns
                    .record(row.pattern)
                    .fault("this pattern ties with another: some trees match both, and they are of one size and cost");
                fault
                    .note(model.patterns.record(other.pattern).span(), "this is the other")
                    .help("give one of them a `Priority`")
            }));
            let shadow = rivals.find(|other| {
                tie.is_none()
                    && has_types_of(&other.tree, &row.tree)
                    && includes(model, samples, &other.tree, &row.tree)
            });
            let verdict = shadows.entry(row.pattern).or_insert(shadow.map(|other| other.pattern));
            *verdict = verdict.filter(|_| shadow.is_some());
        }
    }
    for (id, winner) in shadows.into_iter().filter_map(|(id, winner)| Some((id, winner?))) {
        let fault = model.patterns.record(id).fault("this pattern never wins");
        errors.push(
            fault.note(model.patterns.record(winner).span(), "this one matches all that it does, and comes first"),
        );
    }
}

fn check_body(model: &Model<'_>, id: PatternId) -> Result<()> {
    let pattern = &model.patterns[id];
    let record = model.patterns.record(id);
    if let Some(reader) = reads_unset_flags(model, &pattern.body) {
        let name = model.instructions.name(reader);
        return Err(record
            .at("Result")
            .fault_at(name, format!("`{name}` reads the flags before this pattern sets them")));
    }
    if matches!(pattern.tree.shape, Shape::Op(op) if matches!(model.operations[op].op, Op::Call | Op::Tailcall | Op::Brcond | Op::Brind))
        && pattern.body.is_empty()
    {
        return Err(record.fault("a call or a branch needs an instruction"));
    }
    if matches!(pattern.tree.shape, Shape::Op(op) if model.operations[op].op == Op::Brcond)
        && let Some(&Statement::Inst(id, _)) = pattern.body.last()
        && model.instructions[id].is_linked
        && model.instructions[id].inverse.is_none()
        && model.instructions[id].cases.is_empty()
    {
        let name = model.instructions.name(id);
        let fault = record.at("Result").fault_at(name, format!("`{name}` has no way to branch beyond its range"));
        return Err(fault.help("give it an `Inverse` or an `Expansion`"));
    }
    for (id, terms) in instructions_of(&pattern.body) {
        let instruction = &model.instructions[id];
        for (operand, term) in instruction
            .operands
            .iter()
            .zip(terms)
            .filter(|_| instruction.encodings.is_empty() || instruction.cases.is_empty())
        {
            fits(
                model,
                record,
                &pattern.tree,
                &pattern.bindings,
                term,
                operand.kind,
                &format!("`${}` of `{}`", operand.name, model.instructions.name(id)),
            )?;
        }
    }
    Ok(())
}

/// Checks a term against an immediate operand, for each example of the constant that it comes from.
fn fits(
    model: &Model<'_>,
    record: Record<'_>,
    tree: &Node<'_>,
    bindings: &[(&str, Bound)],
    term: &Term<'_>,
    kind: Kind,
    who: &str,
) -> Result<()> {
    let Kind::Imm(field) = kind else { return Ok(()) };
    let source = term.input().and_then(|index| tree.find(bindings[index].0).zip(Some(bindings[index])));
    let values = match source.map(|(node, (_, bound))| (node, node.shape, bound)) {
        Some((_, Shape::Int(value), _)) => vec![value],
        Some((node, Shape::Imm(imm), _)) => model.imms[imm]
            .members
            .iter()
            .copied()
            .filter(|&value| node.types.iter().any(|ty| ty.normalize(value) == value))
            .collect(),
        Some((_, Shape::Address(mode), Bound::Part(part)))
            if let Kind::Imm(imm) = model.modes[mode].parts[part].kind
                && imm != field =>
        {
            model.imms[imm].members.clone()
        }
        Some(_) => Vec::new(),
        None => vec![0],
    };
    for value in values {
        let Operand::Imm(given) = model.evaluate(term, &Operands::from_elem(Operand::Imm(value), bindings.len()))
        else {
            continue;
        };
        if !model.imms[field].accepts(given) {
            let result = if given == value { "which".to_owned() } else { format!("and then {given}") };
            return Err(match source {
                Some((_, (name, _))) => record
                    .at("")
                    .fault_at(&format!("${name}"), format!("`${name}` may be {value}, {result} does not fit {who}")),
                None => record.at("Result").fault_at(&given.to_string(), format!("{given} does not fit {who}")),
            });
        }
    }
    Ok(())
}
