//! The instructions of a block, and each form that has a straight way.

use crate::error::Result;
use crate::ir::{EdgeId, Inst, Op, Type, Value};
use crate::llvm::arithmetic::{INTEGER_TESTS, takes_floats};
use crate::llvm::glance::{Glance, Words};
use crate::llvm::instruction::Flags;
use crate::llvm::locals::Meaning;
use crate::llvm::memory::Access;
use crate::llvm::name::Name;
use crate::llvm::pending::Incoming;
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;

/// Those that give a value.
#[derive(Clone, Copy)]
enum Form {
    Load,
    Address,
    Compare,
    Phi,
    Select,
    Binary(Op),
    Resize(Op),
}

#[rustfmt::skip]
static FORMS: Words<Form> = {
    use {Form::{Address, Binary, Compare, Phi, Resize}, Op::*};
    Words::new(&[
        ("load", Form::Load), ("geteleme", Address), ("icmp", Compare), ("phi", Phi), ("select", Form::Select),
        ("add", Binary(Add)), ("sub", Binary(Sub)), ("mul", Binary(Mul)),
        ("and", Binary(And)), ("or", Binary(Or)), ("xor", Binary(Xor)),
        ("shl", Binary(Shl)), ("lshr", Binary(Lshr)), ("ashr", Binary(Ashr)),
        ("sdiv", Binary(Sdiv)), ("udiv", Binary(Udiv)), ("srem", Binary(Srem)), ("urem", Binary(Urem)),
        ("fadd", Binary(Fadd)), ("fsub", Binary(Fsub)), ("fmul", Binary(Fmul)), ("fdiv", Binary(Fdiv)),
        ("zext", Resize(Zext)), ("sext", Resize(Sext)), ("trunc", Resize(Trunc)),
    ])
};

static PREDICATES: Words<Op> = Words::new(&INTEGER_TESTS);

/// What a form gives, unless it leaves its line to the general way.
type Given = Option<(Ty, Value)>;

