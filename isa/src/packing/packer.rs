//! Shortens the members of a bundle, orders them, and writes their words.

use super::member::{Member, Refusal};
use super::order::{Order, arrange, must_precede};
use super::rules::{check_company, check_registers, feeds};
use super::substitute::Substitutes;
use crate::bundle::{BundleSuffix, Bundling, Issue, MAX_WORDS};
use crate::encoding::{Code, Fixup, Piece};
use crate::machine::Machine;
use crate::operand::Operand;
use std::cmp::Reverse;

/// The slots of the first half of a pair, and of the second.
const HALF_SLOTS: [u8; 2] = [0b10, 0b01];

pub struct Packer<'a> {
    machine: &'a Machine<'a>,
    bundling: &'a Bundling<'a>,
    substitutes: Substitutes<'a>,
}

/// A bundle as it is written.
#[derive(Default)]
pub struct Packed<'a> {
    pub bytes: Vec<u8>,
    /// The instructions that have fixups. A label or a distance among those counts from the start of the bundle.
    pub unfinished: Vec<(Member, Vec<Fixup<'a>>)>,
}

/// The room that a member takes, unless it is replaced by a shorter one.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub issue: Issue,
    pub words: u8,
}

/// A member, encoded.
#[derive(Clone)]
struct Item<'a> {
    member: Member,
    /// Any extending words, and then its own.
    words: Vec<u64>,
    fixups: Vec<Fixup<'a>>,
    issue: Issue,
}

impl Item<'_> {
    fn word(&self) -> u64 {
        self.words[self.words.len() - 1]
    }
}

