//! Finds the shuffles and splats among the vectors that are built from lanes.
//!
//! A `shufflevector` comes as extractions and a `BuildVector`, so this sees it once it has been cut into legal chunks.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};

/// The bits that the mask of an `Op::Shuffle` has for each lane, the first lane lowest.
const BITS_PER_PICK: u32 = 4;
/// The most lanes of an `Op::Shuffle`: a pick must be able to name each lane of two vectors.
const MAX_SHUFFLE_LANES: u32 = (1 << BITS_PER_PICK) / 2;
/// With more lanes than this, a shuffle that keeps pairs together is first tried on lanes of twice the width. The
/// more lanes there are, the fewer of their shuffles a target tends to have.
const PAIRED_ABOVE_LANES: u32 = 4;

/// For each lane, its place in two vectors joined.
type Picks = smallvec::SmallVec<[u32; 16]>;

/// A vector whose lanes all come from two others of its type, which may be the same one.
struct Shuffle {
    first: Value,
    second: Value,
    /// Lanes beyond these may hold anything.
    picks: Picks,
}

impl Shuffle {
    /// Whether each lane takes the one that a function of its number names.
    fn follows(&self, wanted: impl Fn(u32) -> u32) -> bool {
        (0..).zip(&self.picks).all(|(lane, &pick)| pick == wanted(lane))
    }

    /// Whether it interleaves its vectors of `count` lanes, from the lane `start` of each.
    fn zips_from(&self, start: u32, count: u32) -> bool {
        let second = if self.first == self.second { 0 } else { count };
        self.follows(|lane| start + lane / 2 + lane % 2 * second)
    }

    fn keeps_pairs(&self) -> bool {
        self.picks.chunks(2).all(|pair| matches!(*pair, [low, high] if low % 2 == 0 && high == low + 1))
    }
}

impl Legalizer<'_> {
    /// A legal vector whose first lanes are one value, or come from up to two others of its type.
    pub fn shuffle_or_splat(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        let Some(shuffle) = self.as_shuffle(ty, lanes) else {
            return self.splat_if_alike(ty, lanes);
        };
        let repeats = shuffle.picks.iter().all(|&pick| pick == shuffle.picks[0]);
        // LLVM writes a splat as an insertion and a shuffle.
        let source = self.function.insts[shuffle.first];
        if repeats && source.op == Op::Insertelement && self.known_lane(&source) == Some(shuffle.picks[0]) {
            return self.splat(ty, source.args[1]);
        }
        if let Some(vector) = self.permute(ty, &shuffle) {
            return Some(vector);
        }
        if repeats { self.splat(ty, lanes[0]) } else { None }
    }

    /// The shuffle that gives these lanes, if all are extracted from one or two vectors of this type.
    fn as_shuffle(&self, ty: Type, lanes: &[Value]) -> Option<Shuffle> {
        let first = self.function.insts[lanes[0]].args[0];
        let mut shuffle = Shuffle { first, second: first, picks: Picks::new() };
        for &lane in lanes {
            let inst = &self.function.insts[lane];
            let source = inst.args[0];
            if inst.op != Op::Extractelement || self.function.ty(source) != ty {
                return None;
            }
            if shuffle.second == first {
                shuffle.second = source;
            }
            let start = match source {
                _ if source == first => 0,
                _ if source == shuffle.second => ty.lanes()?,
                _ => return None,
            };
            shuffle.picks.push(start + self.known_lane(inst)?);
        }
        Some(shuffle)
    }

    /// A splat, if the lanes are all one value. One of a constant is left to be a constant.
    fn splat_if_alike(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        let first = lanes[0];
        let is_splat = lanes.iter().all(|&lane| lane == first) && self.function.as_const(first).is_none();
        if is_splat { self.splat(ty, first) } else { None }
    }

    fn splat(&mut self, ty: Type, lane: Value) -> Option<Value> {
        self.target.legality.allows(Op::Splat, ty, ty.element()).then(|| self.emit(Op::Splat, ty, &[lane]))
    }

    /// Does a shuffle by one operation of the target, if one fits.
    fn permute(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let count = ty.lanes()?;
        let Shuffle { first, second, .. } = *shuffle;
        if shuffle.follows(|lane| lane) {
            return Some(first);
        }
        let regular = [
            (Op::ZipLow, shuffle.zips_from(0, count)),
            (Op::ZipHigh, shuffle.zips_from(count / 2, count)),
            (Op::UnzipEven, shuffle.follows(|lane| 2 * lane)),
        ];
        if let Some((op, _)) = regular.into_iter().find(|&(op, fits)| fits && self.has(op, ty)) {
            return Some(self.binary(op, first, second));
        }
        if count > PAIRED_ABOVE_LANES
            && shuffle.keeps_pairs()
            && let Some(vector) = self.permute_pairs(ty, shuffle)
        {
            return Some(vector);
        }
        if count > MAX_SHUFFLE_LANES {
            return None;
        }
        let mask = shuffle.picks.iter().rev().fold(0, |mask, &pick| mask << BITS_PER_PICK | i64::from(pick));
        if !(self.target.shuffles)(ty, mask, first == second, self.target.features) {
            return None;
        }
        let mask = self.constant(Type::I64, mask);
        let first = self.operand(first);
        let second = self.operand(second);
        Some(self.push(Inst::new(Op::Shuffle, ty, &[first, second, mask], self.at)))
    }

    /// Does a shuffle that keeps pairs of lanes together as one of lanes of twice the width.
    fn permute_pairs(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let wide = Type::int(2 * ty.element_bits()).with_lanes(Some(ty.lanes()? / 2));
        let first = self.bitcast(shuffle.first, wide);
        let second = if shuffle.first == shuffle.second { first } else { self.bitcast(shuffle.second, wide) };
        if !self.is_legal(wide) {
            return None;
        }
        let picks = shuffle.picks.iter().step_by(2).map(|pick| pick / 2).collect();
        let vector = self.permute(wide, &Shuffle { first, second, picks })?;
        Some(self.bitcast(vector, ty))
    }
}
