//! The directives that choose the section.

use super::cursor::Cursor;
use super::fault::{Origin, Result, show};
use super::pass::Pass;
use super::sections::{Contents, Identity, Kind, PartId};
use object::elf;

const LOADED: u64 = elf::SHF_ALLOC.0;
const WRITABLE: u64 = LOADED | elf::SHF_WRITE.0;
const CODE: u64 = LOADED | elf::SHF_EXECINSTR.0;

/// The names that bring a type and flags with them, alone or before a dot.
const BY_NAME: [(&str, elf::SectionType, u64); 14] = [
    (".text", elf::SHT_PROGBITS, CODE),
    (".init", elf::SHT_PROGBITS, CODE),
    (".fini", elf::SHT_PROGBITS, CODE),
    (".rodata", elf::SHT_PROGBITS, LOADED),
    (".eh_frame", elf::SHT_PROGBITS, LOADED),
    (".data", elf::SHT_PROGBITS, WRITABLE),
    (".bss", elf::SHT_NOBITS, WRITABLE),
    (".tdata", elf::SHT_PROGBITS, WRITABLE | elf::SHF_TLS.0),
    (".tbss", elf::SHT_NOBITS, WRITABLE | elf::SHF_TLS.0),
    (".init_array", elf::SHT_INIT_ARRAY, WRITABLE),
    (".fini_array", elf::SHT_FINI_ARRAY, WRITABLE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, WRITABLE),
    (".note.GNU-stack", elf::SHT_PROGBITS, 0),
    (".note", elf::SHT_NOTE, 0),
];

const FLAGS: [(u8, elf::SectionFlags); 10] = [
    (b'a', elf::SHF_ALLOC),
    (b'w', elf::SHF_WRITE),
    (b'x', elf::SHF_EXECINSTR),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'R', elf::SHF_GNU_RETAIN),
    (b'G', elf::SHF_GROUP),
    (b'o', elf::SHF_LINK_ORDER),
    (b'e', elf::SHF_EXCLUDE),
];

const TYPES: [(&str, elf::SectionType); 7] = [
    ("progbits", elf::SHT_PROGBITS),
    // Linkers take the type that some processors have for this, and the plain one, alike.
    ("unwind", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
];

fn usual_kind(name: &[u8]) -> Kind {
    let is_named = |stem: &str| name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
    let (_, elf_type, flags) =
        BY_NAME.into_iter().find(|usual| is_named(usual.0)).unwrap_or(("", elf::SHT_PROGBITS, 0));
    Kind { elf_type: elf_type.0, flags, entry_size: 0 }
}

/// A word after `@` or `%`, or in quotes, or alone.
pub(super) fn marked_word<'t>(cursor: &mut Cursor<'t>) -> Result<&'t [u8]> {
    if cursor.peek() == Some(b'"') {
        return cursor.quoted();
    }
    _ = cursor.eat(b'@') || cursor.eat(b'%');
    Ok(cursor.word())
}

fn section_name(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    if cursor.peek() == Some(b'"') {
        return Ok(cursor.name()?.into_owned());
    }
    match cursor.take_while(|byte| !matches!(byte, b',' | 0) && !byte.is_ascii_whitespace()) {
        [] => Err(cursor.fault("expected a name")),
        name => Ok(name.to_vec()),
    }
}