fn issues(items: &[Item<'_>]) -> Vec<Issue> {
    items.iter().map(|item| item.issue).collect()
}

/// The fixed bits of the last word of an encoding.
fn fixed_bits(pieces: &[Piece<'_>]) -> u64 {
    match pieces.last() {
        Some(Piece::Word(_, fixed, _)) => *fixed,
        Some(Piece::OneOf([first, ..])) => fixed_bits(first.2),
        _ => 0,
    }
}

impl<'a> Packer<'a> {
    pub fn new(machine: &'a Machine<'a>, bundling: &'a Bundling<'a>) -> Self {
        Self { machine, bundling, substitutes: Substitutes::new(machine) }
    }

    fn word_size(&self) -> usize {
        self.machine.object.instruction_alignment as usize
    }

    /// `suffix` is what all of the bundle's say together.
    pub fn pack(&self, members: &[Member], suffix: &BundleSuffix<'_>) -> Result<Packed<'a>, Refusal> {
        if members.len() > MAX_WORDS {
            return Err(Refusal::TooLong);
        }
        check_registers(self.machine, self.bundling, members)?;
        let items = self.items(members)?;
        check_company(self.bundling, &issues(&items), suffix).map_err(|refusal| match refusal {
            Refusal::Alone(index) => Refusal::Alone(items[index].member.source),
            Refusal::Excluded(index) => Refusal::Excluded(items[index].member.source),
            Refusal::ExcludedBySuffix(index) => Refusal::ExcludedBySuffix(items[index].member.source),
            other => other,
        })?;
        self.fuse(items, suffix)
    }

    pub fn machine(&self) -> &'a Machine<'a> {
        self.machine
    }

    /// `None` if no bundle can hold it.
    pub fn shape(&self, member: &Member) -> Option<Shape> {
        let bytes = member.encode(self.machine)?.bytes;
        Some(Shape { issue: self.issue(&bytes)?, words: (bytes.len() / self.word_size()) as u8 })
    }

    /// Whether a compiler may make a bundle of members whose registers it has seen to.
    ///
    /// It is what [`Self::pack`] would find, but nothing is encoded unless some member would have to be replaced. That
    /// is not relied on if `is_rigid`, or where another assembler might replace others and then lack room.
    pub fn admits(&self, members: &[(&Member, Shape)], is_rigid: bool) -> bool {
        if members.len() > MAX_WORDS {
            return false;
        }
        let mut all = [Issue::default(); MAX_WORDS];
        all.iter_mut().zip(members).for_each(|(issue, member)| *issue = member.1.issue);
        let issues = &all[..members.len()];
        let suffix = BundleSuffix::default();
        let avoids = |a: usize, b: usize| a != b && issues[a].avoids.meets(issues[b].traits);
        if (0..issues.len()).any(|a| (0..issues.len()).any(|b| avoids(a, b)))
            || check_company(self.bundling, issues, &suffix).is_err()
        {
            return false;
        }
        let precedes = |first, second| {
            must_precede(issues, suffix.orders, first, second)
                || first != second && feeds(self.machine, members[first].0, members[second].0)
        };
        let has_slots = arrange(issues, precedes).is_some();
        if has_slots && members.iter().map(|member| member.1.words).sum::<u8>() <= self.bundling.most_words {
            return true;
        }
        // A pair saves a word, but only one instruction in the place of two saves a slot.
        (has_slots || members.iter().any(|member| self.substitutes.may_fuse(member.0.opcode)))
            && !is_rigid
            && !members.iter().any(|last| members.iter().any(|first| self.fuses_only_if_near(first.0, last.0)))
            && self.pack(&members.iter().map(|member| member.0.clone()).collect::<Vec<_>>(), &suffix).is_ok()
    }

    /// An assembler that fuses these two before it knows the distance must then extend them.
    fn fuses_only_if_near(&self, first: &Member, last: &Member) -> bool {
        if std::ptr::eq(first, last) || !self.substitutes.may_fuse(last.opcode) {
            return false;
        }
        let is_extended = |fused: Member| self.shape(&fused).is_none_or(|shape| shape.words > 1);
        last.operands.iter().any(|operand| matches!(operand, Operand::Label(..)))
            && self.substitutes.of(&[first, last]).any(|fused| {
                let near =
                    |&operand| if let Operand::Label(label, _) = operand { Operand::Label(label, 0) } else { operand };
                !is_extended(Member { operands: fused.operands.iter().map(near).collect(), ..fused })
                    && is_extended(fused)
            })
    }

    /// The bundle of one member, whose encoding is taken as it is.
    pub fn alone(&self, member: &Member) -> Result<Packed<'a>, Refusal> {
        check_registers(self.machine, self.bundling, std::slice::from_ref(member))?;
        let is_extender =
            |bytes: &[u8]| bytes.len() == self.word_size() && self.extends(self.machine.instruction_order.read(bytes));
        let code = member.encode(self.machine).filter(|code| !is_extender(&code.bytes));
        let Code { bytes, fixups, .. } = code.ok_or(Refusal::NoPlace(member.source))?;
        Ok(Packed { bytes, unfinished: if fixups.is_empty() { Vec::new() } else { vec![(member.clone(), fixups)] } })
    }

    /// Text may have an extending word as a member before the one that it extends.
    fn items(&self, members: &[Member]) -> Result<Vec<Item<'a>>, Refusal> {
        let mut items = Vec::new();
        let mut members = members.iter();
        while let Some(member) = members.next() {
            let item = self.item(member.clone()).or_else(|| {
                let stated =
                    self.machine.instruction_order.read(member.encode(self.machine)?.bytes.get(..self.word_size())?);
                let next = self.item(Member { is_long: true, ..members.next()?.clone() })?;
                let agrees = next.words[0] == stated || !next.fixups.is_empty();
                (self.extends(stated) && next.words.len() > 1 && agrees).then_some(next)
            });
            items.push(item.ok_or(Refusal::NoPlace(member.source))?);
        }
        Ok(items)
    }

    fn extends(&self, word: u64) -> bool {
        self.bundling.issue_of(word).is_some_and(|issue| issue.slots == 0)
    }

    fn words<'b>(&'b self, bytes: &'b [u8]) -> impl DoubleEndedIterator<Item = u64> + 'b {
        bytes.chunks(self.word_size()).map(|word| self.machine.instruction_order.read(word))
    }

    /// That of some bytes, if they are one word after any that extend it.
    fn issue(&self, bytes: &[u8]) -> Option<Issue> {
        let mut words = self.words(bytes);
        let own = words.next_back().filter(|_| bytes.len().is_multiple_of(self.word_size()))?;
        self.bundling.issue_of(own).filter(|issue| issue.slots != 0 && words.all(|word| self.extends(word))).copied()
    }

    fn item(&self, member: Member) -> Option<Item<'a>> {
        let Code { bytes, fixups, .. } = member.encode(self.machine)?;
        Some(Item { issue: self.issue(&bytes)?, member, words: self.words(&bytes).collect(), fixups })
    }

    /// What stands for some items, the last of which alone may be extended.
    fn substitute(&self, members: &[&Member], last: &Item<'a>) -> Option<Item<'a>> {
        let mut items = self.substitutes.of(members).filter_map(|member| self.item(member));
        items.find(|item| item.words.len() == last.words.len())
    }

    /// Writes the items with one word for each two that have one, as far as the slots allow. That has the place of the
    /// second.
    fn fuse(&self, items: Vec<Item<'a>>, suffix: &BundleSuffix<'_>) -> Result<Packed<'a>, Refusal> {
        for (second, last) in items.iter().enumerate().filter(|(_, item)| self.substitutes.may_fuse(item.member.opcode))
        {
            let mut others = items.iter().enumerate().filter(|&(first, item)| first != second && item.words.len() == 1);
            let found =
                others.find_map(|(first, item)| Some((first, self.substitute(&[&item.member, &last.member], last)?)));
            let Some((first, fused)) = found else { continue };
            let mut fewer = items.clone();
            fewer[second] = fused;
            fewer.remove(first);
            if let Ok(packed) = self.fuse(fewer, suffix) {
                return Ok(packed);
            }
        }
        self.pair(items, suffix)
    }

    fn order(&self, items: &[Item<'a>], suffix: &BundleSuffix<'_>) -> Option<Order> {
        let issues = issues(items);
        arrange(&issues, |first, second| {
            must_precede(&issues, suffix.orders, first, second)
                || first != second && feeds(self.machine, &items[first].member, &items[second].member)
        })
    }

    /// Writes the items with two of them in one word, or else as they are.
    fn pair(&self, mut items: Vec<Item<'a>>, suffix: &BundleSuffix<'_>) -> Result<Packed<'a>, Refusal> {
        if items.iter().filter(|item| self.substitutes.may_halve(item.member.opcode)).count() < 2 {
            return self.write(items, None, suffix);
        }
        if let Some(order) = self.order(&items, suffix) {
            let mut unordered: Vec<_> = items.drain(..).map(Some).collect();
            items.extend(order.iter().filter_map(|&index| unordered[index].take()));
        }
        let halves: Vec<_> = items.iter().map(|item| self.substitute(&[&item.member], item)).collect();
        let all = || (0..items.len()).filter(|&index| halves[index].is_some());
        let mut candidates: Vec<_> = all().flat_map(|a| all().filter(move |&b| a < b).map(move |b| [a, b])).collect();
        // Where there is a choice, other assemblers take the two that are farthest apart, and then the last.
        let words = |[a, b]: [usize; 2]| items[a + 1..=b].iter().map(|item| item.words.len()).sum::<usize>();
        candidates.sort_by_key(|&indices| Reverse((words(indices), indices)));
        let mut both_ways = candidates.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]);
        let paired = both_ways.find_map(|indices| {
            let (items, word) = self.with_halves(&items, indices, &halves, suffix)?;
            self.write(items, Some(word), suffix).ok()
        });
        paired.map_or_else(|| self.write(items, None, suffix), Ok)
    }

    /// The items with those at `indices` as the halves of a word, and that word.
    fn with_halves(
        &self,
        items: &[Item<'a>],
        indices: [usize; 2],
        halves: &[Option<Item<'a>>],
        suffix: &BundleSuffix<'_>,
    ) -> Option<(Vec<Item<'a>>, u64)> {
        let first = halves[indices[0]].as_ref()?;
        let second = halves[indices[1]].as_ref().filter(|half| half.words.len() == 1)?;
        let mut pairings = self.bundling.pairings.iter();
        let (pairing, word) = pairings.find_map(|each| Some((each, each.join([first.word(), second.word()])?)))?;
        let fixed = |half: &Item<'a>| fixed_bits(self.machine.instruction(half.member.opcode).encoding);
        let is_ordered = must_precede(&issues(items), suffix.orders, indices[0], indices[1]);
        if pairing.halves[0].1 == pairing.halves[1].1 && !is_ordered && fixed(first) > fixed(second) {
            return None;
        }
        let mut items = items.to_vec();
        for ((index, half), slots) in indices.into_iter().zip([first, second]).zip(HALF_SLOTS) {
            items[index] =
                Item { issue: Issue { slots: half.issue.slots & slots, ..items[index].issue }, ..half.clone() };
        }
        Some((items, word))
    }

    /// `pair` is the word of the two items that have the lowest slots, if those are halves.
    fn write(
        &self,
        mut items: Vec<Item<'a>>,
        pair: Option<u64>,
        suffix: &BundleSuffix<'_>,
    ) -> Result<Packed<'a>, Refusal> {
        let Bundling { most_words, last, inner, marked, .. } = *self.bundling;
        let mut count = items.iter().map(|item| item.words.len()).sum::<usize>() - usize::from(pair.is_some());
        while count == 0 || suffix.marks.unbounded_shr(count as u32 - 1) != 0 {
            let nop = self.machine.nops.last().and_then(|&nop| self.item(Member::new(nop, Vec::new(), 0)));
            items.push(nop.ok_or(Refusal::NoSlots)?);
            count += 1;
        }
        if count > most_words.into() {
            return Err(Refusal::TooLong);
        }
        let order = self.order(&items, suffix).ok_or(Refusal::NoSlots)?;
        let mut packed = Packed { bytes: Vec::with_capacity((count + 1) * size_of::<u64>()), unfinished: Vec::new() };
        let mut words = Vec::with_capacity(count + 1);
        for (place, &index) in order.iter().enumerate() {
            let earlier = order[..place].iter().map(|&index| &items[index].member);
            let forwarded_to = self.with_distance(&items[index], earlier)?;
            let item = forwarded_to.as_ref().unwrap_or(&items[index]);
            let offset = words.len() * self.word_size();
            let moved = |fixup: &Fixup<'a>| {
                let is_from_start = self.bundling.counts_from_start(fixup.relocation);
                let bias = fixup.bias + if is_from_start { offset as i64 } else { 0 };
                Fixup { offset: fixup.offset + offset as u32, bias, ..*fixup }
            };
            if !item.fixups.is_empty() {
                packed.unfinished.push((items[index].member.clone(), item.fixups.iter().map(moved).collect()));
            }
            words.extend(&item.words);
        }
        for (place, &word) in words[..count].iter().enumerate() {
            let word = match place + 1 == count {
                true => pair.unwrap_or(self.bundling.placed(word, last)),
                false => self.bundling.placed(word, if suffix.marks >> place & 1 != 0 { marked } else { inner }),
            };
            self.machine.instruction_order.append(&mut packed.bytes, word, self.word_size());
        }
        Ok(packed)
    }

    /// An item with the distance to its producer in the field of a register that is forwarded to it, if one is.
    fn with_distance<'m>(
        &self,
        item: &Item<'a>,
        earlier: impl DoubleEndedIterator<Item = &'m Member>,
    ) -> Result<Option<Item<'a>>, Refusal> {
        let Some(index) = self.machine.instruction(item.member.opcode).reading.membership.forwarded else {
            return Ok(None);
        };
        let refusal = Refusal::NoPlace(item.member.source);
        let between = earlier.rev().position(|other| feeds(self.machine, other, &item.member)).ok_or(refusal)?;
        let mut member = item.member.clone();
        member.operands[usize::from(index)] = Operand::Imm(between as i64 + 1);
        self.item(member).map(Some).ok_or(refusal)
    }
}
