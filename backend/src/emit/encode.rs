//! Hands a function's instructions to `mc`, and collects what comes back.

use super::compiled::{CallSite, Compiled, Handlers};
use super::order::Ordering;
use super::{exceptions, inline, pads, plain, sections};
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::ir::data::Spot;
use crate::ir::module::{GlobalId, Module};
use crate::mir::record::Entry;
use crate::mir::trace::Trace;
use crate::mir::{Flow, Function, Inst, Label, MachineOp, Operand};
use crate::tables::{Opcode, Tables, trace};
use tablesmith_isa::operand;
use tablesmith_mc::fragment::{Fragment, Prefix};
use tablesmith_mc::layout::{self, Layout, Shortcut};
use tablesmith_mc::memo::Members;
use tablesmith_mc::object::holds_addend;
use tablesmith_mc::stream::{self, Stream};
use tablesmith_mc::text::{self, Printer};
use tablesmith_mc::unwind::Rule;

#[derive(Default)]
pub(crate) struct Encoder {
    stream: Stream,
    layout: Layout,
    shortcut: Shortcut,
    /// The latest function has taken that, so the stream and the layout know nothing of it.
    took_shortcut: bool,
    /// Someone will ask for the text of the next function.
    pub keeps_text: bool,
    /// The latest function has rules for unwinding that only a debugger gets.
    has_debug_rules: bool,
}

impl Encoder {
    /// Lays out a function whose instructions are in their final order.
    pub fn run(
        &mut self,
        id: GlobalId,
        function: &mut Function,
        target: &Tables,
        ordering: &Ordering,
    ) -> Result<Compiled> {
        self.stream.serve(&target.machine);
        self.stream.keeps_origins = function.trace.is_on || function.traits.keeps_origins;
        self.layout.keeps_origins = self.stream.keeps_origins;
        self.layout.observer = trace::layout_observer();
        let encodes_at_once = !self.keeps_text && !target.has_islands && self.layout.observer.is_none();
        let format = &target.machine.object;
        let align =
            if function.traits.optimize_size { format.instruction_alignment } else { format.function_alignment };
        let align = function.traits.safeguards.pads(target).map_or(align, |pads| align.max(pads.alignment));
        self.has_debug_rules = function.trace.has_own_rules();
        let mut fragment = None;
        if encodes_at_once && !self.stream.keeps_origins && plain::is_worth_trying(function, target) {
            fragment = plain::lay_out(function, target, ordering, &mut self.shortcut, &mut self.stream.memo, align);
        }
        self.took_shortcut = fragment.is_some();
        let fragment = match fragment {
            Some(fragment) => fragment,
            None => {
                self.fill_stream(id, function, target, encodes_at_once)?;
                self.add_pool_and_names(function, ordering);
                self.layout.run(&target.machine, &mut self.stream, align).map_err(|error| fault(error, function))?
            }
        };
        if format.has_implicit_addends
            && let Some(patch) =
                fragment.patches.iter().find(|patch| !holds_addend(&target.machine, patch.relocation, patch.addend))
        {
            let message = format!("the bits of `{}` cannot hold the addend {}", patch.relocation.name, patch.addend);
            return Err(Fault::new(function.at, message));
        }
        Ok(self.collect(fragment, function, ordering))
    }

    fn fill_stream(&mut self, id: GlobalId, function: &Function, target: &Tables, encodes_at_once: bool) -> Result<()> {
        self.stream.reset(function.labels);
        let mut insts = function.insts.iter();
        while let Some(inst) = insts.next() {
            let operands = function.operands_of(inst);
            if let MachineOp::Inst(opcode) = inst.op {
                let is_call = matches!(inst.flow, Flow::Call(_));
                let origin = inst.at;
                if encodes_at_once {
                    self.stream.encode(&target.machine, stream::Instruction { opcode, operands, is_call, origin });
                } else {
                    self.stream.instruction(instruction(inst, function, target));
                }
                continue;
            }
            if let (MachineOp::Bundle, &[Operand::Imm(count)]) = (inst.op, operands) {
                let (members, later) = insts.as_slice().split_at(count as usize);
                if !(encodes_at_once && self.encode_packet(members, inst.at, function)) {
                    self.append_bundle(members, inst.at, function, target);
                }
                insts = later.iter();
                continue;
            }
            let Flow::Assembly(index) = inst.flow else {
                append(&mut self.stream, inst, operands, target);
                continue;
            };
            let assembly = &function.assemblies[index as usize];
            if !assembly.template.pieces.is_empty() {
                let text = inline::text(assembly, operands, inline::unique_number(id, index), target, inst.at)?;
                self.stream.text(text, inst.at);
            }
        }
        Ok(())
    }

