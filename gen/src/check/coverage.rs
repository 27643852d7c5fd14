//! Proves that every operation of the core IR, at every legal type, ends in patterns.

use super::lowering::Solver;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::operations::Signature;
use crate::model::table::{LoweringId, OpId};
use crate::model::tree::{Node, Shape};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use tablesmith_isa::op::Op;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

#[derive(Default)]
pub(crate) struct Coverage {
    /// What patterns without conditions cover.
    pub legal: BTreeSet<Signature>,
    pub lowered: BTreeMap<Signature, LoweringId>,
    /// The kinds of symbol that have patterns, as `Symbol.Ways` has them.
    pub symbol_ways: u8,
}

/// The operations that others are expanded into, and that are therefore asked for first.
const BASIC: [&str; 19] = [
    "call", "brcond", "load", "store", "add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "icmp_ult", "icmp_slt",
    "trunc", "zext", "sext", "fcmp_oeq", "fcmp_olt",
];

/// What is missing, and the tree of a pattern that would supply it.
struct Hole(String, String);

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Coverage {
    let (legal, mut holes) = (legal_signatures(model), Vec::new());
    let symbol_ways = leaf_holes(model, &mut holes);
    let mut solver = Solver::new(model, &legal);
    solver.choose_all();
    errors.extend(model.lowerings.ids().filter_map(|id| dead_end(model, &solver, id)));
    let lowered = solver.chosen.iter().filter_map(|(&signature, way)| Some((signature, way.0?))).collect();
    operation_holes(model, &mut solver, &mut holes);
    let skeleton = |Hole(_, tree): &Hole| format!("def : Pat<{tree}, (...)>;");
    if !model.target.at("Incomplete").flag() && !holes.is_empty() {
        let more = if holes.len() > 1 { format!(", and {} more", holes.len() - 1) } else { String::new() };
        let fault = model.target.fault(format!("no pattern, expansion or library call covers {}{more}", holes[0].0));
        let lines: Vec<_> = holes.iter().map(|hole| format!("{}  // {}", skeleton(hole), hole.0)).collect();
        errors.push(fault.help(format!("fill in these, or set `Incomplete` for now\n{}", lines.join("\n"))));
    } else if !holes.is_empty() {
        let next: Vec<_> = holes.iter().take(8).map(skeleton).collect();
        let warning = model
            .target
            .at("Incomplete")
            .fault(format!("this target is incomplete: {} patterns are missing", holes.len()));
        warnings.push(warning.help(format!("the next to fill in are\n{}", next.join("\n"))));
    }
    Coverage { legal, lowered, symbol_ways }
}

/// The constants that the last operand of an operation may be, if it is always one.
fn constants(model: &Model<'_>, op: OpId, ty: Type) -> Option<std::ops::Range<i64>> {
    match model.operations[op].op {
        Op::Extractelement | Op::Insertelement => Some(0..ty.lanes()?.into()),
        Op::LanesShl | Op::LanesLshr | Op::LanesAshr => Some(1..ty.element().bits().into()),
        _ => None,
    }
}

fn accepts(model: &Model<'_>, node: &Node<'_>, constant: Option<i64>) -> bool {
    match (node.shape, constant) {
        (Shape::Value, _) => true,
        (Shape::Address(mode), _) => model.modes[mode].is_total(),
        (Shape::Int(own), Some(value)) => own == value,
        (Shape::Imm(imm), Some(value)) => model.imms[imm].accepts(value),
        _ => false,
    }
}

fn legal_signatures(model: &Model<'_>) -> BTreeSet<Signature> {
    let mut shallow = BTreeMap::<OpId, Vec<&Node<'_>>>::new();
    for tree in model.patterns.iter().map(|(_, pattern)| &pattern.tree) {
        let names: Vec<_> = tree.operands.iter().filter_map(|operand| operand.name).collect();
        if let Shape::Op(op) = tree.shape
            && names.iter().collect::<BTreeSet<_>>().len() == names.len()
        {
            shallow.entry(op).or_default().push(tree);
        }
    }
    let mut legal = BTreeSet::new();
    for (op, trees) in shallow {
        for typing in model.operations[op].scheme.typings() {
            let covers = |constant: Option<i64>| {
                trees.iter().any(|tree| {
                    let takes = |(index, operand): (usize, &Node<'_>)| {
                        accepts(model, operand, constant.filter(|_| index + 1 == tree.operands.len()))
                    };
                    [*tree].into_iter().chain(&tree.operands).zip(&typing).all(|(node, &ty)| node.types.contains(ty))
                        && tree.operands.iter().enumerate().all(takes)
                })
            };
            let signature = Signature::of(op, &typing);
            if constants(model, op, signature.operand).map_or_else(|| covers(None), |all| all.map(Some).all(covers)) {
                legal.insert(signature);
            }
        }
    }
    legal
}

