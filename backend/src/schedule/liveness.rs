//! What is live after each node and at each label.

use super::node::{Kind, Line, Node, Setting};
use crate::tables::Places;

/// A round carries liveness over one more backward jump. Past so many, all counts as live at each label, which is safe
/// and keeps the time linear.
const MAX_ROUNDS: usize = 12;

impl Line {
    pub fn find_liveness(&mut self, setting: &Setting<'_>) {
        self.live_at.reset(self.uses.len(), Places::NONE);
        if !(0..MAX_ROUNDS).any(|_| self.settles(setting)) {
            self.live_at.iter_mut().for_each(|live| *live |= Places::ALL - setting.table.transient);
            // What is transient never lives long, so this ends at once.
            while !self.settles(setting) {}
        }
    }

    /// Makes one round, and says whether that has found all that there is.
    fn settles(&mut self, setting: &Setting<'_>) -> bool {
        let mut is_settled = true;
        let mut live = setting.always_live;
        for id in self.nodes.ids().rev() {
            self.nodes[id].live = live;
            if let Kind::Label(label) = self.nodes[id].kind {
                is_settled &= live - self.live_at[label] == Places::NONE;
                self.live_at[label] |= live;
            }
            live = self.live_before(&self.nodes[id]) | setting.always_live;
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
