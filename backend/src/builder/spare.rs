//! The memory that a thread keeps from one function to the next. Growing it anew would cost more than filling it.

use super::joins::Joins;
use super::references::References;
use super::ssa::Variables;
use crate::ir::cfg::Cfg;
use crate::ir::module::GlobalId;
use crate::ir::verify::Verifier;
use crate::ir::{self, BlockId, EdgeId};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use tablesmith_mc::id::{IdVec, List};

/// Arrays for functions of so many instructions are too large to keep for the life of a thread.
const MAX_KEPT: usize = 1 << 14;

/// What is known of a block while its function is built.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    /// Where its instructions go on. That is another block once an instruction with a branch in it has split it.
    pub rest: BlockId,
    pub is_ended: bool,
    pub is_cold: bool,
    /// The symbol for its address.
    pub label: Option<GlobalId>,
    /// The latest edge by which a `switch` leads to it.
    pub case: Option<EdgeId>,
}

/// All of a function that is needed only until it is finished.
#[derive(Default)]
pub(super) struct Workspace {
    pub drafts: IdVec<BlockId, Draft>,
    /// The runs of instructions that blocks have been given, but for the current one. Most blocks have just one.
    pub runs: Vec<(BlockId, List)>,
    pub variables: Variables,
    pub references: References,
    /// What each landing pad catches.
    pub pads: FxHashMap<BlockId, Vec<i64>>,
    /// For each set of destinations, the block that makes the indirect jumps to it.
    pub dispatchers: FxHashMap<Vec<BlockId>, BlockId>,
    /// The values that `stack_pointer` has given.
    pub stack_pointers: Vec<ir::Value>,
    pub has_cold_blocks: bool,
    pub moves_stack_pointer: bool,
    pub cfg: Cfg,
    pub verifier: Verifier,
    pub joins: Joins,
}

thread_local! {
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
    static BODY: Cell<Option<Box<ir::Function>>> = const { Cell::new(None) };
}

/// An empty workspace.
pub(super) fn workspace() -> Box<Workspace> {
    let mut workspace = WORKSPACE.take().unwrap_or_default();
    workspace.drafts.clear();
    workspace.runs.clear();
    workspace.variables.clear();
    workspace.references.clear();
    workspace.pads.clear();
    workspace.dispatchers.clear();
    workspace.stack_pointers.clear();
    workspace.has_cold_blocks = false;
    workspace.moves_stack_pointer = false;
    workspace
}

/// Keeps the workspace in which a body was built.
pub(super) fn keep_workspace(workspace: Box<Workspace>, body: &ir::Function) {
    if body.insts.len() < MAX_KEPT {
        WORKSPACE.set(Some(workspace));
    }
}

/// An empty body, which the source has at `at`.
pub(super) fn body(at: u32) -> Box<ir::Function> {
    let mut body = BODY.take().unwrap_or_default();
    body.reset(at);
    body
}

/// Keeps a body that has been compiled.
pub(super) fn keep_body(body: Box<ir::Function>) {
    if body.insts.len() < MAX_KEPT {
        BODY.set(Some(body));
    }
}