/// Finds the constants and symbols that nothing makes. Returns the kinds of symbol that something does.
fn leaf_holes(model: &Model<'_>, holes: &mut Vec<Hole>) -> u8 {
    let trees = || model.patterns.iter().map(|(_, pattern)| &pattern.tree);
    for ty in model.legal.iter() {
        let of_type = || trees().filter(|tree| tree.types.contains(ty) && tree.operands.is_empty());
        let is_total = |tree: &Node<'_>| {
            tree.shape == Shape::Pooled
                || ty.bits() <= 64 && matches!(tree.shape, Shape::Imm(imm) if model.imms[imm].covers(ty))
        };
        if !(of_type().any(is_total)
            || ty == Type::I1
                && [0, 1].into_iter().all(|value| of_type().any(|tree| accepts(model, tree, Some(value)))))
        {
            let held = |&value: &i64| of_type().any(|tree| accepts(model, tree, Some(value)));
            let example =
                crate::model::terms::edge_values().map(|value| ty.normalize(value)).find(|value| !held(value));
            let what = example.filter(|_| ty.is_int()).map_or_else(
                || format!("every {} constant", ty.name()),
                |value| format!("the {} constant {value}", ty.name()),
            );
            holes.push(Hole(what, format!("({} {}:$c)", ty.name(), if ty.is_int() { "imm" } else { "pooled" })));
        }
    }
    let ways_of = |node: &Node<'_>| if let Shape::Symbol(ways) = node.shape { ways } else { 0 };
    const DYNAMIC_TLS: u8 = 32;
    let ways =
        trees().fold(0, |all, tree| all | ways_of(tree) | tree.operands.first().map_or(0, ways_of) & DYNAMIC_TLS);
    let missing = [(1, "local"), (2, "preemptible"), (4, "weak")].into_iter().filter(|kind| ways & kind.0 == 0);
    holes.extend(missing.map(|(_, kind)| Hole(format!("the address of a {kind} symbol"), format!("(iptr {kind}:$s)"))));
    ways
}

fn describe(model: &Model<'_>, Signature { op, result, operand }: Signature) -> String {
    let name = model.operations.name(op);
    match (result, operand) {
        (Type::VOID, _) if name != "store" => format!("`{name}`"),
        _ if matches!(name, "select" | "load") => format!("`{name}` of {}", result.name()),
        _ if model.operations[op].scheme.variables[1] == Types::of(Type::VOID) => {
            format!("`{name}` of {}", operand.name())
        }
        _ => format!("`{name}` from {} to {}", operand.name(), result.name()),
    }
}

/// Lists few holes that, once filled, leave none: each is assumed filled before the next is sought.
fn operation_holes(model: &Model<'_>, solver: &mut Solver<'_, '_>, holes: &mut Vec<Hole>) {
    let is_wanted =
        |ty: &Type| !ty.is_vector() && (model.legal.contains(*ty) || matches!(*ty, Type::VOID | Type::BLOCK));
    let required = model.operations.iter().filter(|(_, operation)| !operation.optional);
    let mut wanted: Vec<_> = required
        .flat_map(|(op, operation)| {
            operation.scheme.typings().filter(|typing| typing.iter().all(is_wanted)).map(move |typing| (op, typing))
        })
        .collect();
    wanted.sort_by_cached_key(|(op, typing)| {
        let rank = BASIC.iter().position(|&name| name == model.operations.name(*op)).unwrap_or(BASIC.len());
        (rank, typing.iter().map(|ty| (ty.bits() > model.pointer.bits(), Reverse(ty.bits()))).collect::<Vec<_>>())
    });
    for (op, typing) in wanted {
        let signature = Signature::of(op, &typing);
        if !solver.solvable.contains(&signature) {
            let operands: Vec<_> =
                typing[1..].iter().zip('a'..).map(|(ty, name)| format!(" {}:${name}", ty.name())).collect();
            let tree = format!("({}{})", model.operations.name(op), operands.join(","));
            let is_open = signature.result != Type::VOID && !typing[1..].contains(&signature.result)
                || model.operations[op].op == Op::Load;
            holes.push(Hole(
                describe(model, signature),
                if is_open { format!("({} {tree})", signature.result.name()) } else { tree },
            ));
            solver.assume(signature);
        }
    }
}

/// The fault of an expansion of the description's own that is needed, but leads back to itself.
fn dead_end(model: &Model<'_>, solver: &Solver<'_, '_>, id: LoweringId) -> Option<Diagnostic> {
    let record = model.lowerings.record(id);
    if record.is_in_prelude() || solver.chosen.values().any(|way| way.0 == Some(id)) {
        return None;
    }
    let ways = |signature: &Signature| solver.candidates.get(signature).into_iter().flatten();
    let (start, own) = model.lowerings[id]
        .signatures
        .iter()
        .find_map(|start| Some((*start, ways(start).find(|way| way.lowering == Some(id))?)))?;
    let mut paths: std::collections::VecDeque<_> = own.needs.iter().map(|&need| vec![start, need]).collect();
    let mut seen = BTreeSet::new();
    while let Some(path) = paths.pop_front() {
        let last = path[path.len() - 1];
        if last == start {
            let chain: Vec<_> = path.into_iter().map(|signature| describe(model, signature)).collect();
            return Some(
                record
                    .fault(format!("this expansion is in a cycle: {}", chain.join(", then ")))
                    .help("one of these needs a pattern"),
            );
        }
        let onward = seen.insert(last).then(|| ways(&last).flat_map(|way| &way.needs));
        paths.extend(onward.into_iter().flatten().map(|&need| [&path[..], &[need]].concat()));
    }
    None
}