impl<'s> BodyReader<'s, '_> {
    /// Reads the blocks of a body, up to its closing brace.
    pub(in crate::llvm) fn blocks(&mut self) -> Result<()> {
        let mut next = self.parser.lex.glance();
        loop {
            let mut text = next;
            if let Some(number) = text.numbered_label() {
                match self.locals.define_awaited_block(number) {
                    Some(block) => self.enter_block(block),
                    None => self.start_block(Some(Name::Number(number.into())), self.parser.lex.offset_of(next))?,
                }
            } else {
                self.parser.lex.resume(next);
                self.open_block()?;
                text = self.parser.lex.glance();
            }
            next = self.instructions(text)?;
            self.end_block();
            if next.peek() == b'}' {
                return Ok(());
            }
        }
    }

    /// Reads the instructions of a block, and gives the token after its terminator.
    #[inline(always)]
    fn instructions(&mut self, mut next: Glance<'s>) -> Result<Glance<'s>> {
        loop {
            self.at = self.parser.lex.offset_of(next);
            let mut text = next;
            if text.eat(b"%") {
                if self.named_instruction(&mut text)? {
                    next = text;
                    continue;
                }
            } else if text.eat(b"br ") {
                if self.straight_branch(&mut text).is_some() {
                    return Ok(text);
                }
            } else if text.eat(b"store ") {
                if self.straight_store(&mut text).is_some() {
                    next = text;
                    continue;
                }
            } else if text.is_at_call() {
                next = self.call_line(None, text)?;
                continue;
            }
            self.parser.lex.resume(next);
            let ends_block = self.instruction()?;
            next = self.parser.lex.glance();
            if ends_block {
                return Ok(next);
            }
        }
    }

    /// Reads an instruction from after the `%` of its name, and says whether it could.
    #[inline(always)]
    fn named_instruction(&mut self, text: &mut Glance<'s>) -> Result<bool> {
        let mut spelt = None;
        let number = text.number();
        if number.is_none() {
            spelt = text.name();
            if spelt.is_none() {
                return Ok(false);
            }
        }
        if !text.eat(b" = ") {
            return Ok(false);
        }
        let name = || number.map(|number| Name::Number(number.into())).or(spelt);
        let given = match text.one_of(&FORMS) {
            Some(Form::Load) => self.straight_load(text),
            Some(Form::Address) => self.straight_address(text),
            Some(Form::Compare) => self.straight_compare(text),
            Some(Form::Phi) => self.straight_phi(text),
            Some(Form::Select) => self.straight_select(*text).map(|(given, after)| {
                *text = after;
                given
            }),
            Some(Form::Binary(op)) => self.straight_binary(text, op),
            Some(Form::Resize(op)) => self.straight_resize(text, op),
            None if text.is_at_call() => {
                *text = self.call_line(name(), *text)?;
                return Ok(true);
            }
            None => None,
        };
        let Some((ty, value)) = given else { return Ok(false) };
        match number {
            Some(number) if self.locals.define_unused(number, Meaning::Value(ty, value)) => {}
            _ => self.define_packed(name(), ty, value)?,
        }
        Ok(true)
    }

    /// Reads a type, and an operand of it.
    #[inline(always)]
    fn straight_operand(&mut self, text: &mut Glance<'s>) -> Option<(Ty, Type, Value)> {
        let (ty, single) = self.single_type(text)?;
        text.expect(b" ")?;
        Some((ty, single, self.usual_operand(text, ty)?))
    }

    /// Reads from the address of a load or a store to the end of its line.
    #[inline(always)]
    fn straight_access(&mut self, text: &mut Glance<'s>) -> Option<Access> {
        text.expect(b", ptr ")?;
        let address = self.usual_operand(text, self.parser.pointer_type())?;
        text.expect(b", align ")?;
        let align = match *text.rest {
            [digit @ b'1'..=b'8', b',' | b'\n', ..] => text.advance(1).map(|()| u32::from(digit - b'0')),
            _ => text.number(),
        };
        let align = align.filter(|align| align.is_power_of_two())?;
        text.end_line()?;
        Some(Access { address, align: align.trailing_zeros() as u8, volatile: false })
    }

    #[inline(always)]
    fn straight_load(&mut self, text: &mut Glance<'s>) -> Given {
        text.expect(b" ")?;
        let (ty, single) = self.single_type(text)?;
        let access = self.straight_access(text)?;
        Some((ty, self.load_leaf(single, access)))
    }

    #[inline(always)]
    fn straight_store(&mut self, text: &mut Glance<'s>) -> Option<()> {
        let (.., value) = self.straight_operand(text)?;
        let access = self.straight_access(text)?;
        self.store_leaf(value, access);
        Some(())
    }

    /// `getelementptr`, of which the table of forms has only the start.
    #[inline(always)]
    fn straight_address(&mut self, text: &mut Glance<'s>) -> Given {
        let pointer = self.parser.pointer_type();
        text.expect(b"ntptr ")?;
        text.eat(b"inbounds ");
        text.eat(b"nuw ");
        let mut ty = Ty::Value(Type::I8);
        if !text.eat(b"i8, ptr ") {
            (ty, *text) = self.indexed_type(*text)?;
        }
        let base = self.usual_operand(text, pointer)?;
        // The optimiser makes the address of each field a number of bytes.
        let mut ahead = *text;
        if ty == Ty::Value(Type::I8)
            && (ahead.eat(b", i64 ") || ahead.eat(b", i32 "))
            && let Some(bytes) = ahead.number()
            && ahead.end_line().is_some()
        {
            *text = ahead;
            return Some((pointer, self.offset(base, bytes.into())));
        }
        let length = self.function.order.len();
        let Some((address, after)) = self.straight_indices(*text, ty, base) else {
            self.function.order.truncate(length);
            return None;
        };
        *text = after;
        Some((pointer, address))
    }

    /// Reads the type of a `getelementptr`, up to its base.
    #[inline(never)]
    fn indexed_type(&mut self, mut text: Glance<'s>) -> Option<(Ty, Glance<'s>)> {
        let (ty, mut after) = match self.parser.usual_type(&mut text) {
            Some((ty, _)) => (ty, text),
            None => self.compound_type(text)?,
        };
        after.expect(b", ptr ")?;
        Some((ty, after))
    }

    /// Reads from the first index to the end of the line. It adds to the block even if it then fails.
    #[inline(never)]
    fn straight_indices(&mut self, mut text: Glance<'s>, ty: Ty, base: Value) -> Option<(Value, Glance<'s>)> {
        let mut indexing = self.start_indexing(ty, (self.parser.pointer_type(), base)).ok()?;
        while text.starts_with(b", i") {
            text.advance(", ".len())?;
            let (index_type, _) = self.parser.usual_type(&mut text)?;
            text.expect(b" ")?;
            let index = self.usual_operand(&mut text, index_type)?;
            self.add_index(&mut indexing, (index_type, index), self.at).ok()?;
        }
        text.end_line()?;
        Some((self.indexed_address(indexing), text))
    }

    #[inline(always)]
    fn straight_compare(&mut self, text: &mut Glance<'s>) -> Given {
        text.expect(b" ")?;
        text.eat(b"samesign ");
        let op = text.one_of(&PREDICATES)?;
        text.expect(b" ")?;
        let (ty, single, left) = self.straight_operand(text)?;
        text.expect(b", ")?;
        let right = self.usual_operand(text, ty)?;
        text.end_line()?;
        if !single.is_int() {
            return None;
        }
        Some((Ty::Value(Type::I1), self.emit_test(op, Type::I1, left, right)))
    }

    #[inline(always)]
    fn straight_binary(&mut self, text: &mut Glance<'s>, op: Op) -> Given {
        text.expect(b" ")?;
        text.eat(b"nuw ");
        text.eat(b"nsw ");
        text.eat(b"exact ");
        let op = Flags { disjoint: text.eat(b"disjoint ") }.apply(op);
        let (ty, single, left) = self.straight_operand(text)?;
        text.expect(b", ")?;
        let right = self.usual_operand(text, ty)?;
        text.end_line()?;
        if !matches!(ty, Ty::Value(_)) || single.is_float() != takes_floats(op) {
            return None;
        }
        Some((ty, self.emit_binary(op, single, left, right)))
    }

    /// `zext`, `sext` or `trunc`.
    #[inline(always)]
    fn straight_resize(&mut self, text: &mut Glance<'s>, op: Op) -> Given {
        text.expect(b" ")?;
        let is_nonnegative = text.eat(b"nneg ") && op == Op::Zext;
        text.eat(b"nuw ");
        text.eat(b"nsw ");
        let (source, from, value) = self.straight_operand(text)?;
        text.expect(b" to ")?;
        let (target, to) = self.parser.usual_type(text)?;
        text.end_line()?;
        let grows = to.element_bits() > from.element_bits();
        if !source.is_integer() || !target.is_integer() || to == from || grows == (op == Op::Trunc) {
            return None;
        }
        let inst = Inst::new(op, to, &[value], self.at);
        Some((target, self.append(inst.with_imm(if is_nonnegative { Inst::NONNEGATIVE } else { 0 }))))
    }

    #[inline(never)]
    fn straight_select(&mut self, mut text: Glance<'s>) -> Option<((Ty, Value), Glance<'s>)> {
        text.expect(b" i1 ")?;
        let condition = self.usual_operand(&mut text, Ty::Value(Type::I1))?;
        text.expect(b", ")?;
        // The general way makes other constants of a wider type.
        let (ty, single) = self.parser.usual_type(&mut text).filter(|&(_, single)| single != Type::I128)?;
        text.expect(b" ")?;
        let chosen = self.usual_operand(&mut text, ty)?;
        text.expect(b", ")?;
        self.parser.usual_type(&mut text).filter(|(other, _)| other.is_same_single(ty))?;
        text.expect(b" ")?;
        let other = self.usual_operand(&mut text, ty)?;
        text.end_line()?;
        Some(((ty, self.emit(Op::Select, single, &[condition, chosen, other])), text))
    }

    /// Reads one case of a `switch` on this type, and gives its number and its edge.
    pub(in crate::llvm) fn straight_case(&mut self, ty: Ty) -> Option<(Value, EdgeId)> {
        let mut text = self.parser.lex.glance();
        let (_, single) = self.parser.usual_type(&mut text).filter(|(own, _)| own.is_same_single(ty))?;
        text.expect(b" ")?;
        let number = text.long_number()?;
        text.expect(b", label ")?;
        let edge = self.straight_edge(&mut text)?;
        self.parser.lex.resume(text);
        Some((self.function.constant(single, number.into()), edge))
    }

    #[inline(always)]
    fn straight_phi(&mut self, text: &mut Glance<'s>) -> Given {
        text.expect(b" ")?;
        let (ty, single) = self.single_type(text)?;
        let earlier = self.incoming.len();
        let Some(after) = self.straight_incoming(*text, ty).filter(|_| self.may_have_phi()) else {
            self.incoming.truncate(earlier);
            return None;
        };
        *text = after;
        let param = self.new_value(Op::Param, single);
        self.params.push(param);
        Some((ty, param))
    }

    /// Reads from the first value of a phi to the end of the line. It notes those values even if it then fails.
    #[inline(never)]
    fn straight_incoming(&mut self, mut text: Glance<'s>, ty: Ty) -> Option<Glance<'s>> {
        text.expect(b" [ ")?;
        loop {
            let value = self.usual_operand(&mut text, ty)?;
            text.expect(b", ")?;
            let at = self.parser.lex.offset_of(text);
            let from = text.call(|text| self.take_block(text))?;
            self.incoming.push(Incoming { block: self.block, param: self.params.len() as u32, from, value, at });
            if !text.eat(b" ], [ ") {
                text.expect(b" ]")?;
                text.end_line()?;
                return Some(text);
            }
        }
    }

    #[inline(always)]
    fn straight_branch(&mut self, text: &mut Glance<'s>) -> Option<()> {
        if text.eat(b"label ") {
            self.straight_edge(text)?;
            text.end_block()?;
            self.append(self.bare_terminator(Op::Jump));
            return Some(());
        }
        text.expect(b"i1 ")?;
        let condition = self.usual_operand(text, Ty::Value(Type::I1))?;
        text.expect(b", label ")?;
        let taken = self.straight_edge(text)?;
        text.expect(b", label ")?;
        let other = self.straight_edge(text)?;
        text.end_block()?;
        self.append(self.branch_on(condition, &[taken, other]));
        Some(())
    }

    #[inline(always)]
    fn straight_edge(&mut self, text: &mut Glance<'s>) -> Option<EdgeId> {
        let to = text.call(|text| self.take_block(text))?;
        Some(self.edge_to(to))
    }
}
