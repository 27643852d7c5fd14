//! Every pattern can win, none ties with another, and each gives its instructions what they hold.

use super::cuts::Cuts;
use super::digest::hash_transforms;
use super::findings::{Fault, Findings};
use super::instructions::reads_unset_flags;
use super::rivals::Rivals;
use super::rows::{self, Row, overlap, overrides, root, ties};
use super::sample::Samples;
use super::trial::Operands;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MAX_ERRORS, MAX_RIVALRIES};
use crate::model::Model;
use crate::model::operands::Kind;
use crate::model::patterns::{Bound, Form, Mode};
use crate::model::table::{ImmId, PatternId};
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use crate::records::Record;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;

pub(super) fn check(model: &Model<'_>, rows: &[Row<'_>], samples: &Samples, errors: &mut Vec<Diagnostic>) {
    errors.extend(
        model
            .patterns
            .ids()
            .filter_map(|id| check_body(model, id).and_then(|()| check_operands(model, id, Tried::Edges)).err()),
    );
    for (_, mode) in model.modes.iter() {
        errors.extend(mode.forms.iter().filter_map(|form| check_form(model, mode, form, Tried::Edges).err()));
    }
    check_rivalries(model, rows, samples, errors);
}

/// Which members of an immediate are tried.
#[derive(Clone, Copy)]
enum Tried<'t> {
    Edges,
    /// Those that stand for all, unless their trial is among the digests of those that have been made.
    All(&'t RefCell<FxHashSet<u64>>),
}

/// Finds the constants within a range that do not fit, which layout refuses, and the values that would be lost.
pub(super) fn check_in_full(model: &Model<'_>, findings: &mut Findings<'_>) {
    let made = RefCell::default();
    for id in model.patterns.ids() {
        findings.add(check_zero_registers(model, id).map_err(Fault::Wrong));
        findings.add(check_operands(model, id, Tried::All(&made)).map_err(Fault::Gap));
    }
    for (_, mode) in model.modes.iter() {
        for form in &mode.forms {
            findings.add(check_form(model, mode, form, Tried::All(&made)).map_err(Fault::Gap));
        }
    }
}

/// No value that is needed passes through a register that is always zero.
fn check_zero_registers(model: &Model<'_>, id: PatternId) -> Result<()> {
    let pattern = &model.patterns[id];
    let all_terms = || instructions_of(&pattern.body).flat_map(|(_, terms)| terms).chain([&pattern.result]);
    for (opcode, terms) in instructions_of(&pattern.body) {
        for (operand, term) in model.instructions[opcode].operands.iter().zip(terms) {
            let Kind::Fixed(reg) = operand.kind else { continue };
            let is_needed = match term {
                Term::Temp(_) => all_terms().filter(|&other| other == term).count() > 1,
                _ => matches!(term, Term::Input(_)),
            };
            if is_needed && model.classes.iter().any(|(_, class)| class.zero == Some(reg)) {
                let name = model.instructions.name(opcode);
                let message = format!("`${}` of `{name}` is always zero, so it cannot carry a value", operand.name);
                return Err(model.patterns.record(id).at("Result").fault_at(name, message));
            }
        }
    }
    Ok(())
}

fn check_rivalries(model: &Model<'_>, rows: &[Row<'_>], samples: &Samples, errors: &mut Vec<Diagnostic>) {
    // For each pattern, one that covers its first row, as long as each of its rows is covered.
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
            let mut rivals = near
                .iter()
                .map(|&other| &family[other])
                .filter(|other| !overrides(model, other, row))
                .filter(|other| other.pattern != row.pattern && overlap(model, samples, &other.tree, &row.tree));
            let shadow = match rivals.clone().find(|other| ties(model, samples, other, row)) {
                Some(other) => {
                    errors.push(tie(model.patterns.record(row.pattern), model.patterns.record(other.pattern)));
                    None
                }
                None => rivals.find(|other| rows::shadows(model, samples, other, row)).map(|other| other.pattern),
            };
            let verdict = shadows.entry(row.pattern).or_insert(shadow);
            if shadow.is_none() {
                *verdict = None;
            }
        }
    }
    for (id, winner) in shadows {
        let Some(winner) = winner else { continue };
        let fault = model.patterns.record(id).fault("this pattern never wins");
        errors.push(
            fault.note(model.patterns.record(winner).span(), "this one matches all that it does, and comes first"),
        );
    }
}