    /// Gives a function that is laid out what lies before its start, and what its safeguards say to the module.
    pub fn surround(id: GlobalId, compiled: &mut Compiled, function: &Function, module: &Module<'_>, target: &Tables) {
        let safeguards = &function.traits.safeguards;
        let prefix = &mut compiled.fragment.prefix;
        for word in module.globals[id].type_words.into_iter().flatten() {
            target.machine.data_order.append(&mut prefix.data, word.into(), size_of::<u32>());
            // A caller loads those words.
            compiled.fragment.align = compiled.fragment.align.max(size_of::<u32>() as u32);
        }
        if safeguards.nops_before > 0 {
            prefix.nop_bytes = u32::from(safeguards.nops_before) * Prefix::unit(&target.machine).1.len() as u32;
            compiled.patchable = Some(-(prefix.size() as i64));
        }
        compiled.letter = safeguards.guard(target).and_then(|guard| guard.letter).filter(|_| compiled.unwinds);
        if module.has_pads {
            compiled.taken = pads::taken(function, module);
        }
    }

    /// The offset of each run of the latest function's code that has one place in the source, and that place.
    pub fn origins(&self) -> impl Iterator<Item = (u32, u32)> {
        self.layout.origins()
    }

    /// Whether a jump of the latest function has become its expansion.
    pub fn has_far_jump(&self) -> bool {
        !self.took_shortcut && self.layout.has_far_jump()
    }

    /// What packs bundles, on a target whose bundles are packets. The scheduler sees to it.
    pub fn packing(&mut self) -> &mut Option<Members> {
        &mut self.stream.packing
    }

    fn encode_packet(&mut self, members: &[Inst], at: u32, function: &Function) -> bool {
        self.stream.encode_packet(members.len(), |index| function.operands_of(&members[index]), at)
    }

    fn append_bundle(&mut self, insts: &[Inst], at: u32, function: &Function, target: &Tables) {
        let members = insts.iter().map(|inst| instruction(inst, function, target));
        match self.stream.packing {
            Some(_) => self.stream.packet(members, at),
            None => self.stream.bundle_of(members),
        }
    }

    fn add_pool_and_names(&mut self, function: &mut Function, ordering: &Ordering) {
        for bytes in function.constants.drain(..) {
            self.stream.constant(bytes);
        }
        for table in &ordering.tables {
            self.stream.jump_table(table.clone());
        }
        for &(global, label) in &ordering.addressed {
            self.stream.name(global, label);
        }
        let sites = ordering.call_sites.iter().flat_map(|site| [site.start, site.end, site.pad]);
        for label in sites.chain(function.records.iter().map(|record| record.place)).chain(ordering.end) {
            self.stream.keep(label);
        }
    }

    fn spot(&self, label: Label) -> Spot {
        let offset = if self.took_shortcut { self.shortcut.offset_of(label) } else { self.layout.offset_of(label) };
        Spot { label, offset }
    }

    fn collect(&self, fragment: Fragment, function: &mut Function, ordering: &Ordering) -> Compiled {
        let place_site = |site: &CallSite<Label>| CallSite {
            start: self.spot(site.start),
            end: self.spot(site.end),
            pad: self.spot(site.pad),
            actions: site.actions,
        };
        let handlers = ordering.end.filter(|_| !ordering.call_sites.is_empty()).map(|end| {
            let sites = ordering.call_sites.iter().map(place_site).collect();
            Box::new(Handlers { exceptions: function.exceptions.clone(), sites, end: self.spot(end), symbols: None })
        });
        let place_record = |Entry { id, place, purpose, locations, live_outs }| Entry {
            id,
            place: self.spot(place),
            purpose,
            locations,
            live_outs,
        };
        let mut records: Vec<_> = function.records.drain(..).map(place_record).collect();
        records.sort_by_key(|record| record.place.offset);
        Compiled {
            fragment,
            unwinds: function.traits.unwind_table,
            letter: None,
            patchable: ordering.patchable.map(|label| self.spot(label).offset.into()),
            taken: Vec::new(),
            handlers,
            records,
            stack_size: function.stack_size,
            least_stack_size: function.least_stack_size,
            notes: Default::default(),
            text: String::new(),
            origins: Vec::new(),
        }
    }

    /// The offset of each step of the latest function, which has a trace, and then of its end. They are those in its
    /// text or in its bytes. Where the source has each part of that text is put right too.
    pub fn offsets_of_steps(&self, compiled: &mut Compiled, trace: &Trace, is_in_text: bool) -> Vec<u32> {
        let mut offsets = vec![u32::MAX; trace.steps.len()];
        let mut latest = None;
        let mut note = |offset: u32, at: u32| {
            // An island has the origins of earlier loads.
            if let Some(step) = at.checked_sub(trace.first_step).filter(|&step| Some(step) > latest) {
                offsets[step as usize] = offset;
                latest = Some(step);
            }
        };
        match is_in_text {
            true => compiled.origins.iter().for_each(|&(offset, at)| note(offset as u32, at)),
            false => self.layout.origins().for_each(|(offset, at)| note(offset, at)),
        }
        offsets.push(if is_in_text { compiled.text.len() } else { compiled.fragment.bytes.len() } as u32);
        // A step without code is where the next is.
        for step in (0..trace.steps.len()).rev() {
            offsets[step] = offsets[step].min(offsets[step + 1]);
        }
        compiled.origins.iter_mut().for_each(|origin| origin.1 = trace.source(origin.1));
        offsets
    }

