//! Forms bundles by percolation (Nicolau, 1985).
//!
//! The bundles so far are a whole program. Each instruction is put after them, and then rises [`step`](super::step) by
//! step: into the last bundle, above it, into the one before, and so on. It stays in the earliest that has room for it.

use super::depend::Tie;
use super::distances::Distances;
use super::form::{Form, Offer, Placed};
use super::issued::{Issued, Standing};
use super::mask::Mask;
use super::node::{Kind, Line, Node, NodeId};
use super::open::{MAX_OPEN, Open};
use super::order::Ranked;
use super::profile::Profile;
use super::realize::{Plain, Realizer};
use super::rename::{Code, Renamings};
use super::setting::Setting;
use super::step::Riser;
use super::touch::Deeds;
use crate::mir::{Function, Inst, MachineOp, Operand};
use tablesmith_isa::operand;
use tablesmith_isa::packing::{ItemId, Naming, Wish};
use tablesmith_mc::id::List;
use tablesmith_mc::memo::{Members, name_among};

/// An instruction rises through at most so many bundles. Most are held within two or three.
const REACH: usize = 12;
const _: () = assert!(2 * REACH < MAX_OPEN);

/// A new register for a result is one that so many bundles before its own do not use.
const RENAMING_REACH: usize = 3;

/// What is remembered of a target's members.
pub(super) struct Tools<'a> {
    pub realizer: &'a mut Realizer,
    pub members: &'a mut Members,
}

/// The memory that packing keeps from one function to the next.
#[derive(Default)]
pub(super) struct Packing {
    open: Open,
    distances: Distances,
    renamings: Renamings,
    /// The forms that an instruction takes as it rises, each with the last bundle in which it has that.
    changes: Vec<(usize, Form)>,
}

/// The instruction that is being placed.
#[derive(Clone, Copy)]
struct Subject<'a> {
    rank: Ranked,
    node: &'a Node,
    profile: &'a Profile,
}

/// The packing of one function.
struct Job<'a> {
    function: &'a mut Function,
    line: &'a Line,
    ranked: &'a [Ranked],
    setting: &'a Setting<'a>,
    realizer: &'a mut Realizer,
    members: &'a mut Members,
    memory: &'a mut Packing,
    issued: &'a mut Vec<Issued>,
    /// How far the latest branch or jump leads.
    distance: i64,
}

impl Packing {
    pub fn run(
        &mut self,
        function: &mut Function,
        (line, ranked): (&Line, &[Ranked]),
        setting: &Setting<'_>,
        Tools { realizer, members }: Tools<'_>,
        issued: &mut Vec<Issued>,
    ) {
        self.open.keep(0..0);
        self.distances.measure(function, line, setting);
        self.renamings.start(line, ranked);
        let mut job = Job { function, line, ranked, setting, realizer, members, memory: self, issued, distance: 0 };
        for (place, &rank) in ranked.iter().enumerate() {
            job.add(place, rank);
        }
        job.close(0);
    }
}

