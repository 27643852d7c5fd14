//! Decides, before registers are allocated, which of them the frame keeps for itself.
//!
//! A large frame needs more than a small one: probes, a frame pointer, a scratch register. But its size is known only
//! after allocation, so the decisions go by an estimate. What must hold is that **the real size passes no limit that
//! the estimate stayed under**.
//!
//! The estimate allows for every slot that exists, for a slot for each value, and for saving every register. It cannot
//! count the temporary slots with which the allocator breaks cycles of moves, since each edge may have some. They
//! nearly always fit in the room of the values that are never spilled. Where they do not and it matters,
//! [`Needs::suffice`] says so, and the function is allocated again with its real size for the estimate.

use crate::error::{Result, fail};
use crate::ir::{FramePointer, Traits};
use crate::mir::{Flow, Function};
use crate::regalloc::fixed_units;
use crate::tables::{Tables, Units};

/// The least that the estimate allows for each value, in bytes. Where slots are smaller, the rest is the margin for
/// temporary ones.
const MIN_VALUE_ALLOWANCE: u64 = 32;

/// The least that it allows for what lies above the slots, in bytes. The rest is the margin for padding there.
const MIN_SAVE_ALLOWANCE: u64 = 1024;

/// In a large function, about one value in so many gets a slot of its own.
const VALUES_PER_SPILL: u64 = 16;

/// A frame's size has at most so many bits, however wide pointers are. Sums of such sizes cannot overflow an `i64`.
const MAX_SIZE_BITS: u32 = 47;

/// The largest frame that unwind rules can describe from the stack pointer, since their offsets have 32 bits.
const MAX_UNWIND_OFFSET: u64 = i32::MAX as u64;

/// What must be settled before registers are allocated.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub frame_pointer: bool,
    /// A third pointer reaches the slots: realignment hides their distance from the frame pointer, and `alloca` that
    /// from the stack pointer. Or it only reaches more of them than the frame pointer does.
    pub base_pointer: bool,
    /// The alignment that the prologue must give the stack pointer.
    pub realign: Option<u32>,
    /// Frame code may use the first scratch register.
    pub scratch: bool,
    /// The stack may grow by more than the probe interval at once, and is then touched on the way down.
    pub probes: bool,
    /// What the allocator must leave alone.
    pub reserved: Units,
    /// The size that all this was decided for.
    estimate: u64,
}

/// What a frame needs merely because of its size.
#[derive(Clone, Copy)]
struct Demands {
    probes: bool,
    frame_pointer: bool,
    scratch: bool,
}

impl Demands {
    fn of_size(size: u64, traits: &Traits, target: &Tables) -> Self {
        Self {
            probes: traits.probe_interval.is_some_and(|interval| size >= interval.into()),
            frame_pointer: size > MAX_UNWIND_OFFSET,
            scratch: size >= target.frame.scratch_from,
        }
    }
}

impl Needs {
    /// `withheld` are the registers that the user keeps from all code. `known_size` is a size that the frame has
    /// already reached, or 0.
    pub fn of(function: &Function, target: &Tables, withheld: Units, known_size: u64) -> Result<Self> {
        let frame = &target.frame;
        let traits = &function.traits;
        if traits.probe_interval.is_some() && frame.scratch.is_empty() {
            fail!(function.at, "this target has no `Scratch` register for stack probes");
        }
        let align = function.slots.iter().map(|slot| slot.align).max().unwrap_or(1);
        let realign = (align > frame.alignment || traits.force_realign).then_some(align.max(frame.alignment));
        let estimate = estimate_size(function, target, align)?.max(known_size);
        let for_size = Demands::of_size(estimate, traits, target);
        let probes = for_size.probes || traits.probe_interval.is_some() && traits.moves_stack_pointer;
        let is_asked_for = match traits.frame_pointer {
            FramePointer::Always => true,
            FramePointer::NonLeaf => traits.has_calls,
            FramePointer::IfNeeded => false,
        };
        // In these cases there is code where no unwind rule could find the caller's frame from the stack pointer.
        let frame_pointer =
            is_asked_for || for_size.frame_pointer || probes || realign.is_some() || traits.moves_stack_pointer;
        let base_pointer =
            traits.moves_stack_pointer && (realign.is_some() || gains_by_base_pointer(function, target, withheld));
        // Where a call touches nothing, even a small frame may need a probe.
        let scratch = for_size.scratch || probes || traits.probe_interval.is_some() && frame.link.is_some();

        let mut pointers = 0;
        if frame_pointer {
            pointers |= target.units(frame.frame_pointer);
        }
        if base_pointer {
            pointers |= target.units(frame.base_pointer);
        }
        check_free(target, (pointers | target.units_of(frame.scratch)) & withheld, function.at)?;
        let mut kept = withheld | pointers;
        if traits.reserves_frame_pointer {
            kept |= target.units(frame.frame_pointer);
        }
        check_kept(function, target, kept, withheld)?;
        let mut reserved = target.reserved | kept;
        if probes {
            reserved |= target.units_of(frame.scratch);
        } else if scratch && let Some(&first) = frame.scratch.first() {
            reserved |= target.units(first);
        }
        Ok(Self { frame_pointer, base_pointer, realign, scratch, probes, reserved, estimate })
    }

