//! The trees that have a pattern already, and so leave no place for a derived one.

use super::candidates::Candidate;
use crate::claims::Typing;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::operations::Signature;
use crate::model::table::ImmId;
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use rustc_hash::FxHashMap;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::type_set::Types;

/// A tree that has a pattern.
struct Known<'a> {
    tree: Node<'a>,
    displaces: Displaces,
    /// A built-in description makes do with several instructions for it, so one of the description's own is better.
    takes_several: bool,
    needs: FeatureSet,
    layer: Layer,
}

/// What has a pattern so far.
#[derive(Default)]
pub(super) struct Taken<'a> {
    /// By their roots.
    trees: FxHashMap<Shape, Vec<Known<'a>>>,
    /// What a description lowers in a way of its own, with the layer and the needs of each such way.
    lowered: FxHashMap<Signature, Vec<(Layer, FeatureSet)>>,
}

/// All constants share a root.
fn root(tree: &Node<'_>) -> Shape {
    if let Shape::Imm(_) = tree.shape { Shape::Int(0) } else { tree.shape }
}

/// When an immediate of a known tree leaves no place for one of a new tree.
#[derive(Clone, Copy, PartialEq)]
enum Displaces {
    /// An instruction with a narrower immediate is mostly there for being shorter.
    IfEqual,
    IfWider,
    Always,
}

impl Displaces {
    fn holds(self, model: &Model<'_>, known: ImmId, new: ImmId) -> bool {
        let covers = |wide: ImmId, narrow: ImmId| {
            let range = model.imms[narrow].range;
            wide == narrow || model.imms[wide].range.covers(range.min, range.max)
        };
        match self {
            Self::IfEqual => covers(known, new) && covers(new, known),
            Self::IfWider => covers(known, new),
            Self::Always => true,
        }
    }
}

/// Whether `known` has the outline of a tree, and stands for it at some types.
fn serves(model: &Model<'_>, known: &Node<'_>, displaces: Displaces, tree: &Node<'_>, typing: &Typing) -> bool {
    let in_order = |operands: &mut dyn Iterator<Item = &Node<'_>>| {
        known.operands.iter().zip(operands).all(|(known, own)| serves(model, known, displaces, own, typing))
    };
    known.types.contains(typing[&tree.variable])
        && match (known.shape, tree.shape) {
            (Shape::Op(op), Shape::Op(own)) if op == own => {
                in_order(&mut tree.operands.iter())
                    || model.operations[op].commutative && in_order(&mut tree.operands.iter().rev())
            }
            (Shape::Value, Shape::Address(_)) => true,
            (Shape::Address(mode), Shape::Address(own)) => {
                // As with immediates, a mode that takes only some addresses is there for doing them better.
                let leaves_place = displaces == Displaces::IfEqual && !model.modes[own].is_total();
                mode == own || model.modes[mode].is_total() && !leaves_place
            }
            (Shape::Imm(imm), Shape::Imm(own)) => displaces.holds(model, imm, own),
            (known, own) => known == own,
        }
}

impl<'a> Taken<'a> {
    pub fn by_description(model: &Model<'a>) -> Self {
        let mut taken = Self::default();
        for (id, pattern) in model.patterns.iter() {
            let steps = instructions_of(&pattern.body)
                .map(|(opcode, _)| 1 + usize::from(model.instructions[opcode].is_macro()));
            let layer = model.patterns.record(id).layer();
            let takes_several = layer != Layer::Own && steps.sum::<usize>() > 1;
            if !pattern.tree.repeats_a_name() {
                let known = Known {
                    tree: pattern.tree.clone(),
                    displaces: Displaces::IfWider,
                    takes_several,
                    needs: pattern.needs,
                    layer,
                };
                taken.trees.entry(root(&pattern.tree)).or_default().push(known);
            }
        }
        for (id, lowering) in model.lowerings.iter() {
            let record = model.lowerings.record(id);
            let layer = if record.is_in_prelude() { Layer::Prelude } else { record.layer() };
            for &signature in &lowering.signatures {
                taken.lowered.entry(signature).or_default().push((layer, lowering.needs));
            }
        }
        taken
    }

    pub fn leaves_no_place(&self, model: &Model<'_>, candidate: &Candidate<'_>, typing: &Typing) -> bool {
        let tree = &candidate.pattern.tree;
        let layer = model.instructions.record(candidate.opcode).layer();
        // What needs a further feature is there to do better than what does not. But a description may be older
        // than the features of a built-in one's baseline.
        let own = candidate.pattern.needs;
        let given: FeatureSet = typing.values().map(|&ty| model.needs_of_type(ty)).collect();
        let competes = |by: Layer, needs: FeatureSet| {
            let given = if by == layer { given } else { given.or(model.features.baseline) };
            own.or(given).has_all(needs) && needs.or(given).has_all(own)
        };
        let is_lowered = match (tree.shape, tree.operands.first()) {
            (Shape::Op(op), Some(first)) if tree.operands.iter().all(|operand| operand.shape == Shape::Value) => {
                let signature = Signature { op, result: typing[&tree.variable], operand: typing[&first.variable] };
                self.lowered
                    .get(&signature)
                    .into_iter()
                    .flatten()
                    .any(|&(by, needs)| by >= layer && competes(by, needs))
            }
            _ => false,
        };
        // An instruction that is wider than the types gets a tree only if none like it has been derived.
        let is_wider = candidate.is_wider_than(typing);
        let displaces = |own| if is_wider && own == Displaces::IfEqual { Displaces::Always } else { own };
        let rivals = self.trees.get(&root(tree)).into_iter().flatten();
        let mut rivals =
            rivals.filter(|known| competes(known.layer, known.needs) && (!known.takes_several || layer != Layer::Own));
        is_lowered || rivals.any(|known| serves(model, &known.tree, displaces(known.displaces), tree, typing))
    }

    pub fn add(&mut self, tree: &Node<'a>, needs: FeatureSet, layer: Layer, typing: &Typing) {
        fn at<'a>(node: &Node<'a>, typing: &Typing) -> Node<'a> {
            let operands = node.operands.iter().map(|operand| at(operand, typing)).collect();
            Node { types: Types::of(typing[&node.variable]), operands, ..*node }
        }
        let known = Known { tree: at(tree, typing), displaces: Displaces::IfEqual, takes_several: false, needs, layer };
        self.trees.entry(root(tree)).or_default().push(known);
    }
}
