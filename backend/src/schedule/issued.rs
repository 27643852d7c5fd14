//! The instructions in their final order.

use super::node::{Area, Line, NodeId};
use crate::mir::{Function, Inst, MachineOp, Operand};
use smallvec::SmallVec;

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
    pub fn as_it_was(line: &Line, node: NodeId, standing: Standing) -> Self {
        Self { inst: line.nodes[node].inst, node, second: None, standing }
    }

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
        if let [only] = bundle {
            function.insts.extend((only.standing != Standing::Unreached).then_some(only.inst));
        } else {
            // A backtrace looks up the line of the last byte before a return address.
            let control = bundle.iter().rfind(|member| line.nodes[member.node].kind.is_control());
            // A fault looks up its trap code. Such accesses are volatile, so no two share a bundle.
            let may_fault = function.traits.keeps_origins && function.traits.has_volatile;
            let access = bundle.iter().find(|member| {
                may_fault && line.nodes[member.node].touch.access.is_some_and(|access| access.area != Area::Private)
            });
            let at = access.or(control).unwrap_or(&bundle[0]).inst.at;
            let start = function.make(MachineOp::Bundle, [Operand::Imm(bundle.len() as i64)], at);
            function.insts.push(start);
            for member in bundle {
                let own = if member.standing == Standing::Copied {
                    function.trace.copy(member.inst.at)
                } else {
                    member.inst.at
                };
                function.insts.push(Inst { at: own, ..member.inst });
            }
        }
        let originals = bundle.iter().filter(|member| member.standing != Standing::Copied).flat_map(Issued::nodes);
        let mut with_rules = SmallVec::<[NodeId; 4]>::new();
        originals.filter(|&id| !line.nodes[id].rules.is_empty()).for_each(|id| with_rules.push(id));
        with_rules.sort_unstable();
        for id in with_rules {
            function.insts.extend(&line.rules[line.nodes[id].rules.range()]);
        }
    }
}
