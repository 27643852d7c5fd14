//! What the passes note of a function for its debug data, where the code itself would not show it.
//!
//! After allocation, each instruction's `at` becomes the number of a [`Point`]. The later passes carry `at` along as
//! they always do, and decide nothing by it. So the final code says what each instruction does to values, and it is
//! the same code as without a trace.

use super::inst::{Inst, Operand};
use crate::ir::{BlockId, SlotId};
use crate::node::VReg;
use crate::tables::Reg;
use tablesmith_isa::operand::Label;
use tablesmith_mc::id::List;
use tablesmith_mc::unwind::Rule;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Reg(Reg),
    /// So many bytes of a slot.
    Slot(SlotId, u32),
}

/// What an instruction, or the start of a block, has to do with values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Finds(VReg, Place),
    Defines(VReg, Place),
    /// It carries so many bytes.
    Moves {
        from: Place,
        to: Place,
        size: u32,
    },
    /// It restores the saved registers, and frees the slots.
    LeavesFrame,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    /// Where the source has it.
    pub at: u32,
    /// A run in [`Trace::actions`].
    pub actions: List,
    /// The instruction that completes those, as frame lowering left it. Earlier parts only destroy.
    pub completed_by: Option<Inst>,
    /// No part comes before it.
    pub is_first: bool,
    /// The whole frame is there.
    pub is_framed: bool,
    /// It is a part of the prologue.
    pub builds_frame: bool,
    /// A run in [`Trace::rules`] that holds after it, and the index in [`Trace::states`] of what holds before.
    pub rules: List,
    pub state: u32,
    /// It stands for several places of the source.
    pub is_shared: bool,
    /// It is a copy in a delay slot, which is meant only for the way that its branch takes.
    pub is_copy: bool,
}

/// All that an unwinder has been told. Registers are DWARF's numbers.
#[derive(Clone, Default)]
pub(crate) struct Unwinding {
    pub cfa: Option<(u16, i64)>,
    pub saved: Vec<(u16, i64)>,
}

impl Unwinding {
    pub fn apply(&mut self, rules: impl IntoIterator<Item = Rule>) {
        for rule in rules {
            match rule {
                Rule::CfaIs(register, offset) => self.cfa = Some((register, offset)),
                Rule::Saved(register, offset) => {
                    self.saved.retain(|saved| saved.0 != register);
                    self.saved.push((register, offset));
                }
                Rule::Restored(register) => self.saved.retain(|saved| saved.0 != register),
                Rule::Byte(_) => {}
            }
        }
    }
}

/// An item of the final code.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    Label(Label),
    /// An index into [`Trace::steps`].
    Step(u32),
}

/// An instruction or a bundle: the code between two places at which a debugger can stop.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// A run in [`Trace::members`].
    pub members: List,
    pub point: Point,
}

#[derive(Default)]
pub(crate) struct Trace {
    /// The function has debug data. Else nothing here is touched.
    pub is_on: bool,
    /// Some variable may be in a register or a spill slot.
    pub follows_values: bool,
    /// Where the source has its `ret`, if it has only one.
    pub sole_return: Option<u32>,
    /// The function's operands before allocation.
    pub virtuals: Vec<Operand>,
    /// What holds as each block starts.
    pub entries: Vec<(BlockId, Action)>,
    /// It is empty for as long as `at` is a place in the source.
    pub points: Vec<Point>,
    pub actions: Vec<Action>,
    /// How far the frame pointer is below the incoming arguments, if there is one.
    pub frame_depth: Option<i64>,
    /// In a function without unwind data, the rules that it would have, each with how many instructions come before.
    pub rules: Vec<(u32, Rule)>,
    /// First what holds without the frame, then with it, and then in between. It is empty unless those rules serve.
    pub states: Vec<Unwinding>,
    /// The index among those for each label.
    pub label_states: Vec<(Label, u32)>,
    /// The label at which each block starts.
    pub starts: Vec<(Label, BlockId)>,
    /// Those that start a copy of a block. They are there for the trace alone, and go before the code is encoded.
    pub copies: Vec<Label>,
    /// The values that such a copy defines anew where no label can say so.
    pub untracked: Vec<VReg>,
    /// The labels that the code before does not run on into.
    pub dead_ends: Vec<Label>,
    /// The point of each jump through a register, with a label that it may lead to.
    pub destinations: Vec<(u32, Label)>,
    /// The label before each call that may unwind, and that of its landing pad.
    pub pads: Vec<(Label, Label)>,
    pub items: Vec<Item>,
    pub steps: Vec<Step>,
    pub members: Vec<Inst>,
    /// The point of the first step. Those of the others follow it.
    pub first_step: u32,
}

impl Trace {
    /// Forgets all that was noted, for a function that is selected anew.
    pub fn restart(&mut self) {
        let Self { is_on, follows_values, sole_return, .. } = *self;
        if is_on || !self.points.is_empty() {
            *self = Self { is_on, follows_values, sole_return, ..Self::default() };
        }
    }

    pub fn add(&mut self, point: Point) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    pub fn point(&self, at: u32) -> Point {
        self.points.get(at as usize).copied().unwrap_or(Point { at, ..Point::default() })
    }

    /// Where the source has what has this `at`.
    pub fn source(&self, at: u32) -> u32 {
        self.point(at).at
    }

    pub fn actions_of(&self, point: Point) -> &[Action] {
        &self.actions[point.actions.range()]
    }

    pub fn rules_after(&self, point: Point) -> impl Iterator<Item = Rule> {
        self.rules[point.rules.range()].iter().map(|rule| rule.1)
    }

    /// Whether a debugger is to get rules for unwinding that the function itself has not.
    pub fn has_own_rules(&self) -> bool {
        !self.states.is_empty()
    }

    /// The `at` for a variant of a point.
    fn derive(&mut self, at: u32, change: impl FnOnce(&mut Self, Point) -> Point) -> u32 {
        if !self.is_on {
            return at;
        }
        let point = change(self, self.point(at));
        self.add(point)
    }

    /// The `at` for one instruction that does the work of two.
    pub fn join(&mut self, first: u32, second: u32) -> u32 {
        if first == second {
            return second;
        }
        self.derive(second, |trace, point| {
            let both = [trace.actions_of(trace.point(first)), trace.actions_of(point)].concat();
            Point { actions: List::append(&mut trace.actions, both), ..point }
        })
    }

    /// The `at` for a prologue.
    pub fn build_frame(&mut self, at: u32) -> u32 {
        self.derive(at, |_, point| Point { at: point.at, builds_frame: true, ..Point::default() })
    }

    /// The `at` for an epilogue that does not return.
    pub fn leave_frame(&mut self, at: u32) -> u32 {
        self.derive(at, |trace, point| Point {
            actions: List::append(&mut trace.actions, [Action::LeavesFrame]),
            ..point
        })
    }

    /// The `at` for an instruction that now stands for others too.
    pub fn share(&mut self, at: u32) -> u32 {
        self.derive(at, |_, point| Point { is_shared: true, ..point })
    }

    /// The same for a return.
    pub fn share_return(&mut self, at: u32) -> u32 {
        match self.sole_return {
            Some(sole) => self.derive(at, |_, point| Point { at: sole, ..point }),
            None => self.share(at),
        }
    }

    /// The `at` for a copy in a delay slot.
    pub fn copy(&mut self, at: u32) -> u32 {
        self.derive(at, |_, point| Point { is_copy: true, ..point })
    }
}
