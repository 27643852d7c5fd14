//! The attributes and module flags that harden functions, or let tools watch them.

use super::lexer::{Lexer, small_number, unescape};
use super::name::unmangled;
use super::requests::is_named;
use crate::error::{Result, fail};
use crate::ir::data::DataWriter;
use crate::ir::module::{GlobalId, Module};
use crate::ir::names::Stem;
use crate::ir::safeguards::{Clearing, Hook, Safeguards};
use crate::tables::{Switches, Tables};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

/// The functions that a front end may name as hooks. LLVM knows no others.
const COUNTERS: [&str; 5] = ["mcount", "_mcount", "__mcount", ".mcount", "__cyg_profile_func_enter_bare"];
const TRACERS: [&str; 2] = ["__cyg_profile_func_enter", "__cyg_profile_func_exit"];

/// The type of a note that holds properties, and the name of its owner.
const NT_GNU_PROPERTY_TYPE_0: u64 = 5;
const OWNER: &[u8] = "GNU\0".as_bytes();

/// What the attributes of a function or a call ask for.
#[derive(Clone, Copy, Default)]
pub(super) struct Asked {
    switches: Switches,
    /// It has `nocf_check`.
    pub is_unchecked: bool,
    clearing: Option<Clearing>,
    nops_before: u16,
    nops_after: u16,
    /// Where the name of the section for the address of those stands.
    patch_section: Option<NonZeroU32>,
    calls_early: bool,
    entry_hook: Option<Hook>,
    exit_hook: Option<Hook>,
}

/// The switches of the description that an attribute or a module flag turns on.
pub(super) fn switches(target: &Tables, name: &[u8], value: &[u8]) -> Switches {
    let all = target.frame.hardening.switches.iter().enumerate();
    all.filter(|(_, listed)| is_named(listed, name, value)).fold(0, |found, (index, _)| found | 1 << index)
}

/// Reads `all` or `used`, which `-gpr` and then `-arg` may follow.
fn clearing(value: &[u8]) -> Option<Clearing> {
    let mut words = std::str::from_utf8(value).ok()?.split('-').peekable();
    let clearing = Clearing {
        only_used: words.next().filter(|word| matches!(*word, "all" | "used"))? == "used",
        only_general: words.next_if_eq(&"gpr").is_some(),
        only_arguments: words.next_if_eq(&"arg").is_some(),
    };
    words.next().is_none().then_some(clearing)
}

fn hook(target: &Tables, value: &[u8]) -> Option<Hook> {
    let name = unmangled(unescape(value));
    let find =
        |names: &[&str]| names.iter().find(|known| known.as_bytes() == &*name).map(|known| target.runtime(known));
    find(&COUNTERS).map(Hook::Counter).or(find(&TRACERS).map(Hook::Tracer))
}

