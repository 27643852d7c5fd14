//! The body of a function: its names, its blocks and its operands.

use super::attributes::FunctionAttributes;
use super::constant::{Piece, Scalar};
use super::lexer::{Lexer, lossy, small_number};
use super::types::Ty;
use super::{Body, Parser, Unit};
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::ir::{Block, BlockId, Edge, EdgeId, Function, Inst, Op, Param, Signature, Symbol, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tablesmith_mc::id::{Groups, Id, IdVec, List};

/// The values of the IR that one value of the source is.
pub(super) type Leaves = SmallVec<[Value; 4]>;

#[derive(Clone, Copy)]
enum Meaning {
    Unused,
    Block(BlockId),
    /// For an aggregate, the value is an index into `BodyReader::leaves`.
    Value(Ty, Value),
}

#[derive(Clone, Copy)]
struct Local {
    meaning: Meaning,
    /// Where it is first used, while it is not defined yet.
    awaited_at: Option<u32>,
}

const UNUSED: Local = Local { meaning: Meaning::Unused, awaited_at: None };

/// Reads the functions of one module, one after the other.
pub(crate) struct BodyReader<'s, 'u> {
    pub(super) parser: Parser<'s, 'u>,
    pub(super) unit: &'u Unit<'s>,
    pub function: Function,
    pub(super) attributes: FunctionAttributes,
    pub(super) result: Ty,
    pub(super) block: BlockId,
    /// Where the current instruction starts.
    pub(super) at: u32,
    pub(super) incoming: Vec<super::phi::Incoming>,
    /// The parameters of the current block so far.
    pub(super) params: Vec<Value>,
    pub(super) tokens: super::statepoint::Tokens,
    numbered: Vec<Local>,
    next_number: usize,
    /// Numbers from this one on are looked up as names are.
    number_limit: usize,
    named: FxHashMap<&'s [u8], Local>,
    awaited: usize,
    leaves: Vec<Value>,
    /// The latest edge into each block.
    last_edge: IdVec<BlockId, EdgeId>,
    pub(super) edges_into: Groups<(BlockId, EdgeId)>,
}

impl<'s, 'u> BodyReader<'s, 'u> {
    pub fn new(unit: &'u Unit<'s>) -> Self {
        let (function, attributes, incoming, params, numbered, named, leaves, last_edge, edges_into) =
            Default::default();
        Self {
            parser: Parser::new(&unit.source),
            unit,
            function,
            attributes,
            result: Ty::Void,
            block: BlockId::ENTRY,
            at: 0,
            incoming,
            params,
            numbered,
            tokens: Default::default(),
            next_number: 0,
            number_limit: 0,
            named,
            awaited: 0,
            leaves,
            last_edge,
            edges_into,
        }
    }

    /// Reads a function into `self.function`.
    pub fn read(&mut self, body: &Body) -> Result<()> {
        let Body { id, ref range } = *body;
        self.parser.lex = Lexer::new(self.unit.source.text, range.start);
        self.function.reset(self.unit.module.globals[id].at);
        (self.at, self.next_number, self.number_limit, self.awaited) = (self.function.at, 0, range.len(), 0);
        self.numbered.clear();
        self.named.clear();
        self.leaves.clear();
        self.incoming.clear();
        self.params.clear();
        self.last_edge.clear();
        self.tokens = Default::default();
        self.signature()?;
        self.parser.lex.expect(b'{')?;
        loop {
            self.read_block()?;
            if self.parser.lex.eat(b'}') {
                break;
            }
        }
        if self.awaited != 0 {
            let at = self
                .numbered
                .iter()
                .chain(self.named.values())
                .filter_map(|local| local.awaited_at)
                .min()
                .unwrap_or(self.at);
            fail!(at, "`%{}` is not defined", lossy(Lexer::new(self.unit.source.text, at).name(b'%')?));
        }
        for label in self.unit.source.outline.labels.get(&id).into_iter().flatten() {
            let Meaning::Block(block) = self.local(label.block).meaning else {
                fail!(label.at, "the function has no block `%{}`", lossy(label.block))
            };
            self.function.addressed.push((label.symbol, block));
        }
        let protects = |least: u64| {
            least == 0
                || self.function.slots.iter().any(|slot| slot.size >= least)
                || self.function.insts.iter().any(|inst| inst.op == Op::Alloca)
        };
        self.function.traits.protects_stack = self.attributes.protects_from.is_some_and(protects);
        self.check_pads()?;
        self.connect_tokens()?;
        self.connect_phis()
    }

    fn signature(&mut self) -> Result<()> {
        let header = self.parser.header()?;
        let attributes = header.attributes;
        if let Some((name, at)) = attributes.unsupported {
            fail!(at, "functions with the attribute `{name}` are not supported");
        }
        self.function.traits = Traits {
            frame_pointer: attributes.frame_pointer,
            optimize_size: attributes.optimize_size,
            unwind_table: attributes.unwind_table || !attributes.no_unwind,
            probe_interval: attributes.probes.then(|| attributes.probe_interval.unwrap_or(4096)),
            force_realign: attributes.force_realign,
            ..Traits::default()
        };
        (self.attributes, self.result) = (attributes, header.result.0);
        self.function.exceptions.personality = self.parser.personality;
        self.parser.add_params(header.result.0, header.result.1, Param::new(Type::VOID), &mut self.function.params)?;
        let results = List::new(0, self.function.params.len());
        for (position, &(ty, attributes, name)) in header.params.iter().enumerate() {
            let template = Param { position: position as u32, ..Param::new(Type::VOID) };
            self.parser.add_params(ty, attributes, template, &mut self.function.params)?;
            let leaves = self.new_values(Op::Param, ty)?;
            self.params.extend(&leaves);
            self.define(name, ty, &leaves)?;
        }
        let params = List::new(results.len(), self.function.params.len());
        self.function.signature =
            Signature { convention: header.convention?, params, results, variadic: header.variadic };
        attributes.check_features(&self.function.params, self.at)
    }

    fn read_block(&mut self) -> Result<()> {
        let (start, lex) = (self.parser.lex, &mut self.parser.lex);
        let label = if lex.peek() == b'"' { lex.string()? } else { lex.word() };
        let label = lex.eat(b':').then_some(label);
        if label.is_none() {
            *lex = start;
        }
        self.block = match self.defining(label, start.at())? {
            Meaning::Block(block) => block,
            Meaning::Unused => self.new_block(),
            Meaning::Value(..) => fail!(start.at(), "this block's name is used as a value"),
        };
        self.defined(label, Meaning::Block(self.block));
        let (insts, edges) = (self.function.order.len(), self.function.edges.len());
        self.function.blocks[self.block] =
            Block { insts: List::new(insts, insts), edges: List::new(edges, edges), params: List::default() };
        while !self.instruction()? {}
        let block = &mut self.function.blocks[self.block];
        (block.insts.end, block.edges.end) = (self.function.order.len() as u32, self.function.edges.len() as u32);
        block.params = List::append(&mut self.function.values, self.params.drain(..));
        Ok(())
    }

    fn new_block(&mut self) -> BlockId {
        self.last_edge.add(EdgeId(u32::MAX));
        self.function.blocks.add(Block::default())
    }

    #[inline]
    fn local(&mut self, name: &'s [u8]) -> &mut Local {
        match small_number(name) {
            Some(number) if number < self.number_limit as u64 => self.numbered_local(number as usize),
            _ => self.named.entry(name).or_insert(UNUSED),
        }
    }

    #[inline]
    fn numbered_local(&mut self, number: usize) -> &mut Local {
        if number >= self.numbered.len() {
            self.numbered.resize(number + 64, UNUSED);
        }
        &mut self.numbered[number]
    }

    /// What earlier uses took a name for, which is now defined. Without a name it is the next number.
    #[inline]
    fn defining(&mut self, name: Option<&'s [u8]>, at: u32) -> Result<Meaning> {
        let local = *match name {
            Some(name) => self.local(name),
            None => self.numbered_local(self.next_number),
        };
        match local {
            Local { awaited_at: Some(_), .. } => self.awaited -= 1,
            Local { meaning: Meaning::Unused, .. } => {}
            _ => fail!(at, "`%{}` is defined twice", name.map_or(self.next_number.to_string().into(), lossy)),
        }
        Ok(local.meaning)
    }

    #[inline]
    fn defined(&mut self, name: Option<&'s [u8]>, meaning: Meaning) {
        let number = name
            .map_or(Some(self.next_number as u64), small_number)
            .filter(|&number| number < self.number_limit as u64);
        let local = Local { meaning, awaited_at: None };
        match number {
            Some(number) => (*self.numbered_local(number as usize), self.next_number) = (local, number as usize + 1),
            None => drop(self.named.insert(name.unwrap_or_default(), local)),
        }
    }

    #[inline]
    fn pack(&mut self, ty: Ty, leaves: &[Value]) -> Meaning {
        match ty {
            Ty::Aggregate(_) => Meaning::Value(ty, Value(List::append(&mut self.leaves, leaves.iter().copied()).start)),
            _ => Meaning::Value(ty, leaves[0]),
        }
    }

    fn unpack(&self, ty: Ty, packed: Value) -> Leaves {
        match ty {
            Ty::Aggregate(_) => self.leaves[packed.index()..][..self.parser.leaf_count(ty) as usize].into(),
            _ => smallvec::smallvec![packed],
        }
    }

    #[inline]
    pub(super) fn define(&mut self, name: Option<&'s [u8]>, ty: Ty, leaves: &[Value]) -> Result<()> {
        match self.defining(name, self.at)? {
            Meaning::Unused => {}
            Meaning::Value(used_as, placeholders) if used_as == ty => {
                for (placeholder, &leaf) in self.unpack(ty, placeholders).into_iter().zip(leaves) {
                    // Unreachable code may define a value as itself.
                    if self.function.resolve(leaf) != placeholder {
                        self.function.insts[placeholder] =
                            Inst::new(Op::Alias, self.function.ty(leaf), &[leaf], self.at);
                    }
                }
            }
            Meaning::Value(used_as, _) => {
                fail!(
                    self.at,
                    "this is a `{}`, but it is used as a `{}`",
                    self.parser.show(ty),
                    self.parser.show(used_as)
                )
            }
            Meaning::Block(_) => fail!(self.at, "this value's name is used as a block"),
        }
        let meaning = self.pack(ty, leaves);
        self.defined(name, meaning);
        Ok(())
    }

    /// An instruction without operands for each leaf of a type, in no block.
    pub(super) fn new_values(&mut self, op: Op, ty: Ty) -> Result<Leaves> {
        let leaves = self.parser.leaves(ty, self.at)?;
        Ok(leaves.iter().map(|&(leaf, _)| self.function.insts.add(Inst::new(op, leaf, &[], self.at))).collect())
    }

    #[inline]
    fn use_local(&mut self, ty: Ty) -> Result<Value> {
        let (at, name) = (self.parser.lex.at(), self.parser.lex.name(b'%')?);
        match self.local(name).meaning {
            Meaning::Value(found, value) if found == ty => Ok(value),
            Meaning::Value(found, _) => {
                fail!(at, "`%{}` is a `{}`, not a `{}`", lossy(name), self.parser.show(found), self.parser.show(ty))
            }
            Meaning::Block(_) => fail!(at, "`%{}` is a block, not a value", lossy(name)),
            Meaning::Unused => {
                let placeholders = self.new_values(Op::Undef, ty)?;
                let meaning = self.pack(ty, &placeholders);
                *self.local(name) = Local { meaning, awaited_at: Some(at) };
                self.awaited += 1;
                self.parser.lex = Lexer::new(self.unit.source.text, at);
                self.use_local(ty)
            }
        }
    }

    /// An operand of a type that is no aggregate.
    #[inline]
    pub(super) fn operand(&mut self, ty: Ty) -> Result<Value> {
        let lex = &mut self.parser.lex;
        match (lex.peek(), ty) {
            (_, Ty::Void | Ty::Aggregate(_)) => fail!(lex.at(), "a `{}` cannot stand here", self.parser.show(ty)),
            (b'%', _) => return self.use_local(ty),
            (b'0'..=b'9', Ty::Value(int)) if int.is_int() => {
                let digits = lex.peek_word();
                if let Some(number) = small_number(digits).and_then(|number| i64::try_from(number).ok()) {
                    lex.advance(digits.len());
                    return Ok(self.function.constant(int, number));
                }
            }
            _ => {}
        }
        Ok(self.operands(ty)?[0])
    }

    /// An operand of any type.
    pub(super) fn operands(&mut self, ty: Ty) -> Result<Leaves> {
        if self.parser.lex.peek() == b'%' {
            return self.use_local(ty).map(|packed| self.unpack(ty, packed));
        }
        let (mut leaves, function, at) = (Leaves::new(), &mut self.function, self.at);
        self.parser.constant(ty, 0, &mut |parser, _, piece| {
            match piece {
                Piece::Zero(ty) => {
                    leaves.extend(parser.leaves(ty, at)?.iter().map(|leaf| function.constant(leaf.0, 0)))
                }
                Piece::Undefined(ty) => {
                    leaves.extend(
                        parser
                            .leaves(ty, at)?
                            .iter()
                            .map(|leaf| function.insts.add(Inst::new(Op::Undef, leaf.0, &[], at))),
                    );
                }
                Piece::Bytes(bytes) => {
                    leaves.extend(bytes.iter().map(|&byte| function.constant(Type::I8, byte.into())))
                }
                Piece::Value(ty, lanes) => {
                    let pointer = parser.source.target.pointer;
                    let lanes: Leaves =
                        lanes.iter().map(|lane| scalar_value(function, ty.element(), pointer, lane, at)).collect();
                    leaves.push(if ty.is_vector() { constant_vector(function, ty, &lanes, at) } else { lanes[0] });
                }
            }
            Ok(())
        })?;
        Ok(leaves)
    }

    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<(Ty, Value)> {
        let ty = self.parser.ty()?;
        Ok((ty, self.operand(ty)?))
    }

    pub(super) fn block_name(&mut self) -> Result<BlockId> {
        let (at, name) = (self.parser.lex.at(), self.parser.lex.name(b'%')?);
        match self.local(name).meaning {
            Meaning::Block(block) => Ok(block),
            Meaning::Value(..) => fail!(at, "`%{}` is a value, not a block", lossy(name)),
            Meaning::Unused => {
                let block = self.new_block();
                *self.local(name) = Local { meaning: Meaning::Block(block), awaited_at: Some(at) };
                self.awaited += 1;
                Ok(block)
            }
        }
    }

    /// Reads `label %name`, and gives the current block's one edge to it.
    pub(super) fn edge(&mut self) -> Result<EdgeId> {
        self.parser.lex.expect_word("label")?;
        let to = self.block_name()?;
        if !(self.function.blocks[self.block].edges.start..u32::MAX).contains(&self.last_edge[to].0) {
            self.last_edge[to] = self.function.edges.add(Edge { to, args: List::default(), weight: 0.0 });
        }
        Ok(self.last_edge[to])
    }

    #[inline]
    pub(super) fn append(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.function.order.push(value);
        value
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.append(Inst::new(op, ty, operands, self.at))
    }
}

fn scalar_value(function: &mut Function, ty: Type, pointer: Type, scalar: &Scalar, at: u32) -> Value {
    if scalar.plus.or(scalar.minus).is_none() {
        return function.wide_constant(ty, &scalar.words);
    }
    let mut add = |inst| function.insts.add(Inst { floating: true, ..inst });
    let mut address = |global: Option<GlobalId>, addend| match global {
        Some(global) => {
            add(Inst::new(Op::Symbol, pointer, &[], at).with_symbol(Symbol::Global(global)).with_imm(addend))
        }
        None => add(Inst::new(Op::Const, pointer, &[], at).with_imm(addend)),
    };
    let mut value = address(scalar.plus, pointer.normalize(scalar.words[0] as i64));
    if scalar.minus.is_some() {
        let base = address(scalar.minus, 0);
        value = add(Inst::new(Op::Sub, pointer, &[value, base], at));
    }
    if ty.bits() != pointer.bits() {
        value =
            add(Inst::new(if ty.bits() < pointer.bits() { Op::Trunc } else { Op::Zext }, ty.as_int(), &[value], at));
    }
    if ty.is_float() { add(Inst::new(Op::Bitcast, ty, &[value], at)) } else { value }
}

fn constant_vector(function: &mut Function, ty: Type, lanes: &[Value], at: u32) -> Value {
    match function.as_const(lanes[0]) {
        Some(first) if lanes.iter().all(|&lane| function.as_const(lane) == Some(first)) => function.constant(ty, first),
        _ => {
            let lanes = List::append(&mut function.values, lanes.iter().copied());
            function.insts.add(Inst { floating: true, ..Inst::new(Op::BuildVector, ty, &[], at).with_list(lanes) })
        }
    }
}
