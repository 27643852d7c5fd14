//! The module's flags and its other named metadata: which are honoured, which get a warning, and which are refused.
//!
//! All others are harmless. docs/limits.md gives the reasons for those that LLVM knows.

use super::lexer::{Lexer, lossy, small_number, unescape};
use super::parser::Source;
use super::requests::{Warnings, answer, is_on};
use super::safeguards;
use crate::error::{Fault, Result};
use crate::ir::Type;
use crate::ir::module::{Global, GlobalId, GuardPlace, Module};
use crate::tables::{Answer, Op, Switches, Tables};
use tablesmith_isa::features::FeatureSet;

/// What the flags say about each function, or about the way in which the module is used.
#[derive(Default)]
pub(crate) struct ModuleFlags {
    /// The refusal of a code model in which symbols may be anywhere.
    pub large_model: Option<Fault>,
    /// The version of DWARF that the source asks for.
    pub dwarf_version: Option<u64>,
    /// The refusal of the canary's place, for a function that has one.
    pub(super) unknown_guard: Option<Fault>,
    /// All that the stack is aligned to at a function's entry, if that is less than the target's conventions say.
    pub(super) entry_alignment: Option<u32>,
    /// Every function has these.
    pub(super) features: FeatureSet,
    /// For functions that do not say so themselves.
    pub(super) probes: bool,
    pub(super) probe_interval: Option<u64>,
    /// Those of the description's switches for hardening that they turn on.
    pub(super) switches: Switches,
}

/// One `!{i32 BEHAVIOUR, !"name", VALUE}`.
#[derive(Clone, Copy)]
struct Flag<'s> {
    at: u32,
    name: &'s [u8],
    /// A string or a number, as the text has it. For a node it is empty.
    value: &'s [u8],
}

impl<'s> Flag<'s> {
    fn read(mut lex: Lexer<'s>) -> Result<Self> {
        lex.eat_word("distinct");
        lex.expect(b'!')?;
        lex.expect(b'{')?;
        lex.expect_word("i32")?;
        lex.number()?;
        lex.expect(b',')?;
        let at = lex.at();
        lex.expect(b'!')?;
        let name = lex.string()?;
        lex.expect(b',')?;
        let value = if lex.eat(b'!') {
            lex.string().unwrap_or_default()
        } else {
            // Its type.
            lex.word();
            lex.word()
        };
        Ok(Self { at, name, value })
    }

    fn refusal(self, reason: &str) -> Fault {
        let message =
            format!("the module flag `{}` is not supported with the value `{}`", lossy(self.name), lossy(self.value));
        Fault::new(self.at, message).help(reason)
    }

    fn warn(self, reason: &'static str, warnings: &mut Warnings) {
        warnings.add(self.at, reason, || format!("the module flag `{}`", lossy(self.name)));
    }
}

/// The flags that say where the stack protector's canary is.
#[derive(Default)]
struct Guard<'s> {
    kind: Option<Flag<'s>>,
    register: Option<Flag<'s>>,
    offset: Option<Flag<'s>>,
    symbol: Option<Flag<'s>>,
    /// The code model is `kernel`.
    in_kernel: bool,
    /// Foreign variables are within the code's reach.
    is_near: bool,
}

/// Reads the named metadata, once the module has all the globals of the text.
pub(super) fn read<'s>(source: &Source<'s>, module: &mut Module<'s>, warnings: &mut Warnings) -> Result<ModuleFlags> {
    let mut flags = ModuleFlags::default();
    let mut guard = Guard::default();
    for &(name, at) in &source.outline.named_metadata {
        let mut lex = Lexer::new(source.text, at);
        if !(lex.eat(b'!') && lex.eat(b'{')) || lex.peek() == b'}' {
            continue;
        }
        let lacking = match name {
            b"llvm.module.flags" => {
                for flag in list(source, lex)? {
                    take(flag, source.target, module, &mut flags, &mut guard, warnings)?;
                }
                continue;
            }
            b"llvm.dependent-libraries" => "the linker must be given these libraries",
            b"llvm.commandline" => "the object does not record the command line",
            b"llvm.pseudo_probe_desc" => "the object has no probes for profiles",
            _ => continue,
        };
        warnings.add(at, lacking, || format!("`!{}`", lossy(name)));
    }
    let pads = source.target.frame.hardening.pads.as_ref();
    module.has_pads = pads.is_some_and(|pads| pads.switch & flags.switches != 0);
    safeguards::add_note(module, source.target, flags.switches);
    match guard.place(source.target, module) {
        Ok(place) => module.guard = place,
        Err(fault) => flags.unknown_guard = Some(fault),
    }
    Ok(flags)
}

/// The flags of `!llvm.module.flags`, from after its opening brace.
fn list<'s>(source: &Source<'s>, mut lex: Lexer<'s>) -> Result<Vec<Flag<'s>>> {
    let mut flags = Vec::new();
    loop {
        let start = lex;
        let node = lex.node_number()?.and_then(|number| source.outline.metadata.get(number));
        let at = node.ok_or_else(|| start.fault("this module flag is not defined"))?;
        flags.push(Flag::read(Lexer::new(source.text, at))?);
        if !lex.eat(b',') {
            return Ok(flags);
        }
    }
}

