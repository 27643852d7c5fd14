//! Proves that every operation of the core IR, at every legal type and with any features, ends in patterns.

use super::advice::{self, Advice};
use super::configurations::{self, Legal, Rules};
use super::lowering::Solver;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::operations::Signature;
use crate::model::patterns::Pattern;
use crate::model::table::{LoweringId, OpId};
use crate::model::tree::{Node, Shape};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::op::Op;
use tablesmith_isa::reach::{self, Reach};
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

#[derive(Default)]
pub(crate) struct Coverage {
    /// What patterns without conditions cover in the baseline.
    pub legal: BTreeSet<Signature>,
    /// The expansion or library call that is chosen for each of the others. The engine splits what has none.
    pub lowered: BTreeMap<Signature, LoweringId>,
    /// The same two for any features.
    pub legal_by_needs: Legal,
    pub rules: Rules,
    /// The kinds of symbol that have patterns, as `Symbol.Ways` has them.
    pub symbol_ways: u8,
}

/// The operations that others are expanded into, and that are therefore asked for first.
#[rustfmt::skip]
const BASIC: &[Op] = &[
    Op::Call, Op::Brcond, Op::Load, Op::Store, Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Lshr, Op::Ashr,
    Op::IcmpUlt, Op::IcmpSlt, Op::Trunc, Op::Zext, Op::Sext, Op::FcmpOeq, Op::FcmpOlt,
];

/// How many holes the warning about an incomplete target lists. It shows at every build, so it is kept short.
const NEXT_HOLES: usize = 8;

/// Something that a target lacks.
struct Hole {
    what: String,
    /// The tree of a pattern that would supply it.
    tree: String,
    /// The usual way to supply it.
    advice: Advice,
}

impl Hole {
    fn skeleton(&self) -> String {
        format!("def : Pat<{}, (...)>;", self.tree)
    }
}

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Coverage {
    let baseline = model.features.baseline;
    let legal_by_needs = legal_signatures(model);
    let configurations = configurations::all(model, &legal_by_needs);
    let usual = configurations.iter().rposition(|&features| baseline.has_all(features));
    let mut rules = Rules::default();
    let mut dead_ends = Vec::new();
    let mut lacking = None;
    for (index, &features) in configurations.iter().enumerate() {
        let mut solver = Solver::new(model, features, &configurations::legal_with(&legal_by_needs, features));
        rules.add(features, &solver.choose_all());
        if Some(index) == usual {
            dead_ends.extend(model.lowerings.ids().map(|id| (id, dead_end(model, &solver, id))));
        }
        // The baseline's holes are the ones to fill first.
        if lacking.is_none() || Some(index) == usual {
            let holes = holes(model, features, &mut solver);
            let condition = if Some(index) == usual { String::new() } else { condition(model, features) };
            lacking = (!holes.is_empty()).then_some((holes, condition)).or(lacking);
        }
    }
    let used: BTreeSet<_> = rules.uses().into_iter().map(|(_, id)| id).collect();
    errors.extend(dead_ends.into_iter().filter(|(id, _)| !used.contains(id)).filter_map(|(_, fault)| fault));
    match (lacking, model.target.at("Incomplete").flag()) {
        (Some((holes, _)), true) => warnings.push(incomplete(model, &holes)),
        (Some((holes, condition)), false) => errors.push(uncovered(model, &holes, &condition)),
        (None, true) => {
            let warning = model.target.at("Incomplete").fault("no pattern is missing any more");
            warnings.push(warning.help("next, delete this line, and run `tablesmith prove` and `conform`"));
        }
        (None, false) => {}
    }
    let legal = configurations::legal_with(&legal_by_needs, baseline);
    let lowered = rules.chosen_with(baseline).filter(|(signature, _)| !legal.contains(signature)).collect();
    Coverage { legal, lowered, legal_by_needs, rules, symbol_ways: covered_symbols(model, FeatureSet::NONE).0 }
}

fn holes(model: &Model<'_>, features: FeatureSet, solver: &mut Solver<'_, '_>) -> Vec<Hole> {
    let types = model.legal_with(features);
    let mut holes: Vec<_> = types.iter().filter_map(|ty| constant_hole(model, features, ty)).collect();
    holes.extend(symbol_holes(covered_symbols(model, features)));
    holes.extend(operation_holes(model, types, solver));
    holes
}

