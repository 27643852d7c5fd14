//! The passes that make one function's code, and the memory that they reuse.

use crate::debug::marking;
use crate::emit::compiled::Compiled;
use crate::emit::encode::Encoder;
use crate::emit::order::Ordering;
use crate::emit::{linked, local};
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::frame::{Framing, Needs, clean_up};
use crate::improve::Improvement;
use crate::ir::cfg::Cfg;
use crate::ir::module::GlobalId;
use crate::ir::verify::Verifier;
use crate::legalize::Legalization;
use crate::options::{FileType, Pass};
use crate::prepare::Prepared;
use crate::regalloc::{self, Allocation};
use crate::schedule::Scheduler;
use crate::select::{Selection, check_removed};
use crate::tables::{Opcode, Routine, Tables, Template, Units};
use crate::{ir, mir, tighten};
use std::fmt::Write;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(crate) struct Pipeline {
    cfg: Cfg,
    verifier: Verifier,
    improvement: Improvement,
    legalization: Legalization,
    prepared: Prepared,
    pub selection: Selection,
    allocation: Allocation,
    pub framing: Framing,
    pub ordering: Ordering,
    scheduler: Scheduler,
    pub encoder: Encoder,
    pub machine: mir::Function,
    /// The encoder will be asked for each function's instructions.
    pub keeps_instructions: bool,
    /// The function as `--print-after` asks for it.
    pub listing: String,
    pub times: [Duration; Pass::ALL.len()],
    /// When the current pass began, if passes are timed.
    pub clock: Option<Instant>,
}

impl Pipeline {
    pub fn compile(
        &mut self,
        id: GlobalId,
        function: &mut ir::Function,
        environment: &Environment<'_>,
    ) -> Result<Compiled> {
        self.legalize(id, function, environment)?;
        self.compile_legal(id, function, environment)
    }

    /// The first half of [`Self::compile`]. It leaves nothing in the pipeline that the second needs.
    pub fn legalize(&mut self, id: GlobalId, function: &mut ir::Function, environment: &Environment<'_>) -> Result<()> {
        let target = environment.target.with_features(function.traits.features);
        let environment = &Environment { target, ..*environment };
        function.traits.optimize_size |= environment.options.optimize_size;

        self.cfg.compute(function);
        if environment.options.verify || !function.traits.is_verified {
            self.verifier.check_dominance(function, &self.cfg)?;
        }
        self.end(Pass::Read, id, function, environment);

        tighten::before_legalizing(function, &self.cfg, target);
        self.improvement.run(function, &self.cfg, target);
        self.legalization.run(function, &self.cfg.order, environment)?;
        self.count_time(Pass::Legalize);
        Ok(())
    }

    /// The second half of [`Self::compile`].
    pub fn compile_legal(
        &mut self,
        id: GlobalId,
        function: &mut ir::Function,
        environment: &Environment<'_>,
    ) -> Result<Compiled> {
        let target = environment.target.with_features(function.traits.features);
        let environment = &Environment { target, ..*environment };
        let verify = environment.options.verify;

        self.cfg.compute_flow(function);
        tighten::after_legalizing(function, &self.cfg, target);
        if verify || !function.exceptions.pads.is_empty() {
            self.cfg.find_dominators();
        }
        if verify {
            self.verifier.check_legal(function, &self.cfg, target).map_err(|fault| Fault::within(fault, "legalize"))?;
        }
        if !function.exceptions.pads.is_empty() {
            // Only now is the result of an `invoke` defined on one of its edges alone.
            self.verifier.check_dominance(function, &self.cfg)?;
        }
        self.end(Pass::Legalize, id, function, environment);

        self.prepared.compute(function, &mut self.cfg);
        self.end(Pass::Prepare, id, function, environment);

        let mut compiled = self.make_code(id, function, environment)?;
        if target.frame.far_jumps_use_link && self.encoder.has_far_jump() && !self.framing.saves_link_at_once(target) {
            if function.traits.is_naked {
                return Err(Fault::new(function.at, "this function is `naked`, but its far jumps need a frame"));
            }
            function.traits.has_far_jumps = true;
            self.machine.constants = compiled.fragment.constants;
            Selection::give_back(function, &mut self.machine);
            compiled = self.make_code(id, function, environment)?;
        }
        if function.traits.safeguards.has_pads && self.encoder.has_far_jump() {
            // Such a jump may be indirect, and its destination has no pad.
            return Err(Fault::new(function.at, "this function is too large for the jumps of code with landing pads"));
        }
        if function.traits.keeps_origins {
            compiled.notes = function.remarks.notes(self.encoder.origins(), compiled.fragment.bytes.len() as u32);
        }
        Ok(compiled)
    }

