//! Finds the operands for which an encoding gives some bytes.
//!
//! It follows each way through the choices whose fixed bits are right, and gathers the bits of the fields. From those
//! it guesses operands. A guess stands if it gives the same bits, by choices whose conditions hold, and no earlier
//! required choice applies.

use super::domain::{Domain, Values};
use super::heads::opened_by;
use crate::encoding::{Choice, Field, Need, Piece};
use crate::immediate::{Immediate, Inverse};
use crate::machine::Machine;
use crate::operand::{Label, Operand};
use crate::register::RegSet;
use crate::relocation::{Bits, Origin, Relocation};
use crate::term::{Condition, Term};

/// Fields leave few guesses open. Past so many for one way, the operands are not in its bits.
const MAX_GUESSES: u32 = 256;

/// An address that an instruction holds as a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    /// From the start of the instruction, or from that of its page.
    pub distance: i64,
    /// The bits of address within a page, or 0.
    pub page_bits: u8,
    /// It is a label, and not a number of the instruction's text.
    pub is_label: bool,
}

impl Reference {
    /// The address, for an instruction at `address`.
    pub fn from(self, address: u64) -> u64 {
        (address >> self.page_bits << self.page_bits).wrapping_add_signed(self.distance)
    }
}

/// Some bits of a number.
#[derive(Clone, Copy, Default)]
struct Known {
    bits: u64,
    mask: u64,
}

impl Known {
    /// Adds what a word has of it. Says whether that agrees with what was known.
    #[inline]
    fn add(&mut self, field: Bits, word: u64) -> bool {
        self.join(Self { bits: field.extract(word), mask: field.extract(u64::MAX) })
    }

    #[inline]
    fn join(&mut self, other: Self) -> bool {
        let agrees = (self.bits ^ other.bits) & self.mask & other.mask == 0;
        self.bits |= other.bits;
        self.mask |= other.mask;
        agrees
    }

    #[inline]
    fn allows(self, number: i64) -> bool {
        number as u64 & self.mask == self.bits
    }

    /// The power of two above its highest bit.
    fn period(self) -> i64 {
        1_i64.unbounded_shl(u64::BITS - self.mask.leading_zeros())
    }

    /// The number with zeros above its highest bit and that with ones, the one that extends its sign first.
    fn extensions(self) -> [i64; 2] {
        let positive = self.bits as i64;
        let negative = positive.wrapping_sub(self.period());
        if self.bits.leading_zeros() == self.mask.leading_zeros() { [negative, positive] } else { [positive, negative] }
    }
}

/// What fields and conditions say of one operand.
#[derive(Clone, Copy, Default)]
struct Clues<'a> {
    known: Known,
    /// It equals this term of earlier operands.
    equals: Option<Term<'a>>,
    set: Option<&'a RegSet>,
    range: Option<&'a Immediate<'a>>,
}

/// A word that a relocation fills in.
#[derive(Clone, Copy)]
struct Relocated<'a> {
    relocation: &'a Relocation<'a>,
    operand: usize,
    offset: usize,
}

/// The pieces that follow a choice.
struct Rest<'r, 'a> {
    pieces: &'a [Piece<'a>],
    outer: Option<&'r Rest<'r, 'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Problem<'p, 'a> {
    pub machine: &'p Machine<'a>,
    pub domains: &'p [Domain<'a>],
    pub bytes: &'p [u8],
}

/// The memory of a search, and what the latest has found.
#[derive(Default)]
pub(super) struct Solver<'a> {
    pub operands: Vec<Operand>,
    pub size: usize,
    words: Vec<(&'a [Field<'a>], u64)>,
    relocated: Vec<Relocated<'a>>,
    /// Each choice that is taken, as the last of those up to it.
    taken: Vec<&'a [Choice<'a>]>,
    clues: Vec<Clues<'a>>,
    /// The fields that hold something other than a plain operand.
    computed: Vec<(Term<'a>, Known)>,
    guesses: u32,
}

