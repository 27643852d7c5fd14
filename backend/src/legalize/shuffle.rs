//! Finds the shuffles and splats among the vectors that are built from lanes.
//!
//! A `shufflevector` comes as extractions and a `BuildVector`, so this sees it once it has been cut into legal chunks.
//! The lanes of a wide vector are extracted from its halves.

use super::halves::narrow;
use super::legalizer::{Legalizer, Values};
use super::native::{as_bytes, integer_lanes};
use super::picks::{Picks, Shuffle};
use crate::ir::{Inst, Op, Type, Value};

/// The bits that the mask of an `Op::Shuffle` has for each lane, the first lane lowest.
const BITS_PER_PICK: u32 = 4;
/// The most lanes of an `Op::Shuffle`: a pick must be able to name each lane of two vectors.
const MAX_SHUFFLE_LANES: u32 = (1 << BITS_PER_PICK) / 2;
/// With more lanes than this, a shuffle that keeps pairs together is first tried on lanes of twice the width. The
/// more lanes there are, the fewer of their shuffles a target tends to have.
const PAIRED_ABOVE_LANES: u32 = 4;
/// The index for which `Op::PickBytes` gives zero.
const NO_BYTE: i64 = 0x80;
/// A look-up of bytes takes a constant, the look-up and a merge. Fewer lanes than this are moved one by one.
const LANES_PER_LOOKUP: usize = 3;

