//! Joins values that are copied into each other and never live together. A web shares one home and
//! one slot, so those copies cost nothing.

use super::liveness::{Liveness, Segment, is_defined};
use crate::mir::{Function, Operand, VReg};
use crate::tables::{Constraint, Reg, Role};
use tablesmith_mc::id::{Groups, Id, IdVec, List};

#[derive(Clone, Copy)]
pub(super) struct Web {
    /// The value that names the web that this one has joined, or itself.
    root: VReg,
    /// The position at which this value, rather than its web, is defined.
    pub defined_at: u32,
    segments: List,
    pub weight: f32,
    /// Statepoints want it in its slot, so it gets no home.
    pub stays_in_slot: bool,
    /// The register that a fixed operand wants most often, and how often.
    pub hint: Option<(Reg, f32)>,
}

#[derive(Default)]
pub(super) struct Webs {
    pub all: IdVec<VReg, Web>,
    /// The webs that each would like to share a register with.
    pub partners: Groups<VReg>,
    segments: Vec<Segment>,
    /// Pairs of values, each with how often one is copied to the other.
    copies: Vec<(f32, VReg, VReg)>,
    wishes: Vec<(VReg, VReg)>,
}

impl Webs {
    #[inline]
    pub fn root(&self, vreg: VReg) -> VReg {
        self.all[vreg].root
    }

    #[inline]
    pub fn segments(&self, root: VReg) -> &[Segment] {
        &self.segments[self.all[root].segments.range()]
    }

    fn find(&mut self, mut vreg: VReg) -> VReg {
        while self.all[vreg].root != vreg {
            self.all[vreg].root = self.all[self.all[vreg].root].root;
            vreg = self.all[vreg].root;
        }
        vreg
    }

    pub fn build(&mut self, function: &Function, liveness: &Liveness) {
        self.all.clear();
        self.segments.clear();
        for vreg in function.vregs.ids() {
            let segments = List::append(&mut self.segments, liveness.segments_of(vreg));
            let defined_at = self.segments[segments.range()].first().map_or(0, |first| first.start);
            self.all.add(Web {
                root: vreg,
                defined_at,
                segments,
                weight: liveness.weights[vreg],
                hint: None,
                stays_in_slot: false,
            });
        }
        self.find_copies(function);
        self.copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A second return from `setjmp` finds slots as they are then, so none may be shared.
        let budget = if function.traits.calls_returns_twice { 0 } else { 64 * self.segments.len() + (1 << 16) };
        for index in 0..self.copies.len() {
            let (a, b) = (self.find(self.copies[index].1), self.find(self.copies[index].2));
            if a != b
                && !(self.segments.len() < budget
                    && function.vregs[a].class == function.vregs[b].class
                    && self.join(a, b))
            {
                self.wishes.push((a, b));
            }
        }
        for vreg in self.all.ids() {
            self.all[vreg].root = self.find(vreg);
        }
        // A copy that could not be avoided matters more than a mere wish, and stands later.
        let wishes = self.wishes.iter().rev().map(|&(a, b)| (self.all[a].root, self.all[b].root));
        self.partners.fill(self.all.len(), wishes.flat_map(|(a, b)| [(a.index(), b), (b.index(), a)]));
    }

    fn find_copies(&mut self, function: &Function) {
        self.copies.clear();
        self.wishes.clear();
        for block in function.blocks.ids() {
            let frequency = function.blocks[block].frequency;
            for inst in function.insts_of(block) {
                self.note_operands(function, function.operands_of(inst), frequency);
            }
            for edge in &(*function.edges)[function.blocks[block].edges.range()] {
                let pairs = function.values[edge.args.range()]
                    .iter()
                    .zip(&function.values[function.blocks[edge.to].params.range()]);
                // A move on an edge may cost a jump too.
                self.copies.extend(
                    pairs
                        .filter(|&(&arg, _)| is_defined(function, arg))
                        .map(|(&arg, &param)| (1.5 * edge.frequency, arg, param)),
                );
            }
        }
    }

    #[inline]
    fn note_operands(&mut self, function: &Function, operands: &[Operand], frequency: f32) {
        for (index, operand) in operands.iter().enumerate() {
            let Operand::Virtual(operand) = operand else { continue };
            let result = match operand.constraint {
                Constraint::Fixed(reg) => {
                    let hint = &mut self.all[operand.vreg].hint;
                    *hint = hint.filter(|hint| hint.1 >= frequency).or(Some((reg, frequency)));
                    continue;
                }
                Constraint::Tied(result) => usize::from(result),
                // Many encodings are shorter when the result replaces the first input.
                Constraint::Class(_) if index == 1 && operand.role == Role::Use => 0,
                Constraint::InPlace { registers } => {
                    self.all[operand.vreg].stays_in_slot |= !registers && operand.role == Role::Def;
                    if operand.role == Role::Def { continue } else { index + 1 }
                }
                _ => continue,
            };
            if let Operand::Virtual(result) = operands[result]
                && result.role == Role::Def
                && is_defined(function, operand.vreg)
            {
                match operand.constraint {
                    Constraint::InPlace { .. } => self.copies.push((4.0 * frequency, operand.vreg, result.vreg)),
                    Constraint::Tied(_) => self.copies.push((frequency, operand.vreg, result.vreg)),
                    _ => self.wishes.push((operand.vreg, result.vreg)),
                }
            }
        }
    }

    /// Joins two webs unless they overlap.
    fn join(&mut self, a: VReg, b: VReg) -> bool {
        let (mut ours, mut theirs, start) = (self.all[a].segments, self.all[b].segments, self.segments.len());
        while !ours.is_empty() || !theirs.is_empty() {
            let first = |list: List| if list.is_empty() { u32::MAX } else { self.segments[list.start as usize].start };
            let list = if first(ours) < first(theirs) { &mut ours } else { &mut theirs };
            let next = self.segments[list.start as usize];
            list.start += 1;
            match self.segments[start..].last_mut() {
                Some(last) if last.end > next.start => {
                    self.segments.truncate(start);
                    return false;
                }
                Some(last) if last.end == next.start => last.end = next.end,
                _ => self.segments.push(next),
            }
        }
        let (ours, theirs) = (self.all[a], self.all[b]);
        let hint = [ours.hint, theirs.hint].into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
        self.all[a] = Web {
            segments: List::new(start, self.segments.len()),
            weight: ours.weight + theirs.weight,
            hint,
            stays_in_slot: ours.stays_in_slot || theirs.stays_in_slot,
            ..ours
        };
        self.all[b].root = a;
        true
    }
}
