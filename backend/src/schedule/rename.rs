//! Gives a short-lived value another register, where its own keeps it from rising.

use super::form::Form;
use super::mask::{Mask, bits};
use super::node::{Kind, Line, Node};
use super::order::Ranked;
use super::profile::Profile;
use super::setting::Setting;
use crate::mir::{Function, Operand};
use crate::tables::{ClassId, Constraint, OperandKind, Reg};
use smallvec::SmallVec;

/// The last use of such a value is at most so many instructions on.
const LONGEST_LIFE: usize = 24;

/// The value that was to be in one register is in another, up to a place in the order.
#[derive(Clone, Copy)]
pub(super) struct Renaming {
    pub from: Reg,
    pub to: Reg,
    last: usize,
}

#[derive(Default)]
pub(super) struct Renamings {
    /// What is live after each place in the order, as the registers were.
    live: Vec<Mask>,
    active: Vec<Renaming>,
}

/// The code whose values are renamed.
#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    pub function: &'a Function,
    pub line: &'a Line,
    pub ranked: &'a [Ranked],
    pub setting: &'a Setting<'a>,
}

impl Renamings {
    pub fn start(&mut self, line: &Line, ranked: &[Ranked]) {
        self.active.clear();
        self.live.resize(ranked.len(), Mask::NONE);
        let mut live = Mask::ALL;
        for (after, rank) in self.live.iter_mut().zip(ranked).rev() {
            *after = live;
            live = line.live_before(&line.nodes[rank.node], live);
        }
    }

    /// Gives the inputs of the instruction at a place their registers.
    #[inline(always)]
    pub fn apply(
        &mut self,
        place: usize,
        form: &mut Form,
        profile: &Profile,
        pool: &mut Vec<Operand>,
        setting: &Setting<'_>,
    ) {
        if !self.active.is_empty() {
            self.active.retain(|renaming| renaming.last >= place);
            self.replace_inputs(form, profile, pool, setting);
        }
    }

    fn replace_inputs(&self, form: &mut Form, profile: &Profile, pool: &mut Vec<Operand>, setting: &Setting<'_>) {
        let shared = form.operands;
        for index in bits(profile.inputs) {
            let reg = pool[shared.start as usize + index].reg();
            if let Some(renaming) = self.active.iter().find(|renaming| reg == Some(renaming.from)) {
                if form.operands == shared {
                    form.unshare(pool);
                }
                pool[form.operands.start as usize + index] = Operand::Reg(renaming.to);
            }
        }
        if form.operands != shared {
            form.touch = setting.retouch(&form.touch, profile, &pool[form.operands.range()]);
        }
    }

    pub fn adopt(&mut self, renaming: Renaming) {
        self.active.push(renaming);
    }

    /// A way to rename the result at a place, to a register of its class that is none of `avoided`.
    pub fn propose(&self, code: Code<'_>, place: usize, class: ClassId, avoided: Mask) -> Option<Renaming> {
        let Code { function, line, ranked, setting } = code;
        let node = &line.nodes[ranked[place].node];
        let from = function.operands_of(&node.inst)[0].reg()?;
        let own = setting.mask(from);
        if own.meets(setting.always_live) {
            return None;
        }
        // The classes that its users read.
        let mut classes = SmallVec::<[ClassId; 8]>::new();
        let mut busy = avoided | (Mask::ALL - setting.free) | self.live[place] | node.touch.writes;
        busy = self.active.iter().fold(busy, |all, renaming| all | setting.mask(renaming.to));
        let mut last = place;
        while busy != Mask::ALL && self.live[last].meets(own) {
            last += 1;
            let user = &line.nodes[ranked.get(last).filter(|_| last - place <= LONGEST_LIFE)?.node];
            let is_in_block = user.kind == Kind::Plain || user.kind.is_control() && !line.live_beyond(user).meets(own);
            if !is_in_block || user.implied.meets(own) {
                return None;
            }
            if user.touch.reads.meets(own) {
                add_readable(user, function.operands_of(&user.inst), from, setting, &mut classes)?;
            }
            busy |= user.touch.writes | self.live[last];
            if user.kind != Kind::Plain {
                busy |= line.live_beyond(user);
            }
            if user.touch.writes.meets(own) || user.kind != Kind::Plain {
                let outlives = own - user.touch.writes;
                if outlives.meets(self.live[last]) {
                    return None;
                }
                break;
            }
        }
        if busy == Mask::ALL {
            return None;
        }
        let is_readable = |reg| classes.iter().all(|&class| setting.target.class(class).members.contains(reg));
        let mut candidates = setting.target.class(class).order.iter().copied();
        let to = candidates.find(|&reg| !setting.mask(reg).meets(busy) && is_readable(reg))?;
        Some(Renaming { from, to, last })
    }
}

/// Adds the classes of which an instruction could read any register in the place of one. `None` if it is bound to that.
fn add_readable(
    user: &Node,
    operands: &[Operand],
    from: Reg,
    setting: &Setting<'_>,
    classes: &mut SmallVec<[ClassId; 8]>,
) -> Option<()> {
    let profile = setting.profile(user.opcode);
    for index in bits(profile.inputs) {
        let Some(reg) = operands[index].reg().filter(|&reg| setting.mask(reg).meets(setting.mask(from))) else {
            continue;
        };
        let OperandKind::Reg(_, Constraint::Class(class)) = profile.operands[index].kind else { return None };
        if reg != from || user.touch.is_frame_step() {
            return None;
        }
        classes.push(class);
    }
    Some(())
}
