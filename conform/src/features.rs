//! The features that a test's functions get, so that it reaches what needs them.

use tablesmith_backend::tables::tree::Tree;
use tablesmith_backend::tables::{FeatureSet, LoweringRule, Opcode, Pattern, Statement, Tables, Type};

/// Macros are followed so deep in search of an instruction that has a replacement.
const MACRO_DEPTH: u32 = 2;

/// Every feature that a function can ask for.
pub fn all(target: &Tables) -> FeatureSet {
    let named = target.optional.features.iter().filter(|feature| !feature.name.is_empty());
    named.map(|feature| feature.implies).collect()
}

/// The lines that let an assembler take every instruction.
pub fn preamble(target: &Tables) -> &'static [&'static str] {
    target.with_features(all(target)).machine.object.preamble
}

/// The baseline, with what makes the types of a tree legal.
fn for_types(target: &Tables, tree: &Tree) -> FeatureSet {
    let nodes = tree.walk();
    let homes = target.optional.homes.iter().filter(|(_, ty, _)| nodes.iter().any(|node| node.ty == *ty));
    target.features.or(homes.map(|&(needs, ..)| needs).collect())
}

pub(crate) fn for_pattern(target: &Tables, pattern: &Pattern, tree: &Tree) -> FeatureSet {
    for_types(target, tree).or(pattern.needs)
}

/// Features with which a rule serves a tree, if there are any that keep the baseline's registers. Without those, a
/// call would not pass floats as the library takes them.
pub(crate) fn for_lowering(target: &Tables, rule: &LoweringRule, tree: &Tree) -> Option<FeatureSet> {
    let operand = tree.operands.first().map_or(Type::VOID, |first| first.ty);
    let of_registers: FeatureSet = target.optional.homes.iter().map(|&(needs, ..)| needs).collect();
    let kept = target.features.and(of_registers.or(target.optional.short_forms));
    let is_used = |&features: &FeatureSet| {
        let view = target.with_features(features);
        let chosen = view.lowering_rule(rule.op, tree.ty, operand);
        !view.legality.allows(rule.op, tree.ty, operand) && chosen.is_some_and(|chosen| std::ptr::eq(chosen, rule))
    };
    [target.features, kept].map(|start| start.or(rule.needs)).into_iter().find(is_used)
}

/// What the replacements of some instructions need.
pub(crate) fn for_replacements(target: &Tables, body: &[Statement<'_>]) -> FeatureSet {
    fn search(target: &Tables, body: &[Statement<'_>], depth: u32) -> FeatureSet {
        let of_opcode = |opcode: Opcode| {
            let own = target.optional.replacements.iter().filter(|(_, old, _)| *old == opcode).map(|each| each.0);
            let cases = target.instruction(opcode).expansions.iter().filter(|_| depth > 0);
            own.chain(cases.map(|case| search(target, case.body, depth - 1))).collect::<FeatureSet>()
        };
        let opcodes =
            body.iter().filter_map(|line| if let Statement::Inst(opcode, _) = *line { Some(opcode) } else { None });
        opcodes.map(of_opcode).collect()
    }
    search(target, body, MACRO_DEPTH)
}
