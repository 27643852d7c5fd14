//! Finds the registers that inline assembly names.

use super::target::Tables;
use tablesmith_isa::register::{Reg, Units};

/// The number that stands in a name where a pattern has its `#`.
fn number_in(name: &str, pattern: &str) -> Option<u16> {
    let (before, after) = pattern.split_once('#')?;
    let digits = name.strip_prefix(before)?.strip_suffix(after)?;
    digits.parse().ok().filter(|_| digits.bytes().all(|digit| digit.is_ascii_digit()))
}

impl Tables {
    pub(crate) fn all_registers(&self) -> impl Iterator<Item = Reg> + use<> {
        (0..=u8::MAX).map(Reg).take(self.machine.registers.len())
    }

    /// The register that a constraint means by a name in small letters.
    pub(crate) fn register_named(&self, name: &str) -> Option<Reg> {
        if let Some(&(_, reg)) = self.inline.names.iter().find(|(names, _)| names.contains(&name)) {
            return Some(reg);
        }
        let has_name = |&reg: &Reg| {
            let register = self.register(reg);
            let others = register.names.iter().map(|&(_, other)| other);
            others
                .chain([register.name])
                .chain(register.spellings.iter().copied())
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        // Of two with one name, such as a vector and the float in it, the whole is meant.
        let named = self.all_registers().filter(has_name).max_by_key(|&reg| self.units(reg).count_ones());
        named.or_else(|| {
            self.inline.numbers.iter().find_map(|&(patterns, class)| {
                let number = patterns.iter().find_map(|pattern| number_in(name, pattern))?;
                self.class(class).members.iter().find(|&reg| self.register(reg).encoding == number)
            })
        })
    }

    /// What the clobber of a name in small letters destroys, if the name is known.
    pub(crate) fn clobbered_by(&self, name: &str) -> Option<Units> {
        let listed = |fits: &dyn Fn(&str) -> bool| {
            let found = self.inline.clobbers.iter().find(|(names, _)| names.iter().any(|each| fits(each)));
            found.map(|&(_, units)| units)
        };
        // No value is kept in memory or in the flags across a template, whatever it says.
        let is_usual = matches!(name, "memory" | "cc");
        listed(&|each| each == name)
            .or_else(|| self.register_named(name).map(|reg| self.units(reg)))
            .or_else(|| listed(&|pattern| number_in(name, pattern).is_some()))
            .or(is_usual.then_some(0))
    }
}
