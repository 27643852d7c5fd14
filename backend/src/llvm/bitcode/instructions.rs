//! Decodes the instructions that neither call nor end a block. Flags that the text skips are skipped here too.

use super::codes::{
    self, CASTS, FIRST_INTEGER_PREDICATE, FLOAT_PREDICATES, INTEGER_PREDICATES, ORDERINGS, UPDATES, function,
};
use super::constant_table::Referent;
use super::constants::PARTS_OF_OPERAND;
use super::operands::Operand;
use super::stream::{alignment, damaged, entry, signed, unknown, word_for};
use crate::error::{Result, fail};
use crate::ir::atomic::Ordering;
use crate::ir::{Op, Type, Value};
use crate::llvm::atomic::{Manner, ordering_named, update_named};
use crate::llvm::instruction::Flags;
use crate::llvm::members::Path;
use crate::llvm::reader::{BodyReader, Outcome, nothing, one};
use crate::llvm::types::Ty;

/// In the order of `BINARY_OPERATORS`: the operation on integers, and that on floats.
#[rustfmt::skip]
const OPERATIONS: [(Op, Op); 13] = {
    use Op::*;
    [
        (Add, Fadd), (Sub, Fsub), (Mul, Fmul), (Udiv, Udiv), (Sdiv, Fdiv), (Urem, Urem), (Srem, Frem),
        (Shl, Shl), (Lshr, Lshr), (Ashr, Ashr), (And, And), (Or, Or), (Xor, Xor),
    ]
};

