//! Instructions of a processor that has bundles.
//!
//! A bundle is packed as it is closed, so it has a fixed size. A branch of one that turns out not to reach is extended
//! by the next pass.

use super::cursor::Cursor;
use super::fault::{Fault, Origin, Result};
use super::pass::{Far, OpenBundle, Pass, Reach};
use super::sections::Contents;
use super::symbols::ExpressionId;
use std::cell::RefCell;
use std::rc::Rc;
use tablesmith_isa::bundle::{BundleSuffix, Bundling, MAX_WORDS};
use tablesmith_isa::operand::{Operand, Symbol};
use tablesmith_isa::packing::{Member, Packed, Packer, Refusal};
use tablesmith_isa::reverse::Statement;

/// Moves past a text, in any case of its letters and with any spaces.
fn eat(cursor: &mut Cursor<'_>, text: &str) -> bool {
    let mut ahead = *cursor;
    let is_there = text.bytes().all(|byte| ahead.eat(byte) || ahead.eat(byte.to_ascii_uppercase()));
    if is_there {
        *cursor = ahead;
    }
    is_there
}

/// What all the suffixes at a cursor say.
fn suffixes<'a>(bundling: &Bundling<'a>, cursor: &mut Cursor<'_>) -> BundleSuffix<'a> {
    let mut all = BundleSuffix::default();
    loop {
        let present = bundling.suffixes.iter().filter(|suffix| eat(&mut { *cursor }, suffix.text));
        let Some(longest) = present.max_by_key(|suffix| suffix.text.len()) else { return all };
        eat(cursor, longest.text);
        all = all.and(longest);
    }
}

