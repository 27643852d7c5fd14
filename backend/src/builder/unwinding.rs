//! Calls that an exception may come out of, and the blocks where it lands.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Block, Signature, Symbol, Type, Value};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, Edge, EdgeId, Inst, Op};
use tablesmith_mc::id::List;

/// What a landing pad is given: the exception, and the selector of the type that caught it.
const PAD_PARAMS: [Type; 2] = [Type::Pointer, Type::I32];

impl Function<'_> {
    fn type_number(&mut self, info: Option<Symbol>) -> Result<i64> {
        let info = info.map(|info| self.own_symbol(info)).transpose()?;
        Ok(self.body.exceptions.number(info))
    }

    /// A new block for [`Self::invoke`] to unwind to. Its parameters are the exception and an `I32` selector.
    ///
    /// `personality` is the routine that reads the function's table, such as `__gxx_personality_v0`, and is the same
    /// for all its pads. The block catches the exceptions of some types, where `None` stands for any. If it `cleans_up`
    /// it gets all others too, with the selector 0, and must then [`Self::resume`].
    pub fn landing_pad(&mut self, personality: Symbol, catches: &[Option<Symbol>], cleans_up: bool) -> Result<Block> {
        self.start("landing_pad");
        let personality = self.own_symbol(personality)?;
        require!(self, cleans_up || !catches.is_empty(), "it neither catches nor cleans up");
        let is_same = *self.body.exceptions.personality.get_or_insert(personality) == personality;
        require!(self, is_same, "an earlier landing pad has another personality");
        let mut actions = catches.iter().map(|&info| self.type_number(info)).collect::<Result<Vec<_>>>()?;
        // A pad without actions is a cleanup already.
        if cleans_up && !actions.is_empty() {
            actions.push(0);
        }
        let pad = self.block(&PAD_PARAMS);
        self.work.pads.insert(pad.0, actions);
        Ok(pad)
    }

    /// The selector that a landing pad of this function is given when it catches this type.
    pub fn selector(&mut self, info: Option<Symbol>) -> Result<Value> {
        self.start("selector");
        let number = self.type_number(info)?;
        Ok(self.constant(Type::I32, number))
    }

    /// As [`Self::call`], but an exception goes to a [`Self::landing_pad`]. If the callee returns, the block goes on.
    ///
    /// In the pad, variables hold what they did at the call, and references are relocated.
    pub fn invoke(&mut self, callee: Value, signature: &Signature, args: &[Value], pad: Block) -> Result<Vec<Value>> {
        self.start_in_block("invoke")?;
        let pad = self.own_block(pad)?;
        let Some(actions) = self.work.pads.get(&pad).cloned() else {
            return Err(self.refuse(format_args!("block {} is no landing pad", pad.0)));
        };
        let results = self.make_collecting_call(callee, signature, args, Site::new(SiteKind::Statepoint, 0, 0))?;

        // The IR's pad ends its parameters with those two. The user's may gain more, so each call gets one between.
        let Block(landing, _) = self.block(&PAD_PARAMS);
        // The results are parameters of the normal way, so that the check of dominance keeps them from the pad.
        let rest = self.block(&signature.results);
        let results = List::append(&mut self.body.values, results.iter().map(|result| result.0));
        self.body.exceptions.pads.insert(landing, actions);
        // The legalizer puts the exception in their place.
        let unknown = PAD_PARAMS.map(|ty| self.body.insts.add(Inst::new(Op::Undef, ty.on(self.module.target), &[], 0)));
        let args = List::append(&mut self.body.values, unknown);
        let normal = self.body.edges.next_id();
        self.latest_call().unwind = Some(EdgeId(normal.0 + 1));
        let weight = Edge::UNKNOWN_WEIGHT;
        self.end(Op::Invoke, &[], [Edge { to: rest.0, args: results, weight }, Edge { to: landing, args, weight }]);

        self.write_to(landing);
        let given: ir::Values = self.params_of(landing).into();
        let args = List::append(&mut self.body.values, given);
        self.end(Op::Jump, &[], [Edge { to: pad, args, weight }]);
        self.go_on_in(rest.0);
        self.params(rest)
    }

    /// Ends the block, and lets an exception that a landing pad was given go on to the callers.
    pub fn resume(&mut self, exception: Value) -> Result<()> {
        self.start_in_block("resume")?;
        let unwinder = self.module.target.tables.runtime("_Unwind_Resume");
        let callee = self.address_of(ir::Symbol::Library(unwinder.into()));
        self.make_call(self.handle(callee), &Signature::new(&[Type::Pointer], &[]), &[exception], None)?;
        self.latest_call().cold = true;
        self.end(Op::Unreachable, &[], []);
        Ok(())
    }
}
