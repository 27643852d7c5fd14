//! An index of trees, which finds those that may overlap with another without a look at all of them.

use crate::model::Model;
use crate::model::table::OpId;
use crate::model::tree::{Node, Shape};
use std::collections::BTreeMap;

/// A trie over the nodes of trees, each before its operands.
#[derive(Default)]
pub(super) struct Rivals {
    /// The trees that end here.
    trees: Vec<usize>,
    operations: BTreeMap<OpId, Rivals>,
    /// By the bits that the width of a range takes, and then by its least member.
    ranges: BTreeMap<u32, BTreeMap<i64, Rivals>>,
    /// For a leaf that the index takes to match anything.
    others: Option<Box<Rivals>>,
}

fn range(model: &Model<'_>, shape: Shape) -> Option<(i64, i64)> {
    match shape {
        Shape::Int(value) => Some((value, value)),
        Shape::Imm(imm) => Some((model.imms[imm].range.min, model.imms[imm].range.max)),
        _ => None,
    }
}

impl Rivals {
    pub fn insert(&mut self, model: &Model<'_>, tree: &Node<'_>, number: usize) {
        let end = tree.walk().into_iter().fold(self, |trie, node| match (node.shape, range(model, node.shape)) {
            (Shape::Op(op), _) => trie.operations.entry(op).or_default(),
            (_, Some((min, max))) => {
                trie.ranges.entry(u64::BITS - max.abs_diff(min).leading_zeros()).or_default().entry(min).or_default()
            }
            _ => trie.others.get_or_insert_default(),
        });
        end.trees.push(number);
    }

    /// The numbers, in order, of all trees that overlap with this one, and of a few that do not.
    pub fn of(&self, model: &Model<'_>, tree: &Node<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        self.search(model, &mut vec![Some(tree)], &mut found);
        found.sort_unstable();
        found
    }

    /// `pending` has the subtrees that are left, the next one last. `None` matches anything.
    fn search(&self, model: &Model<'_>, pending: &mut Vec<Option<&Node<'_>>>, found: &mut Vec<usize>) {
        let Some(next) = pending.pop() else { return found.extend(&self.trees) };
        let rest = pending.len();
        let bounds = next.and_then(|node| range(model, node.shape));
        if let Some(others) = &self.others {
            others.search(model, pending, found);
        }
        if let Some(Node { shape: Shape::Op(op), operands, .. }) = next {
            pending.extend(operands.iter().rev().map(Some));
            if let Some(trie) = self.operations.get(op) {
                trie.search(model, pending, found);
            }
        } else {
            let (min, max) = bounds.unwrap_or((i64::MIN, i64::MAX));
            for (&bits, starts) in &self.ranges {
                let widest = u64::MAX.unbounded_shr(u64::BITS - bits);
                // A range that starts further below than its width cannot reach this one.
                for (_, trie) in starts.range(min.saturating_sub_unsigned(widest)..=max) {
                    trie.search(model, pending, found);
                }
            }
            for (&op, trie) in self.operations.iter().filter(|_| bounds.is_none()) {
                pending.resize(rest + model.operations[op].scheme.operands.len(), None);
                trie.search(model, pending, found);
            }
        }
        pending.truncate(rest);
        pending.push(next);
    }
}
