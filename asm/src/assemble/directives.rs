//! Which directive does what.

use super::cursor::Cursor;
use super::fault::{Origin, Result};
use super::pass::Pass;
use super::settings::{is_meant, squeezed, switched};
use super::symbols::Binding;
use tablesmith_isa::language::{Directive, Meaning};
use tablesmith_mc::symbol::Visibility;

/// `STV_INTERNAL`, which only assembly can ask for.
const INTERNAL: u8 = 1;

impl Pass<'_> {
    /// Carries out a directive, whose name is in small letters, if there is one of that name.
    pub(super) fn directive(&mut self, name: &[u8], cursor: &mut Cursor<'_>, origin: Origin) -> Option<Result> {
        if !self.own_directives.contains(name) {
            return self.common_directive(name, cursor, origin);
        }
        let preamble = self.machine.object.preamble.iter().map(|line| Directive(line, Meaning::Harmless));
        let arguments = squeezed(cursor.rest());
        let mut own = self.machine.language.directives.iter().copied().chain(preamble);
        match own.find(|directive| is_meant(directive, name, &arguments)) {
            Some(Directive(_, Meaning::Synonym(common))) => self.common_directive(common.as_bytes(), cursor, origin),
            Some(Directive(_, Meaning::Mark(bits))) => Some(self.mark_each(cursor, |symbol| symbol.other |= bits)),
            Some(Directive(_, meaning)) => {
                cursor.take_rest();
                self.settings = switched(self.machine, self.settings, name, &arguments);
                Some(self.change_settings(meaning, origin))
            }
            None => self.common_directive(name, cursor, origin).or_else(|| {
                let message = format!("the target does not support `{}` with this", String::from_utf8_lossy(name));
                Some(Err(cursor.fault(message)))
            }),
        }
    }

    fn change_settings(&mut self, meaning: Meaning<'_>, origin: Origin) -> Result {
        match meaning {
            Meaning::Save => self.saved_settings.push(self.settings),
            Meaning::Restore => {
                self.settings = self.saved_settings.pop().ok_or_else(|| origin.fault("no settings have been saved"))?
            }
            Meaning::NextIsFunction => self.awaits_function = true,
            Meaning::FrameLetter(letter) => {
                let open = self.procedures.last_mut().filter(|procedure| procedure.end.is_none());
                open.ok_or_else(|| origin.fault("this needs a `.cfi_startproc` before it"))?.letter = Some(letter);
            }
            Meaning::TurnOn(_) | Meaning::TurnOff(_) | Meaning::Harmless | Meaning::Synonym(_) | Meaning::Mark(_) => {}
        }
        Ok(())
    }

    fn common_directive(&mut self, name: &[u8], cursor: &mut Cursor<'_>, origin: Origin) -> Option<Result> {
        Some(match name {
            b".byte" | b".1byte" | b".dc.b" => self.integers(cursor, 1),
            b".2byte" | b".short" | b".hword" | b".value" | b".dc.w" => self.integers(cursor, 2),
            b".4byte" | b".long" | b".int" | b".word" | b".dc.l" => self.integers(cursor, 4),
            b".8byte" | b".quad" => self.integers(cursor, 8),
            b".dc.a" => self.integers(cursor, self.machine.address_size),
            b".octa" => self.wide_integers(cursor),
            b".float" | b".single" => self.floats(cursor, 4),
            b".double" => self.floats(cursor, 8),
            b".ascii" => self.strings(cursor, &[]),
            b".asciz" | b".string" => self.strings(cursor, &[0]),
            b".uleb128" => self.numbers_of_any_length(cursor, false),
            b".sleb128" => self.numbers_of_any_length(cursor, true),
            b".zero" | b".skip" | b".space" => self.skip(cursor),
            b".fill" => self.fill(cursor),
            b".nops" => self.nops(cursor),
            b".org" => self.advance(cursor),
            b".p2align" | b".align" => self.align(cursor, true),
            b".balign" => self.align(cursor, false),
            b".incbin" => self.include_bytes(cursor),
            b".ltorg" | b".pool" => self.flush_pool(),
            b".reloc" => self.relocate(cursor),

            b".text" => self.usual_section(".text", cursor),
            b".data" => self.usual_section(".data", cursor),
            b".bss" => self.usual_section(".bss", cursor),
            b".rodata" => self.usual_section(".rodata", cursor),
            b".section" => self.section(cursor),
            b".subsection" => self.subsection(cursor),
            b".pushsection" => self.push_section(cursor),
            b".popsection" => self.pop_section(cursor),
            b".previous" => self.previous_section(cursor),
            b".ident" => self.identify(cursor),

            b".globl" | b".global" => self.bind(cursor, Binding::Global),
            b".local" => self.bind(cursor, Binding::Local),
            b".weak" => self.bind(cursor, Binding::Weak),
            b".hidden" => self.mark_each(cursor, |symbol| symbol.visibility = Visibility::Hidden),
            b".protected" => self.mark_each(cursor, |symbol| symbol.visibility = Visibility::Protected),
            b".internal" => self.mark_each(cursor, |symbol| symbol.other |= INTERNAL),
            b".set" | b".equ" => self.set(cursor, true),
            b".equiv" => self.set(cursor, false),
            b".type" => self.symbol_type(cursor),
            b".size" => self.size(cursor),
            b".comm" | b".common" => self.common(cursor, false),
            b".lcomm" => self.common(cursor, true),
            b".weakref" => self.weak_reference(cursor),
            b".symver" => self.version(cursor),
            b".unreq" => cursor.name().map(|name| _ = self.register_aliases.remove(&*name)),

            b".file" => self.source_file(cursor),
            b".loc" => self.location(cursor),
            [b'.', b'c', b'f', b'i', b'_', ending @ ..] => self.frame_directive(ending, cursor, origin),

            b".macro" => self.define_macro(cursor),
            b".purgem" => self.purge_macro(cursor),
            b".exitm" => self.leave_macro(origin),
            b".rept" | b".rep" => self.repeat(cursor, origin),
            b".irp" => self.repeat_for_each(cursor, false, origin),
            b".irpc" => self.repeat_for_each(cursor, true, origin),
            b".endm" | b".endmacro" | b".endr" => Err(origin.fault("nothing is open for this to end")),
            b".include" => self.file(cursor).and_then(|(name, text)| self.sources.include(name, text, origin)),
            b".end" => {
                self.sources.stop();
                Ok(())
            }
            b".error" | b".err" | b".abort" => Err(origin.fault(message(cursor))),
            b".warning" | b".print" => {
                self.warnings.push(origin.fault(message(cursor)));
                Ok(())
            }

            // Any undefined symbol is external, a linker that is told of no addresses takes all to matter, the
            // order of functions is a hint, and there is no listing and no other kind of macro.
            b".extern" | b".addrsig" | b".addrsig_sym" | b".cg_profile" | b".func" | b".endfunc" | b".list"
            | b".nolist" | b".title" | b".sbttl" | b".psize" | b".eject" | b".noaltmacro" => {
                cursor.take_rest();
                Ok(())
            }
            _ => return None,
        })
    }
}

/// What `.error` and `.warning` say.
fn message(cursor: &mut Cursor<'_>) -> String {
    cursor
        .string()
        .map_or("the text asks for this message".to_owned(), |text| String::from_utf8_lossy(&text).into_owned())
}