/// Which functions have a hole, for a message.
fn condition(model: &Model<'_>, features: FeatureSet) -> String {
    match features.is_empty() {
        true => format!(" in a function without {}", model.features.show(model.features.baseline)),
        false => format!(" in a function with only {}", model.features.show(features)),
    }
}

/// The trees of the patterns that a function with some features has.
fn trees<'m, 'a>(model: &'m Model<'a>, features: FeatureSet) -> impl Iterator<Item = &'m Node<'a>> {
    let patterns = model.patterns.as_slice().iter();
    patterns.filter(move |pattern| features.has_all(pattern.needs)).map(|pattern| &pattern.tree)
}

fn uncovered(model: &Model<'_>, holes: &[Hole], condition: &str) -> Diagnostic {
    let more = if holes.len() > 1 { format!(", and {} more", holes.len() - 1) } else { String::new() };
    let what = &holes[0].what;
    let fault = model.target.fault(format!("no pattern, expansion or library call covers {what}{condition}{more}"));
    let lines: Vec<_> = holes.iter().map(|hole| format!("{}  // {}", hole.skeleton(), hole.what)).collect();
    fault.help(format!("fill in these, or set `Incomplete` for now\n{}", lines.join("\n")))
}

fn incomplete(model: &Model<'_>, holes: &[Hole]) -> Diagnostic {
    let next: Vec<_> = holes.iter().take(NEXT_HOLES).map(Hole::skeleton).collect();
    let first = holes.iter().map(|hole| &hole.advice).min_by_key(|advice| advice.stage);
    let help = format!("next, {}. Or fill in these\n{}", first.map_or("", |advice| &advice.text), next.join("\n"));
    let message = format!("this target is incomplete: {} patterns are missing", holes.len());
    model.target.at("Incomplete").fault(message).help(help)
}

/// The constants that the last operand of an operation may be, if it is always one.
fn constants(model: &Model<'_>, op: OpId, ty: Type) -> Option<Range<i64>> {
    match model.operations[op].op {
        Op::Extractelement | Op::Insertelement => Some(0..ty.lanes()?.into()),
        Op::LanesShl | Op::LanesLshr | Op::LanesAshr => Some(1..ty.element().bits().into()),
        Op::Slide => Some(1..Type::V16I8.bytes().into()),
        Op::BlendLanes => Some(0..1 << ty.lanes()?),
        _ => None,
    }
}

/// Whether a leaf of a pattern matches a constant, or for `None` any value at all.
fn accepts(model: &Model<'_>, node: &Node<'_>, constant: Option<i64>) -> bool {
    match (node.shape, constant) {
        (Shape::Value, _) => true,
        (Shape::Address(mode), _) => model.modes[mode].is_total(),
        (Shape::Int(own), Some(value)) => own == value,
        (Shape::Imm(imm), Some(value)) => model.imms[imm].accepts(value),
        _ => false,
    }
}

/// Whether a pattern matches its operation at these types, whatever the operands are, given that the last is `constant`.
fn covers(model: &Model<'_>, tree: &Node<'_>, typing: &[Type], constant: Option<i64>) -> bool {
    let takes = |(index, operand): (usize, &Node<'_>)| {
        accepts(model, operand, constant.filter(|_| index + 1 == tree.operands.len()))
    };
    let nodes = std::iter::once(tree).chain(&tree.operands);
    nodes.zip(typing).all(|(node, &ty)| node.types.contains(ty)) && tree.operands.iter().enumerate().all(takes)
}

