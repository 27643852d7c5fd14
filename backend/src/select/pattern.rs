//! Runs the generated matcher, and makes the instructions of the pattern that wins.

use super::selector::{Leaf, Selector};
use crate::error::{Fault, Result};
use crate::ir::{self, Op, Value};
use crate::mir::{self, Flow, MachineOp, Operand, Origin, VReg};
use crate::tables::trace::{self, Use};
use crate::tables::{
    Also, Bindings, Bound, Constraint, Matcher, OperandInfo, OperandKind, Pattern, Reach, Role, Statement, Term,
};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// A frame slot is the base of an address only with an offset below this, which cannot overflow.
const MAX_SLOT_OFFSET: u64 = 1 << 24;
/// How many instructions back a twin is looked for. LLVM puts a remainder next to its quotient, and a result that is
/// made much later than written would keep its operands live for longer.
const TWIN_WINDOW: usize = 8;

impl Selector<'_> {
    /// The best pattern for a value. A constant that has none is loaded from the pool.
    #[inline(always)]
    fn find_pattern(&mut self, value: Value, bindings: &mut Bindings) -> Result<&'static Pattern> {
        // A callee that is of no kind suits only the pattern for an address in a register.
        let reach = |symbol, offset| {
            let is_call = matches!(self.source.insts[value].op, Op::Call | Op::Tailcall);
            if is_call && self.environment.binds_eagerly(symbol) {
                Reach::NONE
            } else {
                self.environment.reach_at(symbol, offset)
            }
        };
        let matcher = Matcher {
            insts: &self.source.insts,
            usage: &self.state.usage,
            vregs: &self.state.vregs,
            reach: &reach,
            root: self.state.usage[value],
            features: self.target.features,
        };
        if let Some(pattern) = (self.target.select)(&matcher, value, bindings) {
            #[cfg(feature = "inspect")]
            if let Some(witness) = &mut self.state.witness {
                witness.note(self.target, &matcher, self.at, value, pattern);
            }
            trace::note(Use::Pattern(pattern));
            return Ok(pattern);
        }
        self.find_pooled_pattern(value, bindings)
    }

    #[cold]
    fn find_pooled_pattern(&mut self, value: Value, bindings: &mut Bindings) -> Result<&'static Pattern> {
        let inst = self.source.insts[value];
        if inst.op != Op::Const {
            let missing = format!("no pattern of this target matches `{}` of `{}`", inst.op.name(), inst.ty);
            let is_expected = self.target.is_incomplete || inst.op == Op::Intrinsic;
            return Err(if is_expected {
                Fault::new(self.at, missing)
            } else {
                Fault::internal(self.at, "select", missing)
            });
        }
        let pooled = self.pool(value);
        self.find_pattern(pooled, bindings)
    }

    /// A `Pooled` with the bytes of a constant, which has the same in each lane.
    fn pool(&mut self, constant: Value) -> Value {
        let inst = self.source.insts[constant];
        let lane_size = inst.ty.element().bytes().next_power_of_two() as usize;
        let size = inst.ty.bytes().next_power_of_two() as usize;
        let mut lane = i128::from(inst.imm).to_le_bytes();
        self.target.machine.data_order.reorder(&mut lane[..inst.ty.element().bytes() as usize]);
        let lane = lane.into_iter().take(lane_size);
        let symbol = self.source.pool(lane.cycle().take(size).collect());
        // A new value, since other users may yet match the constant as an immediate.
        let pooled = self.source.insts.add(ir::Inst::new(Op::Pooled, inst.ty, &[], self.at).with_symbol(symbol));
        self.state.usage.add(self.state.usage[constant]);
        self.state.vregs.add(None);
        pooled
    }

    /// A register for a constant, a symbol or a slot. If one instruction makes it, none is emitted:
    /// the allocator makes it wherever it must, and keeps it for as long as it can.
    pub(super) fn leaf(&mut self, value: Value) -> Result<VReg> {
        let inst = self.source.insts[value];
        let key = Leaf { op: inst.op, ty: inst.ty, imm: inst.imm, name: [inst.args[0], inst.args[1]] };
        if let Some(&vreg) = self.state.constants.get(&key) {
            return Ok(vreg);
        }
        let class = self.class_of(value)?;
        let vreg = self.new_vreg(class);
        match inst.op {
            Op::Undef => {
                self.output.vregs[vreg].origin = Origin::Undefined;
                return Ok(vreg);
            }
            Op::Slot => {
                let result = Operand::virtual_reg(vreg, Role::Def, Constraint::Class(class));
                self.append(MachineOp::Address, [result, Operand::Slot(inst.slot(), inst.imm as i32), Operand::Imm(0)]);
            }
            _ => {
                let mut bindings = [Bound::None; 16];
                let pattern = self.find_pattern(value, &mut bindings)?;
                if !self.is_rematerializable(pattern) {
                    self.state.pending.push((value, vreg));
                    return Ok(vreg);
                }
                self.instantiate(pattern, &bindings, Some(vreg))?;
            }
        }
        let made = self.state.reversed.pop().expect("one instruction was just made");
        self.output.vregs[vreg].origin = Origin::Constant(mir::Inst { flow: Flow::Constant(vreg), ..made });
        self.state.constants.insert(key, vreg);
        Ok(vreg)
    }

    /// Whether the allocator can run a pattern anywhere: it is one instruction, which writes any register of its class
    /// and nothing else.
    fn is_rematerializable(&self, pattern: &Pattern) -> bool {
        let [Statement::Inst(opcode, _)] = pattern.body else { return false };
        let &[class] = pattern.temps else { return false };
        let instruction = self.target.instruction(*opcode);
        let takes_any_register = matches!(instruction.operands[0].kind, OperandKind::Reg(_, Constraint::Class(own))
            if self.target.class(own).order.len() == self.target.class(class).order.len());
        takes_any_register
            && !instruction.sets_flags
            && instruction.clobbers == 0
            && !self.target.class(class).lives_in_memory()
    }

    /// Appends the instructions of the best pattern for a value, which leave it in `result`.
    pub(super) fn select(&mut self, value: Value, result: Option<VReg>) -> Result<()> {
        let mut bindings = [Bound::None; 16];
        let pattern = self.find_pattern(value, &mut bindings)?;
        if let Some(link) = self.carry_taker(value, &bindings) {
            self.links_before(link, value)?;
        }
        self.instantiate(pattern, &bindings, result)
    }

    /// The link that takes a carry, if the pattern for a value has one: the value itself, or its test.
    #[inline]
    fn carry_taker(&self, value: Value, bindings: &Bindings) -> Option<Value> {
        let inst = &self.source.insts[value];
        let test = inst.args[0];
        if inst.op.may_end_chain() && self.source.insts[test].op.ends_comparison() {
            let is_in_register = bindings.iter().any(|bound| matches!(*bound, Bound::Value(own) if own == test));
            return (!is_in_register).then_some(test);
        }
        inst.op.takes_carry().then_some(value)
    }

    /// Appends the links of a chain that come before one, in the place of `root`. They are not selected again.
    #[inline(never)]
    fn links_before(&mut self, mut link: Value, root: Value) -> Result<()> {
        let mut earlier = SmallVec::<[Value; 4]>::new();
        while self.source.insts[link].op.takes_carry() {
            link = Value(self.source.insts[link].imm as u32);
            earlier.push(link);
        }
        for link in earlier.into_iter().rev() {
            // That decides which loads it may fold.
            self.state.usage[link].epoch = self.state.usage[root].epoch;
            let mut bindings = [Bound::None; 16];
            let pattern = self.find_pattern(link, &mut bindings)?;
            let result = self.state.vregs[link].take();
            self.instantiate(pattern, &bindings, result)?;
        }
        Ok(())
    }

    /// The register of a value just before that the pattern makes too, and that nothing needs any
    /// sooner. That value is then not selected on its own.
    fn take_over(&mut self, also: &Also, bindings: &Bindings) -> Option<VReg> {
        let [Bound::Value(a), Bound::Value(b)] = also.inputs.map(|input| bindings[usize::from(input)]) else {
            return None;
        };
        if also.op == Op::Stepping {
            // Whatever needs the sum sooner has not asked for it yet, and will get it by an addition.
            return self.state.vregs[self.state.steps[&a]].take();
        }
        let source = &*self.source;
        let is_twin = |&value: &Value| {
            let ir::Inst { op, args: [x, y, _], .. } = source.insts[value];
            let same = |x, y| source.is_same(x, a) && source.is_same(y, b);
            op == also.op && (same(x, y) || op.is_commutative() && same(y, x))
        };
        let earlier = &source.order[self.earlier.range()];
        let window = &earlier[earlier.len().saturating_sub(TWIN_WINDOW)..];
        let place = window.iter().rposition(is_twin)?;
        let twin = window[place];
        let mut is_needed_sooner = false;
        for &between in &window[place + 1..] {
            source.for_each_operand(&source.insts[between], |operand| is_needed_sooner |= operand == twin);
        }
        if is_needed_sooner { None } else { self.state.vregs[twin].take() }
    }

    /// A register for each temporary of a pattern. Those that are its results get the registers of their values.
    #[inline(never)]
    fn temps(&mut self, pattern: &Pattern, bindings: &Bindings, result: Option<VReg>) -> SmallVec<[VReg; 8]> {
        let twin = pattern.also.as_ref().and_then(|also| Some((also.temp, self.take_over(also, bindings)?)));
        let mut temps = SmallVec::new();
        for (index, &class) in pattern.temps.iter().enumerate() {
            temps.push(match (pattern.result, result, twin) {
                (Term::Temp(temp), Some(result), _) if usize::from(temp) == index => result,
                (_, _, Some((temp, twin))) if usize::from(temp) == index => twin,
                _ => self.new_vreg(class),
            });
        }
        temps
    }

    /// Appends the instructions of a pattern that has matched.
    #[inline(always)]
    fn instantiate(&mut self, pattern: &Pattern, bindings: &Bindings, result: Option<VReg>) -> Result<()> {
        let several;
        let temps = match (pattern.temps, &pattern.result, &result) {
            ([], ..) => &[],
            ([_], Term::Temp(0), Some(result)) if pattern.also.is_none() => std::slice::from_ref(result),
            _ => {
                several = self.temps(pattern, bindings, result);
                &several[..]
            }
        };
        for statement in pattern.body {
            let Statement::Inst(opcode, terms) = *statement else { continue };
            let infos = self.target.instruction(opcode).operands;
            let places = self.make_room(infos.len());
            for (index, (term, info)) in terms.iter().zip(infos).enumerate() {
                let place = places.start + index;
                if !self.put_usual_operand(place, term, info, bindings, temps) {
                    self.output.operands[place] = self.operand(&terms[index..], info, bindings, temps)?;
                }
            }
            let operands = List::new(places.start, places.end);
            let inst = mir::Inst { op: MachineOp::Inst(opcode), flow: Flow::Plain, operands, at: self.at };
            self.state.reversed.push(inst);
        }
        // The value is one of the inputs, as it is.
        if let Term::Input(index) = pattern.result
            && let Some(result) = result
            && let Bound::Value(same) = bindings[usize::from(index)]
        {
            let same = self.vreg(same)?;
            self.state.aliases.add(result, same);
        }
        Ok(())
    }

    /// Fills an empty place of the pool as [`Self::operand`] would, if that is simple. Says whether it did.
    ///
    /// Each arm has its own store, since one for all would put the operand together byte by byte.
    #[inline(always)]
    fn put_usual_operand(
        &mut self,
        place: usize,
        term: &Term,
        info: &OperandInfo,
        bindings: &Bindings,
        temps: &[VReg],
    ) -> bool {
        let bound = match *term {
            Term::Input(index) => &bindings[usize::from(index)],
            Term::Temp(temp) if let OperandKind::Reg(role, constraint) = info.kind => {
                self.output.operands[place] = Operand::virtual_reg(temps[usize::from(temp)], role, constraint);
                return true;
            }
            Term::Int(imm) => {
                self.output.operands[place] = Operand::Imm(imm);
                return true;
            }
            _ => return false,
        };
        match *bound {
            Bound::None => {}
            Bound::Imm(imm) => self.output.operands[place] = Operand::Imm(imm),
            Bound::Reg(reg) => self.output.operands[place] = Operand::Reg(reg),
            Bound::Symbol(symbol, addend) => self.output.operands[place] = Operand::Symbol(symbol, addend),
            Bound::Target => self.output.operands[place] = Operand::Edge(self.edge),
            Bound::Value(value) => {
                let OperandKind::Reg(role, constraint) = info.kind else { return false };
                let Some(vreg) = self.usual_vreg(value) else { return false };
                self.output.operands[place] = Operand::virtual_reg(vreg, role, constraint);
            }
        }
        true
    }

    /// The operand for the first of `terms`. The others are there for the offset, if it is the base of an address.
    #[inline(never)]
    pub(super) fn operand(
        &mut self,
        terms: &[Term],
        info: &OperandInfo,
        bindings: &Bindings,
        temps: &[VReg],
    ) -> Result<Operand> {
        let bound = match (&terms[0], info.kind) {
            (&Term::Temp(temp), OperandKind::Reg(role, constraint)) => {
                return Ok(Operand::virtual_reg(temps[usize::from(temp)], role, constraint));
            }
            (term, _) => self.bound(term, bindings),
        };
        Ok(match (bound, info.kind) {
            (Bound::Value(value), OperandKind::Reg(role, constraint)) => {
                let inst = &self.source.insts[value];
                let is_near = |distance: u8| match self.bound(&terms[usize::from(distance)], bindings) {
                    Bound::Imm(offset) => offset.unsigned_abs() < MAX_SLOT_OFFSET,
                    _ => false,
                };
                match (inst.op, constraint) {
                    (Op::Slot, _) if info.offset_after.is_some_and(is_near) => {
                        Operand::Slot(inst.slot(), inst.imm as i32)
                    }
                    (Op::Const, Constraint::Class(class))
                        if inst.imm == 0
                            && let Some(zero) = self.target.class(class).zero =>
                    {
                        Operand::Reg(zero)
                    }
                    _ => Operand::virtual_reg(self.vreg(value)?, role, constraint),
                }
            }
            (Bound::Imm(imm), _) => Operand::Imm(imm),
            (Bound::Reg(reg), _) => Operand::Reg(reg),
            (Bound::Symbol(symbol, addend), _) => Operand::Symbol(symbol, addend),
            (Bound::Target, _) => Operand::Edge(self.edge),
            _ => Operand::None,
        })
    }

    #[inline]
    fn bound(&self, term: &Term, bindings: &Bindings) -> Bound {
        match *term {
            Term::Input(index) => bindings[usize::from(index)],
            _ => term.evaluate(bindings, self.target.machine.registers).into(),
        }
    }
}
