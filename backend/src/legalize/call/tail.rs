//! Calls that become jumps.

use super::arguments::Area;
use crate::convention::{Assignment, Location, Passing};
use crate::ir::{Call, CallMarks, Extension, Op, Param, Tail, Transfer, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::Legalizer;
use crate::legalize::signatures::Placement;
use crate::tables::Convention;

/// Where the pieces of some results are. There are none if they go through memory.
fn locations(results: &Option<Assignment>) -> impl Iterator<Item = Location> {
    results.iter().flat_map(|results| &results.pieces).map(|piece| piece.location)
}

impl Legalizer<'_> {
    /// Whether a call is to be a tail call. One that must be, and cannot, is refused.
    pub(super) fn becomes_jump(
        &mut self,
        call: &Call,
        callee: &Placement,
        args: &[Value],
        before_return: bool,
    ) -> bool {
        let obstacle = match call.tail {
            Tail::Never => return false,
            _ if self.target.frame.avoids_tail_calls
                && call.tail != Tail::Must
                && !self.own_convention().callee_pops =>
            {
                return false;
            }
            _ if !before_return => Some("no return of its result follows"),
            _ => self.tail_obstacle(call.tail, callee, args),
        };
        if call.tail == Tail::Must
            && let Some(obstacle) = obstacle
        {
            self.refuse(format!("this cannot be a tail call: {obstacle}"));
        }
        obstacle.is_none()
    }

    /// Why a call just before a return cannot be a jump, if it cannot.
    fn tail_obstacle(&self, tail: Tail, callee: &Placement, args: &[Value]) -> Option<&'static str> {
        let traits = &self.function.traits;
        if traits.calls_returns_twice || traits.returns_to_handler {
            Some("the function calls `setjmp` or the like")
        } else if self.target.conventions[self.function.signature.convention].interrupt.is_some() {
            Some("the function must return from an interrupt")
        } else if self.incoming.save_area.is_some() && tail != Tail::Must {
            // LLVM marks calls as `tail` although they may reach a `va_list` on the heap.
            Some("the callee may read the caller's saved arguments")
        } else if self.incoming.save_area.is_some() && !self.has_own_parameters(callee) {
            Some("to hand on `...`, the callee must have the caller's parameters")
        } else if !self.preserves_enough(callee) {
            Some("the callee does not preserve the registers that the caller must")
        } else if !self.returns_alike(callee) {
            Some("the callee returns its result in another way")
        } else if !self.returns_same_address(callee, args) {
            Some("the callee does not return the address of the result")
        } else if self.leaves_result_behind(callee) {
            Some("the callee's result must be discarded")
        } else if self.points_into_frame(tail, callee) {
            Some("an argument is passed in the caller's frame")
        } else if !self.has_stack_space(callee) {
            Some("the callee needs other stack space for its arguments")
        } else {
            None
        }
    }

    fn own_convention(&self) -> &'static Convention {
        &self.target.conventions[self.function.signature.convention]
    }

    fn own_results(&self) -> &[Param] {
        &self.function.params[self.function.signature.results.range()]
    }

    fn has_own_parameters(&self, callee: &Placement) -> bool {
        let own = &self.incoming.arguments;
        callee.is_variadic && callee.arguments.used == own.used && callee.arguments.stack_size == own.stack_size
    }

    /// Whether neither the callee nor the passing of its arguments changes a register that the function must preserve.
    fn preserves_enough(&self, callee: &Placement) -> bool {
        let changed = callee.clobbers() & !self.incoming.result_units | callee.arguments.used;
        self.own_convention().preserved & changed == 0
    }

    /// Whether the callee leaves its results as the function's caller expects them.
    fn returns_alike(&self, callee: &Placement) -> bool {
        let own = self.own_results();
        let is_as_sure = callee.convention.trusts_extensions || !self.own_convention().trusts_extensions;
        let extends_alike = |(own, theirs): (&Param, &Param)| {
            own.extension == Extension::Any || own.extension == theirs.extension && is_as_sure
        };
        own.is_empty()
            || own.iter().zip(&callee.result_params).all(extends_alike)
                && locations(&self.incoming.results).eq(locations(&callee.results))
    }

    /// Whether the callee is given the address of the function's result, if the function has to return that.
    fn returns_same_address(&self, callee: &Placement, args: &[Value]) -> bool {
        match self.incoming.result_address {
            Some(own) if self.own_convention().returns_result_address => {
                let passed = callee.params.iter().zip(args).find(|(param, _)| param.struct_return);
                passed.is_some_and(|(_, &arg)| self.function.resolve(arg) == own)
            }
            _ => true,
        }
    }

    /// Whether the callee gives a result that must be taken out of its register, and that the function's caller does
    /// not expect. The description says so of a class by `InMemory`.
    fn leaves_result_behind(&self, callee: &Placement) -> bool {
        let must_be_taken = |location| match location {
            Location::Reg(reg) => {
                self.target.register(reg).class.is_some_and(|class| self.target.class(class).lives_in_memory())
            }
            Location::Stack(_) => false,
        };
        self.own_results().is_empty() && locations(&callee.results).any(must_be_taken)
    }

    /// Whether the callee would need memory of the frame, which is gone by the time that it runs.
    ///
    /// A `musttail` call has the function's own signature, and so can reuse the memory that its arguments came in.
    fn points_into_frame(&self, tail: Tail, callee: &Placement) -> bool {
        let needs_copy = |index: usize| match callee.arguments.places[index].passing {
            Passing::Direct => false,
            Passing::Copied => tail != Tail::Must,
            Passing::Indirect => {
                let own = self.incoming.arguments.places.get(index);
                tail != Tail::Must || own.is_none_or(|own| own.passing != Passing::Indirect)
            }
        };
        let needs_result_temporary = callee.results.is_none() && self.own_results().is_empty();
        needs_result_temporary || callee.arguments.copies_shares() || (0..callee.arguments.places.len()).any(needs_copy)
    }

    /// Whether the callee's stack arguments can take the place of the function's own, and be freed as those would.
    fn has_stack_space(&self, callee: &Placement) -> bool {
        let own_size = self.incoming.arguments.stack_size;
        let size = callee.arguments.stack_size;
        match (self.own_convention().callee_pops, callee.convention.callee_pops) {
            // `tail_call` grows or shrinks the area.
            (true, true) => true,
            (true, false) => own_size == 0 && size == 0,
            (false, true) => size == 0,
            (false, false) => size <= own_size,
        }
    }

    /// Appends a call as a jump, which nothing stands in the way of.
    pub(super) fn tail_call(&mut self, callee: Value, placement: &Placement, args: &[Value], marks: CallMarks) {
        // The callee's arguments end where the caller's do, so that it frees the right amount.
        let shift = if placement.convention.callee_pops {
            i64::from(self.function.traits.pops) - i64::from(placement.arguments.stack_size)
        } else {
            0
        };
        if shift < 0 {
            self.function.traits.gap = self.function.traits.gap.max(-shift as u32);
        }
        // A pushed return address moves with the start of the arguments, which may overwrite its old place.
        let mut return_address = None;
        if shift != 0 && self.target.frame.link.is_none() {
            let old_place = self.pushed_return_address(0);
            return_address = Some(self.load_pointer(old_place));
        }
        let mut uses = self.pass_arguments(placement, args, Area::Incoming { shift });
        // Only `musttail` makes a jump in a variadic function. What is unnamed on the stack stays where it is.
        for &(value, reg) in &self.incoming.unnamed {
            uses.retain(|used| used.1 != reg);
            uses.push((value, reg));
        }
        if let Some(return_address) = return_address {
            let new_place = self.pushed_return_address(shift);
            self.store(return_address, new_place, log2(self.target.pointer.bytes()));
        }
        if let Some(results) = &placement.results {
            self.function.traits.result_units |= results.used;
        }
        let callee = self.callee(callee);
        self.transfer(
            Op::Tailcall,
            &[callee],
            &uses,
            &[],
            Transfer { pops: shift as i32, marks, ..Transfer::default() },
        );
    }
}
