//! Fills delay slots.
//!
//! The best filler is from before the branch, since it does work on both ways. Then comes a copy of the first
//! instruction where the branch leads, which then leads past that, or one from after the branch. On the way that did
//! not have them, those two must be harmless.

use super::depend::Tie;
use super::issued::{Issued, Standing};
use super::node::{Kind, Line, Node, NodeId};
use super::order::Ranked;
use super::setting::Setting;
use crate::mir::{Function, Inst, Label, MachineOp, Operand};
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand;
use tablesmith_mc::id::IdVec;

/// A filler passes at most so many instructions.
const REACH: usize = 16;

/// An instruction with delay slots.
struct Delayed {
    /// Its place in the order.
    place: usize,
    empty: u8,
    fillers: SmallVec<[Issued; 2]>,
    /// Some filler is from one of the ways on. One from the other could destroy what that has written.
    has_chosen: bool,
    /// The label past the instructions that it has copies of.
    onward: Option<Label>,
}

/// The memory that filling keeps from one function to the next.
#[derive(Default)]
pub(super) struct Filling {
    delayed: Vec<Delayed>,
    /// By place: it has gone into a slot.
    is_taken: Vec<bool>,
    /// By place: the new label after it.
    splits: Vec<Option<Label>>,
    places: IdVec<Label, usize>,
    scratch: Code<'static>,
}

struct Filler<'a> {
    function: &'a mut Function,
    line: &'a mut Line,
    ranked: &'a [Ranked],
    setting: &'a Setting<'a>,
    memory: &'a mut Filling,
    /// The bytes of a slot.
    slot_size: usize,
}

impl Filling {
    pub fn run(
        &mut self,
        function: &mut Function,
        (line, ranked): (&mut Line, &[Ranked]),
        setting: &Setting<'_>,
        issued: &mut Vec<Issued>,
    ) {
        let mut delayed = std::mem::take(&mut self.delayed);
        self.survey(line, ranked, setting, &mut delayed);
        let machine = &setting.target.machine;
        self.scratch.clear();
        if !delayed.is_empty() {
            machine.encode(machine.slot_filler(), &[], &mut self.scratch);
        }
        let mut filler = Filler { function, line, ranked, setting, slot_size: self.scratch.bytes.len(), memory: self };
        // What is copied must stay where it is, so all that can go into a later slot has gone by then.
        delayed.iter_mut().for_each(|branch| filler.take_earlier(branch));
        for branch in &mut delayed {
            // A branch backwards is mostly taken.
            let label = filler.node(branch.place).kind.destination();
            if label.is_some_and(|label| filler.memory.places[label] < branch.place) {
                filler.copy_from_destination(branch);
            }
            filler.take_later(branch);
            filler.copy_from_destination(branch);
        }
        filler.issue(&delayed, issued);
        self.delayed = delayed;
    }

    fn survey(&mut self, line: &Line, ranked: &[Ranked], setting: &Setting<'_>, delayed: &mut Vec<Delayed>) {
        delayed.clear();
        self.is_taken.clear();
        self.is_taken.resize(ranked.len(), false);
        self.splits.clear();
        self.splits.resize(ranked.len(), None);
        self.places.reset(line.uses.len(), 0);
        for (place, rank) in ranked.iter().enumerate() {
            let node = &line.nodes[rank.node];
            if let Kind::Label(label) = node.kind {
                self.places[label] = place;
            } else if node.kind.is_control() {
                let instruction = setting.target.instruction(node.opcode);
                // With full slots, `mc` could not put the expansion of such a branch in its place.
                let may_expand = !instruction.expansions.is_empty()
                    && node.kind.destination().is_some()
                    && instruction.inverse.is_none()
                    && node.opcode != setting.target.machine.jump;
                let empty = instruction.delay_slots;
                if empty != 0 && !may_expand {
                    delayed.push(Delayed { place, empty, fillers: SmallVec::new(), has_chosen: false, onward: None });
                }
            }
        }
    }
}

