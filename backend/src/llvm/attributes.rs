//! What attributes say, as far as it bears on code.
//!
//! `function_attributes.rs` and `param_attributes.rs` have the lists of their names.

use crate::error::{Result, fail};
use crate::ir::{Extension, FramePointer, Param};

/// Vectors of more bits than this are those whose passing a target's `wide_vector_features` change.
const NARROW_VECTOR_BITS: u32 = 128;

/// Of a function, or of a call.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionAttributes {
    pub frame_pointer: FramePointer,
    pub optimize_size: bool,
    pub unwind_table: bool,
    pub no_unwind: bool,
    pub returns_twice: bool,
    pub cold: bool,
    pub no_tail_calls: bool,
    pub force_realign: bool,
    pub probes: bool,
    pub probe_interval: Option<u32>,
    /// The size of the smallest local that makes the stack protector guard the function.
    pub protects_from: Option<u64>,
    pub statepoint_id: Option<u64>,
    pub patch_bytes: Option<u32>,
    /// Entries of `"target-features"` that change how wide vectors, and how floats, are passed.
    pub wide_vectors: Option<&'static str>,
    pub soft_floats: Option<&'static str>,
    /// An attribute that a definition cannot be compiled with, and where it stands.
    pub unsupported: Option<(&'static str, u32)>,
}

/// The type in `byval(...)`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ByValue {
    pub size: u32,
    pub align: u32,
}

/// Of a parameter, an argument or a result.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ParamAttributes {
    pub extension: Extension,
    pub by_value: Option<ByValue>,
    pub align: Option<u32>,
    pub stack_align: Option<u32>,
    pub struct_return: bool,
    pub nest: bool,
    /// Where the parenthesis after `elementtype` stands.
    pub element_type: Option<u32>,
}

impl ParamAttributes {
    /// Whether they change how the value is passed.
    pub fn affects_calls(&self) -> bool {
        *self != Self { align: self.align, element_type: self.element_type, ..Self::default() }
    }
}

impl FunctionAttributes {
    /// Adds those of a group or a declaration. Where both have a value, the other's stands.
    pub fn merge(&mut self, other: &Self) {
        if other.frame_pointer != FramePointer::IfNeeded {
            self.frame_pointer = other.frame_pointer;
        }
        self.optimize_size |= other.optimize_size;
        self.unwind_table |= other.unwind_table;
        self.no_unwind |= other.no_unwind;
        self.returns_twice |= other.returns_twice;
        self.cold |= other.cold;
        self.no_tail_calls |= other.no_tail_calls;
        self.force_realign |= other.force_realign;
        self.probes |= other.probes;
        self.probe_interval = other.probe_interval.or(self.probe_interval);
        self.protects_from = other.protects_from.or(self.protects_from);
        self.statepoint_id = other.statepoint_id.or(self.statepoint_id);
        self.patch_bytes = other.patch_bytes.or(self.patch_bytes);
        self.unsupported = other.unsupported.or(self.unsupported);
        self.wide_vectors = other.wide_vectors.or(self.wide_vectors);
        self.soft_floats = other.soft_floats.or(self.soft_floats);
    }

    /// Refuses parameters that C would pass in another way under the function's features.
    #[inline]
    pub fn check_features(&self, params: &[Param], at: u32) -> Result<()> {
        if self.wide_vectors.is_none() && self.soft_floats.is_none() {
            return Ok(());
        }
        for Param { ty, .. } in params {
            let wide = self.wide_vectors.filter(|_| ty.is_vector() && ty.bits() > NARROW_VECTOR_BITS);
            let soft = self.soft_floats.filter(|_| !ty.is_int());
            if let Some(feature) = wide.or(soft) {
                fail!(at, "the feature `{feature}` changes how a `{ty}` is passed, which is not supported");
            }
        }
        Ok(())
    }
}
