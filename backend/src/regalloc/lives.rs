//! What the steps before the walk learn of each value.

use super::position::{FAR, Segment};
use crate::ir::BlockId;
use crate::mir::{Function, Origin, VReg};
use crate::tables::{ClassId, Reg};
use tablesmith_mc::id::{IdVec, List};

/// The index that ends a linked list, or names nothing.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A constant or an undefined value, which no code defines.
    Made,
    /// It is live in one block only.
    Local,
    /// It is live into some block.
    Global,
    /// It is global, but liveness has given up on it. It has a slot to itself, and is there whenever a block starts.
    Parked,
    /// It is only another name for its root. No operand has it after the survey.
    Alias,
}

/// One value. In the root of a web, the fields from `span` on describe the whole web.
#[derive(Clone, Copy)]
pub(super) struct Life {
    pub kind: Kind,
    pub class: ClassId,
    /// The block that defines it, or `NONE` if nothing names it. During the survey, the earliest so far that names it.
    pub block: BlockId,
    /// Its last operand in that block, as an index into the pool. `NONE` if there is none, or an edge comes later.
    pub last_operand: u32,
    /// The position of a parameter's first use. During the survey, that of the earliest operand so far.
    pub next_use: u32,
    /// The list of the other blocks that use it.
    pub mentions: u32,
    /// Its number among the global values, which is its bit in their sets.
    pub number: u32,
    /// The root of its web. While webs are built, it is only a step towards that.
    pub root: VReg,
    /// It is an argument or a parameter of a block.
    pub is_on_edge: bool,
    /// It is a parameter, or ties lead to it from one. So it is likely to be passed on in its turn.
    pub is_carried: bool,
    /// From its first position to its last.
    pub span: Segment,
    /// Where it is live, in order. Empty if that is all of the span.
    pub segments: List,
    /// How often it is written or read.
    pub weight: f32,
    /// Statepoints want it in its slot, so it gets no home.
    pub stays_in_slot: bool,
    /// It is brief and has no wishes, so the plan leaves it out.
    pub is_left_to_walk: bool,
    /// The register that its fixed operands mostly want, and how often.
    pub hint: Option<Reg>,
    pub hint_weight: f32,
    /// Values of other webs that it comes from and goes to, whose registers it would like to share. Or else itself.
    pub source: VReg,
    pub sink: VReg,
}

impl Life {
    /// Counts a fixed operand.
    #[inline]
    pub fn add_hint(&mut self, reg: Reg, weight: f32) {
        if self.hint == Some(reg) {
            self.hint_weight += weight;
        } else if weight >= self.hint_weight {
            self.hint = Some(reg);
            self.hint_weight = weight;
        }
    }
}

#[derive(Default)]
pub(super) struct Lives {
    pub all: IdVec<VReg, Life>,
    /// The pool that the lists of segments point into.
    pub segments: Vec<Segment>,
}

impl Lives {
    /// Starts on a function, with nothing known of its values.
    pub fn reset(&mut self, function: &Function) {
        self.segments.clear();
        self.all.clear();
        self.all.extend(function.vregs.iter().enumerate().map(|(index, info)| Life {
            kind: match info.origin {
                Origin::Defined => Kind::Local,
                Origin::Constant(_) | Origin::Undefined => Kind::Made,
                Origin::Alias(_) => Kind::Alias,
            },
            class: info.class,
            block: BlockId::NONE,
            last_operand: NONE,
            next_use: FAR,
            mentions: NONE,
            number: NONE,
            root: if let Origin::Alias(behind) = info.origin { behind } else { VReg(index as u32) },
            is_on_edge: false,
            is_carried: false,
            span: Segment::default(),
            segments: List::default(),
            weight: 0.0,
            stays_in_slot: false,
            is_left_to_walk: false,
            hint: None,
            hint_weight: 0.0,
            source: VReg(index as u32),
            sink: VReg(index as u32),
        }));
    }

    #[inline]
    pub fn root(&self, vreg: VReg) -> VReg {
        self.all[vreg].root
    }

    /// Where any value of a web is live. It must be neither made nor parked.
    #[inline]
    pub fn segments(&self, root: VReg) -> &[Segment] {
        let life = &self.all[root];
        if life.segments.is_empty() { std::slice::from_ref(&life.span) } else { &self.segments[life.segments.range()] }
    }

    /// Whether nothing reads a parameter.
    #[inline]
    pub fn is_dead_param(&self, param: VReg) -> bool {
        self.all[param].next_use == FAR
    }
}
