//! Operands, and the commas between them. A constant becomes instructions that are in no block.

use super::constant::{Piece, ReadConstant};
use super::lexer::small_number;
use super::reader::{BodyReader, Leaves};
use super::scalar::Scalar;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::ir::{Function, Inst, Op, Symbol, Type, Value};
use smallvec::smallvec;
use tablesmith_mc::id::List;

impl<'s, 'u> BodyReader<'s, 'u> {
    /// An operand of a type that is no aggregate.
    #[inline]
    pub(super) fn operand(&mut self, ty: Ty) -> Result<Value> {
        match ty {
            Ty::Void | Ty::Aggregate(_) => {
                fail!(self.parser.lex.at(), "a `{}` cannot stand here", self.parser.types.show(ty))
            }
            _ if self.parser.lex.peek() == b'%' => self.use_local(ty),
            _ => self.single_constant(ty),
        }
    }

    /// Most constants are small integers, symbols or `null`. Each short cut gives just what `constant_leaves` would.
    fn single_constant(&mut self, ty: Ty) -> Result<Value> {
        let pointer = self.pointer_int();
        let lex = &mut self.parser.lex;
        match (lex.peek(), ty) {
            (b'0'..=b'9' | b'-', Ty::Value(int)) if int.is_int() => {
                let word = lex.peek_word();
                if let Some(number) = small_integer(word, int) {
                    lex.advance(word.len());
                    return Ok(self.function.constant(int, number));
                }
            }
            (b'@' | b'g', Ty::Pointer(int)) if int == pointer => {
                let mut text = lex.glance();
                if let Some((global, offset)) = self.parser.usual_address(&mut text) {
                    self.parser.lex.resume(text);
                    return Ok(self.address_past(global, offset));
                }
            }
            (b'n', Ty::Pointer(int)) if int == pointer && lex.eat_word("null") => {
                return Ok(self.function.constant(pointer, 0));
            }
            (b't', Ty::Value(Type::I1)) if lex.eat_word("true") => return Ok(self.function.constant(Type::I1, 1)),
            (b'f', Ty::Value(Type::I1)) if lex.eat_word("false") => return Ok(self.function.constant(Type::I1, 0)),
            _ => {}
        }
        Ok(self.constant_leaves(ty)?[0])
    }

    #[inline]
    pub(super) fn address_of(&mut self, global: GlobalId) -> Value {
        self.address_past(global, 0)
    }

    #[inline]
    pub(super) fn address_past(&mut self, global: GlobalId, offset: i64) -> Value {
        let pointer = self.pointer_int();
        address(&mut self.function, pointer, Some(global), offset, self.at)
    }

    /// An operand of any type. Unlike in `operand`, a small number of a type over 64 bits is a wide constant too.
    pub(super) fn operands(&mut self, ty: Ty) -> Result<Leaves> {
        if self.parser.lex.peek() == b'%' {
            let packed = self.use_local(ty)?;
            return Ok(self.unpack(ty, packed));
        }
        match ty.single() {
            Some(single) if single.bits() <= 64 => Ok(smallvec![self.single_constant(ty)?]),
            _ => self.constant_leaves(ty),
        }
    }

    /// An operand of any type, by the quicker way if it is no aggregate.
    #[inline]
    pub(super) fn any_operand(&mut self, ty: Ty) -> Result<Leaves> {
        if let Ty::Aggregate(_) = ty { self.operands(ty) } else { Ok(smallvec![self.operand(ty)?]) }
    }

    /// A type that is no aggregate, and an operand of it.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<(Ty, Value)> {
        let ty = self.parser.ty()?;
        Ok((ty, self.operand(ty)?))
    }

    /// Reads `ptr` and an operand.
    #[inline]
    pub(super) fn pointer(&mut self) -> Result<Value> {
        let ty = self.parser.pointer_type();
        self.parser.expect_type(ty)?;
        self.operand(ty)
    }

    /// Eats a comma that metadata does not follow.
    #[inline]
    pub(super) fn more(&mut self) -> bool {
        let mut ahead = self.parser.lex;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.parser.lex = ahead;
        }
        found
    }

    /// Reads `, align N`, if anything but metadata follows.
    #[inline]
    pub(super) fn optional_alignment(&mut self) -> Result<Option<u32>> {
        if !self.more() {
            return Ok(None);
        }
        self.parser.lex.expect_word("align")?;
        self.parser.lex.alignment().map(Some)
    }

    fn constant_leaves(&mut self, ty: Ty) -> Result<Leaves> {
        self.leaves_of_constant(|parser, sink| parser.constant(ty, 0, sink))
    }

    pub(super) fn leaves_of_constant(&mut self, read: impl ReadConstant<'s, 'u>) -> Result<Leaves> {
        let pointer = self.pointer_int();
        let at = self.at;
        let function = &mut self.function;
        let mut leaves = Leaves::new();
        read(&mut self.parser, &mut |parser, _, piece| {
            match piece {
                Piece::Zero(ty) => {
                    for leaf in parser.types.leaves(ty, at)? {
                        leaves.push(function.constant(leaf.ty, 0));
                    }
                }
                Piece::Undefined(ty) => {
                    for leaf in parser.types.leaves(ty, at)? {
                        leaves.push(function.insts.add(Inst::new(Op::Undef, leaf.ty, &[], at)));
                    }
                }
                Piece::Bytes(bytes) => {
                    leaves.extend(bytes.iter().map(|&byte| function.constant(Type::I8, byte.into())))
                }
                Piece::Value(ty, lanes) => {
                    let value = |lane: &Scalar| match lane.is_undefined && ty.is_vector() {
                        true => function.insts.add(Inst::new(Op::Undef, ty.element(), &[], at)),
                        false => scalar_value(function, ty.element(), pointer, lane, at),
                    };
                    let lanes: Leaves = filled(lanes).map(value).collect();
                    leaves.push(if ty.is_vector() { constant_vector(function, ty, &lanes, at) } else { lanes[0] });
                }
            }
            Ok(())
        })?;
        Ok(leaves)
    }
}

