//! What compiled code calls.

#![allow(unsafe_code, reason = "compiled code passes pointers")]

use smallvec::SmallVec;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Node, NodeId};

/// An operation that compiled code leaves to the evaluator of meanings. Its operands are numbered from 0.
pub(super) struct Foreign {
    pub node: Node,
    pub operand_bits: SmallVec<[u32; 4]>,
}

/// Replaces the first of four operands by the result. Each is two words, the lower first.
///
/// # Safety
///
/// Both pointers must be valid, and nothing else may use the words meanwhile.
pub(super) unsafe extern "C" fn apply(foreign: *const Foreign, words: *mut [[u64; 2]; 4]) {
    // SAFETY: as the caller promises.
    let (foreign, words) = unsafe { (&*foreign, &mut *words) };
    let operand = |NodeId(index): NodeId| {
        let [low, high] = words[index as usize].map(u128::from);
        Int::new(foreign.operand_bits[index as usize], high << u64::BITS | low)
    };
    let result = foreign.node.apply(operand).unsigned();
    words[0] = [result as u64, (result >> u64::BITS) as u64];
}

pub(super) extern "C" fn fused_single(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

pub(super) extern "C" fn fused_double(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

/// The place of a bail among those of its region.
pub(super) struct Bailed(pub u32);

/// Leaves a region by unwinding. Since it never returns, the backend keeps the ways to it out of the hot code.
pub(super) extern "C-unwind" fn bail(index: u32) -> ! {
    std::panic::resume_unwind(Box::new(Bailed(index)))
}
