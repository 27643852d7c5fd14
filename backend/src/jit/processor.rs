//! A target made ready for memory: its relocations by the rules that the linker follows, and its host's rules.

use super::host::{self, Fetch, Rules};
use crate::error::{Result, fail};
use crate::tables::{FeatureSet, Target};
use std::io;
use std::sync::OnceLock;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::linking::{Action, Fill, Number, Update};
use tablesmith_mc::fields::{self, Misfit, Words};

pub(super) struct Processor {
    pub target: &'static Target,
    is_host: bool,
    features: FeatureSet,
    pub rules: Option<&'static Rules>,
    /// In the order of their ELF types.
    fixups: Vec<Fixup>,
    /// That of the next target that this process has used.
    next: OnceLock<Box<Self>>,
}

/// What the JIT does for one type of relocation.
pub(super) struct Fixup {
    elf_type: u32,
    /// `None` if it does nothing.
    fill: Option<&'static Fill<'static>>,
    words: Words,
    /// It leads to a cell that has its symbol's address.
    pub wants_cell: bool,
    pub is_call: bool,
}

/// What the numbers of a relocation read.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The address of its symbol or of the cell, with the addend.
    pub leads_to: usize,
    pub place: usize,
}

impl Fixup {
    /// `None` for one that needs what only a linker has.
    fn new(elf_type: u32, action: Action<'static>, rules: Option<&Rules>) -> Option<Self> {
        let is_call = rules.is_some_and(|rules| rules.calls.contains(&elf_type));
        let fill = match action {
            Action::Nothing => {
                return Some(Self { elf_type, fill: None, words: Words::default(), wants_cell: false, is_call });
            }
            Action::Fill(fill) if fill.first_words.is_empty() => fill,
            _ => return None,
        };
        let mut wants_cell = false;
        let mut needs_linker = false;
        fill.visit(&mut |part| match part {
            Number::Entry(Number::Symbol) => wants_cell = true,
            Number::Entry(_) | Number::Named(_) | Number::ThreadPointer => needs_linker = true,
            _ => {}
        });
        (!needs_linker).then(|| Self { elf_type, fill: Some(fill), words: Words::of(fill.slots), wants_cell, is_call })
    }

    /// Its symbol labels the word of another relocation, whose site it takes.
    pub fn has_partner(&self) -> bool {
        self.fill.is_some_and(|fill| fill.has_partner)
    }
}

/// [`Target::host_features`], which takes a tenth of a tiny function's time unless it is remembered.
pub(crate) fn host_features(target: &'static Target) -> FeatureSet {
    Processor::of(target).features
}

fn evaluate(number: &Number<'_>, site: Site) -> Int {
    let read = |leaf: &Number<'_>| if *leaf == Number::Place { site.place } else { site.leads_to };
    number.evaluate(&|leaf| Int::new(usize::BITS, read(leaf) as u128))
}

impl Processor {
    /// It takes no lock once a target has been used.
    pub fn of(target: &'static Target) -> &'static Self {
        static FIRST: OnceLock<Box<Processor>> = OnceLock::new();
        let mut next = &FIRST;
        loop {
            let processor = next.get_or_init(|| Box::new(Self::new(target)));
            if std::ptr::eq(processor.target, target) {
                return processor;
            }
            next = &processor.next;
        }
    }

    fn new(target: &'static Target) -> Self {
        let rules = Rules::of(target);
        let fixups = target.tables.linking.rules.iter().filter_map(|rule| Fixup::new(rule.0, rule.1, rules)).collect();
        Self {
            target,
            is_host: target.is_host(),
            features: target.host_features(),
            rules,
            fixups,
            next: OnceLock::new(),
        }
    }

    pub fn check_host(&self) -> Result<()> {
        if !self.is_host {
            fail!(0, "code for `{}` cannot run on this machine", self.target.name);
        }
        Ok(())
    }

    /// Its rules, without which no code can change.
    pub fn known_rules(&self) -> Result<&'static Rules> {
        let Some(rules) = self.rules else {
            fail!(0, "the JIT does not know how code for `{}` may change while it runs", self.target.name)
        };
        Ok(rules)
    }

    pub fn fixup(&self, elf_type: u32) -> Option<&Fixup> {
        Some(&self.fixups[self.fixups.binary_search_by_key(&elf_type, |fixup| fixup.elf_type).ok()?])
    }

    /// Fills in the word that `bytes` starts with, or says what its symbol is that keeps it from that.
    pub fn fill(&self, fixup: &Fixup, site: Site, bytes: &mut [u8]) -> std::result::Result<(), &'static str> {
        const MISALIGNED: &str = "is not aligned as a reference to it needs";
        const UNPLACED: &str = "is named by a relocation whose bits the description does not give";
        let Some(fill) = fixup.fill else { return Ok(()) };
        let site = Site { leads_to: evaluate(&fill.refers, site).unsigned() as usize, ..site };
        if !site.leads_to.is_multiple_of(fill.multiple as usize) {
            return Err(MISALIGNED);
        }
        let number = evaluate(&fill.number, site);
        let updated = |old: i64| match fill.update {
            Update::Set => number.signed() as i64,
            Update::Add => old.wrapping_add(number.signed() as i64),
            Update::Subtract => old.wrapping_sub(number.signed() as i64),
        };
        if fill.is_leb128 {
            return fields::change_leb128(bytes, updated).ok_or(UNPLACED);
        }
        let words = fixup.words.at(&self.target.tables.machine, fixup.elf_type, bytes).map_err(|_| UNPLACED)?;
        fields::check(&words, number, fill.range).map_err(|misfit| match misfit {
            Misfit::OutOfRange(..) => "is out of reach of a reference to it",
            Misfit::Misaligned(_) => MISALIGNED,
        })?;
        let old = if fill.update == Update::Set { None } else { fields::held(&words, bytes) };
        words.iter().for_each(|word| word.write(bytes, updated(old.unwrap_or(0))));
        Ok(())
    }

    /// What must come between flushing new code and telling any thread of it.
    pub fn settle_new_code(&self) -> io::Result<()> {
        match self.rules.map(|rules| rules.fetch) {
            Some(Fetch::NeedsBarrier) => host::barrier(),
            _ => Ok(()),
        }
    }

    /// After this, no thread runs an instruction that has been changed and flushed as it was before.
    pub fn settle_changed_code(&self) -> io::Result<()> {
        match self.rules.map(|rules| rules.fetch) {
            Some(Fetch::FlushSuffices) => Ok(()),
            _ => host::barrier(),
        }
    }
}
