//! Islands: runs of values among the instructions, within the short reach of the loads that want them.
//!
//! An island lies as late as its most urgent load allows, so that many loads share its entries. The last dead end
//! before that is best. Where there is none, a jump leads round it.
//!
//! Islands lengthen the branches across them, which may move a load away from its entry. So each placing leaves a
//! margin, and one that turns out too tight is done again with the sizes that it has led to.

use super::error::Error;
use super::expand::{branch_target, show};
use super::state::{Event, Layout, Reach};
use crate::id::List;
use crate::stream::{Alignment, Entry, EntryId, Item, Literal, Origin, Stream};
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::instruction::OperandKind;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand};
use tablesmith_isa::template::Opcode;

/// Each placing keeps one more of so many parts of a load's reach as its margin.
const PARTS_OF_REACH: i64 = 64;
/// By then half of the reach is margin. Only a run that no island may interrupt can need more.
const MAX_PLACINGS: i64 = PARTS_OF_REACH / 2;

/// Turns an instruction that stands for a value in a pool into the load of that.
pub(super) fn pool(stream: &mut Stream, id: EntryId, load: Opcode, entry: (Opcode, List)) {
    let start = stream.operands.len();
    stream.operands.extend_from_within(entry.1.start as usize..entry.1.end as usize - 1);
    stream.operands.push(Operand::Label(Label(0), 0));
    stream.entries[id].item = Item::Load(stream.literals.len() as u32);
    stream.literals.push(Literal { load: (load, List::new(start, stream.operands.len())), entry });
}

fn range_of(machine: &Machine<'static>, opcode: Opcode) -> &'static Immediate<'static> {
    let mut kinds = machine.instruction(opcode).operands.iter().map(|info| info.kind);
    kinds
        .find_map(|kind| if let OperandKind::Label(range) = kind { Some(range) } else { None })
        .expect("it has a label")
}

/// The bytes to a multiple of which an instruction's address is rounded down, before its distance is added.
fn page_of(machine: &Machine<'_>, opcode: Opcode) -> u32 {
    1 << machine.instruction(opcode).label_page_bits().unwrap_or(0)
}

/// A place where an island may lie. Its offset, as a load's, is that without any islands.
struct Site {
    before: EntryId,
    offset: i64,
    is_dead_end: bool,
    /// How many loads come before it.
    loads: usize,
}

struct Load {
    literal: u32,
    origin: Origin,
    /// The greatest offset that its entry may have.
    limit: i64,
    /// What tells its entry from others.
    value: (Opcode, Operand),
    size: u32,
    /// The alignment of its entry.
    align: u32,
}

/// The entries for a run of loads.
struct Island<'l> {
    /// The first load of each, and its offset.
    entries: Vec<(&'l Load, u32)>,
    size: u32,
    align: u32,
    /// The greatest offset at which the first may lie.
    limit: i64,
}

impl<'l> Island<'l> {
    fn of(loads: &'l [Load]) -> Self {
        let mut island = Self { entries: Vec::new(), size: 0, align: 1, limit: i64::MAX };
        loads.iter().for_each(|load| island.add(load));
        island
    }

    fn entry_for(&self, load: &Load) -> Option<usize> {
        self.entries.iter().position(|entry| entry.0.value == load.value)
    }

    fn add(&mut self, load: &'l Load) {
        let offset = self.entry_for(load).map(|index| self.entries[index].1).unwrap_or_else(|| {
            let offset = self.size.next_multiple_of(load.align);
            self.entries.push((load, offset));
            self.size = offset + load.size;
            offset
        });
        self.align = self.align.max(load.align);
        self.limit = self.limit.min(load.limit - i64::from(offset));
    }
}

/// The best site for the island of the loads from `first` on, if any is near enough.
fn choose<'s>(sites: &'s [Site], loads: &[Load], first: usize, jump_size: u32) -> Option<&'s Site> {
    let mut island = Island::of(&[]);
    let mut taken = first;
    let mut best: Option<&Site> = None;
    for site in &sites[sites.partition_point(|site| site.loads <= first)..] {
        loads[taken..site.loads].iter().for_each(|load| island.add(load));
        taken = site.loads;
        if site.offset + i64::from(jump_size + island.align) > island.limit {
            break;
        } else if site.is_dead_end || best.is_none_or(|best| !best.is_dead_end) {
            best = Some(site);
        }
    }
    best
}

