//! What the description says about features, and about attributes and module flags of its own. And how any request
//! that is not honoured is reported.

use super::lexer::{Lexer, lossy, unescape};
use crate::error::{Fault, Result};
use crate::ir::Traits;
use crate::tables::{Answer, Change, Request, Tables};
use memchr::memmem;
use rustc_hash::FxHashSet;

/// Values with which an attribute or a flag asks for nothing.
const TURNED_OFF: [&[u8]; 5] = [b"0", b"false", b"none", b"skip", b"xray-never"];

pub(super) fn is_on(value: &[u8]) -> bool {
    !TURNED_OFF.contains(&value)
}

/// Whether a description's `name` or `name=value` means an attribute or a module flag with this value.
pub(super) fn is_named(listed: &str, name: &[u8], value: &[u8]) -> bool {
    match listed.as_bytes().strip_prefix(name) {
        Some([]) => is_on(value),
        Some([b'=', wanted @ ..]) => wanted == value,
        _ => false,
    }
}

/// The first answer of the description that is about an attribute or a module flag with this value.
pub(super) fn answer(target: &Tables, name: &[u8], value: &[u8]) -> Option<Answer> {
    let is_meant = |listed: &&str| is_named(listed, name, value);
    target.requests.iter().find(|request| request.names.iter().any(is_meant)).map(|request| request.answer)
}

/// An attribute that is not honoured.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Unmet {
    pub at: u32,
    /// Why it is refused, or what the code lacks. It may be empty.
    pub reason: &'static str,
}

impl Unmet {
    /// `lex` is at the attribute, here and below.
    fn name(mut lex: Lexer<'_>) -> String {
        lossy(lex.string().unwrap_or_else(|_| lex.word())).into_owned()
    }

    /// `subject` is what has the attribute, in the plural.
    #[cold]
    pub fn refusal(self, lex: Lexer<'_>, subject: &str) -> Fault {
        let message = format!("{subject} with the attribute `{}` are not supported", Self::name(lex));
        let fault = Fault::new(self.at, message);
        if self.reason.is_empty() { fault } else { fault.help(self.reason) }
    }

    pub fn warn(self, lex: Lexer<'_>, warnings: &mut Warnings) {
        warnings.add(self.at, self.reason, || format!("the attribute `{}`", Self::name(lex)));
    }
}

/// The warnings about a module: one for each thing that its code lacks, however often that is asked for.
#[derive(Default)]
pub(super) struct Warnings {
    reasons: Vec<&'static str>,
    pub faults: Vec<Fault>,
}

impl Warnings {
    pub fn add(&mut self, at: u32, reason: &'static str, subject: impl FnOnce() -> String) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
            self.faults.push(Fault::new(at, format!("{} is not honoured: {reason}", subject())));
        }
    }
}

/// What a `"target-features"` says.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    /// Where the string stands.
    pub at: u32,
    /// A bit for each of the target's requests that it makes.
    requests: u128,
    /// What it does to the description's named features.
    pub change: Change,
    /// Entries that change how wide vectors, and how floats, are passed.
    pub wide_vectors: Option<&'static str>,
    pub soft_floats: Option<&'static str>,
}

/// The first of some features that a list has. Of `+x` and `-x`, the later counts.
fn first_present(names: &[&'static str], list: &[u8]) -> Option<&'static str> {
    names.iter().copied().find(|name| {
        let [sign @ (b'+' | b'-'), stem @ ..] = name.as_bytes() else { return false };
        let last = list.rsplit(|&byte| byte == b',').find(|entry| entry.get(1..) == Some(stem));
        last.is_some_and(|entry| entry[0] == *sign)
    })
}

impl Features {
    pub fn parse(target: &Tables, list: &[u8], at: u32) -> Self {
        let list = unescape(list);
        // A list may have hundreds of entries, of which few are known. So those are picked out first.
        let listed = || {
            let of_requests = target.requests.iter().flat_map(|request| request.names);
            of_requests.chain(target.wide_vector_features).chain(target.soft_float_features)
        };
        let stems: FxHashSet<&[u8]> = listed().filter_map(|name| name.as_bytes().get(1..)).collect();
        let is_known = |entry: &&[u8]| entry.get(1..).is_some_and(|stem| stems.contains(stem));
        let known = list.split(|&byte| byte == b',').filter(is_known).collect::<Vec<_>>().join(&b',');
        let mut requests = 0;
        for (index, request) in target.requests.iter().enumerate() {
            requests |= u128::from(first_present(request.names, &known).is_some()) << index;
        }
        let wide_vectors = first_present(target.wide_vector_features, &known);
        let mut change = Change::default();
        for entry in list.split(|&byte| byte == b',').filter(|_| !target.optional.features.is_empty()) {
            change.take(target, entry);
        }
        Self { at, requests, change, wide_vectors, soft_floats: first_present(target.soft_float_features, &known) }
    }

    fn requests(self, target: &Tables) -> impl Iterator<Item = &'static Request> {
        let count = (u128::BITS - self.requests.leading_zeros()) as usize;
        let all = target.requests[..count].iter().enumerate();
        all.filter(move |(index, _)| self.requests >> index & 1 != 0).map(|(_, request)| request)
    }

    /// The entry that makes a request, and where it stands.
    fn entry(self, request: &Request, text: &[u8]) -> (&'static str, u32) {
        let list = Lexer::new(text, self.at).string().unwrap_or_default();
        let name = first_present(request.names, &unescape(list)).unwrap_or_default();
        let ends_entry = |offset: &usize| list.get(offset + name.len()).is_none_or(|&byte| byte == b',');
        let starts_entry = |offset: &usize| list[..*offset].last().is_none_or(|&byte| byte == b',');
        let offset = memmem::find_iter(list, name).filter(starts_entry).find(ends_entry);
        (name, offset.map_or(self.at, |offset| self.at + 1 + offset as u32))
    }

    /// Refuses a definition with these features, or warns of it.
    pub fn screen(self, target: &Tables, text: &[u8], warnings: &mut Warnings) -> Result<()> {
        for request in self.requests(target) {
            match request.answer {
                Answer::Refused(reason) => {
                    let (name, at) = self.entry(request, text);
                    return Err(Fault::new(at, format!("the feature `{name}` is not supported")).help(reason));
                }
                Answer::Warned(reason) => {
                    let (name, at) = self.entry(request, text);
                    warnings.add(at, reason, || format!("the feature `{name}`"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes those that are honoured.
    pub fn apply(self, target: &Tables, traits: &mut Traits) {
        for request in self.requests(target) {
            match request.answer {
                Answer::Reserves(units) => traits.withheld |= units,
                Answer::Removes(units) => traits.removed |= units,
                Answer::Aligns => traits.strict_alignment = true,
                Answer::ExchangesPairs => traits.exchanges_pairs = true,
                Answer::Harmless | Answer::Enables(_) | Answer::Warned(_) | Answer::Refused(_) => {}
            }
        }
        traits.avoids_floats |= traits.removed != 0 || self.soft_floats.is_some();
    }
}