fn tie(record: Record<'_>, other: Record<'_>) -> Diagnostic {
    let fault =
        record.fault("this pattern ties with another: some trees match both, and they are of one size and cost");
    other.as_the_other(fault).help("give one of them a `Priority`")
}

fn check_form<'a>(model: &Model<'a>, mode: &Mode<'a>, form: &Form<'a>, tried: Tried<'_>) -> Result<()> {
    let matched = Matched { model, record: form.record, tree: &form.tree, bindings: &form.bindings, tried };
    for (part, term) in mode.parts.iter().zip(&form.parts) {
        matched.fits(term, part.kind, &format!("`${}`", part.name))?;
    }
    Ok(())
}

/// A link stands where selection looks for one, and can be proved. Says whether the pattern takes a carry.
fn check_links(model: &Model<'_>, id: PatternId) -> Result<bool> {
    let pattern = &model.patterns[id];
    let place = model.patterns.record(id).at("Tree");
    let op_of = |node: &Node<'_>| if let Shape::Op(op) = node.shape { Some(model.operations[op].op) } else { None };
    let mut takes_carry = false;
    for (index, node) in pattern.tree.walk().into_iter().enumerate() {
        let Some(op) = op_of(node).filter(|op| op.is_link()) else { continue };
        let name = op.name();
        let is_test_of_root = index == 1 && op.ends_comparison() && op_of(&pattern.tree).is_some_and(Op::may_end_chain);
        if index != 0 && (!is_test_of_root || node.name.is_some()) {
            let fault = place.fault_at(name, format!("`{name}` is a link of a chain, so it cannot stand here"));
            return Err(fault.help("a link is the root, or unnamed the test of a `brcond`, a `select` or an extension"));
        }
        let has_meaning = |(opcode, _)| model.instructions.record(opcode).at("Does").optional().is_some();
        if instructions_of(&pattern.body).any(has_meaning) && model.records.derived_from("CarryChain").next().is_none()
        {
            let fault = place.fault_at(name, format!("nothing says which flag has the carry of `{name}`"));
            return Err(fault.help("add `def : CarryChain<...>;`"));
        }
        let mut instructions = instructions_of(&pattern.body).map(|(opcode, _)| &model.instructions[opcode]);
        if !op.ends_comparison() && !instructions.any(|instruction| instruction.sets_flags) {
            return Err(place.fault_at(name, format!("`{name}` gives a carry, but this pattern sets no flags")));
        }
        takes_carry |= op.takes_carry();
    }
    Ok(takes_carry)
}

fn check_body(model: &Model<'_>, id: PatternId) -> Result<()> {
    let pattern = &model.patterns[id];
    let record = model.patterns.record(id);
    let takes_carry = check_links(model, id)?;
    if let Some(reader) = reads_unset_flags(model, &pattern.body).filter(|_| !takes_carry) {
        let name = model.instructions.name(reader);
        return Err(record
            .at("Result")
            .fault_at(name, format!("`{name}` reads the flags before this pattern sets them")));
    }
    let mut opcodes = instructions_of(&pattern.body).map(|(opcode, _)| opcode);
    if takes_carry
        && reads_unset_flags(model, &pattern.body).is_none()
        && let Some(setter) = opcodes.find(|&opcode| model.instructions[opcode].sets_flags)
    {
        let name = model.instructions.name(setter);
        let fault =
            record.at("Result").fault_at(name, format!("`{name}` sets flags before this link has read the carry"));
        return Err(
            fault.help("the engines take all flags to be dead before it, so make one macro of it and the reader")
        );
    }
    let op = if let Shape::Op(op) = pattern.tree.shape { Some(model.operations[op].op) } else { None };
    if matches!(op, Some(Op::Call | Op::Tailcall | Op::Brcond | Op::Brind)) && pattern.body.is_empty() {
        return Err(record.fault("a call or a branch needs an instruction"));
    }
    if op == Some(Op::Brcond)
        && let Some(&Statement::Inst(id, _)) = pattern.body.last()
        && model.instructions[id].is_linked
        && model.instructions[id].inverse.is_none()
        && model.instructions[id].cases.is_empty()
    {
        let name = model.instructions.name(id);
        let fault = record.at("Result").fault_at(name, format!("`{name}` has no way to branch beyond its range"));
        return Err(fault.help("give it an `Inverse` or an `Expansion`"));
    }
    Ok(())
}

