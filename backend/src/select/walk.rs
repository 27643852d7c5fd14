//! The backward walk.

use super::alias::resolve;
use super::matcher::Usage;
use super::selector::{Selection, Selector};
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::ir::site::Callee;
use crate::ir::{self, BlockId, EdgeId, Op, SlotId, Value};
use crate::mir::{self, Destination, Exit, Flow, MachineOp, Operand, Origin, VReg, VirtualInfo};
use crate::prepare::Prepared;
use crate::tables::{ClassId, Constraint, Role, Tables};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

impl Selection {
    pub fn run(
        &mut self,
        source: &mut ir::Function,
        prepared: &Prepared,
        environment: &Environment<'_>,
        output: &mut mir::Function,
    ) -> Result<()> {
        self.count_uses(source, &prepared.loops.order);
        self.vregs.reset(source.insts.len(), None);
        self.aliases.clear();
        self.constants.clear();
        self.pending.clear();
        self.reversed.clear();
        self.extensions.clear();
        copy_graph(source, prepared, output);
        let (at, target) = (source.at, environment.target);
        let mut selector = Selector {
            source,
            output,
            target,
            environment,
            state: self,
            edge: EdgeId(0),
            earlier: List::default(),
            at,
        };
        for (rank, &block) in prepared.loops.order.iter().enumerate().rev() {
            selector.block(block, BlockId(rank as u32))?;
        }
        std::mem::swap(&mut output.constants, &mut source.constants);
        self.finish(output, target);
        Ok(())
    }

    fn count_uses(&mut self, function: &ir::Function, order: &[BlockId]) {
        self.usage.reset(function.insts.len(), Usage { uses: 0, block: u32::MAX, epoch: 0 });
        let mut epoch = 0;
        for (rank, &block) in order.iter().enumerate() {
            for &value in function.insts_of(block) {
                let inst = &function.insts[value];
                (self.usage[value].block, self.usage[value].epoch) = (rank as u32, epoch);
                epoch += u32::from(inst.op.has_effect() || inst.volatile);
                function.for_each_operand(inst, |operand| self.usage[operand].uses += 1);
            }
            for edge in &(*function.edges)[function.blocks[block].edges.range()] {
                function.values[edge.args.range()].iter().for_each(|&arg| self.usage[arg].uses += 1);
            }
        }
    }

    /// Turns the instructions round, drops needless extensions, and resolves aliases.
    fn finish(&mut self, function: &mut mir::Function, target: &Tables) {
        let count = self.reversed.len();
        function.insts.clear();
        function.insts.extend(self.reversed.iter().rev());
        for block in function.blocks.iter_mut() {
            block.insts = List::new(count - block.insts.end as usize, count - block.insts.start as usize);
        }
        self.extensions.drop_needless(function, target, &mut self.aliases);
        for operand in &mut function.operands {
            if let Operand::Virtual(operand) = operand {
                operand.vreg = resolve(&mut self.aliases, operand.vreg);
            }
        }
        function.values.iter_mut().for_each(|vreg| *vreg = resolve(&mut self.aliases, *vreg));
    }
}