impl Job<'_> {
    #[inline(always)]
    fn add(&mut self, place: usize, rank: Ranked) {
        let node = &self.line.nodes[rank.node];
        match node.kind {
            Kind::Plain | Kind::Call | Kind::Exit => {}
            Kind::Branch(label) | Kind::Jump(label) => self.distance = self.memory.distances.next(label),
            Kind::Label(_) | Kind::Mark | Kind::Pinned => return self.set_apart(rank.node, node.inst),
        }
        let profile = self.setting.profile(node.opcode);
        let start = node.inst.operands.start as usize;
        let operands = List::new(start, start + profile.operands.len());
        let mut form = Form { operands, wish: Wish::default(), touch: node.touch };
        self.memory.renamings.apply(place, &mut form, profile, &mut self.function.operands, self.setting);
        let subject = &Subject { rank, node, profile };
        let Some(alone) = self.realize(subject, &form) else {
            // No bundle can hold it.
            return self.set_apart(rank.node, Inst { operands: form.operands, ..node.inst });
        };
        if !(matches!(node.kind, Kind::Branch(_)) && self.fuse(subject, &alone)) {
            self.place(place, subject, &alone);
        }
        if node.kind != Kind::Plain && !(matches!(node.kind, Kind::Branch(_)) && node.rules.is_empty()) {
            self.close(0);
        } else if self.memory.open.numbers().len() > 2 * REACH {
            self.close(REACH);
        }
    }

    /// Issues what nothing passes, and what is in no bundle.
    fn set_apart(&mut self, node: NodeId, inst: Inst) {
        if !self.memory.open.numbers().is_empty() {
            self.close(0);
        }
        self.issued.push(Issued { inst, node, second: None, standing: Standing::First });
    }

    /// Issues all bundles but the last so many.
    fn close(&mut self, kept: usize) {
        let open = self.memory.open.numbers();
        for number in open.start..open.end - kept {
            let members = &self.memory.open[number].members;
            let mut standing = Standing::First;
            for placed in members {
                let mut inst = Inst { operands: placed.form.operands, ..self.line.nodes[placed.node].inst };
                // One that is alone has never risen, and `mc` can lengthen it in more ways as it was.
                if members.len() > 1 {
                    self.members.announce(placed.seat.item);
                    if placed.is_variant {
                        let named = placed.second.map_or(inst, |branch| self.line.nodes[branch].inst);
                        make_variant(&mut inst, placed.seat.item, &named, self.members, self.function);
                    }
                }
                self.issued.push(Issued { inst, node: placed.node, second: placed.second, standing });
                standing = Standing::Joined;
            }
        }
        self.memory.open.keep(open.end - kept..open.end);
    }

    #[inline(always)]
    fn place(&mut self, place: usize, subject: &Subject<'_>, alone: &Placed) {
        let open = self.memory.open.numbers();
        let height = subject.rank.height;
        let mut changed = None;
        let mut number = open.end;
        if !open.is_empty() {
            number = self.rise(subject, alone, &mut changed);
            let is_urgent = number + usize::from(height) >= open.end;
            if is_urgent && number != open.start {
                number = self.try_renaming(place, subject, &alone.form, number, &mut changed).unwrap_or(number);
            }
        }
        let placed = match &changed {
            Some(changed) => changed,
            None => alone,
        };
        self.memory.open.add(number, placed, height, self.line);
    }

    /// Takes another register for the result, if the instruction then comes to an earlier bundle than `best`. What it
    /// is there goes to `changed`.
    #[inline(always)]
    fn try_renaming(
        &mut self,
        place: usize,
        subject: &Subject<'_>,
        form: &Form,
        best: usize,
        changed: &mut Option<Placed>,
    ) -> Option<usize> {
        let Subject { node, profile, .. } = *subject;
        let class = profile.renamable.filter(|_| node.kind == Kind::Plain && !node.touch.is_frame_step())?;
        let open = &self.memory.open;
        let near = best.saturating_sub(RENAMING_REACH).max(open.numbers().start)..open.numbers().end;
        let in_use = near.map(|number| &open[number].all).map(|all| all.reads | all.writes | all.live_at_exits);
        let avoided = in_use.fold(Mask::NONE, |all, own| all | own);
        if !avoided.meets(form.touch.writes) || !self.inputs_allow(subject, form, best - 1) {
            return None;
        }
        let code = Code { function: self.function, line: self.line, ranked: self.ranked, setting: self.setting };
        let renaming = self.memory.renamings.propose(code, place, class, avoided)?;
        let mut form = *form;
        form.unshare(&mut self.function.operands);
        let operands = &mut self.function.operands[form.operands.range()];
        operands[0] = Operand::Reg(renaming.to);
        form.touch = self.setting.retouch(&form.touch, profile, operands);
        let renamed = self.realize(subject, &form)?;
        let mut risen = None;
        let number = self.rise(subject, &renamed, &mut risen);
        if number >= best {
            return None;
        }
        self.memory.renamings.adopt(renaming);
        *changed = risen.or(Some(renamed));
        Some(number)
    }

    /// Whether an instruction could rise into a bundle if it wrote nothing.
    fn inputs_allow(&mut self, subject: &Subject<'_>, form: &Form, goal: usize) -> bool {
        let riser = Riser::new(self.setting, self.line, &self.members.packer, subject.node, subject.profile);
        let mut form = *form;
        form.touch.writes = Mask::NONE;
        (goal..self.memory.open.numbers().end).rev().all(|number| {
            let step = riser.enter(&self.memory.open[number], &mut form, &mut self.function.operands);
            step.is_some_and(|step| number == goal || !step.is_last)
        })
    }

    /// The best bundle for an instruction, which may be a new one. If it is not there what it is alone, `changed` gets
    /// what it is.
    fn rise(&mut self, subject: &Subject<'_>, alone: &Placed, changed: &mut Option<Placed>) -> usize {
        let end = self.memory.open.numbers().end;
        let highest = self.climb(subject, &alone.form);
        if highest == end {
            return end;
        }
        // A later bundle may spare a stall, and costs nothing if some other chain ends no sooner than that from here.
        // There is a bit for each height that has been tried since it is calm.
        let mut tried = 0_u32;
        if end - highest > 1 {
            let calm_end = (self.memory.open.horizon() + 1).saturating_sub(subject.rank.height.into());
            for number in highest..end.min(calm_end) {
                if !self.stalls(number, self.form_in(number).unwrap_or(&alone.form).touch.reads) {
                    tried |= 1 << (number - highest);
                    if self.try_bundle(number, subject, alone, changed) {
                        return number;
                    }
                }
            }
        }
        let mut untried = (highest..end).filter(|number| tried >> (number - highest) & 1 == 0);
        untried.find(|&number| self.try_bundle(number, subject, alone, changed)).unwrap_or(end)
    }

    /// Finds the forms of an instruction, and the bundle from which on it could be in each.
    #[inline(always)]
    fn climb(&mut self, subject: &Subject<'_>, alone: &Form) -> usize {
        let Packing { open, changes, .. } = &mut *self.memory;
        let riser = Riser::new(self.setting, self.line, &self.members.packer, subject.node, subject.profile);
        let reach = if subject.node.kind == Kind::Plain { REACH } else { 1 };
        let mut highest = open.numbers().end;
        let limit = highest - open.numbers().len().min(reach);
        let mut form = *alone;
        changes.clear();
        while highest > limit
            && let Some(step) = riser.enter(&open[highest - 1], &mut form, &mut self.function.operands)
        {
            highest -= 1;
            if step.has_changed {
                changes.push((highest, form));
            }
            if step.is_last {
                break;
            }
        }
        highest
    }

    /// The form that the instruction which has climbed has in a bundle, if it has changed by then.
    #[inline(always)]
    fn form_in(&self, number: usize) -> Option<&Form> {
        self.memory.changes.iter().rfind(|change| change.0 >= number).map(|change| &change.1)
    }

    /// Whether a bundle has room for the instruction that has climbed.
    #[inline(always)]
    fn try_bundle(
        &mut self,
        number: usize,
        subject: &Subject<'_>,
        alone: &Placed,
        changed: &mut Option<Placed>,
    ) -> bool {
        match self.form_in(number) {
            None => self.has_room(number, subject.node.kind, alone),
            Some(&form) => self.try_form(number, subject, alone, &form, changed),
        }
    }

    fn try_form(
        &mut self,
        number: usize,
        subject: &Subject<'_>,
        alone: &Placed,
        form: &Form,
        changed: &mut Option<Placed>,
    ) -> bool {
        let Some(placed) = self.realize(subject, form) else { return false };
        // An extending word for a variant costs more than its rising gains.
        let fits = placed.seat.words <= alone.seat.words && self.has_room(number, subject.node.kind, &placed);
        if fits {
            *changed = Some(placed);
        }
        fits
    }

    /// The instruction for a form, if the target has one.
    #[inline(always)]
    fn realize(&mut self, subject: &Subject<'_>, form: &Form) -> Option<Placed> {
        let Subject { rank, node, profile } = *subject;
        let operands = &self.function.operands[form.operands.range()];
        let plain = Plain { opcode: node.opcode, operands, distance: self.distance };
        let is_variant = profile.variants.unwished || form.wish != Wish::default();
        let item =
            if is_variant { self.realizer.single(self.members, plain, form.wish) } else { plain.find(self.members) };
        let offer = match *operands {
            _ if !profile.gives_result || form.wish.guard.is_some() => Offer::Nothing,
            [Operand::Reg(to), Operand::Reg(from)] if profile.conduct.is_copy && form.wish.fresh == 0 => {
                Offer::Copy { to, from }
            }
            [Operand::Reg(result), ..] => Offer::Result(result),
            _ => Offer::Nothing,
        };
        let seat = self.members.packer.item(item?).seat;
        let exit = node.kind.destination();
        Some(Placed {
            node: rank.node,
            second: None,
            form: *form,
            seat,
            offer,
            latency: node.latency,
            is_variant,
            exit,
        })
    }

    fn has_room(&mut self, number: usize, kind: Kind, placed: &Placed) -> bool {
        let bundle = &mut self.memory.open[number];
        let packer = &mut self.members.packer;
        // Of two branches the first counts, and of two stores the second.
        let follows_branch = bundle.all.has_exit && kind.is_control();
        if follows_branch || (bundle.all.deeds & placed.form.touch.deeds).meets(Deeds::STORES) {
            let keeps_order = |earlier: &Placed| {
                let is_needed = follows_branch && earlier.exit.is_some()
                    || self.setting.tie_besides_registers(&earlier.form.touch, &placed.form.touch) == Tie::InOrder;
                !is_needed || packer.issue(&placed.seat).keeps_order_with.meets(packer.issue(&earlier.seat).traits)
            };
            if !bundle.members.iter().all(keeps_order) {
                return false;
            }
        }
        if bundle.seats.push(placed.seat).is_none() {
            return false;
        }
        // An assembler cannot know how far a symbol is, and may want a word more for a jump to one.
        let is_rigid = kind == Kind::Exit && packer.item(placed.seat.item).naming != Naming::Nothing;
        let fits = packer.admits(&bundle.seats, is_rigid);
        bundle.seats.pop();
        fits
    }

    /// Whether what reads so much would wait in a bundle for the result of an earlier one.
    #[inline]
    fn stalls(&self, number: usize, reads: Mask) -> bool {
        let open = &self.memory.open;
        let reach = (usize::from(self.setting.profiles.longest_latency) - 1).min(REACH);
        (1..reach.min(number - open.numbers().start) + 1).any(|distance| {
            let bundle = &open[number - distance];
            let is_late = |each: &Placed| usize::from(each.latency) > distance && each.form.touch.writes.meets(reads);
            bundle.all.late.meets(reads) && bundle.members.iter().any(is_late)
        })
    }

    /// Saves the last bundle if all that it has is the test of this branch, and the one before can take a variant that
    /// does both.
    fn fuse(&mut self, subject: &Subject<'_>, branch: &Placed) -> bool {
        let open = self.memory.open.numbers();
        let before = open.end.wrapping_sub(2);
        let fused = if open.len() >= 2 { self.fused(subject.node, branch, before) } else { None };
        let Some(fused) = fused.filter(|fused| self.has_room(before, Kind::Plain, fused)) else { return false };
        self.memory.open.keep(open.start..before + 1);
        self.memory.open.add(before, &fused, 0, self.line);
        true
    }

    /// What the only member of the last bundle is in the one before, when it has taken in a branch.
    fn fused(&mut self, node: &Node, branch: &Placed, number: usize) -> Option<Placed> {
        let before = &self.memory.open[number];
        let [test] = &self.memory.open[number + 1].members[..] else { return None };
        let tester = &self.line.nodes[test.node];
        let between = test.form.touch.writes;
        if branch.form.touch.reads != between
            || between.meets(node.live | self.line.live_at[branch.exit?] | self.setting.always_live)
            || tester.kind != Kind::Plain
            || before.all.has_exit
            || before.all.writes.meets(node.touch.writes)
        {
            return None;
        }
        let mut form = test.form;
        form.touch.writes = Mask::NONE;
        let profile = self.setting.profile(tester.opcode);
        let riser = Riser::new(self.setting, self.line, &self.members.packer, tester, profile).fused();
        riser.enter(before, &mut form, &mut self.function.operands)?;
        if form.wish == Wish::default() && !profile.fusions.unwished {
            return None;
        }
        form.touch.writes = node.touch.writes;
        form.touch.deeds |= node.touch.deeds & Deeds::MOVES_STACK;
        let plain = |node: &Node, form: &Form| Plain {
            opcode: node.opcode,
            operands: &self.function.operands[form.operands.range()],
            distance: self.distance,
        };
        let item = self.realizer.fusion(self.members, plain(tester, &form), plain(node, &branch.form), form.wish)?;
        let seat = self.members.packer.item(item).seat;
        let second = Some(branch.node);
        Some(Placed { second, form, seat, offer: Offer::Nothing, is_variant: true, exit: branch.exit, ..*test })
    }
}

/// Makes an instruction that of an item, with the symbol or the label of `named`.
fn make_variant(inst: &mut Inst, item: ItemId, named: &Inst, members: &Members, function: &mut Function) {
    let member = members.packer.member(item);
    let name = match members.packer.item(item).naming {
        Naming::AnySymbol | Naming::AnyLabel => name_among(function.operands_of(named)),
        Naming::Nothing | Naming::Own => None,
    };
    let own = |&operand: &operand::Operand| match operand {
        operand::Operand::Symbol(..) | operand::Operand::Label(..) => Operand::from(name.unwrap_or(operand)),
        _ => operand.into(),
    };
    inst.op = MachineOp::Inst(member.opcode);
    let start = function.operands.len();
    for operand in member.operands {
        function.operands.push(own(operand));
    }
    inst.operands = List::new(start, function.operands.len());
}
