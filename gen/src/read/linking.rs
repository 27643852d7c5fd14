//! What the linker does with each relocation, from all that a description says of it.

use super::language::{Records, nearest};
use super::object::data_size;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::meanings::{Expression, Meanings};
use crate::model::table::RelocationId;
use crate::records::Record;
use std::cell::Cell;
use std::collections::BTreeMap;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::language::DataRelocation;
use tablesmith_isa::linking::{Action, Fill, Linking, Number, Range, Rewrite, Rule, Slot, ThreadLocals, Update};
use tablesmith_isa::machine::ObjectFormat;
use tablesmith_isa::meaning::{Kind, Location, NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::relocation::{Bits, Origin, Patch, Relocation};

/// A formula shares its parts and a `Number` does not, so a few lines could otherwise make one of any size.
const MAX_PARTS: usize = 256;

/// What the rules of a target are read from.
pub(super) struct Rules<'m, 'a> {
    pub model: &'m Model<'a>,
    pub meanings: &'m Meanings<'a>,
    pub object: &'m ObjectFormat<'a>,
    pub data: &'a [DataRelocation<'a>],
}

impl<'a> Rules<'_, 'a> {
    pub fn linking(&self, records: &Records<'_, 'a>) -> Result<Linking<'a>> {
        let model = self.model;
        let record = nearest(records("Linking"), "Linking")?;
        let record = record.ok_or_else(|| model.target.fault("this target has no `Linking`"))?;
        let provided = |symbol: Record<'a>| {
            Ok((symbol.at("Name").text()?, symbol.at("Section").text()?, symbol.at("Offset").int()?))
        };
        let resolves = |place: Place<'a>| place.record()?.at("ElfType").within(0..=u32::MAX.into());
        let control_block = record.at("ControlBlock").within(0..=u16::MAX.into())?;
        let is_below = record.at("VariablesBelow").flag();
        Ok(Linking {
            page_size: record.at("PageSize").alignment()?.into(),
            image_base: image_base(record)?,
            thread_locals: if is_below { ThreadLocals::Below } else { ThreadLocals::After(control_block) },
            abi_flags: record.at("AbiFlags").within(0..=u32::MAX.into())?,
            resolves: record.at("Resolves").optional().map(resolves).transpose()?,
            stub: model.texts(record.at("Stub"))?,
            provided: model.each(records("ProvidedSymbol"), provided)?,
            rules: self.rules()?,
        })
    }

    /// Several records may have one ELF type. The description's own speaks for it, and then one with `Fills`.
    fn rules(&self) -> Result<&'a [Rule<'a>]> {
        let relocations = &self.model.relocations;
        let mut ids: Vec<_> = relocations.ids().collect();
        ids.sort_by_key(|&id| {
            let record = relocations.record(id);
            std::cmp::Reverse((record.layer(), record.at("Fills").optional().is_some()))
        });
        let mut rules = BTreeMap::new();
        for id in ids {
            let elf_type = relocations[id].elf_type;
            if let Some(action) = self.action(id)? {
                rules.entry(elf_type).or_insert(Rule(elf_type, action));
            }
        }
        Ok(self.model.arena.alloc_slice_fill_iter(rules.into_values()))
    }

    fn action(&self, id: RelocationId) -> Result<Option<Action<'a>>> {
        let arena = self.model.arena;
        let record = self.model.relocations.record(id);
        Ok(if record.is_a("Hint") {
            Some(Action::Nothing)
        } else if record.is_a("CodePadding") {
            Some(Action::Align)
        } else if record.is_a("Rewritten") {
            Some(Action::Rewrite(arena.alloc(self.rewrite(record, self.model.relocations[id])?)))
        } else {
            self.fill(id)?.map(|fill| Action::Fill(arena.alloc(fill)))
        })
    }

    fn rewrite(&self, record: Record<'a>, relocation: &Relocation<'_>) -> Result<Rewrite<'a>> {
        let place = record.at("Replaced");
        let digits: Vec<_> = place.text()?.chars().filter(|&digit| digit != ' ').collect();
        let byte = |pair: &[char]| match *pair {
            ['.', '.'] => Some(None),
            [high, low] => Some(Some((high.to_digit(16)? << 4 | low.to_digit(16)?) as u8)),
            _ => None,
        };
        let replaced = digits.chunks(2).map(byte).collect::<Option<Vec<_>>>();
        let replaced = replaced.ok_or_else(|| place.fault("a byte is two hexadecimal digits, or `..`"))?;
        let from_end = relocation.patch.filter(|_| relocation.origin == Origin::InstructionEnd);
        Ok(Rewrite {
            lines: self.model.texts(record.at("Becomes"))?,
            replaced: self.model.arena.alloc_slice_copy(&replaced),
            before: record.at("Before").within(0..=u8::MAX.into())?,
            bias: from_end.map_or(0, |patch| i64::from(patch.size)).wrapping_sub(relocation.bias),
        })
    }

    /// The relocation of this type as the description uses it for data.
    fn as_data(&self, elf_type: u32) -> Option<&'a Relocation<'a>> {
        let object = self.object;
        let of_target =
            [object.absolute_16, Some(object.absolute_32), object.absolute_64, object.relative_32, object.relative_64];
        let mut all = of_target.into_iter().flatten().chain(self.data.iter().map(|data| data.relocation));
        all.find(|each| each.elf_type == elf_type)
    }

    /// The bits of data or of a label that some relocation fills in, whose field this one serves too.
    fn patch_of_kin(&self, elf_type: u32) -> Option<Patch<'a>> {
        let all = self.model.relocations.as_slice();
        let family = |head: &&'a Relocation<'a>| std::iter::once(*head).chain(head.kin.iter().copied());
        let patch_of = |member: &Relocation<'a>| {
            let same = all.iter().copied().filter(|each| each.elf_type == member.elf_type && each.bias == 0);
            self.as_data(member.elf_type).into_iter().chain(same).find_map(|each| each.patch)
        };
        let is_among = |head: &&&'a Relocation<'a>| family(head).any(|member| member.elf_type == elf_type);
        all.iter().filter(|head| !head.kin.is_empty()).filter(is_among).flat_map(family).find_map(patch_of)
    }

    /// The bits of the data that it changes in place, if it does, and how.
    fn data_change(&self, record: Record<'a>, elf_type: u32) -> Result<Option<(u8, Update)>> {
        if record.is_a("SetsData") {
            let update = match (record.is_a("AddsToData"), record.is_a("TakesFromData")) {
                (true, _) => Update::Add,
                (_, true) => Update::Subtract,
                _ => Update::Set,
            };
            return Ok(Some((record.at("DataWidth").within(0..=64)?, update)));
        }
        let mut halves = self.object.differences.iter().flat_map(|pair| {
            [(pair.add, 8 * pair.size, Update::Add), (pair.subtract, 8 * pair.size, Update::Subtract)]
        });
        Ok(halves.find(|half| half.0.elf_type == elf_type).map(|(_, width, update)| (width, update)))
    }

    fn fill(&self, id: RelocationId) -> Result<Option<Fill<'a>>> {
        let arena = self.model.arena;
        let record = self.model.relocations.record(id);
        let relocation = self.model.relocations[id];
        let change = self.data_change(record, relocation.elf_type)?;
        let Some((refers, number)) = self.numbers(id, change.is_some()) else { return Ok(None) };
        let stated = |class: &str, field| record.is_a(class).then(|| record.at(field));
        let patch = match change {
            Some((0, _)) => None,
            Some((width, _)) => Some(Patch {
                size: width.div_ceil(8),
                order: self.model.data_order,
                fixed: 0,
                bits: arena.alloc([Bits(0, width, 0)]),
            }),
            None => relocation.patch.or_else(|| self.as_data(relocation.elf_type)?.patch),
        };
        let is_data = change.is_some() || self.as_data(relocation.elf_type).is_some();
        let order = if is_data { self.model.data_order } else { self.model.instruction_order };
        let slots = match stated("Placed", "Slots") {
            Some(place) => self.model.each(place.records()?, |slot| self.slot(slot, order))?,
            None => {
                let patch = patch.or_else(|| self.patch_of_kin(relocation.elf_type).filter(|_| change.is_none()));
                arena.alloc_slice_copy(patch.map(|patch| Slot { patch, ..Slot::PLAIN }).as_slice())
            }
        };
        let range = if record.is_a("Truncated") || change.is_some() {
            Range::Any
        } else if record.is_a("FitsUnsigned") {
            Range::Unsigned
        } else if record.is_a("FitsSigned") || number.count(|part| *part == Number::Place) > 0 {
            Range::Signed
        } else {
            Range::Either
        };
        let first_words = stated("EntryStarts", "FirstWords").map(Place::ints).transpose()?;
        Ok(Some(Fill {
            refers,
            number,
            slots,
            is_leb128: change.is_some_and(|change| change.0 == 0),
            range,
            update: change.map_or(Update::Set, |change| change.1),
            multiple: stated("MultipleOf", "Multiple").map_or(Ok(1), Place::alignment)?,
            has_partner: record.is_a("Partnered"),
            if_absent: stated("IfAbsent", "WhenAbsent").map(Place::int).transpose()?,
            first_words: arena.alloc_slice_copy(&first_words.unwrap_or_default()),
        }))
    }

    fn slot(&self, record: Record<'a>, order: ByteOrder) -> Result<Slot<'a>> {
        let size = data_size(record.at("Width"))?;
        let mut mask = record.at("Mask").int()? as u64;
        if mask == 0 || mask.unbounded_shr(8 * u32::from(size)) != 0 {
            return Err(record.at("Mask").fault(format!("a mask has some of the {} bits of its word", 8 * size)));
        }
        let mut from: u8 = record.at("Low").within(0..=(u64::BITS - mask.count_ones()).into())?;
        let mut runs = Vec::new();
        while mask != 0 {
            let to = mask.trailing_zeros();
            let run = Bits(from, (mask >> to).trailing_ones() as u8, to as u8);
            mask &= !run.place(-1);
            from += run.1;
            runs.push(run);
        }
        Ok(Slot {
            offset: record.at("Offset").within(0..=u8::MAX.into())?,
            patch: Patch { size, order, fixed: 0, bits: self.model.arena.alloc_slice_copy(&runs) },
            bias: record.at("Bias").int()?,
            test: (record.at("TestMask").int()? as u64, record.at("Tested").int()? as u64),
        })
    }

    /// What it refers to, and the number that it makes of that, if the description says so and a linker can know.
    fn numbers(&self, id: RelocationId, changes_data: bool) -> Option<(Number<'a>, Number<'a>)> {
        let relocation = self.model.relocations[id];
        let Some(relocated) = self.meanings.relocations.get(id.0)? else {
            // A modifier may ask for anything, so only its use for data says what it is.
            let is_plain = relocation.patch.is_some() && relocation.modifier.is_none() && !relocation.is_thread_local;
            let origin = match self.as_data(relocation.elf_type) {
                _ if changes_data => Origin::Zero,
                Some(data) if !data.is_thread_local => data.origin,
                _ => is_plain.then_some(relocation.origin)?,
            };
            return Some((Number::Symbol, self.counted_from(origin)));
        };
        let convert = |expression| {
            Conversion { rules: self, relocation, expression, parts: Cell::new(0) }.number(expression.value)
        };
        let refers = convert(&relocated.refers)?;
        let number = match relocation.patch {
            Some(_) => self.counted_from(relocation.origin),
            None => convert(&relocated.fills)?,
        };
        // A relocation has one entry, which holds something of the symbol itself.
        let entries = |number: &Number<'a>| number.count(|part| matches!(part, Number::Entry(_)));
        let is_possible =
            entries(&refers) + entries(&number) <= 1 && (entries(&number) == 0 || refers == Number::Symbol);
        is_possible.then_some((refers, number))
    }

    fn counted_from(&self, origin: Origin) -> Number<'a> {
        let bits = self.model.pointer.bits() as u8;
        let apply = |op, a, b| Number::Apply(op, bits, self.model.arena.alloc([a, b]));
        match origin {
            Origin::Zero => Number::Symbol,
            Origin::Place | Origin::InstructionEnd => apply(Op::Sub, Number::Symbol, Number::Place),
            Origin::Ahead(bytes) => {
                apply(Op::Sub, self.counted_from(Origin::Place), Number::Constant(bits, bytes.into()))
            }
            Origin::Page(low) => {
                let page = |address| apply(Op::And, address, Number::Constant(bits, -1 << low));
                apply(Op::Sub, page(Number::Symbol), page(Number::Place))
            }
        }
    }
}