    /// Frees the arrays that grow with a function, and keeps what it has learnt.
    pub fn shrink(&mut self) {
        let Self { legalization, scheduler, encoder, times, .. } = std::mem::take(self);
        *self = Self { legalization, scheduler, encoder, times, ..Self::default() };
    }

    /// Runs the passes from selection on.
    fn make_code(
        &mut self,
        id: GlobalId,
        function: &mut ir::Function,
        environment: &Environment<'_>,
    ) -> Result<Compiled> {
        let needs = self.select_and_allocate(id, function, environment)?;
        self.finish_code(id, function, needs, environment).map_err(|fault| {
            let at = self.machine.trace.source(fault.at());
            fault.moved_to(at)
        })
    }

    /// Runs the passes after allocation, in which `at` may be a point of the trace.
    fn finish_code(
        &mut self,
        id: GlobalId,
        function: &ir::Function,
        needs: Needs,
        environment: &Environment<'_>,
    ) -> Result<Compiled> {
        let target = environment.target;
        let is_traced = self.machine.trace.is_on;
        clean_up(&mut self.machine, target);
        if is_traced {
            marking::mark_actions(&mut self.machine, target);
        }
        self.framing.run(&mut self.machine, target, needs, &mut self.cfg)?;
        if is_traced {
            marking::mark_parts(&mut self.machine, self.framing.prologue);
        }
        self.end(Pass::Frame, id, function, environment);

        self.ordering.run(&mut self.machine, target);
        marking::mark_labels(&mut self.machine);
        if target.scheduling.is_some() {
            // The order of blocks counts towards this pass.
            self.end(Pass::Emit, id, function, environment);
            self.schedule(environment, needs.reserved)?;
        }
        self.end(Pass::Schedule, id, function, environment);
        if is_traced {
            marking::mark_steps(&mut self.machine);
        }
        let compiled = self.encode(id, environment)?;
        self.end(Pass::Emit, id, function, environment);
        Ok(compiled)
    }

    /// Makes the machine function, with its registers allocated and its frame laid out.
    ///
    /// If spills make the frame need a register that was allocated, it starts again. Each round keeps one more of the
    /// few things that a frame can need, so this ends.
    fn select_and_allocate(
        &mut self,
        id: GlobalId,
        function: &mut ir::Function,
        environment: &Environment<'_>,
    ) -> Result<Needs> {
        let target = environment.target;
        let verify = environment.options.verify;
        let withheld = environment.withheld | function.traits.withheld | function.traits.removed;
        let listed = self.listing.len();
        let mut known_size = 0;
        loop {
            self.selection.run(function, &self.prepared, environment, &mut self.machine)?;
            check_removed(&self.machine, target)?;
            self.end(Pass::Select, id, function, environment);

            let needs = Needs::of(&self.machine, target, withheld, known_size)?;
            let unchecked = verify.then(|| regalloc::check::Before::of(&self.machine));
            self.allocation.run(&mut self.machine, target, needs.reserved)?;
            if let Some(before) = unchecked {
                regalloc::check::check(&self.machine, target, needs.reserved, &self.allocation, &before)?;
            }
            self.end(Pass::Regalloc, id, function, environment);

            let used = self.allocation.used_units(&self.machine, target);
            match self.framing.lay_out(&self.machine, target, needs, used, withheld)? {
                Some(size) => known_size = size,
                None => return Ok(needs),
            }
            self.listing.truncate(listed);
            Selection::give_back(function, &mut self.machine);
        }
    }

    /// `reserved` is what the allocator has left alone.
    fn schedule(&mut self, environment: &Environment<'_>, reserved: Units) -> Result<()> {
        let Environment { target, options, .. } = *environment;
        let named = self.ordering.named_labels();
        self.scheduler.run(&mut self.machine, target, named, reserved, options.verify, self.encoder.packing())
    }

