//! Vectors: by legal chunks where that works, and else lane by lane.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    /// The lane that an `Extractelement` or an `Insertelement` names, if it is a constant in range.
    pub(super) fn known_lane(&self, inst: &Inst) -> Option<u32> {
        let lane = self.function.as_const(*inst.operands().last()?)?;
        u32::try_from(lane).ok().filter(|&lane| Some(lane) < self.function.ty(inst.args[0]).lanes())
    }

    pub(super) fn lanes(&mut self, vector: Value) -> Values {
        let (value, inst) = (vector, self.function.insts[vector]);
        match inst.ty.lanes() {
            Some(count) if inst.op == Op::Const => {
                (0..count).map(|_| self.constant(inst.ty.element(), inst.imm)).collect()
            }
            Some(count) if self.is_legal(inst.ty) => (0..count).map(|lane| self.extract(vector, lane)).collect(),
            Some(count) if self.is_short(inst.ty) => {
                let part = self.parts(vector)[0];
                (0..count).map(|lane| self.extract(part, lane)).collect()
            }
            Some(_) => self.parts(vector).into_iter().flat_map(|part| self.lanes(part)).collect(),
            None => smallvec::smallvec![value],
        }
    }

    fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.constant(Type::I32, lane.into());
        self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane])
    }

    fn vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let lanes = List::append(&mut self.function.values, lanes.iter().copied());
        self.build(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
    }

    /// Does an operation on short vectors as one on whole ones, unless that would go lane by lane:
    /// the spare lanes would then cost time, and might be divided by.
    fn on_whole_vectors(&mut self, inst: Inst) -> Option<Value> {
        let mut wide = Inst { ty: self.layout(inst.ty).0, ..inst };
        for (index, &operand) in inst.operands().iter().enumerate() {
            (self.layout(self.function.ty(operand)).0.lanes() == wide.ty.lanes()).then_some(())?;
            wide.args[index] = self.parts(operand)[0];
        }
        let is_expanded = (self.target.lower)(wide.op, wide.ty, self.operand_type(&wide)).is_some();
        let part = if is_expanded || self.has_pattern(&wide) { self.build(wide) } else { self.lower_natively(wide)? };
        Some(self.whole(inst.ty, &[part]))
    }

    pub(super) fn split_vector(&mut self, inst: Inst) -> Value {
        if self.is_short(inst.ty)
            && let Some(vector) = self.on_whole_vectors(inst)
        {
            return vector;
        }
        let (part, count) = self.layout(inst.ty);
        let by_chunks =
            count > 1 && inst.operands().iter().all(|&operand| self.layout(self.function.ty(operand)).1 == count);
        let split = |&operand: &Value| if by_chunks { self.parts(operand) } else { self.lanes(operand) };
        let operands: smallvec::SmallVec<[Values; 3]> = inst.operands().iter().map(split).collect();
        let (ty, count) = if by_chunks { (part, count) } else { (inst.ty.element(), inst.ty.lanes().unwrap_or(1)) };
        let results = (0..count as usize).map(|at| {
            // The condition of a `select` may be one for all lanes.
            let operands: Values = operands.iter().map(|parts| parts[at.min(parts.len() - 1)]).collect();
            self.emit(inst.op, ty, &operands)
        });
        let results: Values = results.collect();
        if by_chunks { self.whole(inst.ty, &results) } else { self.vector(inst.ty, &results) }
    }

    pub(super) fn lower_lanes(&mut self, inst: Inst) -> Value {
        if inst.op == Op::BuildVector {
            let lanes: Values =
                inst.list().range().map(|position| self.operand(self.function.values[position])).collect();
            return self.build_vector(inst.ty, &lanes);
        }
        let (vector, ty) = (inst.args[0], self.function.ty(inst.args[0]));
        let Some(lane) = self.known_lane(&inst) else { return self.variable_lane(inst) };
        if inst.op == Op::Insertelement && self.inserts_pairs(ty) {
            let (words, place) = (self.bitcast(vector, Type::V8I16), self.constant(Type::I32, (lane / 2).into()));
            let (old, shift) = (self.extract(words, lane / 2), 8 * (lane % 2));
            let (kept, new) = (self.with_constant(Op::And, old, 0xff00 >> shift), inst.args[1]);
            let new = self.resize(new, Type::I16, Op::Zext);
            let new = self.with_constant(Op::Shl, new, shift);
            let word = self.binary(Op::Or, kept, new);
            let words = self.emit(Op::Insertelement, Type::V8I16, &[words, word, place]);
            return self.bitcast(words, ty);
        }
        if self.is_legal(ty) {
            let slot = self.vector_slot(ty);
            self.store(vector, slot, self.slot_alignment());
            let (address, align) =
                (self.offset(slot, (lane * ty.element().bytes()).into()), ty.element().bytes().ilog2() as u8);
            if inst.op == Op::Extractelement {
                return self.load(inst.ty, address, align);
            }
            self.store(inst.args[1], address, align);
            return self.load(ty, slot, self.slot_alignment());
        }
        let (mut parts, part) = (self.parts(vector), self.layout(ty).0);
        let each = part.lanes().unwrap_or(1);
        let (at, within) = ((lane / each) as usize, self.constant(Type::I32, (lane % each).into()));
        parts[at] = match (inst.op, part.is_vector()) {
            (Op::Extractelement, false) => return parts[at],
            (Op::Extractelement, true) => return self.emit(inst.op, inst.ty, &[parts[at], within]),
            (_, false) => inst.args[1],
            (_, true) => self.emit(inst.op, part, &[parts[at], inst.args[1], within]),
        };
        self.whole(ty, &parts)
    }

    /// Whether bytes go into a vector only two at a time.
    fn inserts_pairs(&self, ty: Type) -> bool {
        ty == Type::V16I8 && !self.has(Op::Insertelement, ty) && self.has(Op::Insertelement, Type::V8I16)
    }

    fn variable_lane(&mut self, inst: Inst) -> Value {
        let (mut lanes, index) = (self.lanes(inst.args[0]), inst.args[inst.op.operands() - 1]);
        let mut found = lanes[0];
        for (at, lane) in lanes.iter_mut().enumerate() {
            let is_it = self.with_constant(Op::IcmpEq, index, at as i64);
            match inst.op {
                Op::Extractelement => found = self.select(is_it, *lane, found),
                _ => *lane = self.select(is_it, inst.args[1], *lane),
            }
        }
        if inst.op == Op::Extractelement { found } else { self.vector(inst.ty, &lanes) }
    }

    fn slot_alignment(&self) -> u8 {
        self.target.frame.alignment.ilog2() as u8
    }

    fn vector_slot(&mut self, ty: Type) -> Value {
        self.temporary(ty.bytes(), self.target.frame.alignment)
    }

    fn build_vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let (part, size) = (self.layout(ty).0, ty.element().bytes() as usize);
        if part != ty {
            let Some(each) = part.lanes() else { return self.whole(ty, lanes) };
            let chunks: Values = lanes.chunks(each as usize).map(|chunk| self.build_vector(part, chunk)).collect();
            return self.whole(ty, &chunks);
        }
        if let Some(vector) = self.gather_natively(ty, lanes) {
            return vector;
        }
        let known: Vec<_> = lanes.iter().map(|&lane| self.function.as_const(lane)).collect();
        if self.inserts_pairs(ty) {
            let pairs: Values = lanes.chunks(2).map(|pair| self.join_bits(pair)).collect();
            let words = self.build_vector(Type::V8I16, &pairs);
            return self.bitcast(words, ty);
        }
        if !self.has(Op::Insertelement, ty) && known.contains(&None) {
            let slot = self.vector_slot(ty);
            for (at, &lane) in lanes.iter().enumerate() {
                let address = self.offset(slot, (at * size) as i64);
                self.store(lane, address, size.ilog2() as u8);
            }
            return self.load(ty, slot, self.slot_alignment());
        }
        let mut vector = match known.iter().all(|lane| lane.unwrap_or(0) == 0) {
            true => self.constant(ty, 0),
            false => {
                let bytes = known.iter().flat_map(|lane| lane.unwrap_or(0).to_le_bytes().into_iter().take(size));
                self.pooled(ty, bytes.chain(std::iter::repeat(0)).take(ty.bytes() as usize).collect())
            }
        };
        for (at, &lane) in lanes.iter().enumerate().filter(|&(at, _)| known[at].is_none()) {
            let at = self.constant(Type::I32, at as i64);
            vector = self.emit(Op::Insertelement, ty, &[vector, lane, at]);
        }
        vector
    }
}