/// Gives `output` the blocks of `source` in their order, still empty, and all else that carries over.
fn copy_graph(source: &mut ir::Function, prepared: &Prepared, output: &mut mir::Function) {
    let Prepared { loops, frequencies } = prepared;
    (output.at, output.traits, output.convention) = (source.at, source.traits, source.signature.convention);
    output.slots.clone_from(&source.slots);
    output.transfers.clone_from(&source.transfers);
    output.recordings.clone_from(&source.recordings);
    output.exceptions.clone_from(&source.exceptions);
    output.records.clear();
    std::mem::swap(&mut output.tables, &mut source.tables);
    output.vregs.clear();
    output.operands.clear();
    output.values.clear();
    output.blocks.clear();
    output.addressed.clear();
    output.labels = 0;
    output.edges.reset(
        source.edges.len(),
        mir::Edge { from: BlockId::NONE, to: BlockId::NONE, args: List::default(), frequency: 0.0 },
    );
    let mut computed_edges = FxHashMap::default();
    for &block in &loops.order {
        let (edges, terminator) = (source.blocks[block].edges, source.terminator(block));
        let exit = match terminator.op {
            Op::Jump | Op::Invoke => Exit::Jump,
            Op::Brcond => Exit::Branch,
            _ => Exit::Other,
        };
        let heads =
            loops.headed_by(block).map(|inner| (BlockId(loops.all[inner].blocks.end), loops.all[inner].is_innermost));
        let (insts, params, frequency) = (List::default(), List::default(), frequencies.blocks[block]);
        let from = output.blocks.add(mir::Block {
            insts,
            params,
            edges,
            exit,
            frequency,
            rank: loops.rank[block],
            heads,
            framed: (false, Some(false)),
        });
        for edge in edges.ids::<EdgeId>() {
            let to = source.edges[edge].to;
            output.edges[edge] = mir::Edge {
                from,
                to: BlockId(loops.rank[to]),
                args: List::default(),
                frequency: frequencies.edges[edge],
            };
            if terminator.op == Op::Brind && terminator.imm == 0 {
                computed_edges.insert(to, edge);
            }
        }
    }
    output.addressed.extend(source.addressed.iter().map(|&(symbol, block)| {
        match (computed_edges.get(&block), loops.rank[block]) {
            (Some(&edge), _) => (symbol, Destination::Edge(edge)),
            (None, u32::MAX) => (symbol, Destination::Block(BlockId::ENTRY)),
            (None, rank) => (symbol, Destination::Block(BlockId(rank))),
        }
    }));
}