    /// Whether a frame of this size, with the room for realignment, needs nothing more than was provided.
    pub(super) fn suffice(&self, function: &Function, target: &Tables, size: u64) -> Result<bool> {
        if size <= self.estimate {
            return Ok(true);
        }
        check_size(size, target, function.at)?;
        let real = Demands::of_size(size, &function.traits, target);
        Ok((self.probes || !real.probes)
            && (self.frame_pointer || !real.frame_pointer)
            && (self.scratch || !real.scratch))
    }
}

/// Whether a frame that grows likely has slots that only an offset upwards reaches, and can spare a register for that.
fn gains_by_base_pointer(function: &Function, target: &Tables, withheld: Units) -> bool {
    if target.scaled_offset_bits == 0 || target.offset_bits == 0 || !function.recordings.is_empty() {
        return false;
    }
    let spills = function.vregs.len() as u64 / VALUES_PER_SPILL * u64::from(target.pointer.bytes());
    let size = function.slots.iter().fold(spills, |size, slot| size.saturating_add(slot.size));
    let pointer = target.units(target.frame.base_pointer);
    let is_free = pointer & withheld == 0 && check_kept(function, target, pointer, withheld).is_ok();
    size > 1 << (target.offset_bits - 1) && is_free
}

/// How large the frame may become, if its slots need at most this alignment.
fn estimate_size(function: &Function, target: &Tables, align: u32) -> Result<u64> {
    // A spill slot is aligned to at most its size, rounded up to a power of two.
    let widest = target.classes.iter().map(|class| class.size.next_power_of_two()).max().unwrap_or(0);
    let spills = u64::from(widest).max(MIN_VALUE_ALLOWANCE) * function.vregs.len() as u64;
    let saves = most_above_slots(function, target).max(MIN_SAVE_ALLOWANCE);
    let mut size = 0u64;
    for slot in function.slots.iter() {
        size = size.saturating_add(slot.size).saturating_add(slot.align.into());
        check_size(size, target, slot.at)?;
    }
    // With narrow pointers, the allowances alone may be more than any frame.
    Ok((size + spills + saves + u64::from(align)).min(largest_size(target)))
}

/// The bytes of the return address, the gap, the frame record and all callee-saved registers.
fn most_above_slots(function: &Function, target: &Tables) -> u64 {
    let callee_saved = target.conventions[function.convention].callee_saved;
    let classes = callee_saved.iter().filter_map(|&reg| target.register(reg).class);
    let saves: u32 = classes.map(|class| target.class(class).size).sum();
    u64::from(function.traits.gap) + u64::from(target.pointer.bytes() + target.frame.record_size + saves)
}

/// Offsets in a frame are signed, and as wide as pointers.
fn largest_size(target: &Tables) -> u64 {
    (1 << (target.pointer.bits() - 1).min(MAX_SIZE_BITS)) - 1
}

fn check_size(size: u64, target: &Tables, at: u32) -> Result<()> {
    if size > largest_size(target) {
        fail!(at, "the frame of this function is too large for the target");
    }
    Ok(())
}

/// Refuses a function whose conventions or instructions need a register that it must keep.
fn check_kept(function: &Function, target: &Tables, kept: Units, withheld: Units) -> Result<()> {
    if kept == 0 {
        return Ok(());
    }
    // One look at the whole pool is much quicker than one at each instruction's operands.
    let is_any_fixed = fixed_units(&function.operands, target) & kept != 0;
    for inst in function.insts.iter() {
        let mut clobbers = function.clobbers(inst, target);
        if inst.flow != Flow::Plain {
            // Whoever withholds a register sees to it that callees leave it alone too.
            clobbers &= !withheld;
        }
        let fixed = if is_any_fixed { fixed_units(function.operands_of(inst), target) } else { 0 };
        check_free(target, (clobbers | fixed) & kept, inst.at)?;
    }
    Ok(())
}

/// Refuses what stands at a place, if there are any units that it needs and cannot have.
#[inline]
fn check_free(target: &Tables, lacking: Units, at: u32) -> Result<()> {
    if lacking != 0
        && let Some(register) = target.machine.registers.iter().find(|register| register.units & lacking != 0)
    {
        fail!(at, "this needs the register `{}`, which is reserved in this function", register.name);
    }
    Ok(())
}
