//! Appends the instruction of a statement, and what follows it on each of its ways out.

use super::choice::Subjects;
use super::operands::{Operands, Output, Source};
use crate::convention;
use crate::ir::inline::{Assembly, Subject};
use crate::ir::{BlockId, Call, Edge, EdgeId, Inst, Op, Transfer, Type, Value};
use crate::legalize::legalizer::{Legalizer, Values};
use tablesmith_mc::id::List;

/// How many times a `callbr` is taken to go on for each time that it takes one label.
const FALLS_PER_JUMP: f32 = 4.0;

impl Legalizer<'_> {
    /// Lowers the call of the statement at an index, and replaces its results.
    pub fn lower_assembly(&mut self, call: &Call, index: u32, results: &[Value]) {
        let statement = self.function.statements[index as usize].clone();
        let arguments: Values =
            call.args.range().map(|index| self.assembly_argument(self.function.values[index])).collect();
        let subjects = Subjects { statement: &statement, arguments: &arguments, results };
        let made = self.choose_all(&subjects).and_then(|choices| Operands::make(self, &subjects, &choices));
        let (mut assembly, outputs) = match made {
            Ok(made) => made,
            Err(cause) => return self.refuse(cause),
        };
        self.heed_clobbers(&mut assembly, statement.calls);
        // An unwinder restores no more than C's convention preserves.
        let unwound = !self.target.conventions[convention::C].preserved;
        let unwind = call.unwind.filter(|_| statement.calls);
        assembly.unwinds = unwind.map(|edge| (self.function.edges[edge].to, unwound));

        let defined: Values = assembly.values(false).collect();
        let assembly = Some(List::append(&mut self.function.assemblies, [assembly]).start);
        let nobody = self.constant(self.target.pointer, 0);
        self.transfer(Op::Call, &[nobody], &[], &[], Transfer { assembly, ..Transfer::default() });
        self.function.order.extend(defined);
        if let Some(unwind) = unwind {
            self.split_at_invoke(unwind);
        }
        if statement.labels.is_empty() {
            self.deliver(&subjects, &outputs);
        } else {
            self.fork(&subjects, &outputs);
        }
    }

    /// An argument with its constant worked out. A symbol stays one, whatever its reach, and so does what is undefined.
    fn assembly_argument(&mut self, value: Value) -> Value {
        let value = self.function.resolve(value);
        if self.function.insts[value].op.is_leaf() { value } else { self.operand(value) }
    }

    /// Makes the frame ready for what the text destroys.
    fn heed_clobbers(&mut self, assembly: &mut Assembly, calls: bool) {
        let target = self.target;
        let frame = &target.frame;
        // Whatever the text does with the stack pointer, it must put it back.
        assembly.clobbers &= !target.units(frame.stack_pointer);
        if self.function.traits.is_naked {
            return;
        }
        self.function.traits.has_calls |= calls || assembly.clobbers & target.units_of(frame.link.as_slice()) != 0;
        if assembly.clobbers & target.reserved & target.units(frame.frame_pointer) != 0 {
            let name = target.register(frame.frame_pointer).name;
            self.refuse(format!("this needs the register `{name}`, which is reserved in this function"));
        }
    }

    /// Gives each output to its result, or stores it where its pointer says.
    fn deliver(&mut self, subjects: &Subjects<'_>, outputs: &[Output]) {
        for output in outputs {
            let value = match &output.source {
                Source::Pieces(pieces) => self.out_of_carrier(pieces, output.ty),
                &Source::Memory(address) => self.load(output.ty, address, 0),
            };
            match output.subject {
                Subject::Pointee(index, _) => self.store(value, subjects.arguments[index], 0),
                Subject::Result(index) => self.replace(subjects.results[index], value),
                _ => {}
            }
        }
    }

    /// Ends the block after the text of a `callbr`, writes where each label lands, and goes on in a new block.
    ///
    /// No code can follow the text in its block, so its edges lead to blocks of their own and have no arguments.
    fn fork(&mut self, subjects: &Subjects<'_>, outputs: &[Output]) {
        let labels = &subjects.statement.labels;
        let ways: Vec<BlockId> = (0..=labels.len()).map(|_| self.new_block()).collect();
        let weight = |index: usize| if index == 0 { FALLS_PER_JUMP } else { 1.0 };
        let edges: Vec<_> = ways.iter().enumerate().map(|(index, &way)| Edge::new(way, weight(index))).collect();
        self.branch(Inst::new(Op::Invoke, Type::VOID, &[], self.at).with_imm(Inst::OF_ASSEMBLY), &edges);
        let is_ready = |output: &Output| match (&output.source, output.subject) {
            (Source::Pieces(pieces), Subject::Result(_)) => {
                pieces.len() == 1 && self.function.ty(pieces[0]) == output.ty
            }
            _ => false,
        };
        let ways = if outputs.iter().all(is_ready) {
            self.deliver(subjects, outputs);
            ways
        } else {
            self.deliver_between(&ways, subjects, outputs)
        };
        for (&way, &label) in ways[1..].iter().zip(labels) {
            self.start_block(way);
            self.jump_like(label);
        }
        self.start_block(ways[0]);
    }

    /// Joins the ways, so that one piece of code makes the outputs for all, and parts them again into new blocks.
    fn deliver_between(&mut self, ways: &[BlockId], subjects: &Subjects<'_>, outputs: &[Output]) -> Vec<BlockId> {
        let joint = self.new_block();
        let taken = self.new_value(Op::Param, self.target.int());
        self.set_params(joint, &[taken]);
        for (number, &way) in (0..).zip(ways) {
            self.start_block(way);
            let number = self.constant(self.target.int(), number);
            let edge = self.edge_with(joint, &[number]);
            self.jump(edge);
        }
        self.start_block(joint);
        self.deliver(subjects, outputs);
        let parted: Vec<BlockId> = ways.iter().map(|_| self.new_block()).collect();
        for (number, &way) in (1..).zip(&parted[1..]) {
            let is_taken = self.with_constant(Op::IcmpEq, taken, number);
            self.leave_if(is_taken, Edge::new(way, 1.0), FALLS_PER_JUMP);
        }
        self.jump(Edge::new(parted[0], 1.0));
        parted
    }

    /// Ends the block with a jump along a copy of an edge of the source, which several labels may share.
    fn jump_like(&mut self, original: EdgeId) {
        let edge = self.function.edges[original];
        let args = self.function.values[edge.args.range()].to_vec();
        let args = List::append(&mut self.function.values, args);
        let edges = List::append(&mut self.function.edges, [Edge { args, ..edge }]);
        self.terminate(Inst::new(Op::Jump, Type::VOID, &[], self.at), edges);
    }
}