/// Makes the island for some loads, and gives those their labels.
fn build(machine: &Machine<'_>, stream: &mut Stream, site: &Site, loads: &[Load]) {
    let island = Island::of(loads);
    let align = |bytes| Item::Align(Alignment { bytes, most: u32::MAX, fill: None });
    let mut items = Vec::new();
    let shore = (!site.is_dead_end).then(|| stream.new_label());
    if let Some(shore) = shore {
        let operands = List::append(&mut stream.operands, [Operand::Label(shore, 0)]);
        items.push(Item::Instruction { opcode: machine.jump, operands, is_call: false });
    }
    items.push(align(island.align));
    let labels: Vec<_> = island.entries.iter().map(|_| stream.new_label()).collect();
    let mut end = 0;
    for (&(load, offset), &label) in island.entries.iter().zip(&labels) {
        items.extend((offset != end).then(|| align(load.align)));
        items.extend([Item::Label(label), Item::PoolEntry(load.literal)]);
        end = offset + load.size;
    }
    let step = machine.object.instruction_alignment;
    items.extend((island.align < step || !end.is_multiple_of(step)).then(|| align(step)));
    items.extend(shore.map(Item::Label));
    for load in loads {
        let label = labels[island.entry_for(load).expect("each load has been added")];
        let (_, operands) = stream.literals[load.literal as usize].load;
        stream.operands[operands.end as usize - 1] = Operand::Label(label, 0);
    }
    let origin = loads[loads.len() - 1].origin;
    let entries = List::append(&mut stream.entries, items.into_iter().map(|item| Entry { item, origin }));
    stream.islands.push((site.before, entries));
}

impl Layout {
    /// Appends an instruction whose size does not depend on the distance to its label.
    pub(super) fn add_reach(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        entry: EntryId,
        (opcode, operands): (Opcode, List),
    ) -> Result<(), Error> {
        let (index, label, _) = branch_target(stream, operands).expect("it has a label");
        stream.operands[index] = Operand::Label(label, range_of(machine, opcode).nearest_to_zero());
        self.note(Event::Instruction(opcode));
        self.reaches.push(Reach { mark: self.mark(), entry, opcode, label });
        self.add_fixed(machine, opcode, stream.operands(operands), stream.entries[entry].origin)
    }

    pub(super) fn add_pool_entry(
        &mut self,
        machine: &Machine<'static>,
        stream: &Stream,
        literal: u32,
        origin: Origin,
    ) -> Result<(), Error> {
        let (opcode, operands) = stream.literals[literal as usize].entry;
        let start = self.mark();
        self.add_fixed(machine, opcode, stream.operands(operands), origin)?;
        let bytes = &mut self.fixed.bytes[start.offset as usize..];
        if machine.instruction_order != machine.data_order {
            bytes.reverse();
        }
        self.literals.push((start, bytes.len() as u32));
        Ok(())
    }

    fn add_fixed(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[Operand],
        origin: Origin,
    ) -> Result<(), Error> {
        if !machine.encode(opcode, operands, &mut self.fixed) {
            return Err(Error::NoEncoding(origin, show(machine, opcode, operands)));
        }
        self.fixup_spans.resize(self.fixed.fixups.len(), self.spans.len() as u32);
        Ok(())
    }

    /// Says whether all reaches hold. If they do not, it places the islands anew, and counts that in `placings`.
    pub(super) fn settle_islands(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        placings: &mut i64,
    ) -> Result<bool, Error> {
        if stream.literals.is_empty() || *placings > 0 {
            let Some(miss) = self.reaches.iter().find(|reach| !self.is_reached(machine, reach)) else {
                for reach in self.reaches.iter().filter(|_| self.observer.is_some()) {
                    let distance = self.offset_of(reach.label).wrapping_sub(self.offset(reach.mark)) as i32;
                    self.note(Event::Branch(reach.opcode, distance.into()));
                }
                return Ok(true);
            };
            let Entry { item, origin } = stream.entries[miss.entry];
            if !matches!(item, Item::Load(_)) || *placings == MAX_PLACINGS {
                return Err(Error::OutOfReach(origin));
            }
        }
        *placings += 1;
        let (sites, loads) = self.survey(machine, stream, *placings);
        let jump_size = self.size_of(machine, machine.jump, &[Operand::Label(Label(0), 0)]) as u32;
        stream.islands.clear();
        let mut first = 0;
        while first < loads.len() {
            let site = choose(&sites, &loads, first, jump_size).ok_or(Error::OutOfReach(loads[first].origin))?;
            build(machine, stream, site, &loads[first..site.loads]);
            first = site.loads;
        }
        Ok(false)
    }