fn take<'s>(
    flag: Flag<'s>,
    target: &Tables,
    module: &mut Module<'s>,
    flags: &mut ModuleFlags,
    guard: &mut Guard<'s>,
    warnings: &mut Warnings,
) -> Result<()> {
    match answer(target, flag.name, flag.value) {
        Some(Answer::Refused(reason)) => return Err(flag.refusal(reason)),
        Some(Answer::Warned(reason)) => flag.warn(reason, warnings),
        Some(Answer::Enables(features)) => flags.features = flags.features.or(features),
        _ => {}
    }
    let switches = safeguards::switches(target, flag.name, flag.value);
    flags.switches |= switches;
    let unless_empty = Some(flag).filter(|flag| !flag.value.is_empty());
    match flag.name {
        b"stack-protector-guard" => guard.kind = unless_empty,
        b"stack-protector-guard-reg" => guard.register = unless_empty,
        b"stack-protector-guard-offset" => guard.offset = unless_empty,
        b"stack-protector-guard-symbol" => guard.symbol = unless_empty,
        _ if !is_on(flag.value) => {}
        b"direct-access-external-data" => guard.is_near = true,
        // LLVM numbers the models: tiny, small, kernel, medium, large.
        b"Code Model" => match small_number(flag.value) {
            Some(1 | 3) => {}
            Some(2) => guard.in_kernel = true,
            _ => flags.large_model = Some(flag.refusal("the large code model is not supported")),
        },
        b"Dwarf Version" => flags.dwarf_version = small_number(flag.value),
        b"PIE Level" => module.is_executable = true,
        b"RtLibUseGOT" => module.library_binds_eagerly = true,
        b"probe-stack" => flags.probes = true,
        b"stack-probe-size" => flags.probe_interval = small_number(flag.value),
        b"override-stack-alignment" => match small_number(flag.value) {
            Some(align) if align < target.frame.alignment.into() => flags.entry_alignment = Some(align as u32),
            Some(align) if align == target.frame.alignment.into() => {}
            _ => return Err(flag.refusal("calls align the stack only as the target's conventions say")),
        },
        b"cf-protection-branch" | b"cf-protection-return" if switches == 0 => {
            flag.warn("branch targets and return addresses are not protected", warnings);
        }
        b"kcfi" => return Err(flag.refusal("functions do not carry their types")),
        b"Objective-C Image Info Section" => return Err(flag.refusal("that section is not written")),
        _ => {}
    }
    Ok(())
}

impl<'s> Guard<'s> {
    fn place(&self, target: &Tables, module: &mut Module<'s>) -> Result<GuardPlace> {
        let is_usually_based = target.legality.allows(Op::StackGuard, target.pointer, Type::VOID);
        let usual_kind: &[u8] = if is_usually_based { b"tls" } else { b"global" };
        let kind = self.kind.map_or(usual_kind, |flag| flag.value);
        if kind == b"global" {
            return Ok(GuardPlace::Variable);
        }
        let mut bases = target.guard_bases.iter().filter(|base| base.kind.as_bytes() == kind);
        let of_kernel = bases.clone().find(|base| self.in_kernel && base.in_kernel);
        let detail = self.register.or(self.offset).or(self.symbol);
        if kind == usual_kind && detail.is_none() && of_kernel.is_none() {
            return Ok(GuardPlace::Usual);
        }
        let base = match self.register {
            Some(register) => bases.find(|base| base.name.as_bytes().eq_ignore_ascii_case(register.value)),
            None => of_kernel.or(bases.next()),
        };
        let Some(base) = base else {
            let blamed = detail.or(self.kind).expect("without any flag, the place is the usual one");
            return Err(blamed.refusal("this target cannot find the canary there"));
        };
        if let Some(flag) = self.symbol {
            // As in LLVM, the symbol stands for the offset.
            let symbol = Some(self.find_symbol(flag, module)?);
            return Ok(GuardPlace::Based { load: base.load, symbol, offset: 0 });
        }
        let offset = match self.offset {
            Some(flag) => lossy(flag.value).parse().map_err(|_| flag.refusal("it must be a number"))?,
            None => base.offset,
        };
        Ok(GuardPlace::Based { load: base.load, symbol: None, offset })
    }

    /// The variable that a flag names, which is declared now if the text does not have it.
    fn find_symbol(&self, flag: Flag<'s>, module: &mut Module<'s>) -> Result<GlobalId> {
        let name = unescape(flag.value);
        match module.globals.ids().find(|&id| module.globals[id].name == name) {
            _ if name.contains(&0) => Err(flag.refusal("the name of a symbol cannot hold a zero byte")),
            Some(id) if module.globals[id].thread_local.is_some() => Err(flag.refusal("it is thread-local")),
            Some(id) => Ok(id),
            None => {
                let dso_local = self.in_kernel || self.is_near;
                Ok(module.globals.add(Global { name, at: flag.at, dso_local, ..Global::default() }))
            }
        }
    }
}
