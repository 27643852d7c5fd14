//! One step of an instruction, from just after a bundle into it.
//!
//! Each step keeps the meaning by itself, and may change the instruction's form:
//!
//! - Beside the copy that writes one of its inputs, it reads what the copy reads.
//! - Beside any other such writer it must become a variant that takes the new value, and can rise no further.
//! - Beside a branch it must be harmless where that leads, or else become a variant with the opposite guard.

use super::depend::Tie;
use super::form::{Form, Offer};
use super::mask::bits;
use super::node::{Kind, Line, Node};
use super::open::Bundle;
use super::profile::Profile;
use super::setting::Setting;
use super::touch::{Deeds, Touch};
use crate::mir::Operand;
use crate::tables::{Constraint, OperandKind, Reg};
use tablesmith_isa::packing::{Packer, Scope, Test};

/// What has come of a step.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub has_changed: bool,
    /// It cannot be before the bundle.
    pub is_last: bool,
}

/// An instruction that is to rise.
pub(super) struct Riser<'a> {
    setting: &'a Setting<'a>,
    line: &'a Line,
    packer: &'a Packer<'static>,
    node: &'a Node,
    profile: &'a Profile,
    /// It wishes for nothing beyond this.
    scope: Scope,
    rivals: Deeds,
}

impl<'a> Riser<'a> {
    #[inline(always)]
    pub fn new(
        setting: &'a Setting<'a>,
        line: &'a Line,
        packer: &'a Packer<'static>,
        node: &'a Node,
        profile: &'a Profile,
    ) -> Self {
        Self {
            setting,
            line,
            packer,
            node,
            profile,
            scope: profile.variants,
            rivals: setting.rivals.of(node.touch.deeds),
        }
    }

    /// The same, as the test of a branch that it is to take in.
    pub fn fused(self) -> Self {
        Self { scope: self.profile.fusions, ..self }
    }

    /// Makes the form that it has just after a bundle the one that it has within. If there is none, the form is spoilt.
    #[inline(always)]
    pub fn enter(&self, bundle: &Bundle, form: &mut Form, pool: &mut Vec<Operand>) -> Option<Step> {
        let all = &bundle.all;
        if all.writes.meets(form.touch.writes | self.node.implied) || all.has_rules && self.node.kind == Kind::Call {
            return None;
        }
        let mut step = Step { has_changed: false, is_last: false };
        if all.writes.meets(form.touch.reads) {
            let has_way = all.has_copy || self.scope.fresh != 0 || form.wish.guard.is_some();
            if !has_way || form.touch.is_frame_step() {
                return None;
            }
            self.take_inputs(bundle, form, pool)?;
            step.has_changed = true;
        }
        if all.has_exit && !self.setting.is_harmless(&form.touch, all.live_at_exits) {
            self.guard(bundle, form)?;
            step.has_changed = true;
        }
        if all.deeds.meets(self.rivals) {
            for placed in &bundle.members {
                match self.setting.tie_besides_registers(&placed.form.touch, &form.touch) {
                    Tie::Free => {}
                    Tie::NotBefore | Tie::InOrder => step.is_last = true,
                    Tie::After => return None,
                }
            }
        }
        let takes_new = || form.wish.fresh != 0 || form.wish.guard.is_some_and(|test| test.is_new);
        step.is_last |= all.reads.meets(form.touch.writes) || step.has_changed && takes_new();
        Some(step)
    }

    /// Makes a form do nothing if the branch is taken where it would do harm. It can have one guard.
    fn guard(&self, bundle: &Bundle, form: &mut Form) -> Option<()> {
        if !self.scope.guard || self.node.kind != Kind::Plain || form.touch.is_frame_step() {
            return None;
        }
        for placed in &bundle.members {
            if placed.exit.is_some_and(|label| !self.setting.is_harmless(&form.touch, self.line.live_at[label])) {
                let test = self.packer.item(placed.seat.item).guard().filter(|_| form.wish.guard.is_none())?;
                form.wish.guard = Some(Test { is_negated: !test.is_negated, ..test });
                form.touch.reads |= self.setting.mask(test.register);
            }
        }
        Some(())
    }

    /// Makes a form get within a bundle what it would have read after it.
    fn take_inputs(&self, bundle: &Bundle, form: &mut Form, pool: &mut Vec<Operand>) -> Option<()> {
        let Self { setting, profile, .. } = *self;
        let shared = form.operands;
        for index in bits(profile.inputs) {
            let Operand::Reg(reg) = pool[shared.start as usize + index] else { continue };
            if !bundle.all.writes.meets(setting.mask(reg)) {
                continue;
            }
            match offer_of(bundle, reg)? {
                Offer::Copy { from, .. } if self.may_read(index, from) => {
                    if form.operands == shared {
                        form.unshare(pool);
                    }
                    pool[form.operands.start as usize + index] = Operand::Reg(from);
                }
                _ if self.scope.fresh >> index & 1 != 0 => form.wish.fresh |= 1 << index,
                _ => return None,
            }
        }
        if form.operands != shared {
            let touch = setting.retouch(&form.touch, profile, &pool[form.operands.range()]);
            form.touch = Touch { writes: form.touch.writes, ..touch };
        }
        // A base that is new is not what the other members mean by that register.
        if profile.conduct.extent.is_some_and(|extent| form.wish.fresh >> extent.base & 1 != 0) {
            form.touch.span = None;
        }
        if let Some(test) = &mut form.wish.guard {
            form.touch.reads |= setting.mask(test.register);
            test.is_new = bundle.all.writes.meets(setting.mask(test.register));
            if test.is_new {
                offer_of(bundle, test.register)?;
            }
        }
        Some(())
    }

    /// Whether the operand at an index could be another register.
    #[inline]
    fn may_read(&self, index: usize, reg: Reg) -> bool {
        let OperandKind::Reg(_, Constraint::Class(class)) = self.profile.operands[index].kind else { return false };
        !self.profile.has_early_result && self.setting.target.class(class).members.contains(reg)
    }
}

/// That of the member which has a register for the others.
#[inline]
fn offer_of(bundle: &Bundle, reg: Reg) -> Option<Offer> {
    let mut offers = bundle.members.iter().map(|placed| placed.offer);
    offers.find(|offer| matches!(*offer, Offer::Result(to) | Offer::Copy { to, .. } if to == reg))
}
