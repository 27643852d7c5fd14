//! The labels and symbols that bundles name, once the file is laid out.

use super::evaluate::Sum;
use super::layout::Laid;
use super::pass::{Far, Filling, Hole, Pass, Reach};
use super::sections::Place;
use super::symbols::ExpressionId;
use tablesmith_isa::encoding::Fixup;
use tablesmith_isa::instruction::OperandKind;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::packing::Member;

fn expression_of(fixup: &Fixup<'_>) -> Option<ExpressionId> {
    match fixup.operand {
        Operand::Label(Label(id), _) | Operand::Symbol(Symbol::Written(id), _) => Some(ExpressionId(id)),
        _ => None,
    }
}

impl Pass<'_> {
    /// Fills in the branches to this file's own labels, and leaves holes for all else.
    pub(super) fn settle_reaches(&mut self, laid: &mut Laid) {
        for reach in std::mem::take(&mut self.bundles.reaches) {
            let label = reach.fixups.iter().find(|fixup| matches!(fixup.operand, Operand::Label(..)));
            let label = label.and_then(expression_of);
            let distance = label.and_then(|label| self.distance_to(label, reach.start, laid));
            match distance {
                Some(distance) => self.resolve(&reach, distance, laid),
                None if label.is_some() && !reach.member.is_long && self.is_short_of_a_jump(&reach) => {
                    self.extend(&reach, Far::Unknown);
                }
                None => {}
            }
            let is_open = |fixup: &&Fixup<'_>| distance.is_none() || !matches!(fixup.operand, Operand::Label(..));
            for fixup in reach.fixups.iter().filter(is_open) {
                let Some(expression) = expression_of(fixup) else { continue };
                let place = Place { offset: reach.start.offset + u64::from(fixup.offset), ..reach.start };
                let filling = Filling::Field(fixup.relocation, fixup.bias);
                self.holes.push(Hole { place, expression, filling, origin: reach.origin });
            }
        }
    }

    /// The distance to a label, unless only the linker knows it.
    fn distance_to(&self, label: ExpressionId, from: Place, laid: &Laid) -> Option<i64> {
        let sum = self.evaluator().evaluate(label).ok()?;
        let Sum { number, plus: Some(address), minus: None, modifier: None } = sum else { return None };
        let (place, further) = address.place.filter(|_| self.is_final(address))?;
        Some(laid.distance(place, from)?.wrapping_add(further).wrapping_add(number))
    }

    /// How many bytes a branch takes for a distance, if it holds that.
    fn size_for(&self, member: &Member, distance: i64) -> Option<usize> {
        let mut member = member.clone();
        for operand in &mut member.operands {
            if let Operand::Label(_, own) = operand {
                *own = distance;
            }
        }
        Some(member.encode(self.machine)?.bytes.len())
    }

    /// Whether a branch reaches less far than the plain jump, which linkers know how to help along.
    fn is_short_of_a_jump(&self, reach: &Reach) -> bool {
        let OperandKind::Label(range) = self.machine.instruction(self.machine.jump).operands[0].kind else {
            return false;
        };
        self.size_for(&reach.member, range.max) > self.size_for(&reach.member, 0)
    }

    fn extend(&mut self, reach: &Reach, why: Far) {
        if self.guesses.far.insert(reach.site, why) != Some(why) {
            self.bundles.outgrown.get_or_insert(reach.origin);
        }
    }

    fn resolve(&mut self, reach: &Reach, distance: i64, laid: &mut Laid) {
        let size = self.size_for(&reach.member, distance);
        if size != self.size_for(&reach.member, 0) {
            if size.is_some() {
                self.extend(reach, Far::OutOfReach);
            }
            return self.doubt(reach.origin.fault("this does not reach its label, or that is not aligned"));
        }
        let section = laid.section(reach.start);
        let offset = laid.offset(reach.start) as usize;
        for fixup in reach.fixups.iter().filter(|fixup| matches!(fixup.operand, Operand::Label(..))) {
            fixup.resolve(distance, &mut laid.contents[section].0[offset..]);
        }
    }
}
