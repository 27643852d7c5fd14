//! What is live after each node and at each label.

use super::mask::Mask;
use super::node::{Beyond, Kind, Line, Node, NodeId, Stretch};
use super::setting::Setting;

/// A round carries liveness over one more backward jump. Past so many, all counts as live at each label, which is safe
/// and keeps the time linear.
const MAX_ROUNDS: usize = 12;

impl Stretch {
    const EMPTY: Self = Self { before: Kind::Mark, heads_loop: false, reads: Mask::NONE, writes: Mask::NONE };

    #[inline]
    fn prepend(&mut self, reads: Mask, writes: Mask) {
        self.reads = (self.reads - writes) | reads;
        self.writes |= writes;
    }
}

impl Line {
    pub fn find_liveness(&mut self, setting: &Setting<'_>) {
        self.live_at.reset(self.uses.len(), Mask::NONE);
        self.sum_up();
        if !(0..MAX_ROUNDS).any(|_| self.settles(setting)) {
            self.live_at.iter_mut().for_each(|live| *live |= setting.anything());
            // What is transient never lives long, so this ends at once.
            while !self.settles(setting) {}
        }
        let mut live = setting.always_live;
        for id in self.nodes.ids().rev() {
            self.nodes[id].live = live;
            live = self.live_before(&self.nodes[id], live) | setting.always_live;
        }
    }

    /// Finds the fixed nodes and the stretches, from the last to the first, so that a round need not look at each node.
    fn sum_up(&mut self) {
        self.fixed.clear();
        self.stretches.clear();
        self.is_led_to.reset(self.uses.len(), false);
        let mut stretch = Stretch::EMPTY;
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if node.kind != Kind::Plain {
                self.fixed.push(NodeId(index as u32));
                if let Kind::Label(label) | Kind::Branch(label) | Kind::Jump(label) = node.kind {
                    let heads_loop = std::mem::replace(&mut self.is_led_to[label], true);
                    self.stretches.push(Stretch { before: node.kind, heads_loop, ..stretch });
                    stretch = Stretch::EMPTY;
                } else {
                    let Beyond { needs, destroys } = self.beyond[node.beyond];
                    stretch.prepend(needs, if node.kind == Kind::Exit { Mask::ALL } else { destroys });
                }
            }
            stretch.prepend(node.touch.reads, node.touch.writes);
        }
    }

    /// Makes one round, and says whether that has found all that there is.
    fn settles(&mut self, setting: &Setting<'_>) -> bool {
        let mut is_settled = true;
        let mut live = Mask::NONE;
        for stretch in &self.stretches {
            live = (live - stretch.writes) | stretch.reads | setting.always_live;
            match stretch.before {
                Kind::Label(label) => {
                    // The ways forward to a label come later in the round, and so miss nothing.
                    is_settled &= !stretch.heads_loop || live - self.live_at[label] == Mask::NONE;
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
    pub fn live_beyond(&self, node: &Node) -> Mask {
        let Beyond { needs, destroys } = self.beyond[node.beyond];
        match node.kind {
            Kind::Branch(label) | Kind::Jump(label) => self.live_at[label],
            Kind::Exit => needs,
            _ => (node.live - destroys) | needs,
        }
    }

    /// What is live before a node. If that is plain, `after` is live after it, wherever it stands.
    #[inline(always)]
    pub fn live_before(&self, node: &Node, after: Mask) -> Mask {
        let live = match node.kind {
            Kind::Plain => after,
            Kind::Branch(label) => self.live_at[label] | node.live,
            _ => self.live_beyond(node),
        };
        (live - node.touch.writes) | node.touch.reads
    }
}
