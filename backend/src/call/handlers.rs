//! Formal arguments, outgoing arguments, call results and returns.
//!
//! Each becomes ordinary IR (extensions, loads and stores) around one instruction whose
//! [`Transfer`] pairs values with registers.

use super::assign::{self, Assignment, Location, Passing, Piece};
use crate::id::List;
use crate::ir::{Call, Extension, Inst, Op, Param, Signature, SlotId, Symbol, Tail, Transfer, Type, Value};
use crate::legalize::{Legalizer, Values};
use crate::tables::{Convention, Reg, Role};
use smallvec::SmallVec;

type Params = SmallVec<[Param; 8]>;
type Placed = SmallVec<[(Value, Reg); 8]>;

/// What the function's own entry leaves for its returns, tail calls and `va_start`.
#[derive(Default)]
pub(crate) struct Incoming {
    pub arguments: Assignment,
    /// `None` if the results go through `result_address`.
    results: Option<Assignment>,
    result_address: Option<Value>,
    pub save_area: Option<SlotId>,
    /// The argument that each `byval` or indirect parameter's address came in.
    addresses: Values,
}

/// A signature with its convention applied.
struct Placement {
    convention: &'static Convention,
    /// With a hidden pointer first, if the results need one.
    params: Params,
    arguments: Assignment,
    result_params: Params,
    results: Option<Assignment>,
}

