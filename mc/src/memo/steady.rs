//! The distances for which a branch has the same bytes.

use tablesmith_isa::encoding::{Choice, Piece};
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::instruction::{Instruction, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::{Condition, Term};

/// Distances to which each test of an encoding gives one answer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steady {
    least: i32,
    most: i32,
    /// These are clear in each.
    low_bits: i32,
}

impl Steady {
    const ALL: Self = Self { least: i32::MIN, most: i32::MAX, low_bits: 0 };

    /// Those round one distance of the label that is the operand at `index`. There are none if more depends on that
    /// distance than whether it lies in some ranges.
    pub(super) fn around(instruction: &Instruction<'_>, index: usize, distance: i64) -> Option<Self> {
        let mut search = Search { index, distance, steady: Self::ALL };
        search.instruction(instruction)?;
        search.steady.contains(distance).then_some(search.steady)
    }

    #[inline]
    pub fn contains(self, distance: i64) -> bool {
        (self.least.into()..=self.most.into()).contains(&distance) && distance & i64::from(self.low_bits) == 0
    }
}

/// The runs of distances that are steady for all of a machine's branches, whatever stands for them in a packet.
pub(super) struct Zones {
    /// Each with the index of its label.
    branches: Vec<(&'static Instruction<'static>, usize)>,
    /// Those that have been met.
    known: Vec<Steady>,
    /// Some branch has no steady distances.
    is_hopeless: bool,
}

impl Zones {
    pub fn new(machine: &Machine<'static>) -> Self {
        let mut branches = Vec::new();
        for instruction in machine.opcodes().map(|opcode| machine.instruction(opcode)) {
            let labels =
                instruction.operands.iter().enumerate().filter(|(_, info)| matches!(info.kind, OperandKind::Label(_)));
            branches.extend(labels.map(|(index, _)| (instruction, index)));
        }
        Self { branches, known: Vec::new(), is_hopeless: false }
    }

    /// The number of the zone of a distance, if it has one.
    #[inline]
    pub fn of(&mut self, distance: i64) -> Option<usize> {
        self.known.iter().position(|zone| zone.contains(distance)).or_else(|| self.add(distance))
    }

    #[cold]
    fn add(&mut self, distance: i64) -> Option<usize> {
        let mut search = Search { index: 0, distance, steady: Steady::ALL };
        self.is_hopeless = self.is_hopeless
            || !self.branches.iter().all(|&(instruction, index)| {
                let membership = instruction.reading.membership;
                search.index = index;
                search.instruction(instruction).is_some()
                    && membership.stands_for.iter().chain(membership.acts_as).all(|case| search.case(case).is_some())
            });
        if self.is_hopeless || !search.steady.contains(distance) {
            return None;
        }
        self.known.push(search.steady);
        Some(self.known.len() - 1)
    }
}

struct Search {
    index: usize,
    distance: i64,
    steady: Steady,
}

impl Search {
    fn instruction(&mut self, instruction: &Instruction<'_>) -> Option<()> {
        if let OperandKind::Imm(range) | OperandKind::Label(range) = instruction.operands[self.index].kind {
            self.range(range)?;
        }
        self.pieces(instruction.encoding)
    }

    fn case(&mut self, case: &Case<'_>) -> Option<()> {
        let hands_it_on = |line: &Statement<'_>| match line {
            Statement::Inst(_, terms) => terms.iter().all(|term| self.is_label(term) || !self.is_read_by(term)),
            _ => true,
        };
        case.body.iter().all(hands_it_on).then_some(())?;
        self.condition(&case.when)
    }

    fn pieces(&mut self, pieces: &[Piece<'_>]) -> Option<()> {
        pieces.iter().try_for_each(|piece| match piece {
            // A field of the label itself is left to its relocation.
            Piece::Word(_, _, fields) => {
                fields.iter().all(|field| self.is_label(&field.0) || !self.is_read_by(&field.0)).then_some(())
            }
            Piece::OneOf(choices) => {
                choices.iter().try_for_each(|Choice(_, when, pieces)| self.condition(when).and(self.pieces(pieces)))
            }
            Piece::Relocate(..) | Piece::Ignore(_) => Some(()),
        })
    }

    fn condition(&mut self, condition: &Condition<'_>) -> Option<()> {
        match condition {
            Condition::Always => Some(()),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().try_for_each(|part| self.condition(part)),
            Condition::Not(part) => self.condition(part),
            Condition::Fits(term, range) if self.is_label(term) => self.range(range),
            Condition::IsSymbol(term) if self.is_label(term) => Some(()),
            Condition::Same(a, b) => (!self.is_read_by(a) && !self.is_read_by(b)).then_some(()),
            Condition::In(term, _) | Condition::Fits(term, _) | Condition::IsSymbol(term) => {
                (!self.is_read_by(term)).then_some(())
            }
        }
    }

    /// Keeps the distances that lie where this one does: below a range, in it, or above it.
    fn range(&mut self, range: &Immediate<'_>) -> Option<()> {
        if range.predicate.is_some() || range.is_named_only || range.step.count_ones() != 1 {
            return None;
        }
        let side = match self.distance {
            distance if distance < range.min => i64::MIN..=range.min - 1,
            distance if distance > range.max => range.max + 1..=i64::MAX,
            _ => range.min..=range.max,
        };
        let steady = &mut self.steady;
        steady.least = i32::try_from(*side.start().max(&steady.least.into())).ok()?;
        steady.most = i32::try_from(*side.end().min(&steady.most.into())).ok()?;
        steady.low_bits |= i32::try_from(range.step - 1).ok()?;
        Some(())
    }

    fn is_label(&self, term: &Term<'_>) -> bool {
        matches!(*term, Term::Input(index) if usize::from(index) == self.index)
    }

    fn is_read_by(&self, term: &Term<'_>) -> bool {
        match *term {
            Term::Sum(a, b) => usize::from(a) == self.index || usize::from(b) == self.index,
            Term::Apply(_, argument) => self.is_read_by(argument),
            _ => term.input() == Some(self.index),
        }
    }
}
