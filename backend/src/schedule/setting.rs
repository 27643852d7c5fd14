//! What holds throughout a function, and what its instructions touch.

use super::mask::{Mask, bits};
use super::profile::{Profile, Profiles};
use super::touch::{Deeds, Rivals, Span, Touch};
use crate::mir::Function;
use crate::tables::{Extent, Opcode, Reg, Scheduling, Tables, Units};
use tablesmith_isa::operand::Operand;

pub(super) struct Setting<'a> {
    pub target: &'a Tables,
    pub table: &'static Scheduling<'static>,
    pub profiles: &'a Profiles,
    pub always_live: Mask,
    stack_pointer: Mask,
    /// That, and the frame pointer if there is one.
    pub pointers: Mask,
    /// The registers that hold nothing when it returns, unless they hold its results.
    pub free: Mask,
    /// Shared accesses keep their order.
    pub is_ordered: bool,
    pub rivals: Rivals,
    /// No pointer leads to the private area.
    pub has_privacy: bool,
}

impl<'a> Setting<'a> {
    pub fn of(
        function: &Function,
        target: &'a Tables,
        table: &'static Scheduling<'static>,
        profiles: &'a Profiles,
        reserved: Units,
    ) -> Self {
        let frame = &target.frame;
        let traits = &function.traits;
        let numbering = &profiles.numbering;
        let stack_pointer = profiles.register(frame.stack_pointer);
        // Liveness knows when these are in use.
        let followed = target.units_of(frame.scratch) | target.units_of(frame.link.as_slice());
        let allocatable = target.classes.iter().fold(0, |all, class| all | class.units);
        let preserved = target.conventions[function.convention].preserved;
        // Probes must come in their order, and before what they make room for.
        let has_probes = traits.probe_interval.is_some();
        let is_ordered = traits.has_volatile || traits.has_atomics || traits.is_unoptimized || has_probes;
        let kept = numbering.of_units(reserved & !followed) | stack_pointer | numbering.all_states;
        Self {
            target,
            table,
            profiles,
            always_live: kept - profiles.transient,
            stack_pointer,
            pointers: stack_pointer | numbering.of_units(target.units(frame.frame_pointer) & reserved),
            free: numbering.of_units(allocatable & !(preserved | reserved | followed)),
            is_ordered,
            rivals: if is_ordered { const { Deeds::rivals(true) } } else { const { Deeds::rivals(false) } },
            has_privacy: !(has_probes || frame.borrows || traits.saves_everything || traits.returns_to_handler),
        }
    }

    #[inline(always)]
    pub fn mask(&self, reg: Reg) -> Mask {
        self.profiles.register(reg)
    }

    #[inline(always)]
    pub fn profile(&self, opcode: Opcode) -> &'a Profile {
        self.profiles.of(opcode)
    }

    /// All that code may read of which nothing is known.
    #[inline]
    pub fn anything(&self) -> Mask {
        Mask::ALL - self.profiles.transient
    }

    /// `operands` are the instruction's own, and `area` says where an access may be.
    #[inline(always)]
    pub fn touch<T: Copy + Into<Operand>>(&self, profile: &Profile, operands: &[T], area: Deeds) -> Touch {
        let mut touch = Touch { reads: profile.reads, writes: profile.writes, span: None, deeds: profile.deeds };
        let mut inputs = profile.inputs;
        for &operand in operands {
            match operand.into() {
                Operand::Reg(reg) if inputs & 1 != 0 => touch.reads |= self.mask(reg),
                Operand::Reg(reg) => touch.writes |= self.mask(reg),
                _ => {}
            }
            inputs >>= 1;
        }
        if profile.deeds != Deeds::NONE {
            touch.deeds |= area;
            touch.span = profile.conduct.extent.and_then(|extent| span(extent, operands));
        }
        if touch.writes.meets(self.pointers) {
            touch.deeds |= Deeds::STEPS_FRAME | Deeds::MOVES_STACK.when(touch.writes.meets(self.stack_pointer));
        }
        touch
    }

    /// What an instruction touches with other registers. The rules of a frame step must not name those.
    pub fn retouch<T: Copy + Into<Operand>>(&self, old: &Touch, profile: &Profile, operands: &[T]) -> Touch {
        Touch { deeds: old.deeds, ..self.touch(profile, operands, Deeds::NONE) }
    }
}

#[inline]
fn span<T: Copy + Into<Operand>>(extent: Extent, operands: &[T]) -> Option<Span> {
    let operand = |index: u8| operands[usize::from(index)].into();
    let Operand::Imm(start) = operand(extent.offset) else { return None };
    let is_nothing = |operand: &T| matches!((*operand).into(), Operand::None | Operand::Imm(0));
    let is_plain = bits(extent.others).all(|index| operands.get(index).is_none_or(is_nothing));
    let base = operand(extent.base).reg().filter(|_| is_plain)?;
    Some(Span { base, start: start.try_into().ok()?, bytes: extent.bytes })
}