impl Legalizer<'_> {
    fn place(&mut self, signature: Signature) -> Option<Placement> {
        let convention = &self.target.conventions[signature.convention];
        let result_params: Params = self.function.params[signature.results.range()].into();
        let results = assign::results(self.target, convention, &result_params);
        let hidden = results.is_none().then(|| Param { struct_return: true, ..Param::new(self.target.pointer) });
        let params: Params =
            hidden.into_iter().chain(self.function.params[signature.params.range()].iter().copied()).collect();
        if signature.variadic && (convention.variadic.is_none() || convention.callee_pops) {
            self.refuse("this calling convention has no variadic functions".to_owned());
        }
        match assign::arguments(self.target, convention, &params, signature.variadic) {
            Ok(mut arguments) => {
                if convention.callee_pops {
                    // As in LLVM, a pushed return address is rounded up together with the arguments.
                    let pushed = if self.target.frame.link.is_some() { 0 } else { self.target.pointer.bytes() };
                    let whole = (arguments.stack_size + pushed).next_multiple_of(self.target.frame.alignment);
                    arguments.stack_size = whole - pushed;
                }
                Some(Placement { convention, params, arguments, result_params, results })
            }
            Err(ty) => {
                self.refuse(format!("this calling convention has no place for a `{ty}` argument"));
                None
            }
        }
    }

    /// A value as the pieces that carry it.
    fn scatter(&mut self, value: Value, extension: Extension, pieces: &[Piece]) -> Values {
        let (ty, part) = (self.function.ty(value), pieces[0].ty);
        if pieces.len() == 1 && ty.bits() == part.bits() {
            return smallvec::smallvec![self.bitcast(value, part)];
        }
        let bits = self.bitcast(value, ty.as_int());
        let by_sign = match extension {
            Extension::Any => ty == Type::I32 && self.target.prefers_sign_extension,
            given => given == Extension::Sign,
        };
        let whole =
            self.resize(bits, Type::int(part.bits() * pieces.len() as u32), if by_sign { Op::Sext } else { Op::Zext });
        (0..pieces.len() as u32).map(|index| self.bit_field(whole, index * part.bits(), part)).collect()
    }

    fn gather(&mut self, ty: Type, parts: &[Value]) -> Value {
        let part = self.function.ty(parts[0]);
        if parts.len() == 1 && ty.bits() == part.bits() {
            return self.bitcast(parts[0], ty);
        }
        let whole = self.join_bits(parts);
        self.bit_field(whole, 0, ty)
    }

    /// A `Result` for each piece in a register, and its place among the registers defined.
    fn receive(&mut self, params: &[Param], assignment: &Assignment, defs: &mut Placed) {
        for (index, param) in params.iter().enumerate() {
            for piece in assignment.of(index).1 {
                let Location::Reg(reg) = piece.location else { continue };
                // Only a piece that fills its register says what all the upper bits hold.
                let fills =
                    self.target.home(piece.ty).is_some_and(|class| self.target.class(class).size == piece.ty.bytes());
                let known = match param.extension {
                    _ if !fills || param.ty.bits() >= piece.ty.bits() => 0,
                    Extension::Sign => -i64::from(param.ty.bits()),
                    Extension::Zero => param.ty.bits().into(),
                    Extension::Any => 0,
                };
                defs.push((
                    self.function.insts.add(Inst::new(Op::Result, piece.ty, &[], self.at).with_imm(known)),
                    reg,
                ));
            }
        }
    }

    fn transfer(&mut self, op: Op, callee: &[Value], uses: &[(Value, Reg)], defs: &[(Value, Reg)], transfer: Transfer) {
        let uses: Placed = uses.iter().map(|&(value, reg)| (self.operand(value), reg)).collect();
        let uses = List::append(&mut self.function.placed, uses);
        let placed_defs = List::append(&mut self.function.placed, defs.iter().copied());
        self.function.transfers.push(Transfer { uses, defs: placed_defs, ..transfer });
        self.push(Inst::new(op, Type::VOID, callee, self.at).with_imm(self.function.transfers.len() as i64 - 1));
        self.function.order.extend(defs.iter().map(|&(value, _)| value));
    }

    pub(crate) fn lower_entry(&mut self, values: &[Value]) {
        let signature = self.function.signature;
        let Some(Placement { convention, params, arguments, results, .. }) = self.place(signature) else {
            return values.iter().for_each(|&value| self.function.insts[value].op = Op::Undef);
        };
        let mut defs = Placed::new();
        self.receive(&params, &arguments, &mut defs);
        let named = defs.len();
        let variadic = convention.variadic.filter(|_| signature.variadic);
        defs.extend(variadic.into_iter().flat_map(|variadic| self.unnamed_registers(variadic, &arguments)));
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());
        let mut incoming = Incoming::default();
        let (mut registers, mut values) = (defs.iter().map(|&(value, _)| value), values.iter());
        for (index, param) in params.iter().enumerate() {
            let (passing, pieces) = arguments.of(index);
            let mut parts = Values::new();
            for piece in pieces {
                parts.push(match piece.location {
                    Location::Reg(_) => registers.next().expect("one was made for each piece in a register"),
                    Location::Stack(offset) if passing == Passing::Copied => {
                        self.slot_address(SlotId::INCOMING, offset.into())
                    }
                    Location::Stack(offset) => {
                        let is_narrow =
                            passing == Passing::Direct && param.ty.is_int() && param.ty.bits() < piece.ty.bits();
                        let address = self.slot_address(SlotId::INCOMING, offset.into());
                        self.load(if is_narrow { param.ty } else { piece.ty }, address, self.stack_alignment(offset))
                    }
                });
            }
            incoming.addresses.push(parts[0]);
            let value = match passing {
                Passing::Indirect if param.by_value.is_none() => {
                    self.load(param.ty, parts[0], param.align.ilog2() as u8)
                }
                _ => self.gather(param.ty, &parts),
            };
            if param.struct_return {
                incoming.result_address = Some(value);
            }
            if (index > 0 || results.is_some())
                && let Some(&formal) = values.next()
            {
                self.replace(formal, value);
            }
        }
        if let Some(variadic) = variadic {
            incoming.save_area = self.save_unnamed(variadic, &arguments, &defs[named..]);
        }
        self.function.traits.pops = if convention.callee_pops { arguments.stack_size } else { 0 };
        self.incoming = Incoming { arguments, results, ..incoming };
    }

    fn stack_alignment(&self, offset: u32) -> u8 {
        (offset | self.target.frame.alignment).trailing_zeros() as u8
    }

    pub(crate) fn lower_return(&mut self, values: &[Value]) {
        self.check_guard();
        let signature = self.function.signature;
        let (convention, params): (_, Params) =
            (&self.target.conventions[signature.convention], self.function.params[signature.results.range()].into());
        let mut uses = Placed::new();
        let results = self.incoming.results.take();
        match (&results, self.incoming.result_address) {
            (Some(results), _) => self.place_results(values, &params, results, &mut uses),
            (None, Some(address)) => {
                for (&value, param) in values.iter().zip(&params) {
                    let address = self.offset(address, param.offset.into());
                    self.store(value, address, 0);
                }
            }
            (None, None) => {}
        }
        self.incoming.results = results;
        if let Some(address) =
            self.incoming.result_address.filter(|_| convention.returns_result_address && uses.is_empty())
        {
            let params = [Param::new(self.target.pointer)];
            let results = assign::results(self.target, convention, &params).unwrap_or_default();
            self.place_results(&[address][..results.places.len()], &params, &results, &mut uses);
        }
        self.function.traits.result_units |= uses.iter().fold(0, |all, &(_, reg)| all | self.target.units(reg));
        self.transfer(Op::Ret, &[], &uses, &[], Transfer::default());
    }

    fn place_results(&mut self, values: &[Value], params: &[Param], results: &Assignment, uses: &mut Placed) {
        for (index, (&value, param)) in values.iter().zip(params).enumerate() {
            let pieces = results.of(index).1;
            for (part, piece) in self.scatter(value, param.extension, pieces).into_iter().zip(pieces) {
                if let Location::Reg(reg) = piece.location {
                    uses.push((part, reg));
                }
            }
        }
    }

    /// Why a call just before a return cannot be a jump, if it cannot.
    fn tail_obstacle(&self, call: &Call, placement: &Placement, args: &[Value]) -> Option<&'static str> {
        let (own, traits) = (&self.target.conventions[self.function.signature.convention], &self.function.traits);
        let (theirs, arguments) = (placement.convention, &placement.arguments);
        let own_results = &self.function.params[self.function.signature.results.range()];
        fn locations(results: &Option<Assignment>) -> impl Iterator<Item = Location> {
            results.iter().flat_map(|results| &results.pieces).map(|piece| piece.location)
        }
        let extends_alike = own_results
            .iter()
            .zip(&placement.result_params)
            .all(|(own, theirs)| own.extension == Extension::Any || own.extension == theirs.extension);
        let points_into_frame = |(index, place): (usize, &(Passing, List))| match place.0 {
            Passing::Direct => false,
            Passing::Copied => call.tail != Tail::Must,
            Passing::Indirect => call.tail != Tail::Must || index >= self.incoming.addresses.len(),
        };
        let passed_address = placement
            .params
            .iter()
            .zip(args)
            .find(|(param, _)| param.struct_return)
            .map(|(_, &arg)| self.function.resolve(arg));
        let pops = |convention: &Convention, arguments: &Assignment| convention.callee_pops && arguments.stack_size > 0;
        if traits.calls_returns_twice || traits.returns_to_handler {
            Some("the function calls `setjmp` or the like")
        } else if own.preserved & !theirs.preserved != 0 || arguments.used & own.preserved != 0 {
            Some("the callee does not preserve the registers that the caller must")
        } else if !extends_alike
            || !own_results.is_empty() && !locations(&self.incoming.results).eq(locations(&placement.results))
        {
            Some("the callee returns its result in another way")
        } else if own.returns_result_address
            && self.incoming.result_address.is_some_and(|own| passed_address != Some(own))
        {
            Some("the callee does not return the address of the result")
        } else if own_results.is_empty()
            && locations(&placement.results).any(|location| self.must_be_received(location))
        {
            Some("the callee's result must be discarded")
        } else if arguments.places.iter().enumerate().any(points_into_frame)
            || placement.results.is_none() && own_results.is_empty()
        {
            Some("an argument is passed in the caller's frame")
        } else if own.callee_pops && theirs.callee_pops {
            None
        } else if pops(own, &self.incoming.arguments)
            || pops(theirs, arguments)
            || arguments.stack_size > self.incoming.arguments.stack_size
        {
            Some("the callee needs other stack space for its arguments")
        } else {
            None
        }
    }

    /// A register of a class that lives in memory is the top of a stack, which a result must leave.
    fn must_be_received(&self, location: Location) -> bool {
        matches!(location, Location::Reg(reg) if self.target.register(reg).class.is_some_and(|class| self.target.class(class).order.is_empty()))
    }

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

    /// The exception and its selector, as the unwinder hands them to a landing pad.
    pub(crate) fn land(&mut self) -> [Value; 2] {
        let values =
            [self.target.pointer, Type::I32].map(|ty| self.function.insts.add(Inst::new(Op::Result, ty, &[], self.at)));
        if self.target.frame.exception.is_empty() {
            self.refuse("this target has no `Exception` registers for landing pads".to_owned());
        }
        let defs: Placed = values.into_iter().zip(self.target.frame.exception.iter().copied()).collect();
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());
        self.function.traits.unwind_table = true;
        values
    }

    /// A symbol stays one, whatever its reach: the call's pattern knows the way.
    pub(crate) fn callee(&mut self, callee: Value) -> Value {
        let inst = self.function.insts[self.function.resolve(callee)];
        let is_direct = inst.op == Op::Symbol && inst.imm == 0 && self.resolved(inst.symbol()).is_none();
        if is_direct { self.function.resolve(callee) } else { self.operand(callee) }
    }

    fn tail_call(&mut self, callee: Value, placement: &Placement, args: &[Value], variadic: bool) {
        let pointer = self.target.pointer;
        // The callee's arguments end where the caller's do, so that it frees the right amount.
        let shift = match placement.convention.callee_pops {
            true => i64::from(self.function.traits.pops) - i64::from(placement.arguments.stack_size),
            false => 0,
        };
        self.function.traits.gap = self.function.traits.gap.max((-shift).max(0) as u32);
        let (below, align) = (-i64::from(pointer.bytes()), pointer.bytes().ilog2() as u8);
        let return_address = (shift != 0 && self.target.frame.link.is_none()).then(|| {
            let address = self.slot_address(SlotId::INCOMING, below);
            self.load(pointer, address, align)
        });
        let uses = self.pass_arguments(placement, args, variadic, SlotId::INCOMING, shift);
        if let Some(value) = return_address {
            let address = self.slot_address(SlotId::INCOMING, shift + below);
            self.store(value, address, align);
        }
        self.function.traits.result_units |= placement.results.as_ref().map_or(0, |results| results.used);
        let callee = self.callee(callee);
        self.transfer(Op::Tailcall, &[callee], &uses, &[], Transfer { pops: shift as i32, ..Transfer::default() });
    }

    /// Stores the stack arguments at `shift` in `area`, and pairs the others with their registers.
    fn pass_arguments(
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