/// The number of the scope that the text calls `"singlethread"`.
const WITHIN_THREAD: u64 = 0;

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn decode_instruction(&mut self, code: u32) -> Outcome {
        use function::*;
        match code {
            LOAD | ATOMIC_LOAD => self.decode_load(code == ATOMIC_LOAD),
            STORE | ATOMIC_STORE => self.decode_store(code == ATOMIC_STORE),
            ELEMENT_ADDRESS => self.decode_element_address(),
            ALLOCA => self.decode_alloca(),
            BINARY => self.decode_binary(),
            NEGATE => {
                let operand = self.typed_value_field()?;
                self.operate(Op::Fneg, Flags::default(), operand, |_, _| Ok(operand.1))
            }
            COMPARE => self.decode_compare(),
            CAST => self.decode_cast(),
            SELECT => self.decode_select(),
            PHI => self.decode_phi(),
            FREEZE => {
                let operand = self.leading_field()?;
                let leaves = self.leaves_of(operand)?;
                self.make_steady(operand.ty, leaves, operand.is_constant())
            }
            EXTRACT_VALUE | INSERT_VALUE => self.decode_member(code == INSERT_VALUE),
            EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE => self.decode_lanes(code),
            COMPARE_EXCHANGE => self.decode_compare_exchange(),
            ATOMIC_UPDATE => self.decode_atomic_update(),
            FENCE => self.ordering_fields().and_then(|ordering| self.add_fence(ordering)),
            NEXT_ARGUMENT => {
                let list = self.type_field().and_then(|ty| self.operand_field(ty))?;
                let list = self.pointer_of(list)?;
                self.result_field().and_then(|ty| self.fetch_argument(list, ty))
            }
            LANDING_PAD => self.decode_landing_pad(),
            CALL => self.decode_call(),
            INVOKE => self.decode_invoke(),
            CALL_BRANCH => self.decode_assembly_branch(),
            _ if codes::ends_block(code) => self.decode_terminator(code).and_then(|()| nothing()),
            _ => match codes::keyword(code) {
                Some(keyword) => fail!(self.at, "`{keyword}` is not supported"),
                None => Err(unknown("instruction", code)),
            },
        }
    }

    #[inline]
    pub(super) fn typed_value_field(&mut self) -> Result<(Ty, Value)> {
        let operand = self.typed_field()?;
        self.typed_value_of(operand)
    }

    #[inline]
    fn pointer_field(&mut self) -> Result<Value> {
        let operand = self.typed_field()?;
        self.pointer_of(operand)
    }

    /// An ordering and its scope.
    fn ordering_fields(&mut self) -> Result<Ordering> {
        let number = self.field()?;
        let name = word_for(&ORDERINGS, number, "ordering")?;
        ordering_named(name.as_bytes(), self.field()? == WITHIN_THREAD).ok_or_else(|| unknown("ordering", number))
    }

    fn decode_load(&mut self, is_atomic: bool) -> Outcome {
        let address = self.pointer_field()?;
        let ty = self.result_field()?;
        let align = alignment(self.field()?)?;
        let volatile = self.field()? != 0;
        if is_atomic {
            let ordering = self.ordering_fields()?;
            return self.load_atomically(ty, address, Manner { ordering, align });
        }
        self.load_from(ty, self.access_to(ty, address, align, volatile))
    }

    fn decode_store(&mut self, is_atomic: bool) -> Outcome {
        let address = self.typed_field()?;
        let stored = self.typed_field()?;
        let ty = stored.ty;
        let align = alignment(self.field()?)?;
        let volatile = self.field()? != 0;
        if ty.single().is_none() && !is_atomic {
            let values = self.leaves_of(stored)?;
            let address = self.pointer_of(address)?;
            return self.store_leaves(ty, values, self.access_to(ty, address, align, volatile));
        }
        let value = self.value_of(stored)?;
        let address = self.pointer_of(address)?;
        if is_atomic {
            let ordering = self.ordering_fields()?;
            return self.store_atomically(ty, value, address, Manner { ordering, align });
        }
        self.store_leaf(value, self.access_to(ty, address, align, volatile));
        nothing()
    }

    fn decode_element_address(&mut self) -> Outcome {
        // Its flags.
        self.field()?;
        let ty = self.type_field()?;
        let base = self.leading_field()?;
        let base = self.typed_value_of(base)?;
        let mut indexing = self.start_indexing(ty, base)?;
        while self.fields_left() != 0 {
            let index = self.typed_value_field()?;
            self.add_index(&mut indexing, index, self.at)?;
        }
        self.finish_indexing(indexing)
    }

    fn decode_alloca(&mut self) -> Outcome {
        /// Among the bits of the alignment.
        const REFUSED: [(u64, &str); 2] = [(1 << 5, "inalloca"), (1 << 7, "swifterror")];
        let ty = self.type_field()?;
        // It is an integer's, so the result counts as an ordinary pointer.
        let count_type = self.result_field()?;
        let count = self.field().map(|number| self.numbered(number, count_type))?;
        let bits = self.field()?;
        if let Some((_, word)) = REFUSED.iter().find(|(bit, _)| bits & bit != 0) {
            fail!(self.at, "`{word}` is not supported");
        }
        let align = alignment(bits & 0x1f | bits >> 8 << 5)?;
        // The text leaves this count out.
        let is_one = count_type == Ty::Value(Type::I32) && self.parser.bitcode().as_integer(count.referent) == Some(1);
        let count = if is_one { None } else { Some((count_type, self.value_of(count)?, self.at)) };
        self.allocate(ty, count, align)
    }

    fn decode_binary(&mut self) -> Outcome {
        let left = self.typed_value_field()?;
        let right = self.operand_field(left.0)?;
        let number = self.field()?;
        let &(on_integers, on_floats) = entry(&OPERATIONS, number).ok_or_else(|| unknown("operator", number))?;
        let op = if self.function.ty(left.1).is_float() { on_floats } else { on_integers };
        let flags = Flags { disjoint: op == Op::Or && self.has_first_flag() };
        self.operate(op, flags, left, |this, _| this.value_of(right))
    }

    /// Whether flags follow, and the lowest of them is set.
    #[inline]
    fn has_first_flag(&mut self) -> bool {
        self.optional_field().is_some_and(|flags| flags & 1 != 0)
    }

    fn decode_compare(&mut self) -> Outcome {
        let (ty, left) = self.typed_value_field()?;
        let right = self.operand_field(ty)?;
        let right = self.value_of(right)?;
        let number = self.field()?;
        let predicate = match number.checked_sub(FIRST_INTEGER_PREDICATE) {
            Some(index) => entry(&INTEGER_PREDICATES, index),
            None => entry(&FLOAT_PREDICATES, number),
        };
        let predicate = predicate.map_or(&[][..], |name| name.as_bytes());
        match self.comparison(number < FIRST_INTEGER_PREDICATE, predicate, ty, [left, right])? {
            Some(outcome) => one(Ty::Value(self.function.ty(outcome)), outcome),
            None => Err(unknown("predicate", number)),
        }
    }

    fn decode_cast(&mut self) -> Outcome {
        let operand = self.typed_value_field()?;
        let target = self.result_field()?;
        let keyword = word_for(&CASTS, self.field()?, "cast")?;
        let is_nonnegative = self.has_first_flag();
        self.convert(keyword.as_bytes(), operand, target, is_nonnegative)
    }

    fn decode_select(&mut self) -> Outcome {
        let chosen = self.leading_field()?;
        let other = self.operand_field(chosen.ty)?;
        let (_, condition) = self.typed_value_field()?;
        let chosen_leaves = self.leaves_of(chosen)?;
        let other_leaves = self.leaves_of(other)?;
        self.choose(condition, chosen.ty, chosen_leaves, other_leaves)
    }

    fn decode_phi(&mut self) -> Outcome {
        let ty = self.result_field()?;
        let leaves = self.start_phi(ty)?;
        // A last field on its own is flags.
        while self.fields_left() >= 2 {
            let distance = signed(self.field()?);
            let number = (self.decoding.next_value as u32).wrapping_sub(distance as u32);
            let values = self.any_leaves_of(self.numbered(number.into(), ty))?;
            let from = self.field().and_then(|number| self.block_numbered(number))?;
            self.add_incoming(&values, from, self.at);
        }
        Ok((ty, leaves))
    }

    /// `extractvalue` or `insertvalue`.
    fn decode_member(&mut self, inserts: bool) -> Outcome {
        let whole = self.leading_field()?;
        let mut leaves = self.leaves_of(whole)?;
        let mut inserted = None;
        if inserts {
            let member = self.typed_field()?;
            inserted = Some((member.ty, self.leaves_of(member)?));
        }
        let mut path = Path::whole(whole.ty);
        let mut origin = self.decoding.origin;
        while let Some(index) = self.optional_field() {
            path = self.follow(path, index, self.at)?;
            // The pair of a `cmpxchg` has the origin of its first member.
            origin = self.parser.bitcode().types.member(origin, index).unwrap_or(origin);
        }
        let Some((ty, inserted)) = inserted else {
            self.decoding.origin = origin;
            return self.take_member(&leaves, path);
        };
        self.replace_member(&mut leaves, path, ty, &inserted)?;
        Ok((whole.ty, leaves))
    }

    /// `extractelement`, `insertelement` or `shufflevector`.
    fn decode_lanes(&mut self, code: u32) -> Outcome {
        let vector = self.leading_field()?;
        let (ty, vector) = self.typed_value_of(vector)?;
        self.check_is_vector(vector, self.at)?;
        let mut second = |ty: Ty| self.operand_field(ty).and_then(|operand| self.value_of(operand));
        let second = match code {
            function::SHUFFLE => second(ty)?,
            function::INSERT_ELEMENT => second(ty.with_lanes(None))?,
            _ => vector,
        };
        let (_, last) = self.typed_value_field()?;
        if code == function::SHUFFLE {
            return self.pick_lanes(ty, [vector, second], last, self.at);
        }
        let lane = self.as_lane(last, self.at)?;
        match code {
            function::INSERT_ELEMENT => self.replace_lane(ty, [vector, second, lane]),
            _ => self.take_lane(ty, vector, lane),
        }
    }

    fn decode_compare_exchange(&mut self) -> Outcome {
        let address = self.pointer_field()?;
        let expected = self.leading_field()?;
        let (ty, expected) = self.typed_value_of(expected)?;
        let new = self.operand_field(ty).and_then(|new| self.value_of(new))?;
        let _is_volatile = self.field()?;
        let ordering = self.ordering_fields()?;
        let _ordering_on_failure = self.field()?;
        let _is_weak = self.field()?;
        let align = alignment(self.field()?)?;
        self.exchange_if_equal(ty, [expected, new, address], Manner { ordering, align })
    }

    fn decode_atomic_update(&mut self) -> Outcome {
        let address = self.pointer_field()?;
        let operand = self.leading_field()?;
        let operand = self.typed_value_of(operand)?;
        let name = word_for(&UPDATES, self.field()?, "atomic operation")?;
        let Some(update) = update_named(name.as_bytes()) else { fail!(self.at, "`atomicrmw {name}` is not supported") };
        let _is_volatile = self.field()?;
        let ordering = self.ordering_fields()?;
        let align = alignment(self.field()?)?;
        self.update_atomically(update, address, operand, Manner { ordering, align }, self.at)
    }

    fn decode_landing_pad(&mut self) -> Outcome {
        let ty = self.result_field()?;
        let cleans_up = self.field()? != 0;
        let mut actions = Vec::new();
        for _ in 0..self.field()? {
            let is_filter = self.field()? != 0;
            let Operand { ty, referent: Referent::Constant(id) } = self.typed_field()? else {
                return Err(damaged("a clause is no constant"));
            };
            self.parser.parts_left = PARTS_OF_OPERAND;
            actions.push(self.clause(is_filter, |parser, sink| parser.stored_constant(id, ty, 0, sink))?);
        }
        self.start_pad(ty, cleans_up, actions)
    }
}
