//! Vectors: by legal chunks where that works, and else lane by lane.
//!
//! These rewrites need no vector operation of the target, so they are what `native` and `shuffle` fall back on.

use super::build::log2;
use super::halves::halved;
use super::legalizer::{Legalizer, Values};
use super::parts::VECTOR_BITS;
use crate::ir::{Inst, Op, Type, Value};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    /// The lane that an `Extractelement` or an `Insertelement` names, if it is a constant in range.
    pub fn known_lane(&self, inst: &Inst) -> Option<u32> {
        let lane = self.function.as_const(*inst.operands().last()?)?;
        let count = self.function.ty(inst.args[0]).lanes()?;
        u32::try_from(lane).ok().filter(|&lane| lane < count)
    }

    /// Each lane of a vector as a scalar. A scalar is its own one lane.
    pub fn lanes(&mut self, vector: Value) -> Values {
        let inst = self.function.insts[vector];
        let Some(count) = inst.ty.lanes() else { return smallvec::smallvec![vector] };
        if inst.op == Op::Const {
            (0..count).map(|_| self.constant(inst.ty.element(), inst.imm)).collect()
        } else if self.is_legal(inst.ty) {
            (0..count).map(|lane| self.extract(vector, lane)).collect()
        } else if self.is_short(inst.ty) {
            let part = self.parts(vector)[0];
            (0..count).map(|lane| self.extract(part, lane)).collect()
        } else {
            self.parts(vector).into_iter().flat_map(|part| self.lanes(part)).collect()
        }
    }

    fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.constant(Type::I32, lane.into());
        self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane])
    }

    pub fn vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let lanes = List::append(&mut self.function.values, lanes.iter().copied());
        self.build(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
    }

    /// Lowers an operation that works on each lane alone.
    pub fn split_vector(&mut self, inst: Inst) -> Value {
        if self.is_short(inst.ty)
            && let Some(vector) = self.on_whole_vectors(inst)
        {
            return vector;
        }
        if let Some(vector) = self.in_halves(inst) {
            return vector;
        }
        let (part, count) = self.layout(inst.ty);
        let splits_alike = |&operand: &Value| {
            let (_, parts) = self.layout(self.function.ty(operand));
            parts == count
        };
        if count > 1 && inst.operands().iter().all(splits_alike) {
            let operands: SmallVec<[Values; 3]> = inst.operands().iter().map(|&operand| self.parts(operand)).collect();
            let parts = self.on_each(inst.op, part, count, &operands);
            self.whole(inst.ty, &parts)
        } else {
            let operands: SmallVec<[Values; 3]> = inst.operands().iter().map(|&operand| self.lanes(operand)).collect();
            let lanes = self.on_each(inst.op, inst.ty.element(), inst.ty.lanes().unwrap_or(1), &operands);
            self.vector(inst.ty, &lanes)
        }
    }

    /// Does an operation `count` times, on the first pieces of its operands, then on the second, and so on.
    fn on_each(&mut self, op: Op, ty: Type, count: u32, operands: &[Values]) -> Values {
        let mut results = Values::new();
        let mut previous = Values::new();
        for index in 0..count as usize {
            // The condition of a `select` may be one for all lanes.
            let pieces: Values = operands.iter().map(|pieces| pieces[index.min(pieces.len() - 1)]).collect();
            let known = results.last().copied().filter(|_| self.are_same(&pieces, &previous));
            results.push(known.unwrap_or_else(|| self.emit(op, ty, &pieces)));
            previous = pieces;
        }
        results
    }

    /// Whether two lists have the same values, as the pieces of a splat do.
    fn are_same(&self, first: &[Value], second: &[Value]) -> bool {
        let function = &*self.function;
        let is_same = |(&a, &b): (&Value, &Value)| {
            let [x, y] = [a, b].map(|value| &function.insts[value]);
            let are_lanes = x.op == Op::Extractelement && y.op == x.op && x.args[0] == y.args[0];
            function.is_same(a, b) || are_lanes && function.is_same(x.args[1], y.args[1])
        };
        first.len() == second.len() && first.iter().zip(second).all(is_same)
    }

    /// Does an operation on short vectors as one on whole ones, unless that would go lane by lane:
    /// the spare lanes would then cost time, and might be divided by.
    fn on_whole_vectors(&mut self, inst: Inst) -> Option<Value> {
        let (ty, _) = self.layout(inst.ty);
        let mut wide = Inst { ty, ..inst };
        for (index, &operand) in inst.operands().iter().enumerate() {
            let (part, _) = self.layout(self.function.ty(operand));
            if part.lanes() != ty.lanes() {
                return None;
            }
            wide.args[index] = self.parts(operand)[0];
        }
        let is_expanded = self.target.lower(wide.op, ty, self.operand_type(&wide)).is_some();
        let part = if is_expanded || self.has_pattern(&wide) { self.build(wide) } else { self.lower_natively(wide)? };
        Some(self.whole(inst.ty, &[part]))
    }

    /// Lowers an `Extractelement` or an `Insertelement`.
    pub fn lower_lane_access(&mut self, inst: Inst) -> Value {
        let ty = self.operand_type(&inst);
        if let Some(each) = self.function.as_const(inst.args[0]).filter(|_| inst.op == Op::Extractelement) {
            return self.constant(inst.ty, each);
        }
        match self.known_lane(&inst) {
            None => self.variable_lane(inst),
            Some(lane) if inst.op == Op::Insertelement && self.inserts_pairs(ty) => self.insert_into_pair(inst, lane),
            Some(lane) if self.is_wide(ty) => self.lane_of_half(inst, lane),
            Some(lane) if self.is_legal(ty) => self.lane_through_memory(inst, lane),
            Some(lane) => self.lane_of_part(inst, lane),
        }
    }

    /// Whether bytes go into a vector only two at a time.
    fn inserts_pairs(&self, ty: Type) -> bool {
        ty == Type::V16I8 && !self.has(Op::Insertelement, ty) && self.has(Op::Insertelement, Type::V8I16)
    }

    /// Inserts a byte together with its neighbour, as one lane of twice the width.
    fn insert_into_pair(&mut self, inst: Inst, lane: u32) -> Value {
        let [vector, byte, _] = inst.args;
        let shift = 8 * (lane % 2);
        let pairs = self.bitcast(vector, Type::V8I16);
        let place = self.constant(Type::I32, (lane / 2).into());
        let old = self.extract(pairs, lane / 2);
        let neighbour = self.with_constant(Op::And, old, 0xff00 >> shift);
        let byte = self.resize(byte, Type::I16, Op::Zext);
        let byte = self.with_constant(Op::Shl, byte, shift);
        let pair = self.binary(Op::Or, neighbour, byte);
        let pairs = self.emit(Op::Insertelement, Type::V8I16, &[pairs, pair, place]);
        self.bitcast(pairs, Type::V16I8)
    }

    /// Reads or writes a lane of a legal vector by way of a slot.
    fn lane_through_memory(&mut self, inst: Inst, lane: u32) -> Value {
        let ty = self.operand_type(&inst);
        let size = ty.element().bytes();
        let slot = self.vector_slot(ty);
        self.store(inst.args[0], slot, self.slot_alignment());
        let address = self.offset(slot, (lane * size).into());
        if inst.op == Op::Extractelement {
            return self.load(inst.ty, address, log2(size));
        }
        self.store(inst.args[1], address, log2(size));
        self.load(ty, slot, self.slot_alignment())
    }

    /// Reads or writes a lane of an illegal vector, in the part that holds it.
    fn lane_of_part(&mut self, inst: Inst, lane: u32) -> Value {
        let ty = self.operand_type(&inst);
        let mut parts = self.parts(inst.args[0]);
        let (part, _) = self.layout(ty);
        let lanes_per_part = part.lanes().unwrap_or(1);
        let index = (lane / lanes_per_part) as usize;
        let within = self.constant(Type::I32, (lane % lanes_per_part).into());
        if inst.op == Op::Extractelement {
            return if part.is_vector() { self.emit(inst.op, inst.ty, &[parts[index], within]) } else { parts[index] };
        }
        let new = inst.args[1];
        parts[index] = if part.is_vector() { self.emit(inst.op, part, &[parts[index], new, within]) } else { new };
        self.whole(ty, &parts)
    }

    /// Reads or writes a lane that is not known, by a `select` for each. So an index out of range touches no memory.
    fn variable_lane(&mut self, inst: Inst) -> Value {
        let mut lanes = self.lanes(inst.args[0]);
        let wanted = inst.args[inst.op.operands() - 1];
        let mut found = lanes[0];
        for (index, lane) in lanes.iter_mut().enumerate() {
            let is_it = self.with_constant(Op::IcmpEq, wanted, index as i64);
            match inst.op {
                Op::Extractelement => found = self.select(is_it, *lane, found),
                _ => *lane = self.select(is_it, inst.args[1], *lane),
            }
        }
        if inst.op == Op::Extractelement { found } else { self.vector(inst.ty, &lanes) }
    }

    /// The address of a new slot for a vector. It is as aligned as the stack, so the frame needs no realigning.
    fn vector_slot(&mut self, ty: Type) -> Value {
        self.temporary(ty.bytes(), self.target.frame.alignment)
    }

    fn slot_alignment(&self) -> u8 {
        log2(self.target.frame.alignment)
    }

    pub fn lower_build_vector(&mut self, inst: Inst) -> Value {
        let lane = |position| match self.function.resolve(self.function.values[position]) {
            lane if self.is_undefined(lane) => lane,
            lane => self.operand(lane),
        };
        let lanes: Values = inst.list().range().map(lane).collect();
        let vector = self.build_vector(inst.ty, &lanes);
        if inst.ty.bits() > VECTOR_BITS {
            self.strides.built = Some((vector, lanes));
        }
        vector
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        self.function.insts[value].op == Op::Undef
    }

    /// A vector that starts with these lanes. Any further ones may hold anything, as the undefined ones may.
    fn build_vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let (part, _) = self.layout(ty);
        if part != ty {
            let Some(each) = part.lanes() else {
                let lanes: Values = lanes.iter().map(|&lane| self.operand(lane)).collect();
                return self.whole(ty, &lanes);
            };
            let mut chunks = Values::new();
            let mut previous = &[][..];
            for chunk in lanes.chunks(each as usize) {
                let known = chunks.last().copied().filter(|_| self.are_same(chunk, previous));
                chunks.push(known.unwrap_or_else(|| self.build_vector(part, chunk)));
                previous = chunk;
            }
            return self.whole(ty, &chunks);
        }
        if let Some(vector) = self.shuffle_or_splat(ty, lanes) {
            return vector;
        }
        let known = |&lane: &Value| if self.is_undefined(lane) { Some(0) } else { self.function.as_const(lane) };
        let constants: Vec<_> = lanes.iter().map(known).collect();
        if self.is_wide(ty) && constants.contains(&None) {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let first = self.build_vector(halved(ty), low);
            let second = if low == high { first } else { self.build_vector(halved(ty), high) };
            return self.join_halves(first, second);
        }
        if self.inserts_pairs(ty) && constants.contains(&None) {
            let pairs: Values = lanes.chunks(2).map(|pair| self.join_bits(pair)).collect();
            let pairs = self.build_vector(Type::V8I16, &pairs);
            return self.bitcast(pairs, ty);
        }
        if !self.has(Op::Insertelement, ty) && constants.contains(&None) {
            return self.build_in_memory(ty, lanes);
        }
        let mut vector = self.constant_lanes(ty, &constants);
        for (index, &lane) in lanes.iter().enumerate() {
            if constants[index].is_none() {
                let index = self.constant(Type::I32, index as i64);
                vector = self.emit(Op::Insertelement, ty, &[vector, lane, index]);
            }
        }
        vector
    }

    fn build_in_memory(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let size = ty.element().bytes();
        let slot = self.vector_slot(ty);
        for (index, &lane) in lanes.iter().enumerate() {
            let address = self.offset(slot, index as i64 * i64::from(size));
            self.store(lane, address, log2(size));
        }
        self.load(ty, slot, self.slot_alignment())
    }

    /// A constant vector with the lanes that are known, and zeros in the others.
    pub fn constant_lanes(&mut self, ty: Type, lanes: &[Option<i64>]) -> Value {
        if lanes.iter().all(|lane| lane.unwrap_or(0) == 0) {
            return self.constant(ty, 0);
        }
        let size = ty.element().bytes() as usize;
        let mut bytes: Vec<u8> =
            lanes.iter().flat_map(|lane| lane.unwrap_or(0).to_le_bytes().into_iter().take(size)).collect();
        bytes.resize(ty.bytes() as usize, 0);
        self.pooled(ty, bytes)
    }
}