fn check_operands(model: &Model<'_>, id: PatternId, tried: Tried<'_>) -> Result<()> {
    let pattern = &model.patterns[id];
    let record = model.patterns.record(id);
    let matched = Matched { model, record, tree: &pattern.tree, bindings: &pattern.bindings, tried };
    for (opcode, terms) in instructions_of(&pattern.body) {
        let instruction = &model.instructions[opcode];
        // A real instruction with an expansion takes what its fields do not.
        if !instruction.is_macro() && !instruction.cases.is_empty() {
            continue;
        }
        for (operand, term) in instruction.operands.iter().zip(terms) {
            matched.fits(
                term,
                operand.kind,
                &format!("`${}` of `{}`", operand.name, model.instructions.name(opcode)),
            )?;
        }
    }
    Ok(())
}

/// The tree of a pattern or a form, and what it hands on.
struct Matched<'m, 'a> {
    model: &'m Model<'a>,
    record: Record<'a>,
    tree: &'m Node<'a>,
    bindings: &'m [(&'a str, Bound)],
    tried: Tried<'m>,
}

impl Matched<'_, '_> {
    /// The members of an immediate to try, where a term takes it to a field.
    fn members(&self, imm: ImmId, types: Types, term: &Term<'_>, field: ImmId) -> Vec<i64> {
        let own = &self.model.imms[imm];
        let wanted = self.model.imms[field].range;
        let is_within = imm == field || wanted.covers(own.range.min, own.range.max);
        if is_within && matches!(term, Term::Input(_)) {
            return Vec::new();
        }
        let Tried::All(made) = self.tried else { return own.members.clone() };
        let mut digest = DefaultHasher::new();
        (imm, field, types).hash(&mut digest);
        hash_transforms(term, &mut digest);
        if !made.borrow_mut().insert(digest.finish()) {
            return Vec::new();
        }
        let mut cuts = Cuts::default();
        cuts.add_range(term, wanted);
        cuts.add_range(&Term::Input(0), own.range);
        cuts.members(own)
    }

    /// Examples of the numbers that a binding may be.
    fn values(&self, (name, bound): (&str, Bound), term: &Term<'_>, field: ImmId) -> Vec<i64> {
        let model = self.model;
        let Some(node) = self.tree.find(name) else { return Vec::new() };
        match (node.shape, bound) {
            (Shape::Int(value), _) => vec![value],
            (Shape::Imm(imm), _) => {
                let members = self.members(imm, node.types, term, field).into_iter();
                members.filter(|&value| node.types.iter().any(|ty| ty.normalize(value) == value)).collect()
            }
            (Shape::Address(mode), Bound::Part(part)) if let Kind::Imm(imm) = model.modes[mode].parts[part].kind => {
                self.members(imm, node.types, term, field)
            }
            _ => Vec::new(),
        }
    }

    /// Checks a term against an immediate operand, for each example of the constant that it comes from.
    fn fits(&self, term: &Term<'_>, kind: Kind, who: &str) -> Result<()> {
        let Kind::Imm(field) = kind else { return Ok(()) };
        let source = term.input().map(|index| self.bindings[index]);
        for value in source.map_or(vec![0], |binding| self.values(binding, term, field)) {
            let inputs = Operands::from_elem(Operand::Imm(value), self.bindings.len());
            let Operand::Imm(given) = self.model.evaluate(term, &inputs) else { continue };
            if self.model.imms[field].accepts(given) {
                continue;
            }
            let Some((name, _)) = source else {
                return Err(self
                    .record
                    .at("Result")
                    .fault_at(&given.to_string(), format!("{given} does not fit {who}")));
            };
            let result = if given == value { "which".to_owned() } else { format!("and then {given}") };
            let message = format!("`${name}` may be {value}, {result} does not fit {who}");
            let mut fault = self.record.at("").fault_at(&format!("${name}"), message);
            let mut outer = term;
            while let Term::Apply(transform, inner) = *outer {
                fault = self.model.place_of(transform).into_iter().fold(fault, Diagnostic::with_transform);
                outer = inner;
            }
            return Err(fault);
        }
        Ok(())
    }
}