impl Filler<'_> {
    fn node(&self, place: usize) -> &Node {
        &self.line.nodes[self.ranked[place].node]
    }

    /// The places of the plain instructions that are still there, up to the first of another kind.
    fn plain(&self, places: impl Iterator<Item = usize>) -> SmallVec<[usize; REACH]> {
        let run = places.take(REACH).take_while(|&place| self.node(place).kind == Kind::Plain);
        run.filter(|&place| !self.memory.is_taken[place]).collect()
    }

    fn fits_slot(&mut self, place: usize) -> bool {
        let node = &self.line.nodes[self.ranked[place].node];
        let operands: SmallVec<[operand::Operand; 8]> =
            self.function.operands_of(&node.inst).iter().map(|&operand| operand.into()).collect();
        self.memory.scratch.clear();
        !self.setting.profile(node.opcode).conduct.reads_counter
            && self.setting.target.machine.encode(node.opcode, &operands, &mut self.memory.scratch)
            && self.memory.scratch.bytes.len() == self.slot_size
    }

    fn are_free(&self, earlier: usize, later: usize) -> bool {
        self.setting.tie(self.node(earlier), self.node(later)) == Tie::Free
    }

    /// Moves an instruction to an index among the fillers, if it fits.
    fn take(&mut self, place: usize, branch: &mut Delayed, index: usize) -> bool {
        let fits = self.fits_slot(place);
        if fits {
            self.memory.is_taken[place] = true;
            branch.fillers.insert(index, Issued::as_it_was(self.line, self.ranked[place].node, Standing::Joined));
            branch.empty -= 1;
        }
        fits
    }

    fn take_earlier(&mut self, branch: &mut Delayed) {
        let is_call = self.node(branch.place).kind == Kind::Call;
        let mut passed = SmallVec::<[usize; REACH]>::from_slice(&[branch.place]);
        for place in self.plain((0..branch.place).rev()) {
            let hides_rules = is_call && !self.node(place).rules.is_empty();
            if branch.empty == 0 {
                break;
            } else if hides_rules
                || !passed.iter().all(|&later| self.are_free(place, later))
                || !self.take(place, branch, 0)
            {
                passed.push(place);
            }
        }
    }

    fn take_later(&mut self, branch: &mut Delayed) {
        let node = self.node(branch.place);
        let Kind::Branch(label) = node.kind else { return };
        if branch.has_chosen || !node.rules.is_empty() {
            return;
        }
        let mut passed = SmallVec::<[usize; REACH]>::new();
        for place in self.plain(branch.place + 1..self.ranked.len()) {
            let is_free = branch.empty != 0
                && self.setting.is_harmless(&self.node(place).touch, self.line.live_at[label])
                && passed.iter().all(|&earlier| self.are_free(earlier, place));
            if is_free && self.take(place, branch, branch.fillers.len()) {
                branch.has_chosen = true;
            } else {
                passed.push(place);
            }
        }
    }

    fn copy_from_destination(&mut self, branch: &mut Delayed) {
        let node = *self.node(branch.place);
        let Some(label) = node.kind.destination().filter(|_| !branch.has_chosen) else { return };
        let target = self.setting.target;
        // A jump that does not reach may become code that needs these for itself.
        let is_fragile = !target.instruction(target.machine.jump).expansions.is_empty();
        let spare = target.units_of(target.frame.scratch) | target.units_of(target.frame.link.as_slice());
        let borrowed = self.setting.profiles.numbering.of_units(spare) | self.setting.profiles.transient;
        let mut last = None;
        for place in (self.memory.places[label]..self.ranked.len()).take(REACH) {
            let first = self.node(place);
            if self.memory.is_taken[place] || matches!(first.kind, Kind::Label(_)) {
                continue;
            }
            let may_copy = branch.empty != 0
                && first.kind == Kind::Plain
                && !(is_fragile && (first.touch.writes & first.live).meets(borrowed))
                && (node.kind == Kind::Jump(label) || self.setting.is_harmless(&first.touch, node.live));
            if !(may_copy && self.fits_slot(place)) {
                break;
            }
            branch.fillers.push(Issued::as_it_was(self.line, self.ranked[place].node, Standing::Copied));
            branch.empty -= 1;
            last = Some(place);
        }
        if let Some(place) = last {
            branch.has_chosen = true;
            branch.onward = Some(*self.memory.splits[place].get_or_insert_with(|| self.function.new_label()));
            self.line.uses[label] -= 1;
        }
    }

    fn issue(&mut self, delayed: &[Delayed], issued: &mut Vec<Issued>) {
        let mut delayed = delayed.iter().peekable();
        let mut is_reached = true;
        for (place, rank) in self.ranked.iter().enumerate().filter(|&(place, _)| !self.memory.is_taken[place]) {
            let node = self.line.nodes[rank.node];
            let standing = if is_reached || node.kind != Kind::Plain { Standing::First } else { Standing::Unreached };
            let mut own = Issued::as_it_was(self.line, rank.node, standing);
            let branch = delayed.next_if(|branch| branch.place == place);
            if let Some(onward) = branch.and_then(|branch| branch.onward) {
                own.inst = retargeted(self.function, own.inst, onward);
            }
            issued.push(own);
            issued.extend(branch.iter().flat_map(|branch| &branch.fillers));
            is_reached = match node.kind {
                Kind::Jump(_) | Kind::Exit => false,
                Kind::Label(label) => is_reached || self.line.uses[label] != 0,
                Kind::Plain => is_reached,
                _ => true,
            };
            if let Some(label) = self.memory.splits[place] {
                let inst = self.function.make(MachineOp::Label, [Operand::Label(label)], node.inst.at);
                let id: NodeId = self.line.nodes.add(Node::new(inst, Kind::Label(label)));
                issued.push(Issued::as_it_was(self.line, id, Standing::First));
                is_reached = true;
            }
        }
    }
}

fn retargeted(function: &mut Function, inst: Inst, label: Label) -> Inst {
    let aimed = |&operand: &Operand| if let Operand::Label(_) = operand { Operand::Label(label) } else { operand };
    let operands: SmallVec<[Operand; 4]> = function.operands_of(&inst).iter().map(aimed).collect();
    Inst { flow: inst.flow, ..function.make(inst.op, operands, inst.at) }
}