impl<'a> Solver<'a> {
    pub fn solve(&mut self, problem: Problem<'_, 'a>, encoding: &'a [Piece<'a>]) -> bool {
        self.words.clear();
        self.relocated.clear();
        self.taken.clear();
        self.follow(&problem, encoding, None, 0) && self.size > 0
    }

    /// A bit for each operand that a listing shows as unsigned.
    pub fn unsigned(&self, domains: &[Domain<'_>]) -> u32 {
        let is_unsigned = |index: &usize| match domains[*index].values {
            Values::Numbers(range) => {
                range.is_listed_unsigned && self.clues[*index].known.mask.count_ones() == range.wraps.into()
            }
            _ => false,
        };
        (0..domains.len()).filter(is_unsigned).fold(0, |all, index| all | 1 << index)
    }

    pub fn reference(&self) -> Option<Reference> {
        let of_relocated =
            |relocated: &Relocated<'_>| match (self.operands[relocated.operand], relocated.relocation.origin) {
                (Operand::Label(_, distance), Origin::Page(page_bits)) => {
                    Some(Reference { distance, page_bits, is_label: true })
                }
                (Operand::Imm(number), Origin::InstructionEnd) => {
                    Some(Reference { distance: number.wrapping_add(self.size as i64), page_bits: 0, is_label: false })
                }
                _ => None,
            };
        let of_label = |operand: &Operand| match *operand {
            Operand::Label(_, distance) => Some(Reference { distance, page_bits: 0, is_label: true }),
            _ => None,
        };
        self.relocated.iter().find_map(of_relocated).or_else(|| self.operands.iter().find_map(of_label))
    }

    fn follow(
        &mut self,
        problem: &Problem<'_, 'a>,
        pieces: &'a [Piece<'a>],
        rest: Option<&Rest<'_, 'a>>,
        mut at: usize,
    ) -> bool {
        let mut open = 0;
        for (index, piece) in pieces.iter().enumerate() {
            open |= opened_by(piece);
            match *piece {
                Piece::Word(size, fixed, fields) => {
                    let Some(bytes) = problem.bytes.get(at..at + usize::from(size)) else { return false };
                    let word = problem.machine.instruction_order.read(bytes);
                    if (word ^ fixed) & !open != 0 {
                        return false;
                    }
                    if !fields.is_empty() {
                        self.words.push((fields, word));
                    }
                    at += usize::from(size);
                    open = 0;
                }
                Piece::Relocate(relocation, operand) => {
                    self.relocated.push(Relocated { relocation, operand: operand.into(), offset: at });
                }
                Piece::Ignore(_) => {}
                Piece::OneOf(choices) => {
                    return self.choose(problem, choices, &Rest { pieces: &pieces[index + 1..], outer: rest }, at);
                }
            }
        }
        match rest {
            Some(rest) => self.follow(problem, rest.pieces, rest.outer, at),
            None => {
                self.size = at;
                self.guesses = 0;
                self.gather(problem) && self.guess(problem, 0)
            }
        }
    }

    fn choose(&mut self, problem: &Problem<'_, 'a>, choices: &'a [Choice<'a>], rest: &Rest<'_, 'a>, at: usize) -> bool {
        let words = self.words.len();
        let relocated = self.relocated.len();
        let taken = self.taken.len();
        for (index, Choice(need, _, pieces)) in choices.iter().enumerate() {
            self.taken.push(&choices[..=index]);
            if *need != Need::Borrowed && self.follow(problem, pieces, Some(rest), at) {
                return true;
            }
            self.words.truncate(words);
            self.relocated.truncate(relocated);
            self.taken.truncate(taken);
        }
        false
    }

    /// Sorts the bits and the conditions of the way that was taken by their operands. Says whether they agree.
    fn gather(&mut self, problem: &Problem<'_, 'a>) -> bool {
        let Self { words, clues, computed, taken, operands, .. } = self;
        clues.clear();
        clues.resize(problem.domains.len(), Clues::default());
        operands.clear();
        operands.resize(problem.domains.len(), Operand::None);
        computed.clear();
        let mut agrees = true;
        for &(fields, word) in words.iter() {
            for &Field(term, bits) in fields {
                let known = match term {
                    Term::Input(index) => &mut clues[usize::from(index)].known,
                    _ => {
                        let place = computed.iter().position(|entry| entry.0 == term).unwrap_or(computed.len());
                        if place == computed.len() {
                            computed.push((term, Known::default()));
                        }
                        &mut computed[place].1
                    }
                };
                agrees &= known.add(bits, word);
            }
        }
        for choice in taken.iter().filter_map(|choices| choices.last()) {
            choice.1.for_each_part(&mut |part| match *part {
                Condition::Same(Term::Input(a), Term::Input(b)) => {
                    let first = a.min(b);
                    let second = usize::from(a.max(b));
                    let known = clues[second].known;
                    agrees &= clues[usize::from(first)].known.join(known);
                    clues[second].equals = Some(Term::Input(first));
                }
                Condition::Same(Term::Input(index), other) | Condition::Same(other, Term::Input(index))
                    if other.input().is_none_or(|other| other < index.into()) =>
                {
                    clues[usize::from(index)].equals = Some(other);
                }
                Condition::In(Term::Input(index), set) => clues[usize::from(index)].set = Some(set),
                Condition::Fits(Term::Input(index), range) => clues[usize::from(index)].range = Some(range),
                _ => {}
            });
        }
        for (index, domain) in problem.domains.iter().enumerate() {
            if let Values::Tied(result) = domain.values {
                let known = clues[index].known;
                agrees &= clues[result].known.join(known);
            }
        }
        agrees
    }

    /// Finds values for the operands from `index` on.
    fn guess(&mut self, problem: &Problem<'_, 'a>, index: usize) -> bool {
        let Some(domain) = problem.domains.get(index) else {
            self.guesses += 1;
            return self.confirm(problem);
        };
        let clues = self.clues[index];
        let registers = problem.machine.registers;
        if let Some(term) = clues.equals {
            let value = term.evaluate(&self.operands, registers);
            let is_possible = domain.has(value) || value == Operand::None;
            return is_possible && clues.known.allows(value.bits(registers)) && self.go_on(problem, index, value);
        }
        let is_in_no_field = clues.known.mask == 0 && self.computed.iter().all(|entry| entry.0.input() != Some(index));
        if is_in_no_field && domain.constants.iter().any(|&constant| self.go_on(problem, index, constant)) {
            return true;
        }
        match domain.values {
            Values::Tied(result) => self.go_on(problem, index, self.operands[result]),
            Values::Registers(_, ref all) => {
                let possible = all.iter().filter(|(number, reg)| {
                    clues.known.allows((*number).into()) && clues.set.is_none_or(|set| set.contains(*reg))
                });
                possible.into_iter().any(|&(_, reg)| {
                    self.operands[index] = Operand::Reg(reg);
                    self.computed_agree(problem, Some(index)) && self.go_on(problem, index, Operand::Reg(reg))
                })
            }
            Values::Target(range) if self.relocated.iter().any(|each| each.operand == index) => {
                let distances = self.distances(problem, index).into_iter().flatten();
                let mut possible = distances.filter(|&distance| range.is_none_or(|range| range.accepts(distance)));
                possible.any(|distance| self.go_on(problem, index, Operand::Label(Label(0), distance)))
            }
            Values::Target(None) => false,
            Values::Target(Some(range)) => {
                self.guess_number(problem, index, range, |distance| Operand::Label(Label(0), distance))
            }
            Values::Numbers(range) => self.guess_number(problem, index, range, Operand::Imm),
        }
    }

    #[inline]
    fn go_on(&mut self, problem: &Problem<'_, 'a>, index: usize, value: Operand) -> bool {
        self.operands[index] = value;
        self.guesses < MAX_GUESSES && self.guess(problem, index + 1)
    }

    fn guess_number(
        &mut self,
        problem: &Problem<'_, 'a>,
        index: usize,
        range: &Immediate<'_>,
        operand: fn(i64) -> Operand,
    ) -> bool {
        let Clues { known, range: narrower, .. } = self.clues[index];
        let attempt = |solver: &mut Self, number: i64| {
            range.accepts(number)
                && known.allows(number)
                && narrower.is_none_or(|narrower| narrower.accepts(number))
                && solver.go_on(problem, index, operand(number))
        };
        let mut is_in_a_field = known.mask != 0;
        for place in 0..self.computed.len() {
            let (term, result) = self.computed[place];
            if term.input() != Some(index) {
                continue;
            }
            is_in_a_field = true;
            let [usual, other] = result.extensions();
            // A field holds its value modulo its size, and a transform may have made more than that.
            for result in [result.bits as i64, usual.min(other), (result.bits as i64).wrapping_add(result.period())] {
                let Some(argument) = self.undo(problem, &term, result) else { break };
                let whole = argument | known.bits as i64;
                if attempt(self, whole) || known.mask != 0 && attempt(self, whole.wrapping_sub(known.period())) {
                    return true;
                }
            }
        }
        if !is_in_a_field {
            return attempt(self, narrower.unwrap_or(range).min);
        }
        let [usual, other] = known.extensions();
        // A short field may be extended by its sign to an operand that is unsigned.
        let truncated = usual & u64::MAX.unbounded_shr(range.max.leading_zeros()) as i64;
        known.mask != 0 && [usual, other, truncated].into_iter().any(|number| attempt(self, number))
    }

    /// The last input of a term, from its value and the earlier operands.
    fn undo(&self, problem: &Problem<'_, 'a>, term: &Term<'_>, value: i64) -> Option<i64> {
        match *term {
            Term::Input(_) => Some(value),
            Term::Apply(transform, argument) => self.undo(problem, argument, transform.undo(value)?),
            Term::Sum(a, b) => {
                Some(value.wrapping_sub(self.operands[usize::from(a.min(b))].number(problem.machine.registers)))
            }
            _ => None,
        }
    }

    /// The distances that the relocated words of an operand may hold. Several must count from one place.
    fn distances(&self, problem: &Problem<'_, 'a>, index: usize) -> Option<[i64; 2]> {
        let mut known = Known::default();
        let mut start = None;
        for Relocated { relocation, offset, .. } in self.relocated.iter().filter(|each| each.operand == index) {
            let patch = relocation.patch?;
            let word = patch.order.read(problem.bytes.get(*offset..offset + usize::from(patch.size))?);
            for &bits in patch.bits {
                known.add(bits, word);
            }
            let origin = match relocation.origin {
                Origin::Place => *offset,
                Origin::Ahead(bytes) => offset + usize::from(bytes),
                Origin::InstructionEnd => self.size,
                Origin::Zero | Origin::Page(_) => 0,
            };
            let own = (origin as i64).wrapping_sub(relocation.bias);
            if *start.get_or_insert(own) != own {
                return None;
            }
        }
        start.map(|start| known.extensions().map(|value| value.wrapping_add(start)))
    }

    /// Whether the operands give the computed fields, of those that end with one operand or of all.
    fn computed_agree(&self, problem: &Problem<'_, 'a>, last_input: Option<usize>) -> bool {
        let registers = problem.machine.registers;
        let wanted = self.computed.iter().filter(|entry| last_input.is_none() || entry.0.input() == last_input);
        wanted.into_iter().all(|(term, known)| match term {
            // Other bits than the transform's own may stand for its argument.
            Term::Apply(transform, argument) if let Inverse::Stated(inverse) = &transform.inverse => {
                let argument = argument.evaluate(&self.operands, registers).number(registers);
                inverse.evaluate(known.bits as i64) == argument || known.allows(transform.apply(argument))
            }
            _ => known.allows(term.evaluate(&self.operands, registers).bits(registers)),
        })
    }

    fn confirm(&self, problem: &Problem<'_, 'a>) -> bool {
        let registers = problem.machine.registers;
        let is_chosen = |choices: &&[Choice<'_>]| {
            choices.split_last().is_some_and(|(chosen, earlier)| {
                chosen.1.holds(&self.operands, registers)
                    && !earlier.iter().any(|choice| choice.is_required_for(&self.operands, registers))
            })
        };
        self.computed_agree(problem, None) && self.taken.iter().all(is_chosen)
    }
}