impl Legalizer<'_> {
    /// A legal vector whose first lanes are one value, or are zeros and lanes of other vectors.
    pub fn shuffle_or_splat(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        let Some(shuffle) = self.as_shuffle(ty, lanes) else {
            return self.splat_if_alike(ty, lanes);
        };
        let mut defined = lanes.iter().zip(&shuffle.picks).filter(|(_, pick)| pick.is_some());
        let (&lane, &first) = defined.next()?;
        let repeats = defined.clone().next().is_some() && defined.all(|(_, &pick)| pick == first);
        // LLVM writes a splat as an insertion and a shuffle.
        let source = self.function.insts[shuffle.sources[0]];
        if repeats && source.op == Op::Insertelement && self.known_lane(&source) == first {
            return self.splat(ty, source.args[1]);
        }
        if repeats && self.target.moves_lanes && !self.is_wide(ty) {
            return self.splat(ty, lane);
        } else if !self.is_wide(ty) {
            return self.permute(ty, &shuffle).or_else(|| if repeats { self.splat(ty, lane) } else { None });
        }
        let splat = if repeats && first == Some(0) { self.splat(ty, lane) } else { None };
        splat.or_else(|| self.permute_wide(ty, &shuffle))
    }

    /// The shuffle that gives these lanes, if all are undefined, zero or extracted from narrow vectors, and some are
    /// the last. Each of its picks may choose among all of those.
    fn as_shuffle(&mut self, ty: Type, lanes: &[Value]) -> Option<Shuffle> {
        let reach = narrow(ty).lanes()?;
        let mut shuffle = Shuffle { sources: Default::default(), zeros: None, reach, picks: Picks::new() };
        for (place, &lane) in (0..).zip(lanes) {
            if self.is_undefined(lane) {
                shuffle.picks.push(None);
                continue;
            }
            let inst = self.function.insts[lane];
            let is_extracted = inst.op == Op::Extractelement && self.function.ty(inst.args[0]) == narrow(ty);
            let next = shuffle.sources.len() as u32;
            let (source, index) = if inst.as_const() == Some(0) {
                if shuffle.zeros.is_none() {
                    shuffle.sources.push(self.constant(narrow(ty), 0));
                }
                (*shuffle.zeros.get_or_insert(next), place % reach)
            } else if is_extracted {
                let known = shuffle.sources.iter().position(|&source| source == inst.args[0]);
                if known.is_none() {
                    shuffle.sources.push(inst.args[0]);
                }
                (known.map_or(next, |known| known as u32), self.known_lane(&inst)?)
            } else {
                return None;
            };
            shuffle.picks.push(Some(source * reach + index));
        }
        shuffle.picks.resize(ty.lanes()? as usize, None);
        (shuffle.sources.len() > usize::from(shuffle.zeros.is_some())).then_some(shuffle)
    }

    /// A splat, if the lanes are all one value. One of a constant is left to be a constant.
    fn splat_if_alike(&mut self, ty: Type, lanes: &[Value]) -> Option<Value> {
        let first = lanes[0];
        let is_known = self.function.as_const(first).is_some() || self.is_undefined(first);
        let is_splat = lanes.iter().all(|&lane| lane == first) && !is_known;
        if is_splat { self.splat(ty, first) } else { None }
    }

    fn splat(&mut self, ty: Type, lane: Value) -> Option<Value> {
        self.target.legality.allows(Op::Splat, ty, ty.element()).then(|| self.emit(Op::Splat, ty, &[lane]))
    }

    /// Does a shuffle whose sources have the type of its result, in which no lane leaves its half.
    pub fn permute(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        if let Some(member) = self.load_member(ty, shuffle) {
            return Some(member);
        }
        if shuffle.sources.len() <= 2 {
            if let Some(vector) = self.permute_at_once(ty, shuffle).or_else(|| self.permute_by_table(ty, shuffle)) {
                return Some(vector);
            }
            if shuffle.blend().is_some() {
                return Some(self.blend_by_mask(ty, shuffle));
            }
        }
        let in_steps = self.unzip_twice(ty, shuffle).or_else(|| self.zip_twice(ty, shuffle));
        in_steps.or_else(|| self.look_up_bytes(ty, shuffle))
    }

    /// Does a shuffle of one or two sources by an operation that needs no vector of constants, if one fits.
    fn permute_at_once(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        if shuffle.follows(|lane| lane) {
            return Some(shuffle.sources[0]);
        }
        let swapped = (shuffle.sources.len() == 2).then(|| shuffle.swapped());
        let orders = || std::iter::once(shuffle).chain(&swapped);
        if let Some(vector) = orders().find_map(|order| self.zip_or_blend(ty, order)) {
            return Some(vector);
        }
        if shuffle.reach > PAIRED_ABOVE_LANES
            && let Some(vector) = self.permute_pairs(ty, shuffle)
        {
            return Some(vector);
        }
        // A general shuffle of two vectors takes several instructions, unless it moves whole halves of them.
        let slides_better = |order: &&Shuffle| {
            order.sources.len() == 2 && (order.zeros.is_some() || order.slide() != Some(order.reach / 2))
        };
        let early = orders().filter(slides_better).find_map(|order| self.slide_lanes(ty, order));
        early
            .or_else(|| orders().find_map(|order| self.shuffle_by_mask(ty, order)))
            .or_else(|| orders().find_map(|order| self.slide_lanes(ty, order)))
    }

    fn zip_or_blend(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let first = shuffle.sources[0];
        let second = *shuffle.sources.last()?;
        let regular = [
            (Op::ZipLow, shuffle.zips_from(0)),
            (Op::ZipHigh, shuffle.zips_from(shuffle.reach / 2)),
            (Op::UnzipEven, shuffle.follows(|lane| 2 * lane)),
            (Op::UnzipOdd, shuffle.follows(|lane| 2 * lane + 1)),
        ];
        if let Some((op, _)) = regular.into_iter().find(|&(op, fits)| fits && self.has(op, ty)) {
            return Some(self.binary(op, first, second));
        }
        let bits = shuffle.blend().filter(|_| self.has(Op::BlendLanes, ty))?;
        let bits = self.constant(Type::I32, bits.into());
        Some(self.emit(Op::BlendLanes, ty, &[first, second, bits]))
    }

    /// Does a shuffle that keeps pairs of lanes together as one of lanes of twice the width.
    fn permute_pairs(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let wide = Type::int(2 * ty.element_bits()).with_lanes(Some(ty.lanes()? / 2));
        let mut paired = shuffle.paired().filter(|_| self.is_legal(wide))?;
        for source in &mut paired.sources {
            *source = self.bitcast(*source, wide);
        }
        let vector = self.permute_at_once(wide, &paired)?;
        Some(self.bitcast(vector, ty))
    }

    fn slide_lanes(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let start = shuffle.slide()?;
        self.slide(shuffle.sources[0], *shuffle.sources.last()?, start * ty.element().bytes())
    }

    /// The bytes of two vectors from `start` on, if the target has that.
    pub fn slide(&mut self, low: Value, high: Value, start: u32) -> Option<Value> {
        let ty = self.function.ty(low);
        let bytes = Some(as_bytes(ty)).filter(|&bytes| self.has(Op::Slide, bytes))?;
        let first = self.bitcast(low, bytes);
        let second = if high == low { first } else { self.bitcast(high, bytes) };
        let start = self.constant(Type::I32, start.into());
        let slid = self.emit(Op::Slide, bytes, &[first, second, start]);
        Some(self.bitcast(slid, ty))
    }

    fn shuffle_by_mask(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let picks = shuffle.repeated().filter(|_| shuffle.reach <= MAX_SHUFFLE_LANES)?;
        let nibble = |(lane, pick): (u32, Option<u32>)| i64::from(pick.unwrap_or(lane)) << (BITS_PER_PICK * lane);
        let mask = (0..).zip(picks).map(nibble).sum();
        if !(self.target.shuffles)(ty, mask, shuffle.sources.len() == 1, self.target.features) {
            return None;
        }
        let mask = self.constant(Type::I64, mask);
        let first = self.operand(shuffle.sources[0]);
        let second = self.operand(*shuffle.sources.last()?);
        Some(self.push(Inst::new(Op::Shuffle, ty, &[first, second, mask], self.at)))
    }

    /// Chooses between the lanes of two sources by a vector of all ones or zeros.
    fn blend_by_mask(&mut self, ty: Type, shuffle: &Shuffle) -> Value {
        let ints = integer_lanes(ty);
        // A blend with zeros in the lanes that are not chosen is an `and`.
        let shuffle = if shuffle.zeros == Some(1) { &shuffle.swapped() } else { shuffle };
        let lanes: Vec<_> =
            shuffle.picks.iter().map(|pick| pick.map(|pick| -i64::from(pick / shuffle.reach))).collect();
        let mask = self.constant_lanes(ints, &lanes);
        let [other, chosen] = [0, 1].map(|index| self.bitcast(shuffle.sources[index], ints));
        let bits = self.blend(mask, chosen, other);
        self.bitcast(bits, ty)
    }

    /// Takes each source's bytes by a table, with zeros in the places of the others'.
    fn look_up_bytes(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let bytes = as_bytes(ty);
        let lookups = shuffle.sources.len() - usize::from(shuffle.zeros.is_some());
        let lanes = shuffle.picks.iter().flatten().count();
        if !self.has(Op::PickBytes, bytes) || lanes < LANES_PER_LOOKUP * lookups - 1 {
            return None;
        }
        let shuffle = shuffle.divided(ty.element().bytes());
        let mut all = None;
        for (index, &source) in (0..).zip(&shuffle.sources).filter(|&(index, _)| Some(index) != shuffle.zeros) {
            let indices = self.constant_lanes(bytes, &shuffle.indices(index, NO_BYTE).collect::<Vec<_>>());
            let table = self.bitcast(source, bytes);
            let own = self.binary(Op::PickBytes, table, indices);
            all = Some(all.map_or(own, |all| self.binary(Op::Or, all, own)));
        }
        Some(self.bitcast(all?, ty))
    }

    /// Does a shuffle that makes a wide vector of narrow ones, unless it is better done half by half.
    fn permute_wide(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let pairs = self.pair_sources(shuffle);
        let is_whole = |pair: &[Option<u32>; 2]| self.whole_for(shuffle, *pair).is_some();
        let has_zeros = |pair: &[Option<u32>; 2]| pair.iter().flatten().all(|&source| Some(source) == shuffle.zeros);
        let joins = pairs.iter().filter(|pair| !is_whole(pair) && !has_zeros(pair)).count();
        let is_moved_whole = |half: &[Option<u32>]| {
            let start = half.iter().find_map(|&pick| pick).unwrap_or(0) / shuffle.reach * shuffle.reach;
            (start..).zip(half).all(|(lane, pick)| pick.is_none_or(|pick| pick == lane))
        };
        if shuffle.picks.chunks(shuffle.reach as usize).all(is_moved_whole) {
            return None;
        }
        // One join and a shuffle beat two look-ups and their blend, but not one look-up.
        if joins > 0
            && let Some(vector) = self.look_up_lanes(ty, shuffle, joins.min(2))
        {
            return Some(vector);
        }
        if joins > 1 {
            return None;
        }
        let mut within = Shuffle { sources: Default::default(), zeros: None, ..shuffle.clone() };
        for (index, pair) in (0..).zip(&pairs) {
            let low = pair[0].or(pair[1])? as usize;
            let high = pair[1].or(pair[0])? as usize;
            let whole = self.whole_for(shuffle, *pair);
            within.sources.push(whole.unwrap_or_else(|| self.join_halves(shuffle.sources[low], shuffle.sources[high])));
            within.zeros = within.zeros.or(has_zeros(pair).then_some(index));
        }
        for (lane, pick) in within.picks.iter_mut().enumerate() {
            let Some(pick) = pick else { continue };
            let half = lane / shuffle.reach as usize;
            let pair = pairs.iter().position(|pair| pair[half] == Some(*pick / shuffle.reach))?;
            *pick = pair as u32 * shuffle.reach + *pick % shuffle.reach;
        }
        self.permute(ty, &within)
    }

    /// Puts the sources that the low half needs together with those of the high half, so that each pair can be one wide
    /// vector. Those that are one already come first.
    fn pair_sources(&self, shuffle: &Shuffle) -> Vec<[Option<u32>; 2]> {
        let [mut low, mut high] = [0, 1].map(|half| {
            let picks = shuffle.picks.iter().skip(half * shuffle.reach as usize).take(shuffle.reach as usize);
            let is_needed = |&source: &u32| picks.clone().flatten().any(|pick| pick / shuffle.reach == source);
            (0..shuffle.sources.len() as u32).filter(is_needed).collect::<Vec<_>>()
        });
        let mut pairs = Vec::new();
        low.retain(|&source| {
            let is_partner = |&other: &u32| {
                self.whole_for(shuffle, [Some(source), Some(other)]).is_some()
                    || source == other && Some(source) == shuffle.zeros
            };
            let partner = high.iter().position(is_partner).map(|place| high.remove(place));
            pairs.extend(partner.map(|partner| [Some(source), Some(partner)]));
            partner.is_none()
        });
        pairs.extend((0..low.len().max(high.len())).map(|at| [low.get(at).copied(), high.get(at).copied()]));
        pairs
    }

    /// The wide vector that has these sources as its low and its high half, if there is one.
    fn whole_for(&self, shuffle: &Shuffle, pair: [Option<u32>; 2]) -> Option<Value> {
        let halves = [Op::LowHalf, Op::HighHalf].into_iter().zip(pair);
        let mut wholes = halves.filter_map(|(which, at)| Some(self.whole_of(which, shuffle.sources[at? as usize])));
        let first = wholes.next()??;
        wholes.all(|other| other == Some(first)).then_some(first)
    }

    /// Takes lanes of 32 bits from anywhere in up to `most` wide vectors, each by a table.
    fn look_up_lanes(&mut self, ty: Type, shuffle: &Shuffle, most: usize) -> Option<Value> {
        const DWORDS: Type = Type::V8I32;
        let mut wholes = Values::new();
        let mut starts = Vec::new();
        for &source in &shuffle.sources {
            let high = self.whole_of(Op::HighHalf, source);
            let whole = high.or(self.whole_of(Op::LowHalf, source))?;
            let index = wholes.iter().position(|&known| known == whole).unwrap_or_else(|| {
                wholes.push(whole);
                wholes.len() - 1
            });
            starts.push((2 * index as u32 + u32::from(high.is_some())) * shuffle.reach);
        }
        if wholes.len() > most || !self.has(Op::PickLanes, DWORDS) {
            return None;
        }
        let place = |pick: u32| starts[(pick / shuffle.reach) as usize] + pick % shuffle.reach;
        let picks = shuffle.picks.iter().map(|pick| pick.map(place)).collect();
        let across = Shuffle { sources: wholes.iter().copied().collect(), zeros: None, reach: ty.lanes()?, picks };
        let across = across.divided(ty.element().bytes()).paired()?.paired()?;
        let mut looked_up = Values::new();
        for (index, &whole) in (0..).zip(&wholes) {
            let indices = self.constant_lanes(DWORDS, &across.indices(index, 0).collect::<Vec<_>>());
            let table = self.bitcast(whole, DWORDS);
            looked_up.push(self.binary(Op::PickLanes, table, indices));
        }
        let reach = across.reach / 2;
        let in_place = |(lane, pick): (u32, &Option<u32>)| pick.map(|pick| pick / across.reach * reach + lane % reach);
        let picks = (0..).zip(&across.picks).map(in_place).collect();
        let merged = Shuffle { sources: looked_up.into_iter().collect(), zeros: None, reach, picks };
        let vector = self.permute(DWORDS, &merged)?;
        Some(self.bitcast(vector, ty))
    }
}
