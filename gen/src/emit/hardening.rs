//! The table of the steps for hardening and profiling.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, texts, tuple};
use super::emitter::Emitter;
use crate::diagnostic::Result;
use crate::model::hardening::{Cleared, Clearing, LandingPads, Profiler, Property, ReturnGuard};
use crate::records::Record;

fn property(property: &Property) -> Code {
    Struct::new("ObjectProperty")
        .field("flag", hex(property.flag))
        .field("kind", hex(property.kind))
        .field("mask", hex(property.mask))
        .end()
}

fn patchable(record: Record<'_>) -> Code {
    Struct::new("PatchableEntries").field("is_joined", atom(record.at("Joined").flag())).end()
}

impl Emitter<'_, '_> {
    pub(super) fn hardening(&self) -> Result<Code> {
        let hardening = &self.model.frame.hardening;
        let Some(first) = hardening.records.first() else { return Ok(atom("Hardening::NONE")) };
        if self.described.scheduling.is_some() {
            return Err(first
                .fault("a target with delay slots or a `Scheduling` cannot be hardened or profiled")
                .help("the scheduler would move these steps from their places"));
        }
        let guards = hardening.return_guards.iter().map(|guard| self.return_guard(guard));
        Ok(Struct::tall("Hardening")
            .field("switches", texts(&hardening.switches))
            .field("properties", rows(hardening.properties.iter().map(property).collect()))
            .field("pads", option(hardening.pads.as_ref().map(|pads| self.landing_pads(pads))))
            .field("return_guards", rows(guards.collect::<Result<_>>()?))
            .field("cleared", rows(hardening.cleared.iter().map(|cleared| self.cleared(cleared)).collect()))
            .field("profiler", option(hardening.profiler.as_ref().map(|profiler| self.profiler(profiler))))
            .field("patchable", option(hardening.patchable.map(patchable)))
            .end())
    }

    fn landing_pads(&self, pads: &LandingPads<'_>) -> Code {
        let twins = pads.twins.iter().map(|&(_, usual, twin)| tuple(vec![self.opcode(usual), self.opcode(twin)]));
        Struct::tall("LandingPads")
            .field("switch", hex(pads.switch))
            .field("for_calls", self.template(pads.for_calls))
            .field("for_jumps", self.template(pads.for_jumps))
            .field("alignment", atom(pads.alignment))
            .field("in_every_function", atom(pads.record.at("InEveryFunction").flag()))
            .field("tail_call_register", option(pads.tail_call_register.map(|reg| self.reg(reg))))
            .field("twins", slice(twins.collect()))
            .end()
    }

    fn return_guard(&self, guard: &ReturnGuard<'_>) -> Result<Code> {
        let strip = guard.strip.map(|strip| self.intrinsic_on_pointer(strip, guard.record.at("Strip"))).transpose()?;
        let letter = guard.letter.map(|(letter, directive)| tuple(vec![atom(letter), text(directive)]));
        Ok(Struct::tall("ReturnGuard")
            .field("switches", hex(guard.switches))
            .field("in_leaves", hex(guard.in_leaves))
            .field("protect", self.template(guard.protect))
            .field("check", self.template(guard.check))
            .field("is_pad", atom(guard.record.at("IsPad").flag()))
            .field("unwind_toggle", slice(guard.unwind_toggle.iter().map(|&byte| hex(byte)).collect()))
            .field("letter", option(letter))
            .field("strip", option(strip.map(atom)))
            .end())
    }

    fn cleared(&self, cleared: &Cleared<'_>) -> Code {
        let way = match cleared.way {
            Clearing::Each(body) => call("ClearingWay::Each", vec![self.template(body)]),
            Clearing::Stack { depth, push, pop } => Struct::new("ClearingWay::Stack")
                .field("depth", atom(depth))
                .field("push", self.template(push))
                .field("pop", self.template(pop))
                .end(),
        };
        Struct::new("Cleared").field("regs", self.regs(&cleared.regs)).field("way", way).end()
    }

    fn profiler(&self, profiler: &Profiler<'_>) -> Code {
        Struct::new("ProfilerCalls")
            .field("passes_return_address", atom(profiler.record.at("PassesReturnAddress").flag()))
            .field("early", self.template(profiler.early))
            .end()
    }
}
