//! What attributes say, as far as it bears on code.
//!
//! `function_attributes.rs` and `param_attributes.rs` have the lists of their names.

use super::requests::{Features, Unmet};
use super::safeguards::Asked;
use crate::error::{Result, fail};
use crate::ir::{Extension, FramePointer, Param, Type};
use crate::tables::Convention;
use std::num::NonZeroU32;
use tablesmith_isa::features::FeatureSet;

/// Vectors of more bits than this are those whose passing a target's `wide_vector_features` change.
const NARROW_VECTOR_BITS: u32 = 128;

/// Which functions the stack protector guards, from the fewest to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Protector {
    #[default]
    None,
    /// Those with a local of at least `buffer_size`.
    Buffers,
    /// Those with any local.
    Locals,
    All,
}

/// What `#pragma clang section` can name a section for.
#[derive(Clone, Copy)]
pub(super) enum DataKind {
    Zeros,
    Writable,
    Constant,
    /// Constant, once the loader has written addresses into it.
    Relocated,
}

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
    /// From `alignstack`.
    pub stack_align: Option<u32>,
    /// Where the value of `"interrupt"` starts and ends.
    pub interrupt: Option<[u32; 2]>,
    pub reserves_frame_pointer: bool,
    pub no_implicit_float: bool,
    pub no_jump_tables: bool,
    pub no_merge: bool,
    pub is_unoptimized: bool,
    pub is_naked: bool,
    pub binds_eagerly: bool,
    pub safeguards: Asked,
    pub protector: Protector,
    pub buffer_size: Option<u32>,
    pub statepoint_id: Option<u64>,
    pub patch_bytes: Option<u32>,
    pub features: Option<Features>,
    /// What its `"target-cpu"` has. That is the baseline if the description does not know it.
    pub processor: Option<FeatureSet>,
    /// A `"target-cpu"` that changes how wide vectors are passed.
    pub wide_vector_processor: Option<&'static str>,
    /// An attribute that a definition cannot be compiled with.
    pub refused: Option<Unmet>,
    /// One that a call cannot be compiled with.
    pub refused_in_calls: Option<Unmet>,
    /// One that a definition gets a warning for.
    pub warned: Option<Unmet>,
    /// Where `"trap-func-name"`, `"dontcall-error"` and `"dontcall-warn"` stand.
    pub trap_function: Option<u32>,
    pub error_if_called: Option<u32>,
    pub warning_if_called: Option<u32>,
    /// Of a variable: where the name of the section for each kind of data stands, by `DataKind`.
    pub sections: [Option<NonZeroU32>; 4],
}

/// Those that bear on a call, from the call itself and from its callee's declaration.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct CallAttributes {
    pub returns_twice: bool,
    pub cold: bool,
    pub no_merge: bool,
    pub is_unchecked: bool,
    pub refused: Option<Unmet>,
    pub trap_function: Option<u32>,
    pub statepoint_id: Option<u64>,
    pub patch_bytes: Option<u32>,
}

impl CallAttributes {
    /// Where both have a value, the other's stands.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.returns_twice |= other.returns_twice;
        self.cold |= other.cold;
        self.no_merge |= other.no_merge;
        self.is_unchecked |= other.is_unchecked;
        self.refused = other.refused.or(self.refused);
        self.trap_function = other.trap_function.or(self.trap_function);
        self.statepoint_id = other.statepoint_id.or(self.statepoint_id);
        self.patch_bytes = other.patch_bytes.or(self.patch_bytes);
    }
}

/// The type in `byval(...)`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ByValue {
    pub size: u32,
    pub align: u32,
    /// The type itself, unless it is an aggregate or a vector.
    pub scalar: Option<Type>,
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
    /// Takes those of a declaration instead, unless these say how the value is passed.
    #[inline]
    pub fn inherit(&mut self, declared: Option<&Self>) {
        if let Some(declared) = declared.filter(|_| !self.affects_calls()) {
            *self = *declared;
        }
    }

    /// Whether they change how the value is passed.
    pub fn affects_calls(&self) -> bool {
        *self != Self { align: self.align, element_type: self.element_type, ..Self::default() }
    }
}

impl FunctionAttributes {
    #[inline]
    pub fn of_call(&self) -> CallAttributes {
        let Self { returns_twice, cold, no_merge, trap_function, statepoint_id, patch_bytes, .. } = *self;
        let is_unchecked = self.safeguards.is_unchecked;
        let refused = self.refused_in_calls;
        CallAttributes {
            returns_twice,
            cold,
            no_merge,
            is_unchecked,
            refused,
            trap_function,
            statepoint_id,
            patch_bytes,
        }
    }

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
        self.stack_align = other.stack_align.or(self.stack_align);
        self.interrupt = other.interrupt.or(self.interrupt);
        self.reserves_frame_pointer |= other.reserves_frame_pointer;
        self.no_implicit_float |= other.no_implicit_float;
        self.no_jump_tables |= other.no_jump_tables;
        self.no_merge |= other.no_merge;
        self.is_unoptimized |= other.is_unoptimized;
        self.is_naked |= other.is_naked;
        self.binds_eagerly |= other.binds_eagerly;
        self.safeguards.merge(&other.safeguards);
        self.protector = self.protector.max(other.protector);
        self.buffer_size = other.buffer_size.or(self.buffer_size);
        self.statepoint_id = other.statepoint_id.or(self.statepoint_id);
        self.patch_bytes = other.patch_bytes.or(self.patch_bytes);
        self.features = other.features.or(self.features);
        self.processor = other.processor.or(self.processor);
        self.wide_vector_processor = other.wide_vector_processor.or(self.wide_vector_processor);
        self.refused = other.refused.or(self.refused);
        self.refused_in_calls = other.refused_in_calls.or(self.refused_in_calls);
        self.warned = other.warned.or(self.warned);
        self.trap_function = other.trap_function.or(self.trap_function);
        self.error_if_called = other.error_if_called.or(self.error_if_called);
        self.warning_if_called = other.warning_if_called.or(self.warning_if_called);
        for (own, other) in self.sections.iter_mut().zip(other.sections) {
            *own = other.or(*own);
        }
    }

    /// The named features of a function. It has the `usual` ones if it says nothing of them.
    pub fn named_features(&self, baseline: FeatureSet, usual: FeatureSet) -> FeatureSet {
        match self.features {
            Some(features) => features.change.apply(self.processor.unwrap_or(baseline)),
            None => self.processor.unwrap_or(usual),
        }
    }

    /// Refuses parameters that C would pass in another way under the function's features.
    #[inline]
    pub fn check_features(&self, convention: &Convention, params: &[Param], at: u32) -> Result<()> {
        let wide_vectors = self.features.map_or(self.wide_vector_processor, |features| features.wide_vectors);
        let soft_floats = self.features.and_then(|features| features.soft_floats);
        if wide_vectors.is_none() && soft_floats.is_none() {
            return Ok(());
        }
        // LLVM gives this convention to functions that no other module calls, so any way of passing will do.
        let wide_vectors = wide_vectors.filter(|_| convention.keyword != "fastcc");
        for Param { ty, .. } in params {
            let wide = wide_vectors.filter(|_| ty.is_vector() && ty.bits() > NARROW_VECTOR_BITS);
            let soft = soft_floats.filter(|_| !ty.is_int());
            if let Some(feature) = wide.or(soft) {
                fail!(at, "the feature `{feature}` changes how a `{ty}` is passed, which is not supported");
            }
        }
        Ok(())
    }
}
