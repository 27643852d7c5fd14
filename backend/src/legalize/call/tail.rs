//! Calls that become jumps.

use super::placement::Placement;
use crate::convention::{Assignment, Location, Passing};
use crate::ir::{Call, Extension, Op, SlotId, Tail, Transfer, Value};
use crate::legalize::legalizer::Legalizer;
use crate::tables::Convention;
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    /// Why a call just before a return cannot be a jump, if it cannot.
    pub(super) fn tail_obstacle(&self, call: &Call, placement: &Placement, args: &[Value]) -> Option<&'static str> {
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
        } else if self.incoming.save_area.is_some() && call.tail != Tail::Must {
            // LLVM marks calls as `tail` although they may reach a `va_list` on the heap.
            Some("the callee may read the caller's saved arguments")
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

    pub(super) fn tail_call(&mut self, callee: Value, placement: &Placement, args: &[Value], variadic: bool) {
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
}