    /// Gives the latest function its assembly.
    pub fn add_text(&self, id: GlobalId, compiled: &mut Compiled, environment: &Environment<'_>) {
        let Environment { module, target, options, .. } = *environment;
        let personality = compiled.handlers.as_ref().and_then(|handlers| handlers.exceptions.personality);
        let mut placement = sections::of_function(id, &module.globals[id], options);
        placement.align = placement.align.max(compiled.fragment.align);
        let symbols = module.symbols(target);
        let mut printer = Printer::new(&target.machine, &symbols);
        printer.function(&text::Function {
            id,
            placement,
            stream: &self.stream,
            prefix: &compiled.fragment.prefix,
            unwinds: compiled.unwinds || self.has_debug_rules,
            frame_directive: compiled.letter.map(|(_, directive)| directive),
            handlers: personality.map(|personality| exceptions::names(module, id, personality)),
            has_start_label: self.layout.keeps_origins,
        });
        compiled.text = printer.text;
        compiled.origins = printer.origins;
    }

    /// The text of each instruction of the latest function, with where the source has it.
    #[cfg(feature = "inspect")]
    pub fn instructions(
        &self,
        id: GlobalId,
        module: &crate::ir::module::Module<'_>,
        target: &Tables,
    ) -> Vec<(u32, String)> {
        Printer::new(&target.machine, &module.symbols(target)).instructions(id, &self.stream)
    }
}

#[inline]
fn opcode_of(inst: &Inst) -> Opcode {
    let MachineOp::Inst(opcode) = inst.op else { unreachable!("a bundle has only instructions") };
    opcode
}

#[inline]
fn instruction<'f>(
    inst: &Inst,
    function: &'f Function,
    target: &Tables,
) -> stream::Instruction<impl Iterator<Item = operand::Operand> + use<'f>> {
    let opcode = opcode_of(inst);
    // A call has more operands than its instruction: the registers of its arguments and results.
    let own = function.operands_of(inst).iter().take(target.instruction(opcode).operands.len());
    let operands = own.map(|&operand| operand.into());
    stream::Instruction { opcode, operands, is_call: matches!(inst.flow, Flow::Call(_)), origin: inst.at }
}

/// Appends what is no instruction.
#[inline]
fn append(stream: &mut Stream, inst: &Inst, operands: &[Operand], target: &Tables) {
    match (inst.op, operands) {
        (MachineOp::Label, &[Operand::Label(label)]) => stream.label(label, inst.at),
        (MachineOp::Align, &[Operand::Imm(bytes)]) => stream.align(bytes as u32, inst.at),
        (MachineOp::Shadow, &[Operand::Imm(bytes)]) => stream.shadow(bytes as u32, inst.at),
        (MachineOp::PatchStart, &[Operand::Imm(bytes)]) => stream.start_exact(bytes as u32, inst.at),
        (MachineOp::CfaByte, &[Operand::Imm(byte)]) => stream.unwind(Rule::Byte(byte as u8), inst.at),
        (MachineOp::DeadEnd, _) => stream.dead_end(inst.at),
        (MachineOp::PatchEnd, _) => stream.end_exact(inst.at),
        (op, &[Operand::Reg(reg), Operand::Imm(offset)])
            if let Some(rule) = target.register(reg).dwarf.and_then(|number| op.rule(number, offset)) =>
        {
            stream.unwind(rule, inst.at)
        }
        // A site without a call of its own makes no code.
        _ => {}
    }
}

fn fault(error: layout::Error, function: &Function) -> Fault {
    use layout::Error::*;
    match error {
        OutOfReach(_) => Fault::new(function.at, "this function is too large for the branches of the target"),
        NoEncoding(at, instruction) => Fault::new(at, format!("the target has no encoding for `{instruction}`"))
            .help("`tablesmith check` warns of the gaps in a description"),
        ExpandsInBundle(at, name) => Fault::internal(at, "emit", format_args!("`{name}` expands within a bundle")),
        NoPacket(at) => Fault::internal(at, "emit", "the members of a bundle do not fit"),
        Overfull { origin, bytes, needed } => {
            Fault::new(origin, format!("this patch point has {bytes} bytes, and its call needs {needed}"))
        }
        Unfillable { origin, bytes } => {
            Fault::new(origin, format!("no instructions of this target fill exactly {bytes} bytes"))
        }
    }
}
