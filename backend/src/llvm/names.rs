//! The definitions and the uses of values and blocks.
//!
//! A value that is used before its definition gets a placeholder, which the definition then makes an alias.

use super::locals::Meaning;
use super::name::Name;
use super::reader::{BodyReader, Leaves};
use super::types::Ty;
use crate::error::{Fault, Result, fail};
use crate::ir::{Block, BlockId, Edge, EdgeId, Inst, Op, Value};
use smallvec::smallvec;
use tablesmith_mc::id::{Id, List};

#[cold]
fn no_block(name: Name<'_>, at: u32) -> Fault {
    Fault::new(at, format!("`%{name}` is a value, not a block"))
}

impl<'s> BodyReader<'s, '_> {
    /// The one `Value` that a name keeps for some leaves: the only one, or for an aggregate where they are pooled.
    #[inline]
    fn pack(&mut self, ty: Ty, leaves: &[Value]) -> Value {
        match ty {
            Ty::Aggregate(_) => Value(List::append(&mut self.leaves, leaves.iter().copied()).start),
            _ => leaves[0],
        }
    }

    #[inline]
    pub(super) fn unpack(&self, ty: Ty, packed: Value) -> Leaves {
        match ty {
            Ty::Aggregate(_) => self.leaves[packed.index()..][..self.parser.types.leaf_count(ty) as usize].into(),
            _ => smallvec![packed],
        }
    }

    /// Gives a name to a value, or without one the next number.
    #[inline]
    pub(super) fn define(&mut self, name: Option<Name<'s>>, ty: Ty, leaves: &[Value]) -> Result<()> {
        let packed = self.pack(ty, leaves);
        self.define_packed(name, ty, packed)
    }

    /// The same, given what [`Self::pack`] makes of its leaves. For a type that is no aggregate, that is the value.
    #[inline(never)]
    pub(super) fn define_packed(&mut self, name: Option<Name<'s>>, ty: Ty, packed: Value) -> Result<()> {
        match std::mem::replace(self.locals.define(name, self.at)?, Meaning::Value(ty, packed)) {
            Meaning::Unused => Ok(()),
            expected => self.meet_earlier_uses(expected, ty, packed),
        }
    }

    #[inline(never)]
    fn meet_earlier_uses(&mut self, expected: Meaning, ty: Ty, packed: Value) -> Result<()> {
        match expected {
            Meaning::Unused => {}
            Meaning::Value(used_as, placeholders) if used_as == ty => self.fill_placeholders(ty, placeholders, packed),
            Meaning::Value(used_as, _) => {
                fail!(
                    self.at,
                    "this is a `{}`, but it is used as a `{}`",
                    self.parser.types.show(ty),
                    self.parser.types.show(used_as)
                )
            }
            Meaning::Block(_) => fail!(self.at, "this value's name is used as a block"),
        }
        Ok(())
    }

    fn fill_placeholders(&mut self, ty: Ty, placeholders: Value, packed: Value) {
        for (&placeholder, &leaf) in self.unpack(ty, placeholders).iter().zip(&self.unpack(ty, packed)) {
            // Unreachable code may define a value as itself.
            if self.function.resolve(leaf) != placeholder {
                self.function.insts[placeholder] = Inst::new(Op::Alias, self.function.ty(leaf), &[leaf], self.at);
            }
        }
    }

    /// Names what an instruction gives, if it gives anything.
    #[inline]
    pub(super) fn name_result(&mut self, name: Option<Name<'s>>, ty: Ty, leaves: &[Value]) -> Result<()> {
        match ty {
            Ty::Void if name.is_some() => fail!(self.at, "this instruction has no value to name"),
            Ty::Void => Ok(()),
            _ => self.define(name, ty, leaves),
        }
    }

    /// Reads `%name`, a value of this type. For an aggregate, the result is for `unpack`.
    #[inline]
    pub(super) fn use_local(&mut self, ty: Ty) -> Result<Value> {
        let at = self.parser.lex.at();
        let name = self.parser.lex.identifier(b'%')?;
        self.value_named(name, ty, at)
    }

    #[inline]
    pub(super) fn value_named(&mut self, name: Name<'s>, ty: Ty, at: u32) -> Result<Value> {
        match self.locals.meaning(name) {
            Meaning::Value(found, value) if found == ty => Ok(value),
            Meaning::Value(found, _) => {
                fail!(at, "`%{name}` is a `{}`, not a `{}`", self.parser.types.show(found), self.parser.types.show(ty))
            }
            Meaning::Block(_) => fail!(at, "`%{name}` is a block, not a value"),
            Meaning::Unused => self.await_value(name, ty, at),
        }
    }

    /// The placeholder of a value that is used before its definition.
    pub(super) fn await_value(&mut self, name: Name<'s>, ty: Ty, at: u32) -> Result<Value> {
        let packed = match ty.single() {
            Some(single) => self.new_value(Op::Undef, single),
            None => self.new_values(Op::Undef, ty).map(|placeholders| self.pack(ty, &placeholders))?,
        };
        self.locals.expect(name, Meaning::Value(ty, packed), at);
        Ok(packed)
    }

    #[inline]
    fn new_block(&mut self) -> BlockId {
        self.last_edge.add(None);
        self.function.blocks.add(Block::default())
    }

    /// The block that a label starts. Blocks are numbered as the text first names them, in a use or a label.
    #[inline(always)]
    pub(super) fn define_block(&mut self, label: Option<Name<'s>>, at: u32) -> Result<BlockId> {
        let meaning = self.locals.define(label, at)?;
        match *meaning {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => fail!(at, "this block's name is used as a value"),
            Meaning::Unused => {
                *meaning = Meaning::Block(self.function.blocks.next_id());
                Ok(self.new_block())
            }
        }
    }

    /// Reads `%name`, a block.
    pub(super) fn block_name(&mut self) -> Result<BlockId> {
        let at = self.parser.lex.at();
        let name = self.parser.lex.identifier(b'%')?;
        self.block_named(name, at)
    }

    #[inline(always)]
    pub(super) fn block_named(&mut self, name: Name<'s>, at: u32) -> Result<BlockId> {
        match self.locals.expect(name, Meaning::Block(self.function.blocks.next_id()), at) {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => Err(no_block(name, at)),
            Meaning::Unused => Ok(self.new_block()),
        }
    }

    /// As [`Self::block_named`], where that is quick and gives no fault.
    #[inline(always)]
    pub(super) fn numbered_block(&mut self, number: u32, at: u32) -> Option<BlockId> {
        let new = self.function.blocks.next_id();
        let block = self.locals.expect_block(number, new, at)?;
        Some(if block == new { self.new_block() } else { block })
    }

    /// Reads `label %name`.
    pub(super) fn edge(&mut self) -> Result<EdgeId> {
        self.parser.lex.expect_word("label")?;
        let to = self.block_name()?;
        Ok(self.edge_to(to))
    }

    /// The current block's one edge to another.
    #[inline(never)]
    pub(super) fn edge_to(&mut self, to: BlockId) -> EdgeId {
        let first_own = self.function.blocks[self.block].edges.start;
        if let Some(edge) = self.last_edge[to]
            && edge.0 >= first_own
        {
            return edge;
        }
        let edge = self.function.edges.add(Edge { to, args: List::default(), weight: 0.0 });
        self.last_edge[to] = Some(edge);
        edge
    }
}
