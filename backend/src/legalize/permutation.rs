//! The shuffles that the description gives to one instruction each, by where their bytes come from.

use super::legalizer::{Legalizer, Values};
use super::picks::Shuffle;
use crate::ir::direct::DirectUse;
use crate::ir::{Op, Type, Value};
use crate::tables::{Direct, Term};

/// Whether a row does a shuffle of bytes. It says nothing of the bytes beyond its own.
fn serves(row: &Direct, bytes: &Shuffle) -> bool {
    let all = bytes.reach + bytes.second();
    bytes.picks.iter().skip(row.bytes.len()).all(Option::is_none)
        && bytes.follows(|byte| row.bytes.get(byte as usize).map_or(0, |&pick| u32::from(pick) % all))
}

impl Legalizer<'_> {
    /// Does a shuffle of one or two sources by a `Permutation`, or by moving one lane.
    pub fn permute_by_table(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        if self.is_wide(ty) {
            return None;
        }
        let swapped = (shuffle.sources.len() == 2).then(|| shuffle.swapped());
        let mut orders = std::iter::once(shuffle).chain(&swapped);
        orders
            .clone()
            .find_map(|order| self.apply_permutation(ty, order))
            .or_else(|| orders.find_map(|order| self.move_one_lane(ty, order)))
    }

    fn apply_permutation(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let target = self.target;
        // They have no name, and so come first.
        let mut rows = target.directs.iter().take_while(|row| row.name.is_empty()).enumerate().peekable();
        let bytes = rows.peek().map(|_| shuffle.divided(ty.element().bytes()))?;
        let (index, row) = rows.find(|(_, row)| target.features.has_all(row.needs) && serves(row, &bytes))?;
        let input = |term: &Term<'_>| match *term {
            Term::Input(source) => shuffle.sources[usize::from(source).min(shuffle.sources.len() - 1)],
            Term::Int(number) => self.function.immediate(number, target.pointer),
            _ => self.function.immediate(0, target.pointer),
        };
        let inputs: Values = row.inputs.iter().map(input).collect();
        let inst = self.function.direct(DirectUse::pure(index), ty, &inputs, self.at);
        Some(self.build(inst))
    }

    /// An insertion, if all other lanes stay in their places in the first source and the target moves lanes at once.
    fn move_one_lane(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let mut moved =
            (0..).zip(&shuffle.picks).filter_map(|(lane, &pick)| Some((lane, pick.filter(|&pick| pick != lane)?)));
        let (lane, pick) = moved.next().filter(|_| self.target.moves_lanes && moved.next().is_none())?;
        let from = self.constant(Type::I32, (pick % shuffle.reach).into());
        let element =
            self.emit(Op::Extractelement, ty.element(), &[shuffle.sources[(pick / shuffle.reach) as usize], from]);
        let lane = self.constant(Type::I32, lane.into());
        Some(self.emit(Op::Insertelement, ty, &[shuffle.sources[0], element, lane]))
    }
}
