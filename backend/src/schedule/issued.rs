//! The instructions in their final order.

use super::node::{Line, NodeId};
use super::touch::Deeds;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    /// It is alone, or the first of a bundle.
    First,
    /// It is in the bundle of the one before.
    Joined,
    /// The same, and it is a copy of the first that its branch led to. That now leads past it.
    Copied,
    /// Every way to it now runs a copy.
    Unreached,
}

#[derive(Clone, Copy)]
pub(super) struct Issued {
    pub inst: Inst,
    /// The node whose work it does, and any second that it has taken in.
    pub node: NodeId,
    pub second: Option<NodeId>,
    pub standing: Standing,
}

impl Issued {
    #[inline]
    pub fn as_it_was(line: &Line, node: NodeId, standing: Standing) -> Self {
        Self { inst: line.nodes[node].inst, node, second: None, standing }
    }

    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        std::iter::once(self.node).chain(self.second)
    }
}

pub(super) fn bundles(issued: &[Issued]) -> impl Iterator<Item = &[Issued]> {
    issued.chunk_by(|_, next| matches!(next.standing, Standing::Joined | Standing::Copied))
}

/// Makes them the function's instructions.
pub(super) fn write(issued: &[Issued], line: &Line, function: &mut Function) {
    function.insts.clear();
    for bundle in bundles(issued) {
        if bundle.len() > 1 {
            let at = source(bundle, line, function);
            let index = function.operands.len();
            function.operands.push(Operand::Imm(bundle.len() as i64));
            let operands = List::new(index, index + 1);
            function.insts.push(Inst { op: MachineOp::Bundle, flow: Flow::Plain, operands, at });
        }
        let mut has_rules = false;
        for member in bundle {
            match member.standing {
                Standing::First | Standing::Joined => function.insts.push(member.inst),
                Standing::Copied => {
                    let at = function.trace.copy(member.inst.at);
                    function.insts.push(Inst { at, ..member.inst });
                }
                Standing::Unreached => {}
            }
            has_rules |= member.nodes().any(|id| !line.nodes[id].rules.is_empty());
        }
        if has_rules {
            write_rules(bundle, line, function);
        }
    }
}

/// The place in the source that a whole bundle is given.
#[inline]
fn source(bundle: &[Issued], line: &Line, function: &Function) -> u32 {
    let node = |member: &Issued| &line.nodes[member.node];
    // A fault looks up its trap code. Such accesses are volatile, so no two share a bundle.
    let may_fault = function.traits.keeps_origins && function.traits.has_volatile;
    let is_shared = |member: &&Issued| node(member).touch.deeds.meets(Deeds::IN_SHARED);
    let access = if may_fault { bundle.iter().find(is_shared) } else { None };
    // A backtrace looks up the line of the last byte before a return address.
    let control = || bundle.iter().rfind(|member| node(member).kind.is_control());
    access.or_else(control).unwrap_or(&bundle[0]).inst.at
}

/// Appends the unwind rules of a bundle, in the order that they had.
fn write_rules(bundle: &[Issued], line: &Line, function: &mut Function) {
    let mut with_rules = SmallVec::<[NodeId; 4]>::new();
    for member in bundle.iter().filter(|member| member.standing != Standing::Copied) {
        member.nodes().filter(|&id| !line.nodes[id].rules.is_empty()).for_each(|id| with_rules.push(id));
    }
    with_rules.sort_unstable();
    for id in with_rules {
        function.insts.extend(&line.rules[line.nodes[id].rules.range()]);
    }
}
