//! The state of whatever reads bodies, and the few ways in which every instruction adds to the function.

use super::attributes::FunctionAttributes;
use super::bitcode::Decoding;
use super::locals::Locals;
use super::parser::Parser;
use super::pending::{ForbiddenCall, Incoming, Tokens};
use super::types::Ty;
use super::unit::Unit;
use crate::error::{Fault, Result};
use crate::ir::debug::Record;
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tablesmith_mc::id::{IdVec, List};

/// The values of the IR that one value of the source is.
pub(super) type Leaves = SmallVec<[Value; 4]>;

/// What an instruction of the source gives.
pub(super) type Outcome = Result<(Ty, Leaves)>;

#[inline]
pub(super) fn one(ty: Ty, value: Value) -> Outcome {
    Ok((ty, smallvec![value]))
}

pub(super) fn nothing() -> Outcome {
    Ok((Ty::Void, Leaves::new()))
}

/// Reads the functions of one module, one after the other, in one set of arrays.
pub(crate) struct BodyReader<'s, 'u> {
    pub(super) parser: Parser<'s, 'u>,
    pub(super) unit: &'u Unit<'s>,
    /// The latest function, or as much of it as is read.
    pub function: Function,
    /// About its instructions.
    pub warnings: Vec<Fault>,
    /// Its debug records, if the module has debug data.
    pub records: Vec<Record>,
    /// Where the text has those. They may name later values, and so are read last.
    pub(super) record_places: Vec<(u32, BlockId)>,
    pub(super) attributes: FunctionAttributes,
    /// The type that the function returns.
    pub(super) result: Ty,
    pub(super) locals: Locals<'s>,
    pub(super) decoding: Decoding,
    /// The leaves of all the aggregates that have names.
    pub(super) leaves: Vec<Value>,

    /// The current block.
    pub(super) block: BlockId,
    /// Its parameters so far.
    pub(super) params: Vec<Value>,
    /// Where the current instruction starts.
    pub(super) at: u32,
    /// The latest edge into each block.
    pub(super) last_edge: IdVec<BlockId, Option<EdgeId>>,

    pub(super) incoming: Vec<Incoming>,
    pub(super) tokens: Tokens,
    pub(super) forbidden: Vec<ForbiddenCall>,
    /// For each intrinsic that it has met, whether the target has rows for that name.
    pub(super) has_rows: FxHashMap<Box<str>, bool>,
    /// Room for a body that is fetched from the file.
    pub(super) buffer: Vec<u8>,
}

impl<'s, 'u> BodyReader<'s, 'u> {
    pub fn new(unit: &'u Unit<'s>) -> Self {
        Self {
            parser: Parser::new(&unit.source),
            unit,
            function: Function::default(),
            warnings: Vec::new(),
            records: Vec::new(),
            record_places: Vec::new(),
            attributes: FunctionAttributes::default(),
            result: Ty::Void,
            locals: Locals::default(),
            decoding: Decoding::default(),
            leaves: Vec::new(),
            block: BlockId::ENTRY,
            params: Vec::new(),
            at: 0,
            last_edge: IdVec::default(),
            incoming: Vec::new(),
            tokens: Tokens::default(),
            forbidden: Vec::new(),
            has_rows: FxHashMap::default(),
            buffer: Vec::new(),
        }
    }

    /// Exchanges the function and its warnings with another reader of the same text, and all that is worth reusing.
    pub(super) fn swap_memory(&mut self, other: &mut BodyReader<'_, '_>) {
        use std::mem::swap;
        swap(&mut self.function, &mut other.function);
        swap(&mut self.warnings, &mut other.warnings);
        swap(&mut self.leaves, &mut other.leaves);
        swap(&mut self.params, &mut other.params);
        swap(&mut self.last_edge, &mut other.last_edge);
        swap(&mut self.incoming, &mut other.incoming);
        swap(&mut self.has_rows, &mut other.has_rows);
        self.locals.swap_memory(&mut other.locals);
        self.parser.swap_types(&mut other.parser);
    }

    /// The integer type that stands for a pointer.
    #[inline]
    pub(super) fn pointer_int(&self) -> Type {
        self.parser.pointer
    }

    /// Whether the current block has no instructions yet. Its phis are parameters, and so do not count.
    #[inline]
    pub(super) fn is_at_block_start(&self) -> bool {
        self.function.order.len() == self.function.blocks[self.block].insts.start as usize
    }

    /// Adds an instruction to the current block.
    #[inline(always)]
    pub(super) fn append(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.function.order.push(value);
        value
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.append(Inst::new(op, ty, operands, self.at))
    }

    /// Loads from an address that is a multiple of `align` bytes.
    pub(super) fn emit_load(&mut self, ty: Type, address: Value, align: u32) -> Value {
        self.append(Inst { align: align.ilog2() as u8, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    /// An instruction without operands, in no block.
    #[inline]
    pub(super) fn new_value(&mut self, op: Op, ty: Type) -> Value {
        self.function.insts.add(Inst::new(op, ty, &[], self.at))
    }

    /// The same for each leaf of a type.
    #[inline]
    pub(super) fn new_values(&mut self, op: Op, ty: Ty) -> Result<Leaves> {
        match ty.single() {
            Some(ty) => Ok(smallvec![self.new_value(op, ty)]),
            None if ty == Ty::Void => Ok(Leaves::new()),
            None => self.new_aggregate(op, ty),
        }
    }

    fn new_aggregate(&mut self, op: Op, ty: Ty) -> Result<Leaves> {
        let leaves = self.parser.types.leaves(ty, self.at)?;
        Ok(leaves.iter().map(|leaf| self.new_value(op, leaf.ty)).collect())
    }

    /// An integer in another width.
    #[inline]
    pub(super) fn resize(&mut self, value: Value, to: Type, extend: Op) -> Value {
        match self.function.ty(value).element_bits().cmp(&to.element_bits()) {
            std::cmp::Ordering::Less => self.emit(extend, to, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Op::Trunc, to, &[value]),
        }
    }

    pub(super) fn vector_of(&mut self, ty: Type, lanes: impl IntoIterator<Item = Value>) -> Value {
        let lanes = List::append(&mut self.function.values, lanes);
        self.append(Inst::new(Op::BuildVector, ty, &[], self.at).with_list(lanes))
    }

    /// One lane of each of some operands. A scalar serves every lane.
    pub(super) fn scalars_at(&mut self, operands: &[Value], lane: u32) -> Leaves {
        let scalar =
            |&value: &Value| if self.function.ty(value).is_vector() { self.extract(value, lane) } else { value };
        operands.iter().map(scalar).collect()
    }

    /// One lane of a vector.
    pub(super) fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.function.constant(Type::I32, lane.into());
        self.emit(Op::Extractelement, self.function.ty(vector).element(), &[vector, lane])
    }
}
