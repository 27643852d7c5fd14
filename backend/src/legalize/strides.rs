//! Vectors whose lanes lie in turn with those of others, as the members of an array of structures do.
//!
//! They are loaded and stored by the description's `InterleavedAccess`es, or else shuffled in registers.

use super::legalizer::{Legalizer, Values};
use super::memory::Access;
use super::native::integer_lanes;
use super::parts::VECTOR_BITS;
use super::picks::Shuffle;
use super::structures::Structures;
use crate::ir::direct::DirectUse;
use crate::ir::span::Span;
use crate::ir::{Inst, Op, Type, Value};
use crate::tables::{ByteOrder, Term};

/// The most members of a structure.
const MAX_WAYS: u32 = 4;
/// How many instructions back the loads of a shuffle are looked for. Most of those between are its own extractions.
const WINDOW: usize = 512;
/// How many of the latest interleaved loads are remembered.
const RECENT_LOADS: usize = 8;
/// A vector of an odd length with fewer lanes is best accessed lane by lane.
const MIN_ODD_LANES: u32 = 7;
const VECTOR_BYTES: u32 = VECTOR_BITS / 8;

impl Legalizer<'_> {
    /// The row for an interleaved `load` or `store` of so many vectors of a type, and the place of its overload.
    fn interleaved_row(&self, verb: &str, ways: u32, ty: Type) -> Option<(usize, usize)> {
        let directs = self.target.directs;
        let first = directs.partition_point(|row| row.name < "interleaved.");
        directs.get(first).filter(|row| row.name.starts_with("interleaved.") && self.allows_misalignment())?;
        let name = format!("interleaved.{verb}{ways}");
        let overload = format!("v{}i{}", ty.lanes()?, ty.element_bits());
        let rows = (first..).zip(&directs[first..]).take_while(|(_, row)| *row.name <= *name);
        rows.filter(|(_, row)| row.name == name && self.target.features.has_all(row.needs))
            .find_map(|(index, row)| Some((index, row.overloads.iter().position(|&each| each == overload)?)))
    }

    fn push_interleaved(&mut self, (row, overload): (usize, usize), arguments: &[Value], results: &[Value]) -> Value {
        let target = self.target;
        let input = |term: &Term<'_>| match *term {
            Term::Input(index) if let Some(&argument) = arguments.get(usize::from(index)) => argument,
            Term::Input(_) => self.function.immediate(overload as i64, target.pointer),
            Term::Int(number) => self.function.immediate(number, target.pointer),
            _ => self.function.immediate(0, target.pointer),
        };
        let inputs: Values = target.directs[row].inputs.iter().map(input).collect();
        let inst = self.function.direct(DirectUse::with_results(row, results), Type::VOID, &inputs, self.at);
        let access = self.push(inst);
        self.function.order.extend(results);
        access
    }

    /// A shuffle that takes one member of the structures which its sources have loaded.
    pub fn load_member(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let plain = &shuffle.sources[..];
        let ways = Some(plain.len() as u32).filter(|ways| (2..=MAX_WAYS).contains(ways) && !self.is_wide(ty))?;
        let is_plain = |&load: &Value| self.function.insts[load].op == Op::Load && !self.function.insts[load].volatile;
        let member = shuffle.picks[0].filter(|&first| first < ways && plain.iter().all(is_plain))?;
        let first = self.function.insts[plain[0]];
        let start = Span::of(self.function, &first);
        let is_next = |(index, &load): (i64, &Value)| {
            let span = Span::of(self.function, &self.function.insts[load]);
            span.base == start.base && span.start.wrapping_sub(start.start) == index * start.size
        };
        if !shuffle.follows(|lane| member + ways * lane) || !(0..).zip(plain).all(is_next) {
            return None;
        }
        let recent = self.strides.loads.iter().rev().take(RECENT_LOADS).filter(|each| each.block == self.block);
        let members = match recent.clone().find(|each| each.plain[..] == *plain) {
            Some(known) => known.members.clone(),
            None => {
                let harmless: Values = recent.map(|each| each.access).collect();
                let row = self.interleaved_row("load", ways, ty).filter(|_| self.are_current(plain, &harmless))?;
                let members: Values = (0..ways).map(|_| self.new_value(Op::Result, integer_lanes(ty))).collect();
                let access = self.push_interleaved(row, &[first.args[0]], &members);
                let known = Structures { block: self.block, plain: plain.into(), access, members: members.clone() };
                self.strides.loads.push(known);
                members
            }
        };
        Some(self.bitcast(members[member as usize], ty))
    }

    /// Whether the block has some loads, and after them no effect but the `harmless` ones.
    fn are_current(&self, loads: &[Value], harmless: &[Value]) -> bool {
        let start = self.function.blocks[self.block].insts.start as usize;
        let recent = self.function.order[start..].iter().rev().take(WINDOW);
        let keeps_memory = |&&value: &&Value| {
            let inst = &self.function.insts[value];
            !inst.op.has_effect() && !inst.volatile || harmless.contains(&value)
        };
        recent.take_while(keeps_memory).filter(|value| loads.contains(value)).nth(loads.len() - 1).is_some()
    }

    /// Stores a vector that has the lanes of some others in turn. Says whether it did.
    pub fn store_members(&mut self, store: &Inst) -> bool {
        let [value, address, _] = store.args;
        let Some((_, lanes)) = self.strides.built.take_if(|built| built.0 == value && !store.volatile) else {
            return false;
        };
        let element = self.function.ty(value).element();
        for ways in (2..=MAX_WAYS).filter(|&ways| (lanes.len() as u32).is_multiple_of(ways)) {
            let ty = element.with_lanes(Some(lanes.len() as u32 / ways));
            let Some((chunk, row)) = self.chunk(ty).zip(self.interleaved_row("store", ways, ty)) else { continue };
            let member = |first: usize| self.as_whole(chunk, lanes[first..].iter().copied().step_by(ways as usize));
            if let Some(mut arguments) = (0..ways as usize).map(member).collect::<Option<Values>>() {
                arguments.push(address);
                self.push_interleaved(row, &arguments, &[]);
                return true;
            }
        }
        false
    }

    /// The vector that starts with these lanes, if there is one or they are one constant.
    fn as_whole(&mut self, ty: Type, mut lanes: impl Iterator<Item = Value> + Clone) -> Option<Value> {
        let first = self.function.insts[lanes.clone().next()?];
        if let Some(number) = first.as_const() {
            let is_splat = lanes.all(|lane| self.function.as_const(lane) == Some(number));
            return is_splat.then(|| self.constant(ty, number));
        }
        let is_in_place = |(index, lane): (u32, Value)| {
            let inst = &self.function.insts[lane];
            inst.op == Op::Extractelement && inst.args[0] == first.args[0] && self.known_lane(inst) == Some(index)
        };
        ((0..).zip(lanes).all(is_in_place) && self.function.ty(first.args[0]) == ty).then_some(first.args[0])
    }

    /// Takes each fourth lane, by taking each second one twice.
    pub fn unzip_twice(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let ints = integer_lanes(ty);
        let member = shuffle.picks[0].filter(|&first| first < 4 && shuffle.sources.len() <= 4)?;
        let [inner, outer] = [member % 2, member / 2].map(|odd| [Op::UnzipEven, Op::UnzipOdd][odd as usize]);
        let is_one_look_up = shuffle.sources.len() == 1 && self.has(Op::PickBytes, Type::V16I8);
        if is_one_look_up
            || !shuffle.follows(|lane| member + 4 * lane)
            || !self.has(inner, ints)
            || !self.has(outer, ints)
        {
            return None;
        }
        let sources: Values = shuffle.sources.iter().map(|&source| self.bitcast(source, ints)).collect();
        let halves: Values = sources.chunks(2).map(|pair| self.binary(inner, pair[0], pair[pair.len() - 1])).collect();
        let lanes = self.binary(outer, halves[0], halves[halves.len() - 1]);
        Some(self.bitcast(lanes, ty))
    }

    /// Takes a lane of each of four vectors in turn, by interleaving twice.
    pub fn zip_twice(&mut self, ty: Type, shuffle: &Shuffle) -> Option<Value> {
        let [a, b, c, d] = shuffle.sources[..] else { return None };
        let start = shuffle.picks[0].filter(|&start| start < shuffle.reach)?;
        let quarter = Some(shuffle.reach / 4).filter(|&quarter| quarter != 0 && start.is_multiple_of(quarter))?;
        let [inner, outer] =
            [start / quarter / 2, start / quarter % 2].map(|high| [Op::ZipLow, Op::ZipHigh][high as usize]);
        let fits = shuffle.follows(|lane| lane % 4 * shuffle.reach + start + lane / 4);
        if !fits || !self.has(inner, ty) || !self.has(outer, ty) {
            return None;
        }
        let first = self.binary(inner, a, c);
        let second = self.binary(inner, b, d);
        Some(self.binary(outer, first, second))
    }

    /// The legal vector in which to move the lanes of a long one that is held lane by lane.
    fn chunk_for_odd(&self, ty: Type, access: &Inst) -> Option<Type> {
        let is_long = ty.lanes()? >= MIN_ODD_LANES && ty.bytes() > VECTOR_BYTES / 2 && self.chunk(ty).is_none();
        let chunk = ty.element().with_lanes(Some(VECTOR_BITS / ty.element_bits().min(VECTOR_BITS / 2)));
        (is_long && self.is_legal(chunk) && self.allows_misalignment() && !access.volatile).then_some(chunk)
    }

    /// Loads such a vector by whole ones, of which the last overlaps the one before.
    pub fn load_odd_vector(&mut self, load: &Inst) -> Option<Value> {
        let chunk = self.chunk_for_odd(load.ty, load)?;
        let size = load.ty.bytes();
        let base = load.args[0];
        let last = if size > VECTOR_BYTES {
            let end = self.load_part(load, base, Access { ty: chunk, offset: size - VECTOR_BYTES });
            self.slide(end, end, VECTOR_BYTES - size % VECTOR_BYTES)?
        } else if self.is_legal(Type::I64) && self.byte_order() == ByteOrder::Little {
            let [low, end] = [0, size - 8].map(|offset| self.load_part(load, base, Access { ty: Type::I64, offset }));
            let high = self.with_constant(Op::Lshr, end, 8 * (VECTOR_BYTES - size));
            let words = self.vector(Type::V2I64, &[low, high]);
            self.bitcast(words, chunk)
        } else {
            return None;
        };
        let mut lanes = Values::new();
        for index in 0..size / VECTOR_BYTES {
            let part = self.load_part(load, base, Access { ty: chunk, offset: index * VECTOR_BYTES });
            lanes.extend(self.lanes(part));
        }
        lanes.extend(self.lanes(last));
        Some(self.whole(load.ty, &lanes[..load.ty.lanes()? as usize]))
    }

    /// Stores such a vector by ever shorter ones. Says whether it did.
    pub fn store_odd_vector(&mut self, store: &Inst) -> bool {
        let [value, address, _] = store.args;
        let Some(chunk) = self.chunk_for_odd(self.function.ty(value), store) else { return false };
        let lanes = self.lanes(value);
        let mut done = 0;
        while done < lanes.len() {
            let count = (1 << (lanes.len() - done).ilog2()).min(chunk.lanes().unwrap_or(1) as usize);
            let ty = chunk.with_lanes(Some(count as u32));
            let part = if count == 1 { lanes[done] } else { self.vector(ty, &lanes[done..][..count]) };
            self.store_part(store, part, address, done as u32 * chunk.element().bytes());
            done += count;
        }
        true
    }
}