impl Asked {
    /// Notes a string attribute that is not turned off. If it cannot be honoured, the error says why.
    pub fn note(
        &mut self,
        target: &Tables,
        name: &[u8],
        value: &[u8],
        value_at: u32,
    ) -> std::result::Result<(), &'static str> {
        const NO_STEPS: &str = "the target's description has no steps for it";
        let hardening = &target.frame.hardening;
        let nops = || {
            hardening.patchable.as_ref().ok_or(NO_STEPS)?;
            small_number(value).and_then(|count| u16::try_from(count).ok()).ok_or("it must be a number below 65,536")
        };
        let known_hook = || {
            hardening.profiler.as_ref().ok_or(NO_STEPS)?;
            hook(target, value).map(Some).ok_or("it names no function of a profiler that is known")
        };
        match name {
            b"patchable-function-entry" => self.nops_after = nops()?,
            b"patchable-function-prefix" => self.nops_before = nops()?,
            b"patchable-function-entry-section" if !value.is_empty() => self.patch_section = NonZeroU32::new(value_at),
            b"instrument-function-entry-inlined" => self.entry_hook = known_hook()?,
            b"instrument-function-exit-inlined" => self.exit_hook = known_hook()?,
            b"fentry-call" => {
                hardening.profiler.as_ref().filter(|profiler| !profiler.early.is_empty()).ok_or(NO_STEPS)?;
                self.calls_early = true;
            }
            b"zero-call-used-regs" => {
                hardening.cleared.first().ok_or(NO_STEPS)?;
                self.clearing = Some(clearing(value).ok_or("it names no set of registers that is known")?);
            }
            _ => self.switches |= switches(target, name, value),
        }
        Ok(())
    }

    /// Where both have a value, the other's stands.
    pub fn merge(&mut self, other: &Self) {
        self.switches |= other.switches;
        self.is_unchecked |= other.is_unchecked;
        self.clearing = other.clearing.or(self.clearing);
        self.nops_before = self.nops_before.max(other.nops_before);
        self.nops_after = self.nops_after.max(other.nops_after);
        self.patch_section = other.patch_section.or(self.patch_section);
        self.calls_early |= other.calls_early;
        self.entry_hook = other.entry_hook.or(self.entry_hook);
        self.exit_hook = other.exit_hook.or(self.exit_hook);
    }

    pub fn patch_section<'s>(&self, text: &'s [u8]) -> Result<Option<Cow<'s, [u8]>>> {
        let Some(at) = self.patch_section else { return Ok(None) };
        let name = unescape(Lexer::new(text, at.get()).string()?);
        if name.contains(&0) {
            fail!(at.get(), "this name cannot be empty, or hold a zero byte");
        }
        Ok(Some(name))
    }

    /// What a function gets, in a module whose flags turn these switches on.
    pub fn settle(&self, target: &Tables, of_module: Switches, id: GlobalId, is_naked: bool) -> Safeguards {
        let hardening = &target.frame.hardening;
        let pads = hardening.pads.as_ref().filter(|pads| pads.switch & (self.switches | of_module) != 0);
        let at_start = Safeguards {
            has_pads: pads.is_some(),
            starts_with_pad: pads.is_some_and(|pads| !self.is_unchecked || pads.twins.is_empty()),
            nops_before: self.nops_before,
            nops_after: self.nops_after,
            calls_early: self.calls_early,
            ..Safeguards::default()
        };
        if is_naked {
            return at_start;
        }
        let guard = hardening.return_guards.iter().position(|guard| guard.switches & !self.switches == 0);
        Safeguards {
            return_guard: guard.map(|index| index as u8),
            guards_leaf: guard.is_some_and(|index| hardening.return_guards[index].in_leaves & self.switches != 0),
            clearing: self.clearing,
            entry_hook: self.entry_hook,
            exit_hook: self.exit_hook,
            own: Some(id),
            ..at_start
        }
    }
}

/// Gives a module the note of the properties that its flags claim, if they claim any.
pub(super) fn add_note(module: &mut Module<'_>, target: &Tables, switches: Switches) {
    // A note has its properties in the order of their types.
    let mut properties = BTreeMap::<u32, u32>::new();
    for property in target.frame.hardening.properties.iter().filter(|property| property.flag & switches != 0) {
        *properties.entry(property.kind).or_default() |= property.mask;
    }
    if properties.is_empty() {
        return;
    }
    let word = size_of::<u32>();
    let align = (target.pointer.bytes() as usize).max(word);
    let words = |writer: &mut DataWriter, numbers: [u64; 3]| {
        for number in numbers {
            target.machine.data_order.append(&mut writer.data.bytes, number, word);
        }
    };
    let mut contents = DataWriter::default();
    for (kind, mask) in properties {
        words(&mut contents, [kind.into(), word as u64, mask.into()]);
        contents.align(align);
    }
    let mut note = DataWriter::default();
    words(&mut note, [OWNER.len() as u64, contents.len() as u64, NT_GNU_PROPERTY_TYPE_0]);
    note.bytes(OWNER);
    note.bytes(&contents.data.bytes);
    note.define(module, module.made_up(Stem::PROPERTIES, &[]), Some(".note.gnu.property"), align as u32);
}