impl Pass<'_> {
    /// Carries out the text that opens or closes a bundle, if that is next.
    #[inline]
    pub(super) fn bundle_mark(&mut self, cursor: &mut Cursor<'_>) -> Result<bool> {
        let Some(bundling) = self.machine.language.bundling.filter(|_| !self.is_skipping()) else { return Ok(false) };
        let origin = cursor.origin();
        if eat(cursor, bundling.open) {
            let bundle = self.new_bundle(origin);
            return match self.bundles.open.replace(bundle) {
                Some(_) => Err(origin.fault("a bundle is open already")),
                None => Ok(true),
            };
        } else if !eat(cursor, bundling.close) {
            return Ok(false);
        }
        let bundle = self.bundles.open.take().ok_or_else(|| origin.fault("no bundle is open for this to close"))?;
        if bundle.start != self.sections.here() {
            return Err(bundle.origin.fault("a bundle holds no data, padding or change of section"));
        }
        let suffix = suffixes(bundling, cursor);
        if !bundle.members.is_empty() || suffix.marks != 0 {
            self.close(bundling, bundle, |packer, members| packer.pack(members, &suffix))?;
        }
        Ok(true)
    }

    pub(super) fn check_bundle_is_closed(&self) -> Result {
        self.bundles.open.as_ref().map_or(Ok(()), |bundle| Err(bundle.origin.fault("this bundle is never closed")))
    }

    /// Ends the text of an instruction where its bundle is closed, and gives the rest.
    #[inline]
    pub(super) fn cut_at_bundle_end<'t>(&self, instruction: &mut Cursor<'t>) -> Cursor<'t> {
        let whole = *instruction;
        let close = self.machine.language.bundling.map(|bundling| bundling.close.as_bytes());
        let length = close.and_then(|close| memchr::memmem::find(&whole.text[whole.at..], close));
        let end = length.map_or(whole.text.len(), |length| whole.at + length);
        instruction.text = whole.text[..end].trim_ascii_end();
        Cursor { at: end, ..whole }
    }

    fn new_bundle(&self, origin: Origin) -> OpenBundle {
        OpenBundle { start: self.sections.here(), origin, members: Vec::new(), sources: Vec::new() }
    }

    /// Adds what a statement stands for to the open bundle, or else makes a bundle of each of its instructions.
    pub(super) fn add_members(&mut self, statement: &Statement<'static>, origin: Origin) -> Result {
        let Some(bundling) = self.machine.language.bundling else { return Ok(()) };
        if self.bundles.open.is_some() && !statement.labels.is_empty() {
            return Err(origin.fault("this stands for several bundles"));
        }
        for (index, part) in statement.parts.iter().enumerate() {
            self.define_labels(statement, index, origin)?;
            let is_alone = self.bundles.open.is_none();
            let mut bundle = self.bundles.open.take().unwrap_or_else(|| self.new_bundle(origin));
            let mut member = statement.member(part, bundle.members.len());
            member.modifier = member.operands.iter().find_map(|operand| match *operand {
                Operand::Symbol(Symbol::Written(id), _) => self.expressions.modifier(ExpressionId(id)),
                _ => None,
            });
            bundle.members.push(member);
            bundle.sources.push(((self.statement, origin.offset + index as u32), origin));
            if is_alone {
                self.close(bundling, bundle, |packer, members| packer.alone(&members[0]))?;
            } else if bundle.members.len() > MAX_WORDS {
                return Err(self.explain(Refusal::TooLong, bundling, &bundle));
            } else {
                self.bundles.open = Some(bundle);
            }
        }
        self.define_labels(statement, statement.parts.len(), origin)
    }

    fn close(
        &mut self,
        bundling: &'static Bundling<'static>,
        mut bundle: OpenBundle,
        pack: impl Fn(&mut Packer<'static>, &[Member]) -> std::result::Result<Packed<'static>, Refusal>,
    ) -> Result {
        let new = || Rc::new(RefCell::new(Packer::new(self.machine, bundling)));
        let packer = Rc::clone(self.bundles.packer.get_or_insert_with(new));
        let mut packer = packer.borrow_mut();
        let far: Vec<_> = bundle.sources.iter().map(|(site, _)| self.guesses.far.get(site).copied()).collect();
        for (member, far) in bundle.members.iter_mut().zip(&far) {
            member.is_long |= *far == Some(Far::OutOfReach);
        }
        let mut packed = match pack(&mut packer, &bundle.members) {
            Ok(packed) => packed,
            Err(Refusal::TooLong) if let Some(index) = far.iter().position(|far| *far == Some(Far::OutOfReach)) => {
                let message = "this does not reach its label, and its bundle has no room to extend it";
                return Err(bundle.sources[index].1.fault(message));
            }
            Err(refusal) => {
                // A number that is not known yet counts as a symbol, which takes more room.
                let fault = self.explain(refusal, bundling, &bundle);
                self.doubt(fault);
                return Ok(());
            }
        };
        for index in (0..far.len()).filter(|&index| far[index] == Some(Far::Unknown)) {
            let was_long = std::mem::replace(&mut bundle.members[index].is_long, true);
            match pack(&mut packer, &bundle.members) {
                Ok(longer) => packed = longer,
                Err(_) => bundle.members[index].is_long = was_long,
            }
        }
        for (member, fixups) in packed.unfinished {
            let (site, origin) = bundle.sources[member.source];
            self.sections.check_has_contents(origin)?;
            self.bundles.reaches.push(Reach { start: bundle.start, member, fixups, site, origin });
        }
        self.sections.append(&packed.bytes, Contents::Code, bundle.origin)
    }

    fn explain(&self, refusal: Refusal, bundling: &Bundling<'_>, bundle: &OpenBundle) -> Fault {
        let at = |source: usize| bundle.sources[source].1;
        let name = |reg| self.machine.register(reg).name;
        match refusal {
            Refusal::TooLong => bundle.origin.fault(format!("a bundle has at most {} words", bundling.most_words)),
            Refusal::NoSlots => {
                bundle.origin.fault("the slots cannot take these instructions in an order that is allowed")
            }
            Refusal::NoPlace(source) => at(source).fault("this has no form that a bundle can hold"),
            Refusal::Alone(source) => at(source).fault("this must be alone in its bundle"),
            Refusal::Excluded(source) => at(source).fault("this cannot be in a bundle with an instruction before it"),
            Refusal::ExcludedBySuffix(source) => at(source).fault("this cannot be in a bundle with such a suffix"),
            Refusal::WrittenTwice(source, reg) => at(source).fault(format!("the bundle writes `{}` twice", name(reg))),
            Refusal::NotProduced(source, reg) => {
                at(source).fault(format!("no other instruction of the bundle gives this a new `{}`", name(reg)))
            }
        }
    }
}