fn legal_signatures(model: &Model<'_>) -> Legal {
    let mut by_root = BTreeMap::<OpId, Vec<(FeatureSet, &Node<'_>)>>::new();
    for Pattern { tree, needs, .. } in model.patterns.as_slice() {
        // A name that stands twice is a condition: that both operands are the same.
        let names: Vec<_> = tree.operands.iter().filter_map(|operand| operand.name).collect();
        if let Shape::Op(op) = tree.shape
            && names.iter().collect::<BTreeSet<_>>().len() == names.len()
        {
            by_root.entry(op).or_default().push((*needs, tree));
        }
    }
    let mut legal = Legal::new();
    for (op, trees) in by_root {
        let mut sets: Vec<_> = trees.iter().map(|&(needs, _)| needs).collect();
        sets.sort_by_key(|&needs| (needs.len(), needs));
        sets.dedup();
        for typing in model.operations[op].scheme.typings() {
            let signature = Signature::of(op, &typing);
            let mut enough = Vec::<FeatureSet>::new();
            for &features in &sets {
                let available = || trees.iter().filter(|(needs, _)| features.has_all(*needs));
                let is_covered = |constant| available().any(|(_, tree)| covers(model, tree, &typing, constant));
                let is_legal = || match constants(model, op, signature.operand) {
                    Some(all) => all.map(Some).all(is_covered),
                    None => is_covered(None),
                };
                if !enough.iter().any(|&fewer| features.has_all(fewer)) && is_legal() {
                    enough.push(features);
                    let of_types = typing.iter().map(|&ty| model.needs_of_type(ty)).collect();
                    legal.entry(features.or(of_types)).or_default().insert(signature);
                }
            }
        }
    }
    legal
}

/// The hole that there is unless patterns make every constant of a type.
fn constant_hole(model: &Model<'_>, features: FeatureSet, ty: Type) -> Option<Hole> {
    let trees = trees(model, features);
    let leaves: Vec<_> = trees.filter(|tree| tree.types.contains(ty) && tree.operands.is_empty()).collect();
    let makes_all = |tree: &&Node<'_>| match tree.shape {
        Shape::Pooled => true,
        Shape::Imm(imm) => ty.bits() <= i64::BITS && model.imms[imm].covers(ty),
        _ => false,
    };
    let is_made = |value: i64| leaves.iter().any(|tree| accepts(model, tree, Some(value)));
    if leaves.iter().any(makes_all) || ty == Type::I1 && is_made(0) && is_made(1) {
        return None;
    }
    let name = ty.name();
    let what = match edge_values().map(|value| ty.normalize(value)).find(|&value| !is_made(value)) {
        Some(example) if ty.is_int() => format!("the {name} constant {example}"),
        _ => format!("every {name} constant"),
    };
    let tree = format!("({name} {}:$c)", if ty.is_int() { "imm" } else { "pooled" });
    Some(Hole { what, tree, advice: advice::for_constants(ty) })
}

/// The kinds of symbol whose addresses patterns make.
fn covered_symbols(model: &Model<'_>, features: FeatureSet) -> Reach {
    let reach = |node: &Node<'_>| if let Shape::Symbol(ways) = node.shape { Reach(ways) } else { Reach::NONE };
    let mut covered = Reach::NONE;
    for tree in trees(model, features) {
        covered = covered.or(reach(tree));
        // The address of this kind is what a call of it returns.
        if let Some(callee) = tree.operands.first() {
            covered = covered.or(reach(callee).and(Reach::DYNAMIC_TLS));
        }
    }
    covered
}

/// A target may do without thread-local variables, but must make the address of any other symbol.
fn symbol_holes(covered: Reach) -> impl Iterator<Item = Hole> {
    let required = [Reach::LOCAL, Reach::PREEMPTIBLE, Reach::WEAK];
    let missing =
        reach::DEFINED.iter().filter(move |kind| required.contains(&kind.reach) && !covered.meets(kind.reach));
    missing.map(|kind| Hole {
        what: format!("the address of a {} symbol", kind.name),
        tree: format!("(iptr {}:$s)", kind.name),
        advice: advice::for_symbols(),
    })
}

/// An operation with the types that tell it from its kin, for a message.
fn describe(model: &Model<'_>, Signature { op, result, operand }: Signature) -> String {
    let name = model.operations.name(op);
    let operation = &model.operations[op];
    if result == Type::VOID && operation.op != Op::Store {
        format!("`{name}`")
    } else if matches!(operation.op, Op::Select | Op::Load) {
        format!("`{name}` of {}", result.name())
    } else if operation.scheme.variables[1] == Types::of(Type::VOID) {
        format!("`{name}` of {}", operand.name())
    } else {
        format!("`{name}` from {} to {}", operand.name(), result.name())
    }
}

