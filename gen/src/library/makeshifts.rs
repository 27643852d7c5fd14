//! Makes the patterns whose results have operations, and the prelude's macros that those name.

use super::adoption::{adopt, open_typings, tried};
use super::macros;
use super::values::Selection;
use super::ways::{Finder, Repertoire, Sort};
use crate::claims::Typing;
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::patterns::{Bound, Pattern};
use crate::model::tasks::{Makeshift, Outcome};
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use crate::records::Record;
use tablesmith_isa::reach::Reach;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Whether its integers all live where pointers do, so that one sequence on whole registers serves them.
fn is_in_words(model: &Model<'_>, typing: &Typing) -> bool {
    let is_in_word = |ty: Type| ty.bits() <= model.pointer.bits() && model.home(ty) == model.home(model.pointer);
    typing.values().all(|&ty| !ty.is_int() || is_in_word(ty))
}

fn sort(model: &Model<'_>, node: &Node<'_>, bound: Bound, typing: &Typing) -> Option<Sort> {
    Some(match (bound, node.shape) {
        (Bound::Constant, _) => Sort::Number,
        (Bound::Target, _) => Sort::Label,
        (_, Shape::Symbol(ways)) => Sort::Symbol(Reach(ways)),
        (_, Shape::Pooled) => Sort::Symbol(Reach::LOCAL),
        _ => Sort::Register(model.home(typing[&node.variable])?),
    })
}

/// How many instructions a body comes to, where each macro has its first case.
fn length(model: &Model<'_>, body: &[Statement<'_>]) -> usize {
    let of =
        |(opcode, _)| model.instructions[opcode].cases.first().map_or(1, |case| instructions_of(case.body).count());
    instructions_of(body).map(of).sum()
}

fn pattern<'a>(
    model: &Model<'a>,
    repertoire: &Repertoire<'_, 'a>,
    makeshift: &Makeshift<'a>,
    typing: &Typing,
) -> Option<Pattern<'a>> {
    let Makeshift { tree, bindings, result, others } = makeshift;
    let sorts = bindings.iter().map(|&(name, bound)| sort(model, tree.find(name)?, bound, typing));
    let finder = Finder { model, repertoire, sorts: sorts.collect::<Option<_>>()? };
    let ty = typing[&tree.variable];
    let ty = if ty.is_int() { model.pointer } else { ty };
    let made = [result].into_iter().chain(others).filter_map(|outcome| Selection::of(&finder, outcome, ty));
    let (Selection { temps, body }, value) = made.min_by_key(|(selection, _)| length(model, &selection.body))?;
    let gives_value = matches!(value, Term::Temp(_) | Term::Input(_));
    let has_type = tree.types != Types::of(Type::VOID);
    let result = if has_type { value } else { Term::Absent };
    let pattern = model.derived_pattern(tree.clone(), bindings.clone(), temps, body, result);
    (gives_value || !has_type).then_some(Pattern { is_derived: false, ..pattern })
}

/// Adds the macro that a makeshift names, if it is one of the prelude's that the model lacks. Says whether it did.
fn add_macro<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, makeshift: &Makeshift<'a>) -> bool {
    let Outcome::Instruction(record, _) = makeshift.result else { return false };
    if record.layer() != Layer::Prelude || model.instructions.id_of(record).is_some() {
        return false;
    }
    let Ok(instruction) = model.read_instruction(record) else { return false };
    model.instructions.add(record, Ok(instruction), &mut Vec::new());
    let is_made =
        model.instructions.id_of(record).is_some_and(|opcode| macros::link(model, repertoire, opcode).is_ok());
    if !is_made {
        model.instructions.pop();
    }
    is_made
}

/// The prelude's are taken only where they pass their trial. Any other has that with all patterns.
fn make<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, record: Record<'a>) -> Result<()> {
    let makeshift = model.read_makeshift(record)?;
    // One for any address leaves room for one that names a symbol.
    let names_symbol = |tree: &Node<'_>| tree.operands.iter().any(|operand| matches!(operand.shape, Shape::Symbol(_)));
    let mut open = open_typings(model, &makeshift.tree, &|known| names_symbol(known) || !names_symbol(&makeshift.tree));
    if !open.is_empty() && !open.iter().any(|typing| is_in_words(model, typing)) {
        return Err(record.at("Tree").fault("the integers of a `Makeshift` live in the class of pointers"));
    }
    open.retain(|typing| is_in_words(model, typing));
    let homes =
        |typing: &Typing| Vec::from_iter(makeshift.tree.walk().iter().map(|node| model.home(typing[&node.variable])));
    let Some(first) = open.first().cloned() else { return Ok(()) };
    if open.iter().any(|typing| homes(typing) != homes(&first)) {
        return Err(record.at("Tree").fault("each value of a `Makeshift` lives in one class, whatever its type"));
    }
    let has_new_macro = add_macro(model, repertoire, &makeshift);
    let pattern = pattern(model, repertoire, &makeshift, &first);
    if record.layer() == Layer::Prelude {
        open = pattern.as_ref().map_or(Vec::new(), |pattern| tried(model, repertoire.meanings, pattern, open));
    }
    if has_new_macro && open.is_empty() {
        model.instructions.pop();
    }
    let mut pattern =
        pattern.ok_or_else(|| record.at("Result").fault("no instructions do what this pattern asks for"))?;
    pattern.priority = record.at("Priority").int()?;
    pattern.needs = pattern.needs.or(model.needs_of(record)?);
    adopt(model, record, &pattern, open);
    Ok(())
}

pub(super) fn add<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, errors: &mut Vec<Diagnostic>) {
    let (offered, mut asked): (Vec<_>, Vec<_>) =
        model.makeshifts.iter().partition(|record| record.layer() == Layer::Prelude);
    // A description's own come first, unless they need the prelude's.
    asked.retain(|&record| make(model, repertoire, record).is_err());
    // Without meanings, nothing is known of what the registers hold.
    if !repertoire.meanings.instructions.is_empty() {
        offered.into_iter().for_each(|record| _ = make(model, repertoire, record));
    }
    errors.extend(asked.into_iter().filter_map(|record| make(model, repertoire, record).err()));
}
