//! What must wait until a whole body is read, since it may speak of text that comes later.

use crate::ir::module::GlobalId;
use crate::ir::{BlockId, Value};
use rustc_hash::FxHashMap;

/// What one leaf of a phi is when control comes from one block.
#[derive(Clone, Copy)]
pub(super) struct Incoming {
    /// The phi's own block.
    pub block: BlockId,
    /// Which of the block's parameters.
    pub param: u32,
    pub from: BlockId,
    pub value: Value,
    pub at: u32,
}

/// What a value of the type `token` stands for.
#[derive(Clone, Copy)]
pub(super) enum Token {
    /// The value of a call.
    Statepoint(Value),
    /// Whichever statepoint unwinds to this block.
    Pad(BlockId),
}

/// What a `gc.result` or a `gc.relocate` takes from its statepoint.
pub(super) enum Projection {
    /// Which leaf of the result.
    Result(u32),
    /// Where the two pointers are in `gc-live`.
    Relocation { base: usize, derived: usize },
}

/// One leaf of a `gc.result` or a `gc.relocate`.
pub(super) struct TokenUse {
    /// What stands for it meanwhile.
    pub placeholder: Value,
    pub token: Value,
    pub projection: Projection,
}

/// The tokens of a function, and their users.
#[derive(Default)]
pub(super) struct Tokens {
    pub meanings: FxHashMap<Value, Token>,
    /// The `gc-live` bundle of each statepoint.
    pub live: FxHashMap<Value, Vec<Value>>,
    pub uses: Vec<TokenUse>,
    /// The collected pointers in deopt state, by the site of their statepoint.
    pub deopt_pointers: Vec<(usize, Vec<Value>)>,
}

/// A call of a function that says that it must not be called.
pub(super) struct ForbiddenCall {
    pub block: BlockId,
    pub at: u32,
    pub callee: GlobalId,
    /// Where the attribute that says so stands.
    pub attribute: u32,
    /// Or else it gets a warning.
    pub is_error: bool,
}