    /// Compiles one of the description's own routines.
    pub fn compile_routine(id: GlobalId, routine: &Routine, environment: &Environment<'_>) -> Result<Compiled> {
        let mut pipeline = Self::of_template(environment.target, routine.body, &[]);
        pipeline.schedule(environment, Units::MAX)?;
        pipeline.encode(id, environment)
    }

    /// Compiles a function whose one instruction jumps to another.
    pub fn compile_stub(id: GlobalId, jump: Opcode, to: GlobalId, environment: &Environment<'_>) -> Result<Compiled> {
        let mut pipeline = Self::default();
        pipeline.machine.traits.optimize_size = true;
        let target = environment.target;
        pipeline.machine.traits.safeguards.has_pads = environment.module.has_pads;
        if let Some(pads) = pipeline.machine.traits.safeguards.pads(target) {
            let mut insts = Vec::new();
            pipeline.machine.instantiate(target, pads.for_calls, &[], 0, |inst| insts.push(inst));
            *pipeline.machine.insts = insts;
        }
        let callee = mir::Operand::Symbol(ir::Symbol::Global(to), 0);
        let inst = pipeline.machine.make(mir::MachineOp::Inst(jump), [callee], environment.module.globals[id].at);
        pipeline.machine.insts.add(inst);
        pipeline.encode(id, environment)
    }

    /// The bytes of the description's call to an address.
    pub fn absolute_call(target: &Tables, address: i64) -> Result<Vec<u8>> {
        let inputs = [mir::Operand::Imm(address)];
        let body = mir::template::choose(target, target.frame.call_absolute, &inputs);
        let body = body.ok_or_else(|| Fault::new(0, "this target has no `CallAbsolute` for it"))?;
        let mut pipeline = Self::of_template(target, body, &inputs);
        Ok(pipeline.encoder.run(GlobalId(0), &mut pipeline.machine, target, &pipeline.ordering)?.fragment.bytes)
    }

    /// A pipeline that has come as far as encoding, with a template for its function.
    fn of_template(target: &Tables, body: Template, inputs: &[mir::Operand]) -> Self {
        let mut pipeline = Self::default();
        let mut insts = Vec::new();
        pipeline.machine.traits.optimize_size = true;
        pipeline.machine.instantiate(target, body, inputs, 0, |inst| insts.push(inst));
        *pipeline.machine.insts = insts;
        pipeline
    }

    fn encode(&mut self, id: GlobalId, environment: &Environment<'_>) -> Result<Compiled> {
        let Environment { target, module, options, .. } = *environment;
        if module.has_local_aliases {
            local::redirect_code(&mut self.machine, module);
        }
        linked::align_calls(&mut self.machine, module, target);
        let wants_text = options.file_type == FileType::Assembly
            || module.needs_assembler
            || options.print_after == Some(Pass::Emit);
        self.encoder.keeps_text = wants_text || self.keeps_instructions;
        let mut compiled = self.encoder.run(id, &mut self.machine, target, &self.ordering)?;
        Encoder::surround(id, &mut compiled, &self.machine, module, target);
        if wants_text {
            self.encoder.add_text(id, &mut compiled, environment);
        }
        if options.print_after == Some(Pass::Emit) {
            self.listing.clone_from(&compiled.text);
        }
        Ok(compiled)
    }

    #[inline]
    fn count_time(&mut self, pass: Pass) {
        if let Some(start) = &mut self.clock {
            self.times[pass as usize] += std::mem::replace(start, Instant::now()).elapsed();
        }
    }

    /// Does what the options ask for after a pass.
    #[inline]
    fn end(&mut self, pass: Pass, id: GlobalId, function: &ir::Function, environment: &Environment<'_>) {
        self.count_time(pass);
        if environment.options.print_after == Some(pass) && pass != Pass::Emit {
            let name = String::from_utf8_lossy(&environment.module.globals[id].name);
            let body = match pass {
                Pass::Read | Pass::Legalize => function.show(&self.cfg.order).to_string(),
                Pass::Prepare => function.show(&self.prepared.loops.order).to_string(),
                Pass::Schedule => self.machine.show_line(environment.target).to_string(),
                _ => self.machine.show(environment.target).to_string(),
            };
            _ = writeln!(self.listing, "; {name}, after {}\n{body}", pass.name());
        }
    }
}
