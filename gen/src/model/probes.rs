//! What a description says for the sake of running its instructions one by one.

use super::template::Template;
use crate::records::Record;
use tablesmith_isa::meaning::{Meaning, StateId};
use tablesmith_isa::template::Opcode;

pub(crate) struct StateAt {
    pub state: StateId,
    pub low: u32,
    pub values: Vec<i64>,
}

pub(crate) struct StateWord<'a> {
    pub record: Record<'a>,
    pub states: Vec<StateAt>,
    /// 0 for one in a register.
    pub bytes: u32,
    pub rest: u64,
    pub read: Template<'a>,
    pub write: Template<'a>,
}

pub(crate) struct Unprobed<'a> {
    pub record: Record<'a>,
    pub opcode: Opcode,
    pub reason: &'a str,
    /// It traps on the inputs that are left out.
    pub inputs: Meaning,
}

#[derive(Default)]
pub(crate) struct Probing<'a> {
    pub words: Vec<StateWord<'a>>,
    pub unprobed: Vec<Unprobed<'a>>,
}
