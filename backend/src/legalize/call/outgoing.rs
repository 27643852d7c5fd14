//! The calls that a function makes: their arguments and their results.

use super::placement::{Placed, Placement};
use crate::convention::{Location, Passing, Piece};
use crate::ir::{Call, Extension, Op, Param, Signature, SlotId, Symbol, Tail, Transfer, Type, Value};
use crate::legalize::legalizer::{Legalizer, Values};
use crate::tables::{Reg, Role};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    /// Lowers a call and gives its results, or `None` if it became a jump.
    pub(crate) fn lower_call(&mut self, callee: Value, call: Call, before_return: bool) -> Option<Values> {
        if self.takes_any_registers(&call) {
            return Some(self.lower_in_any_registers(callee, call));
        }
        let Some(placement) = self.place(call.signature) else {
            let results = call.signature.results.range();
            return Some(results.map(|result| self.undefined(self.function.params[result].ty)).collect());
        };
        let mut args: Values = self.function.values[call.args.range()].into();
        if placement.results.is_none() {
            args.insert(0, self.incoming.result_address.unwrap_or(callee));
        }
        let obstacle = match call.tail {
            Tail::Never => Some(""),
            _ if !before_return => Some("no return of its result follows"),
            _ => self.tail_obstacle(&call, &placement, &args),
        };
        match obstacle {
            None => {
                self.check_guard();
                self.tail_call(callee, &placement, &args, call.signature.variadic);
                return None;
            }
            Some(obstacle) if call.tail == Tail::Must => self.refuse(format!("this cannot be a tail call: {obstacle}")),
            Some(_) => {}
        }
        if placement.results.is_none() {
            let size = placement.result_params.iter().map(|param| param.offset + param.ty.bytes()).max().unwrap_or(0);
            let align = placement.result_params.iter().map(|param| param.align).max().unwrap_or(1);
            args[0] = self.temporary(size.next_multiple_of(align), align);
        }
        let Placement { convention, arguments, .. } = &placement;
        let callee = self.callee(callee);
        let site = self.record(callee, &call, &[]);
        let uses = self.pass_arguments(&placement, &args, call.signature.variadic, SlotId::OUTGOING, 0);
        let outgoing = &mut self.function.slots[SlotId::OUTGOING];
        outgoing.size = outgoing.size.max(arguments.stack_size.next_multiple_of(self.target.frame.alignment).into());
        outgoing.align = outgoing.align.max(arguments.stack_align);
        let mut defs = Placed::new();
        if let Some(results) = &placement.results {
            self.receive(&placement.result_params, results, &mut defs);
        }
        let pops = if convention.callee_pops { arguments.stack_size as i32 } else { 0 };
        self.make_call(
            callee,
            &call,
            &uses,
            &defs,
            Transfer { clobbers: !convention.preserved, pops, site, ..Transfer::default() },
        );
        let mut parts = defs.iter().map(|&(value, _)| value);
        let result = |(index, param): (usize, &Param)| match &placement.results {
            Some(results) => self.gather(param.ty, &parts.by_ref().take(results.of(index).1.len()).collect::<Values>()),
            None => {
                let address = self.offset(args[0], param.offset.into());
                self.load(param.ty, address, 0)
            }
        };
        Some(placement.result_params.iter().enumerate().map(result).collect())
    }

    pub(crate) fn make_call(
        &mut self,
        callee: Value,
        call: &Call,
        uses: &[(Value, Reg)],
        defs: &[(Value, Reg)],
        mut transfer: Transfer,
    ) {
        (self.function.traits.has_calls, transfer.cold) = (true, call.cold);
        if let Some(unwind) = call.unwind {
            // An unwinder restores no more than C's convention preserves.
            transfer.clobbers |= !self.target.conventions[0].preserved;
            transfer.pad = Some(self.function.edges[unwind].to);
        }
        self.transfer(Op::Call, &[callee], uses, defs, transfer);
        let recorded = transfer.site.iter().flat_map(|&site| &self.function.recordings[site as usize].operands);
        self.function.order.extend(recorded.filter(|operand| operand.1 == Role::Def).map(|operand| operand.0));
        call.unwind.into_iter().for_each(|unwind| self.split_at_invoke(unwind));
    }

    /// A symbol stays one, whatever its reach: the call's pattern knows the way.
    pub(crate) fn callee(&mut self, callee: Value) -> Value {
        let inst = self.function.insts[self.function.resolve(callee)];
        let is_direct = inst.op == Op::Symbol && inst.imm == 0 && self.resolved(inst.symbol()).is_none();
        if is_direct { self.function.resolve(callee) } else { self.operand(callee) }
    }

    /// Stores the stack arguments at `shift` in `area`, and pairs the others with their registers.
    pub(super) fn pass_arguments(
        &mut self,
        placement: &Placement,
        args: &[Value],
        variadic: bool,
        area: SlotId,
        shift: i64,
    ) -> Placed {
        let Placement { params, arguments, .. } = placement;
        let is_tail = area == SlotId::INCOMING;
        // Whatever may itself be a call comes first, before anything is in its place.
        let mut prepared = SmallVec::<[Values; 8]>::new();
        for (index, (&arg, param)) in args.iter().zip(params).enumerate() {
            let (passing, pieces) = arguments.of(index);
            let size = param.by_value.unwrap_or(param.ty.bytes());
            prepared.push(match passing {
                Passing::Direct => self.scatter(arg, param.extension, pieces),
                Passing::Copied if !is_tail => smallvec::smallvec![arg],
                _ => {
                    let copy = self.temporary(size, param.align);
                    match param.by_value {
                        Some(_) => self.copy_bytes(copy, arg, size, param.align),
                        None => self.store(arg, copy, param.align.ilog2() as u8),
                    }
                    smallvec::smallvec![copy]
                }
            });
        }
        for (index, param) in params.iter().enumerate() {
            let (size, source) = (param.by_value.unwrap_or(param.ty.bytes()), prepared[index][0]);
            match arguments.of(index) {
                (Passing::Copied, &[Piece { location: Location::Stack(offset), .. }]) => {
                    let to = self.slot_address(area, shift + i64::from(offset));
                    self.copy_bytes(to, source, size, param.align.min(1 << self.stack_alignment(offset)));
                }
                // A tail call reuses the memory that the caller's own argument came in.
                (Passing::Indirect, _) if is_tail => {
                    prepared[index][0] = self.incoming.addresses[index];
                    self.copy_bytes(prepared[index][0], source, size, param.align);
                }
                _ => {}
            }
        }
        let mut uses = Placed::new();
        for (index, parts) in prepared.iter().enumerate() {
            let (passing, pieces) = arguments.of(index);
            for (&part, piece) in parts.iter().zip(pieces).filter(|_| passing != Passing::Copied) {
                match piece.location {
                    Location::Reg(reg) => uses.push((part, reg)),
                    Location::Stack(offset) => {
                        let address = self.slot_address(area, shift + i64::from(offset));
                        self.store(part, address, self.stack_alignment(offset));
                    }
                }
                uses.extend(piece.mirror.map(|reg| (self.bitcast(part, piece.ty.as_int()), reg)));
            }
        }
        if let Some(rules) = placement.convention.variadic.filter(|_| variadic)
            && let Some((reg, bank)) = rules.count
        {
            let count = arguments.taken(self.target, rules.banks[usize::from(bank)].0);
            uses.push((self.constant(Type::I32, count as i64), reg));
        }
        uses
    }

    /// Calls a function of the library by the target's first convention.
    pub(crate) fn library_call(&mut self, function: u16, result: Type, args: &[Value], extension: Extension) -> Value {
        let callee = self.symbol(Symbol::Library(function.into()), 0);
        self.plain_call(callee, result, args, extension)
    }

    pub(crate) fn plain_call(&mut self, callee: Value, result: Type, args: &[Value], extension: Extension) -> Value {
        // C's `int` and `unsigned` alike are extended by their sign where a convention extends them.
        let param =
            |ty: Type| Param { extension: if ty == Type::I32 { Extension::Sign } else { extension }, ..Param::new(ty) };
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.function.ty(arg)).collect();
        let params = List::append(&mut self.function.params, types.into_iter().map(param));
        let results = List::append(&mut self.function.params, (result != Type::VOID).then(|| Param::new(result)));
        let args = List::append(&mut self.function.values, args.iter().copied());
        let call =
            Call { signature: Signature { convention: 0, params, results, variadic: false }, args, ..Call::default() };
        self.lower_call(callee, call, false).and_then(|results| results.first().copied()).unwrap_or(callee)
    }
}
