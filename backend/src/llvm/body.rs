//! Reads a function: its signature, its blocks, and then all that waited for its end.

use super::header::Header;
use super::lexer::Lexer;
use super::locals::Meaning;
use super::name::Name;
use super::pending::Tokens;
use super::reader::BodyReader;
use super::signature::Origin;
use super::unit::Body;
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::ir::{Block, Op, Signature, Traits};
use tablesmith_mc::id::List;

/// The bytes between probes, unless `"stack-probe-size"` says otherwise. It is LLVM's default, the smallest usual page.
const DEFAULT_PROBE_INTERVAL: u32 = 4096;

impl<'s> BodyReader<'s, '_> {
    /// Reads a function into `self.function`.
    pub fn read(&mut self, body: &Body) -> Result<()> {
        self.reset(body);
        let header = self.parser.header()?;
        self.take_attributes(&header)?;
        self.take_signature(&header)?;
        self.parser.lex.expect(b'{')?;
        loop {
            self.read_block()?;
            if self.parser.lex.eat(b'}') {
                break;
            }
        }
        if let Some(at) = self.locals.first_undefined() {
            fail!(at, "`%{}` is not defined", Lexer::new(self.unit.source.text, at).identifier(b'%')?);
        }
        self.find_addressed_blocks(body.id)?;
        self.function.traits.protects_stack = self.needs_protector();
        self.check_pads()?;
        self.connect_tokens()?;
        self.connect_phis()
    }

    /// Forgets the function before, which may have ended in a fault.
    fn reset(&mut self, body: &Body) {
        self.parser.jump(body.range.start);
        self.at = self.unit.module.globals[body.id].at;
        self.function.reset(self.at);
        self.locals.reset(body.range.len());
        self.leaves.clear();
        self.params.clear();
        self.last_edge.clear();
        self.incoming.clear();
        self.tokens = Tokens::default();
    }

    fn take_attributes(&mut self, header: &Header<'s>) -> Result<()> {
        let attributes = header.attributes;
        if let Some((name, at)) = attributes.unsupported {
            fail!(at, "functions with the attribute `{name}` are not supported");
        }
        self.function.traits = Traits {
            frame_pointer: attributes.frame_pointer,
            optimize_size: attributes.optimize_size,
            unwind_table: attributes.unwind_table || !attributes.no_unwind,
            probe_interval: attributes.probes.then(|| attributes.probe_interval.unwrap_or(DEFAULT_PROBE_INTERVAL)),
            force_realign: attributes.force_realign,
            ..Traits::default()
        };
        self.function.exceptions.personality = header.personality;
        self.attributes = attributes;
        Ok(())
    }

    /// Makes the function's signature, and its parameters those of the first block.
    fn take_signature(&mut self, header: &Header<'s>) -> Result<()> {
        self.result = header.result;
        self.parser.add_params(header.result, &header.result_attributes, Origin::RESULT, &mut self.function.params)?;
        let results = List::new(0, self.function.params.len());
        for (position, param) in header.params.iter().enumerate() {
            let origin = Origin { position: position as u32, unnamed: false };
            self.parser.add_params(param.ty, &param.attributes, origin, &mut self.function.params)?;
            let leaves = self.new_values(Op::Param, param.ty)?;
            self.params.extend(&leaves);
            self.define(param.name, param.ty, &leaves)?;
        }
        let params = List::new(results.len(), self.function.params.len());
        let convention = self.parser.find_convention(header.convention)?;
        self.function.signature = Signature { convention, params, results, variadic: header.variadic };
        self.attributes.check_features(&self.function.params, self.at)
    }

    fn read_block(&mut self) -> Result<()> {
        let at = self.parser.lex.at();
        let label = self.label()?;
        self.block = self.define_block(label, at)?;
        // A block's instructions and edges are added together, so each is one run of its pool.
        let first_inst = self.function.order.len();
        let first_edge = self.function.edges.len();
        self.function.blocks[self.block] = Block {
            insts: List::new(first_inst, first_inst),
            edges: List::new(first_edge, first_edge),
            params: List::default(),
        };
        while !self.instruction()? {}
        let block = &mut self.function.blocks[self.block];
        block.insts.end = self.function.order.len() as u32;
        block.edges.end = self.function.edges.len() as u32;
        block.params = List::append(&mut self.function.values, self.params.drain(..));
        Ok(())
    }

    /// Reads `name:`, if it stands here.
    fn label(&mut self) -> Result<Option<Name<'s>>> {
        let mut ahead = self.parser.lex;
        let name = if ahead.peek() == b'"' { Name::quoted(ahead.string()?) } else { Name::bare(ahead.word()) };
        if !ahead.eat(b':') {
            return Ok(None);
        }
        self.parser.lex = ahead;
        Ok(Some(name))
    }

    /// Finds the block for each symbol that a `blockaddress` anywhere in the module has made.
    fn find_addressed_blocks(&mut self, id: GlobalId) -> Result<()> {
        for label in self.unit.source.outline.labels.get(&id).into_iter().flatten() {
            let Meaning::Block(block) = self.locals.meaning(label.block) else {
                fail!(label.at, "the function has no block `%{}`", label.block)
            };
            self.function.addressed.push((label.symbol, block));
        }
        Ok(())
    }

    /// Whether the attributes ask for a stack protector, given the function's locals.
    fn needs_protector(&self) -> bool {
        let Some(least) = self.attributes.protects_from else { return false };
        least == 0
            || self.function.slots.iter().any(|slot| slot.size >= least)
            || self.function.insts.iter().any(|inst| inst.op == Op::Alloca)
    }
}
