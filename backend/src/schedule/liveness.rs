//! What is live after each node and at each label.

use super::node::{Kind, Line, Node, Setting, Stretch};
use crate::tables::Places;

/// A round carries liveness over one more backward jump. Past so many, all counts as live at each label, which is safe
/// and keeps the time linear.
const MAX_ROUNDS: usize = 12;

impl Stretch {
    const EMPTY: Self = Self { before: Kind::Mark, reads: Places::NONE, writes: Places::NONE };

    #[inline]
    fn prepend(&mut self, reads: Places, writes: Places) {
        self.reads = (self.reads - writes) | reads;
        self.writes |= writes;
    }
}

impl Line {
    pub fn find_liveness(&mut self, setting: &Setting<'_>) {
        self.live_at.reset(self.uses.len(), Places::NONE);
        self.sum_up();
        if !(0..MAX_ROUNDS).any(|_| self.settles(setting)) {
            self.live_at.iter_mut().for_each(|live| *live |= Places::ALL - setting.table.transient);
            // What is transient never lives long, so this ends at once.
            while !self.settles(setting) {}
        }
        let mut live = setting.always_live;
        for id in self.nodes.ids().rev() {
            self.nodes[id].live = live;
            live = self.live_before(&self.nodes[id]) | setting.always_live;
        }
    }

    /// Finds the stretches, from the last to the first, so that a round need not look at each node.
    fn sum_up(&mut self) {
        self.stretches.clear();
        let mut stretch = Stretch::EMPTY;
        for node in self.nodes.iter().rev() {
            let is_bound = matches!(node.kind, Kind::Label(_) | Kind::Branch(_) | Kind::Jump(_));
            if is_bound {
                self.stretches.push(Stretch { before: node.kind, ..stretch });
                stretch = Stretch::EMPTY;
            } else {
                stretch.prepend(node.needs, if node.kind == Kind::Exit { Places::ALL } else { node.destroys });
            }
            stretch.prepend(node.touch.reads, node.touch.writes);
        }
    }

    /// Makes one round, and says whether that has found all that there is.
    fn settles(&mut self, setting: &Setting<'_>) -> bool {
        let mut is_settled = true;
        let mut live = Places::NONE;
        for stretch in &self.stretches {
            live = (live - stretch.writes) | stretch.reads | setting.always_live;
            match stretch.before {
                Kind::Label(label) => {
                    is_settled &= live - self.live_at[label] == Places::NONE;
                    self.live_at[label] |= live;
                }
                Kind::Branch(label) => live |= self.live_at[label],
                Kind::Jump(label) => live = self.live_at[label],
                _ => {}
            }
        }
        is_settled
    }

    /// What is live once a node has done its own work, on the way that it takes if it jumps.
    #[inline]
    pub fn live_beyond(&self, node: &Node) -> Places {
        match node.kind {
            Kind::Branch(label) | Kind::Jump(label) => self.live_at[label],
            Kind::Exit => node.needs,
            _ => (node.live - node.destroys) | node.needs,
        }
    }

    #[inline]
    pub fn live_before(&self, node: &Node) -> Places {
        let onward = if let Kind::Branch(_) = node.kind { node.live } else { Places::NONE };
        ((self.live_beyond(node) | onward) - node.touch.writes) | node.touch.reads
    }
}
