//! The calls that a function makes, those to the library among them.

use super::arguments::Area;
use super::placement::Placed;
use crate::convention::{self, Assignment};
use crate::ir::{Call, Extension, Op, Param, Signature, SlotId, Symbol, Tail, Transfer, Type, Value};
use crate::legalize::legalizer::{Legalizer, Values};
use crate::legalize::signatures::Placement;
use crate::tables::{Reg, Role};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    /// Lowers a call and gives its results, or `None` if it became a jump.
    ///
    /// `before_return` says that the function does nothing more than return those results.
    #[inline(never)]
    pub fn lower_call(&mut self, callee: Value, call: Call, before_return: bool) -> Option<Values> {
        if self.target.conventions[call.signature.convention].interrupt.is_some() {
            self.refuse("only the processor can enter an interrupt function".to_owned());
        }
        if self.takes_any_registers(&call) {
            return Some(self.lower_in_any_registers(callee, call));
        }
        let Some(placement) = self.place(call.signature) else {
            let results = call.signature.results.range();
            return Some(results.map(|result| self.undefined(self.function.params[result].ty)).collect());
        };
        let mut args: Values = self.function.values[call.args.range()].into();
        if placement.results.is_none() {
            // A tail call hands on the function's own address. Any other call gets a temporary below, and until then
            // the callee only holds the place.
            args.insert(0, self.incoming.result_address.unwrap_or(callee));
        }
        if self.becomes_jump(&call, &placement, &args, before_return) {
            self.prepare_to_leave();
            self.tail_call(callee, &placement, &args, call.marks);
            return None;
        }
        if placement.results.is_none() {
            args[0] = self.result_temporary(&placement.result_params);
        }
        Some(self.ordinary_call(callee, &call, &placement, &args))
    }

    /// The address of a new slot for results that are returned through memory.
    fn result_temporary(&mut self, results: &[Param]) -> Value {
        let size = results.iter().map(|param| param.offset + param.ty.bytes()).max().unwrap_or(0);
        let align = results.iter().map(|param| param.align).max().unwrap_or(1);
        self.temporary(size.next_multiple_of(align), align)
    }

    /// Makes a call that comes back, and gives its results.
    fn ordinary_call(&mut self, callee: Value, call: &Call, placement: &Placement, args: &[Value]) -> Values {
        let Placement { convention, arguments, result_params, results, .. } = placement;
        let callee = self.callee(callee);
        let site = self.record(callee, call, &[]);
        let uses = self.pass_arguments(placement, args, Area::Outgoing);
        self.reserve_outgoing(arguments);
        let defs = match results {
            Some(results) => self.receive(convention, result_params, results),
            None => Placed::new(),
        };
        let pops = if convention.callee_pops { arguments.stack_size as i32 } else { 0 };
        let transfer = Transfer { clobbers: placement.clobbers(), pops, site, ..Transfer::default() };
        self.make_call(callee, call, &uses, &defs, transfer);

        let mut registers = defs.iter().map(|&(value, _)| value);
        let mut values = Values::new();
        for (index, param) in result_params.iter().enumerate() {
            values.push(match results {
                Some(results) => {
                    let pieces = results.pieces_of(index);
                    let parts: Values = registers.by_ref().take(pieces.len()).collect();
                    self.gather(param.ty, &parts, pieces)
                }
                None => {
                    let address = self.offset(args[0], param.offset.into());
                    let share = convention::stored_result(self.target, convention, *param);
                    let stored = self.load(share.form, address, 0);
                    self.narrow_share(stored, share)
                }
            });
        }
        values
    }

    /// Makes the area that all calls share large enough for these arguments.
    fn reserve_outgoing(&mut self, arguments: &Assignment) {
        let size = arguments.stack_size.next_multiple_of(self.target.frame.alignment);
        let outgoing = &mut self.function.slots[SlotId::OUTGOING];
        outgoing.size = outgoing.size.max(size.into());
        outgoing.align = outgoing.align.max(arguments.stack_align);
    }

    /// Appends the call itself and all that it defines. After an `invoke` the function goes on in a new block.
    pub fn make_call(
        &mut self,
        callee: Value,
        call: &Call,
        uses: &[(Value, Reg)],
        defs: &[(Value, Reg)],
        mut transfer: Transfer,
    ) {
        self.function.traits.has_calls = true;
        transfer.cold = call.cold;
        transfer.marks = call.marks;
        if let Some(unwind) = call.unwind {
            // An unwinder restores no more than C's convention preserves.
            transfer.clobbers |= !self.target.conventions[convention::C].preserved;
            transfer.pad = Some(self.function.edges[unwind].to);
        }
        self.transfer(Op::Call, &[callee], uses, defs, transfer);
        if let Some(site) = transfer.site {
            for operand in &self.function.recordings[site as usize].operands {
                if operand.role == Role::Def {
                    self.function.order.push(operand.value);
                }
            }
        }
        if let Some(unwind) = call.unwind {
            self.split_at_invoke(unwind);
        }
    }

    /// The operand for a callee. A symbol stays one, whatever its reach: the call's pattern knows the way.
    pub fn callee(&mut self, callee: Value) -> Value {
        let callee = self.function.resolve(callee);
        let inst = self.function.insts[callee];
        let is_direct = inst.op == Op::Symbol
            && inst.imm == 0
            && (self.environment.binding(inst.symbol()).is_linked() || self.resolved(inst.symbol()).is_none());
        if is_direct { callee } else { self.operand(callee) }
    }

    /// Calls a function of the library, as [`Self::plain_call`] does.
    pub fn library_call(&mut self, function: u16, result: Type, args: &[Value], extension: Extension) -> Value {
        let callee = self.symbol(Symbol::Library(function.into()), 0);
        self.plain_call(callee, result, args, extension)
    }

    /// Makes a call by C's convention or a helper's own, and gives its result, or for `void` any value.
    ///
    /// `extension` is for the arguments that are not an `i32`.
    pub fn plain_call(&mut self, callee: Value, result: Type, args: &[Value], extension: Extension) -> Value {
        let param = |&arg: &Value| {
            let ty = self.function.ty(arg);
            // C's `int` and `unsigned` alike are extended by their sign where a convention extends them.
            let extension = if ty == Type::I32 { Extension::Sign } else { extension };
            Param { extension, ..Param::new(ty) }
        };
        let params: SmallVec<[Param; 4]> = args.iter().map(param).collect();
        let results = (result != Type::VOID).then(|| Param::new(result));
        let own_convention = match self.function.insts[callee] {
            inst if inst.op == Op::Symbol
                && let Symbol::Library(function) = inst.symbol() =>
            {
                self.target.library.get(function as usize).and_then(|name| self.target.helper_convention(name))
            }
            _ => None,
        };
        let signature = Signature {
            convention: own_convention.unwrap_or(convention::C),
            params: List::append(&mut self.function.params, params),
            results: List::append(&mut self.function.params, results),
            variadic: false,
        };
        let args = List::append(&mut self.function.values, args.iter().copied());
        let call = Call { signature, args, tail: Tail::Never, ..Call::default() };
        self.lower_call(callee, call, false).and_then(|results| results.first().copied()).unwrap_or(callee)
    }
}