impl Selector<'_> {
    fn block(&mut self, block: BlockId, new: BlockId) -> Result<()> {
        let ir::Block { insts, params, edges } = self.source.blocks[block];
        let start = self.state.reversed.len();
        self.edge = EdgeId(edges.start);
        for edge in edges.ids::<EdgeId>() {
            self.output.edges[edge].args = self.vreg_list(self.source.edges[edge].args)?;
        }
        for position in insts.range().rev() {
            let value = self.source.order[position];
            let inst = &self.source.insts[value];
            if self.state.vregs[value].is_some() || inst.op.has_effect() || inst.volatile {
                self.output.traits.has_volatile |= inst.volatile;
                (self.at, self.earlier) = (inst.at, List::new(insts.start as usize, position));
                self.in_order(|this| this.instruction(value))?;
            }
            while let Some((leaf, vreg)) = self.state.pending.pop() {
                self.in_order(|this| this.select(leaf, Some(vreg)))?;
            }
        }
        self.output.blocks[new].params = self.vreg_list(params)?;
        self.output.blocks[new].insts = List::new(start, self.state.reversed.len());
        Ok(())
    }

    /// Lets `emit` append instructions in the order in which they run.
    #[inline]
    fn in_order(&mut self, emit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.state.reversed.len();
        emit(self)?;
        self.state.reversed[start..].reverse();
        Ok(())
    }

    fn vreg_list(&mut self, values: List) -> Result<List> {
        let start = self.output.values.len();
        for position in values.range() {
            let vreg = self.vreg(self.source.values[position])?;
            self.output.values.push(vreg);
        }
        Ok(List::new(start, self.output.values.len()))
    }

    pub(super) fn new_vreg(&mut self, class: ClassId) -> VReg {
        self.state.aliases.add(self.output.vregs.next_id());
        self.output.vregs.add(VirtualInfo { class, origin: Origin::Defined })
    }

    pub(super) fn class_of(&self, value: Value) -> Result<ClassId> {
        let ty = self.source.ty(value);
        self.target
            .home(ty)
            .ok_or_else(|| Fault::internal(self.at, "select", format_args!("no register holds a `{ty}`")))
    }

    /// The register that holds a value. Asking for it is what gets the value selected.
    #[inline]
    pub(super) fn vreg(&mut self, value: Value) -> Result<VReg> {
        if let Some(vreg) = self.state.vregs[value] {
            return Ok(vreg);
        }
        if self.source.insts[value].op.is_leaf() {
            return self.leaf(value);
        }
        let vreg = self.new_vreg(self.class_of(value)?);
        self.state.vregs[value] = Some(vreg);
        Ok(vreg)
    }

    pub(super) fn append(&mut self, op: MachineOp, operands: impl IntoIterator<Item = Operand>) {
        let inst = self.output.make(op, operands, self.at);
        self.state.reversed.push(inst);
    }

    fn instruction(&mut self, value: Value) -> Result<()> {
        let (inst, frame, class) = (self.source.insts[value], &self.target.frame, self.target.pointer_class());
        let in_class = |vreg, role| Operand::virtual_reg(vreg, role, Constraint::Class(class));
        let outgoing = self.output.slots[SlotId::OUTGOING].size as i64;
        match inst.op {
            Op::Result => self.state.extensions.note_argument(self.state.vregs[value], inst.imm),
            Op::Jump | Op::Invoke | Op::Unreachable | Op::Barrier | Op::LifetimeStart | Op::LifetimeEnd => {}
            Op::Entry | Op::Ret => {
                self.append(if inst.op == Op::Entry { MachineOp::Entry } else { MachineOp::Return }, []);
                self.add_transfer(inst.imm as u32, Flow::Plain)?;
            }
            Op::Call | Op::Tailcall => {
                match self.source.transfers[inst.imm as usize]
                    .site
                    .map(|site| self.source.recordings[site as usize].callee)
                {
                    None | Some(Callee::Selected) => self.select(value, None)?,
                    Some(_) => self.append(MachineOp::Site, []),
                }
                self.add_transfer(
                    inst.imm as u32,
                    if inst.op == Op::Call { Flow::Call } else { Flow::TailCall }(inst.imm as u32),
                )?;
            }
            Op::FrameAddress => {
                let result = in_class(self.vreg(value)?, Role::Def);
                self.append(MachineOp::Copy(class), [result, Operand::Reg(frame.frame_pointer)]);
            }
            Op::StackSave => {
                let result = in_class(self.vreg(value)?, Role::Def);
                self.append(MachineOp::Address, [result, Operand::Reg(frame.stack_pointer), Operand::Imm(outgoing)]);
            }
            Op::StackRestore | Op::ProbeStack => {
                let mut top = self.vreg(inst.args[0])?;
                if outgoing != 0 {
                    let (above, lowered) = (in_class(top, Role::Use), self.new_vreg(class));
                    self.append(
                        MachineOp::Address,
                        [in_class(lowered, Role::EarlyDef), above, Operand::Imm(-outgoing)],
                    );
                    top = lowered;
                }
                match inst.op {
                    Op::ProbeStack => self.append(MachineOp::ProbeDownTo, [in_class(top, Role::Use)]),
                    _ => self
                        .append(MachineOp::Copy(class), [Operand::Reg(frame.stack_pointer), in_class(top, Role::Use)]),
                }
            }
            Op::HandlerReturn => {
                let regs = frame.handler_return.iter().flat_map(|step| [step.offset, step.handler]);
                let vregs = [self.vreg(inst.args[0])?, self.vreg(inst.args[1])?];
                self.append(
                    MachineOp::HandlerReturn,
                    vregs
                        .into_iter()
                        .zip(regs)
                        .map(|(vreg, reg)| Operand::virtual_reg(vreg, Role::Use, Constraint::Fixed(reg))),
                );
            }
            _ => self.select(value, self.state.vregs[value])?,
        }
        Ok(())
    }

    /// Adds the registers of a call, the entry or a return to the latest instruction.
    fn add_transfer(&mut self, transfer: u32, flow: Flow) -> Result<()> {
        let ir::Transfer { uses, defs, site, .. } = self.source.transfers[transfer as usize];
        let last = self.state.reversed.len() - 1;
        let mut operands: smallvec::SmallVec<[Operand; 12]> =
            self.output.operands_of(&self.state.reversed[last]).into();
        for (list, role) in [(uses, Role::Use), (defs, Role::Def)] {
            for position in list.range() {
                let (value, reg) = self.source.placed[position];
                operands.push(Operand::virtual_reg(self.vreg(value)?, role, Constraint::Fixed(reg)));
            }
        }
        for (value, role, constraint) in
            site.map_or(Vec::new(), |site| self.source.recordings[site as usize].operands.clone())
        {
            operands.push(Operand::virtual_reg(self.vreg(value)?, role, constraint));
        }
        self.state.reversed[last] =
            mir::Inst { flow, ..self.output.make(self.state.reversed[last].op, operands, self.at) };
        Ok(())
    }
}