/// From a relocation's meaning to what the linker evaluates.
struct Conversion<'c, 'a> {
    rules: &'c Rules<'c, 'a>,
    relocation: &'a Relocation<'a>,
    expression: &'c Expression,
    parts: Cell<usize>,
}

impl<'a> Conversion<'_, 'a> {
    fn number(&self, id: NodeId) -> Option<Number<'a>> {
        if self.parts.replace(self.parts.get() + 1) > MAX_PARTS {
            return None;
        }
        let arena = self.rules.model.arena;
        let address_bits = self.rules.model.pointer.bits() as u8;
        let formula = &self.expression.meaning.formula;
        let node = &formula[id];
        let bits = node.bits() as u8;
        let operands = node.operands().iter().map(|&operand| self.number(operand)).collect::<Option<Vec<_>>>()?;
        Some(match (node.kind, &operands[..]) {
            (Kind::Constant(_), _) => Number::Constant(bits, formula.as_constant(id)?.signed().try_into().ok()?),
            (Kind::Input(index), _) => {
                let leaf = self.leaf(self.expression.meaning.sources[index as usize])?;
                match bits.cmp(&address_bits) {
                    std::cmp::Ordering::Less => Number::Slice(arena.alloc(leaf), 0, bits),
                    std::cmp::Ordering::Equal => leaf,
                    std::cmp::Ordering::Greater => Number::Apply(Op::Zext, bits, arena.alloc([leaf])),
                }
            }
            // A symbol has 64 bits to a meaning, which then takes those of an address.
            (Kind::Slice(0), [Number::Apply(Op::Zext, _, [Number::Symbol])]) if bits == address_bits => Number::Symbol,
            (Kind::Slice(low), &[whole]) => Number::Slice(arena.alloc(whole), low, bits),
            (Kind::Join, &[high, low]) => Number::Join(arena.alloc(high), arena.alloc(low)),
            (Kind::Int(op), _) if operands.len() <= Number::MAX_OPERANDS => {
                Number::Apply(op, bits, arena.alloc_slice_copy(&operands))
            }
            _ => return None,
        })
    }

    fn leaf(&self, source: Source) -> Option<Number<'a>> {
        let is_from_end = self.relocation.origin == Origin::InstructionEnd;
        let named = |state| self.rules.meanings.states.record(state).at("AddressOf").text().ok();
        match source {
            Source::Read(Location::Operand(_)) => Some(Number::Symbol),
            // The addend makes up for the distance from the place to the end.
            Source::Read(Location::Counter) => (!is_from_end).then_some(Number::Place),
            Source::Next => is_from_end.then_some(Number::Place),
            Source::Entry(held) => Some(Number::Entry(self.rules.model.arena.alloc(self.number(held)?))),
            Source::Read(Location::State(state)) if let Some(name) = named(state) => Some(Number::Named(name)),
            Source::Read(_) | Source::Memory { .. } => self.relocation.is_thread_local.then_some(Number::ThreadPointer),
            Source::Undefined => None,
        }
    }
}

fn image_base(linking: Record<'_>) -> Result<u64> {
    let base = linking.at("ImageBase").int()?.cast_unsigned();
    match base.is_multiple_of(linking.at("PageSize").alignment()?.into()) {
        true => Ok(base),
        false => Err(linking.at("ImageBase").fault("`ImageBase` must be a multiple of `PageSize`")),
    }
}
