//! The state that the parts of selection share.

use super::extension::Extensions;
use super::losses::Rival;
use super::matcher::Usage;
use crate::environment::Environment;
use crate::ir::{self, EdgeId, Op, Value};
use crate::mir::{self, VReg};
use crate::tables::{Pattern, Tables};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::{IdVec, List};

/// The memory that selection keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Selection {
    pub(super) usage: IdVec<Value, Usage>,
    pub(super) vregs: IdVec<Value, Option<VReg>>,
    /// The register that each one is another name for, or itself.
    pub(super) aliases: IdVec<VReg, VReg>,
    pub(super) constants: FxHashMap<(Op, ir::Type, i64, [Value; 2]), VReg>,
    /// Leaves that take more than one instruction, to be put before their user.
    pub(super) pending: Vec<(Value, VReg)>,
    /// The instructions of the function, last first.
    pub(super) reversed: Vec<mir::Inst>,
    pub(super) extensions: Extensions,
    /// Each pattern that has won, the last first, if that is wanted.
    pub choices: Option<Vec<Choice>>,
    /// The patterns whose losses each choice explains.
    pub rivals: Vec<Rival>,
}

pub(crate) struct Choice {
    pub at: u32,
    pub value: Value,
    pub pattern: &'static Pattern,
    pub loss: Option<String>,
}

pub(super) struct Selector<'a> {
    pub(super) source: &'a mut ir::Function,
    pub(super) output: &'a mut mir::Function,
    pub(super) target: &'a Tables,
    pub(super) environment: &'a Environment<'a>,
    pub(super) state: &'a mut Selection,
    /// The first edge of the current block.
    pub(super) edge: EdgeId,
    /// The instructions of the block that come before the current one.
    pub(super) earlier: List,
    pub(super) at: u32,
}