/// Lists few holes that, once filled, leave none: each is assumed filled before the next is sought.
fn operation_holes(model: &Model<'_>, legal: Types, solver: &mut Solver<'_, '_>) -> Vec<Hole> {
    let is_wanted = |&ty: &Type| !ty.is_vector() && (legal.contains(ty) || matches!(ty, Type::VOID | Type::BLOCK));
    let mut wanted = Vec::new();
    for (op, operation) in model.operations.iter().filter(|(_, operation)| !operation.optional) {
        let typings = operation.scheme.typings().filter(|typing| typing.iter().all(is_wanted));
        wanted.extend(typings.map(|typing| (op, typing)));
    }
    let is_half = |op: Op| matches!(op, Op::LowHalf | Op::HighHalf | Op::JoinHalves);
    for (op, operation) in model.operations.iter().filter(|(_, operation)| is_half(operation.op)) {
        let typings = operation.scheme.typings().filter(|typing| typing.iter().all(|&ty| legal.contains(ty)));
        wanted.extend(typings.map(|typing| (op, typing)));
    }
    // The width of pointers comes first and then narrower ones, since those can often be widened to it.
    wanted.sort_by_cached_key(|(op, typing)| {
        let rank = BASIC.iter().position(|&basic| basic == model.operations[*op].op).unwrap_or(BASIC.len());
        (rank, typing.iter().map(|ty| (ty.bits() > model.pointer.bits(), Reverse(ty.bits()))).collect::<Vec<_>>())
    });
    let mut holes = Vec::new();
    for (op, typing) in wanted {
        let signature = Signature::of(op, &typing);
        if !solver.solvable.contains(&signature) {
            let what = describe(model, signature);
            let own = model.operations[op].op;
            let advice =
                advice::for_operation(own, if own == Op::Load { signature.result } else { signature.operand }, &what);
            holes.push(Hole { what, tree: plain_tree(model, op, &typing), advice });
            solver.assume(signature);
        }
    }
    holes
}

/// The tree that matches an operation at these types, with the result's spelt only if the operands leave it open.
fn plain_tree(model: &Model<'_>, op: OpId, typing: &[Type]) -> String {
    let result = typing[0];
    let operands = &typing[1..];
    let named: Vec<_> = operands.iter().zip('a'..).map(|(ty, name)| format!(" {}:${name}", ty.name())).collect();
    let tree = format!("({}{})", model.operations.name(op), named.join(","));
    let is_open = result != Type::VOID && !operands.contains(&result) || model.operations[op].op == Op::Load;
    if is_open { format!("({} {tree})", result.name()) } else { tree }
}

/// The fault of a lowering that was never chosen, if it is the description's own and leads back to itself.
fn dead_end(model: &Model<'_>, solver: &Solver<'_, '_>, id: LoweringId) -> Option<Diagnostic> {
    let record = model.lowerings.record(id);
    if record.is_in_prelude() {
        return None;
    }
    let ways = |signature: &Signature| solver.candidates.get(signature).into_iter().flatten();
    let (start, own) = model.lowerings[id]
        .signatures
        .iter()
        .find_map(|start| Some((*start, ways(start).find(|way| way.lowering == Some(id))?)))?;
    // Breadth first, so that the message has the shortest cycle.
    let mut paths: VecDeque<_> = own.needs.iter().map(|&need| vec![start, need]).collect();
    let mut seen = BTreeSet::new();
    while let Some(path) = paths.pop_front() {
        let last = path[path.len() - 1];
        if last == start {
            let chain: Vec<_> = path.into_iter().map(|signature| describe(model, signature)).collect();
            let fault = record.fault(format!("this expansion is in a cycle: {}", chain.join(", then ")));
            return Some(fault.help("one of these needs a pattern"));
        }
        if seen.insert(last) {
            let onward = ways(&last).flat_map(|way| &way.needs);
            paths.extend(onward.map(|&need| [&path[..], &[need]].concat()));
        }
    }
    None
}