/// The number that a word spells, if one `Op::Const` of this type is to hold it.
#[inline]
fn small_integer(word: &[u8], ty: Type) -> Option<i64> {
    match word.strip_prefix(b"-") {
        None => i64::try_from(small_number(word)?).ok(),
        Some(digits) if ty.bits() <= 64 => Some(small_number(digits)?.wrapping_neg() as i64),
        Some(_) => None,
    }
}

/// Adds an instruction that belongs to no block, and so is made wherever it is used.
#[inline]
fn floating(function: &mut Function, inst: Inst) -> Value {
    function.insts.add(Inst { floating: true, ..inst })
}

/// A symbol's address plus a number, or without a symbol the number alone.
#[inline]
fn address(function: &mut Function, pointer: Type, global: Option<GlobalId>, addend: i64, at: u32) -> Value {
    let inst = match global {
        Some(global) => Inst::new(Op::Symbol, pointer, &[], at).with_symbol(Symbol::Global(global)),
        None => Inst::new(Op::Const, pointer, &[], at),
    };
    floating(function, inst.with_imm(addend))
}

/// One that has symbols is worked out as a pointer, and then converted to `ty`.
fn scalar_value(function: &mut Function, ty: Type, pointer: Type, scalar: &Scalar, at: u32) -> Value {
    if !scalar.has_symbols() {
        return function.wide_constant(ty, &scalar.words);
    }
    if let Some(operands) = &scalar.mixed {
        let int = ty.as_int();
        let rest = Scalar { mixed: None, words: scalar.words.clone(), ..*scalar };
        let [left, right, rest] =
            [&operands[0], &operands[1], &rest].map(|each| scalar_value(function, int, pointer, each, at));
        let mixed = floating(function, Inst::new(Op::Xor, int, &[left, right], at));
        let sum = floating(function, Inst::new(Op::Add, int, &[mixed, rest], at));
        return if ty == int { sum } else { floating(function, Inst::new(Op::Bitcast, ty, &[sum], at)) };
    }
    let mut value = address(function, pointer, scalar.plus, pointer.normalize(scalar.words[0] as i64), at);
    if scalar.minus.is_some() {
        let base = address(function, pointer, scalar.minus, 0, at);
        value = floating(function, Inst::new(Op::Sub, pointer, &[value, base], at));
    }
    if ty.bits() != pointer.bits() {
        let resize = if ty.bits() < pointer.bits() { Op::Trunc } else { Op::Zext };
        value = floating(function, Inst::new(resize, ty.as_int(), &[value], at));
    }
    if ty.is_float() {
        value = floating(function, Inst::new(Op::Bitcast, ty, &[value], at));
    }
    value
}

/// The lanes of a constant. If those that are defined are all one number, the others are that too.
fn filled(lanes: &[Scalar]) -> impl Iterator<Item = &Scalar> {
    let defined = || lanes.iter().filter(|lane| !lane.is_undefined);
    let common =
        defined().next().filter(|first| defined().all(|lane| !lane.has_symbols() && lane.words == first.words));
    lanes.iter().map(move |lane| common.unwrap_or(lane))
}

/// A vector whose lanes are all one number is a single constant.
fn constant_vector(function: &mut Function, ty: Type, lanes: &[Value], at: u32) -> Value {
    match function.as_const(lanes[0]) {
        Some(first) if lanes.iter().all(|&lane| function.as_const(lane) == Some(first)) => function.constant(ty, first),
        _ => {
            let lanes = List::append(&mut function.values, lanes.iter().copied());
            floating(function, Inst::new(Op::BuildVector, ty, &[], at).with_list(lanes))
        }
    }
}