impl Pass<'_> {
    /// A subsection of the section that has just this name.
    pub(super) fn usual_part(&mut self, name: &str, number: u32, origin: Origin) -> PartId {
        let identity = Identity { name: name.into(), ..Identity::default() };
        let section = self.sections.section(identity, usual_kind(name.as_bytes()), origin);
        self.sections.part(section, number)
    }

    fn subsection_number(&mut self, cursor: &mut Cursor<'_>) -> Result<u32> {
        if cursor.is_at_end() { Ok(0) } else { self.number_within(cursor, 0..=i32::MAX.into()) }
    }

    /// `.text` and its kin.
    pub(super) fn usual_section(&mut self, name: &str, cursor: &mut Cursor<'_>) -> Result {
        let number = self.subsection_number(cursor)?;
        let part = self.usual_part(name, number, cursor.start);
        self.sections.switch_to(part);
        Ok(())
    }

    pub(super) fn subsection(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let number = self.subsection_number(cursor)?;
        let part = self.sections.part(self.sections.parts[self.sections.current].section, number);
        self.sections.switch_to(part);
        Ok(())
    }

    pub(super) fn push_section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.sections.stack.push((self.sections.current, self.sections.previous));
        self.section(cursor)
    }

    pub(super) fn pop_section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let pushed = self.sections.stack.pop().ok_or_else(|| cursor.start.fault("no section has been pushed"))?;
        (self.sections.current, self.sections.previous) = pushed;
        Ok(())
    }

    pub(super) fn previous_section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let previous = self.sections.previous.ok_or_else(|| cursor.start.fault("there is no previous section"))?;
        self.sections.switch_to(previous);
        Ok(())
    }

    pub(super) fn section(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let mut identity = Identity { name: section_name(cursor)?, ..Identity::default() };
        let mut kind = usual_kind(&identity.name);
        let mut goes_on = cursor.eat(b',');
        let mut number = 0;
        if goes_on && cursor.peek() != Some(b'"') {
            number = self.subsection_number(cursor)?;
            goes_on = cursor.eat(b',');
        }
        let has_type = goes_on && self.flags(cursor, &mut identity, &mut kind)?;
        let section = self.sections.section(identity, kind, origin);
        let known = &mut self.sections.all[section];
        known.kind.flags |= kind.flags & elf::SHF_GNU_RETAIN.0;
        let differences = [
            (
                "other flags",
                goes_on && kind.flags != 0 && (known.kind.flags ^ kind.flags) & !elf::SHF_GNU_RETAIN.0 != 0,
            ),
            ("another type", has_type && known.kind.elf_type != kind.elf_type),
            ("entries of another size", kind.has(elf::SHF_MERGE) && known.kind.entry_size != kind.entry_size),
        ];
        if let Some((what, _)) = differences.iter().find(|difference| difference.1) {
            return Err(origin.fault(format!("the section {} has {what} already", show(&known.identity.name))));
        }
        let part = self.sections.part(section, number);
        self.sections.switch_to(part);
        Ok(())
    }

    /// Reads the flags of a section, and all that follows them. Says whether a type is among that.
    fn flags(&mut self, cursor: &mut Cursor<'_>, identity: &mut Identity, kind: &mut Kind) -> Result<bool> {
        let origin = cursor.origin();
        let mut stated = 0;
        for &letter in cursor.quoted()? {
            if letter == b'?' {
                let current = &self.sections.section_of(self.sections.current).identity;
                identity.group.clone_from(&current.group);
                identity.keeps_copies = current.keeps_copies;
                continue;
            }
            let flag = FLAGS.iter().find(|flag| flag.0 == letter);
            stated |= flag.ok_or_else(|| origin.fault(format!("a section has no flag {}", show(&[letter]))))?.1.0;
        }
        // Whether there is a group is part of the identity.
        kind.flags |= stated & !elf::SHF_GROUP.0;
        let has_type = cursor.eat(b',');
        if has_type {
            kind.elf_type = self.section_type(cursor)?;
        }
        if kind.has(elf::SHF_MERGE) {
            cursor.expect(b',')?;
            kind.entry_size = self.number_within(cursor, 1..=u32::MAX.into())?;
        }
        if kind.has(elf::SHF_LINK_ORDER) {
            cursor.expect(b',')?;
            identity.link = Some(cursor.name()?.into_owned()).filter(|name| name != b"0");
        }
        let mut ahead = *cursor;
        if stated & elf::SHF_GROUP.0 != 0 {
            cursor.expect(b',')?;
            identity.group = Some(section_name(cursor)?);
            ahead = *cursor;
            identity.keeps_copies = !(ahead.eat(b',') && ahead.word() == b"comdat");
            if !identity.keeps_copies {
                *cursor = ahead;
            }
            ahead = *cursor;
        }
        if ahead.eat(b',') && ahead.word() == b"unique" && ahead.eat(b',') {
            *cursor = ahead;
            identity.unique = Some(self.number_within(cursor, 0..=u32::MAX.into())?);
        }
        Ok(has_type)
    }

    fn section_type(&mut self, cursor: &mut Cursor<'_>) -> Result<u32> {
        let origin = cursor.origin();
        let word = marked_word(cursor)?;
        let named = TYPES.iter().find(|known| known.0.as_bytes() == word).map(|known| known.1.0);
        let numbered = || super::reader::number(word)?.try_into().ok();
        named
            .or_else(numbered)
            .ok_or_else(|| origin.fault(format!("the type of section {} is not supported", show(word))))
    }

    /// Notes what made the file, in `.comment`.
    pub(super) fn identify(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let text = cursor.string()?;
        let kind = Kind { elf_type: elf::SHT_PROGBITS.0, flags: (elf::SHF_MERGE | elf::SHF_STRINGS).0, entry_size: 1 };
        let section =
            self.sections.section(Identity { name: ".comment".into(), ..Identity::default() }, kind, cursor.start);
        let part = self.sections.part(section, 0);
        let start: &[u8] = if self.sections.parts[part].size == 0 { &[0] } else { &[] };
        self.within(part, |pass| pass.sections.append(&[start, &text, &[0]].concat(), Contents::Data, cursor.start))
    }

    /// Does something in another subsection, and comes back.
    pub(super) fn within(&mut self, part: PartId, action: impl FnOnce(&mut Self) -> Result) -> Result {
        let current = std::mem::replace(&mut self.sections.current, part);
        let outcome = action(self);
        self.sections.current = current;
        outcome
    }
}