    fn is_reached(&self, machine: &Machine<'static>, reach: &Reach) -> bool {
        let from = self.offset(reach.mark) & !(page_of(machine, reach.opcode) - 1);
        range_of(machine, reach.opcode).accepts((self.offset_of(reach.label).wrapping_sub(from) as i32).into())
    }

    /// The sites and the loads of the latest walk, each in order.
    fn survey(&mut self, machine: &Machine<'static>, stream: &Stream, margin: i64) -> (Vec<Site>, Vec<Load>) {
        let mut sites = Vec::new();
        let mut loads = Vec::new();
        let mut in_islands = 0;
        let mut seen = (0, EntryId(0));
        // No island may lie within a bundle, an exact run or a shadow.
        let mut open_runs = 0;
        let mut shadow_end = 0;
        for index in 0..self.gaps.len() {
            let gap = self.gaps[index];
            for reach in seen.0..gap.reaches {
                loads.extend(self.load(machine, stream, self.reaches[reach], in_islands, margin));
            }
            let offset = i64::from(self.offset(gap.start)) - in_islands;
            for id in (seen.1.0..gap.before.0).map(EntryId) {
                match own_item(stream, id) {
                    Item::BundleStart | Item::ExactStart(_) => open_runs += 1,
                    Item::BundleEnd | Item::ExactEnd => open_runs -= 1,
                    Item::Shadow(bytes) => shadow_end = offset + i64::from(bytes),
                    _ => {}
                }
            }
            seen = (gap.reaches, gap.before);
            in_islands += i64::from(self.offset(gap.end) - self.offset(gap.start));
            let site = |is_dead_end| Site { before: gap.before, offset, is_dead_end, loads: loads.len() };
            match (gap.before.0 < stream.body().end).then(|| own_item(stream, gap.before)) {
                None => sites.push(site(false)),
                Some(_) if open_runs > 0 || offset < shadow_end => {}
                Some(Item::DeadEnd) => sites.push(site(true)),
                // A label or a rule that follows a call must stay at its return address.
                Some(
                    Item::Instruction { .. } | Item::Load(_) | Item::Replaced(_) | Item::Text(..) | Item::BundleStart,
                ) => {
                    sites.push(site(false));
                }
                Some(_) => {}
            }
        }
        (sites, loads)
    }

    /// What a reach asks of an island, if it loads from one. So many bytes of islands lie before it.
    fn load(
        &mut self,
        machine: &Machine<'static>,
        stream: &Stream,
        reach: Reach,
        in_islands: i64,
        margin: i64,
    ) -> Option<Load> {
        let Entry { item: Item::Load(literal), origin } = stream.entries[reach.entry] else { return None };
        let (opcode, operands) = stream.literals[literal as usize].entry;
        let operands = stream.operands(operands);
        let range = range_of(machine, reach.opcode);
        let page = page_of(machine, reach.opcode);
        let size = self.size_of(machine, opcode, operands) as u32;
        let from = i64::from(self.offset(reach.mark)) - in_islands - i64::from(page);
        let limit = from + range.max - range.max / PARTS_OF_REACH * margin;
        Some(Load {
            literal,
            origin,
            limit,
            value: (opcode, *operands.last()?),
            size,
            align: size.next_power_of_two().max(page),
        })
    }
}

/// One of the maker's entries. If layout has put something beside a mark, it is still that mark.
fn own_item(stream: &Stream, id: EntryId) -> Item {
    let item = stream.entries[id].item;
    let Item::Replaced(parts) = item else { return item };
    let is_mark = |item: &Item| matches!(item, Item::BundleStart | Item::BundleEnd | Item::ExactEnd);
    parts.ids().map(|part| own_item(stream, part)).find(is_mark).unwrap_or(item)
}
