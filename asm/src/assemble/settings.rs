//! Which of a target's own directives a line is, and the settings that it switches.

use tablesmith_isa::language::{Directive, Meaning};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::reading::Settings;

/// Whether a text is as a pattern has it, in which `*` is any text. Neither has spaces.
fn matches_pattern(pattern: &[u8], text: &[u8]) -> bool {
    let mut pieces = pattern.split(|&byte| byte == b'*');
    let Some(mut rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        let Some(at) = memchr::memmem::find(rest, piece) else { return false };
        rest = &rest[at + piece.len()..];
    }
    rest.ends_with(last)
}

pub(super) fn squeezed(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase).collect()
}

/// Whether a line with this name and these squeezed arguments is a directive.
pub(super) fn is_meant(Directive(pattern, meaning): &Directive<'_>, name: &[u8], arguments: &[u8]) -> bool {
    let rest = pattern.as_bytes().strip_prefix(name).filter(|rest| rest.first().is_none_or(u8::is_ascii_whitespace));
    rest.is_some_and(|rest| {
        matches!(meaning, Meaning::Synonym(_) | Meaning::Mark(_)) || matches_pattern(&squeezed(rest), arguments)
    })
}

/// The settings after a line. It may switch several, and for each the first directive that it is counts.
pub(super) fn switched(machine: &Machine<'_>, settings: Settings, name: &[u8], arguments: &[u8]) -> Settings {
    let meant = machine.language.directives.iter().rev().filter(|directive| is_meant(directive, name, arguments));
    meant.fold(settings, |settings, Directive(_, meaning)| match meaning {
        Meaning::TurnOn(setting) => Settings(settings.0 | setting.0),
        Meaning::TurnOff(setting) => Settings(settings.0 & !setting.0),
        _ => settings,
    })
}

/// The settings at the start of a file, which are those that the compiler's text starts with.
pub(super) fn at_start(machine: &Machine<'_>) -> Settings {
    machine.object.preamble.iter().fold(Settings::NONE, |settings, line| {
        let (name, arguments) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        switched(machine, settings, name.as_bytes(), &squeezed(arguments.as_bytes()))
    })
}
