//! Sorts all encodings into tables, by the bits that decide between them.

use super::question;
use super::ways::{self, Cube, Standing, Units, User, WINDOW, Way};
use crate::report::diagram::{ones, runs};
use std::collections::BTreeSet;
use tablesmith_isa::bundle::Bundling;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::reverse::{Decoder, Found};

/// A cell lists so many names rather than lead to a table that would show no free value.
const FEW_NAMES: usize = 8;
/// A cell that so few bits lead to has much room, which a table shows even if it has only one name.
const MAJOR_BITS: u32 = 8;
/// Bounds the page. The largest built-in target has far fewer.
const MAX_TABLES: usize = 4096;
/// The decoder is given so many fillings of a way's open bits to find its instruction in a cell.
const PROBES: usize = 512;
/// Or so many, once the cell is known to be used.
const LATER_PROBES: usize = 128;

/// What the bits of a first table are those of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Instructions,
    /// The words of a bundle that hold two halves.
    Pairs,
    /// The halves of one group, in the low so many bits.
    Halves {
        group: usize,
        bits: u32,
    },
}

#[derive(Clone, PartialEq)]
pub(super) enum Cell {
    /// No encoding has these bits.
    Free,
    /// Only instructions that the description lacks may have them.
    Opaque,
    /// They fit the fields of these, but no operands were found that give them.
    Unreached(BTreeSet<User>),
    Used {
        users: BTreeSet<User>,
        /// Some values of the further bits are free.
        has_room: bool,
    },
    /// The index of the table that goes on.
    Table(usize),
}

pub(super) struct Table {
    pub space: Space,
    /// The table and the cell that lead to it.
    pub parent: Option<(usize, usize)>,
    pub given: Cube,
    pub asked: u128,
    /// The bytes of its shortest instruction.
    pub size: u32,
    /// One for each value of the asked bits.
    pub cells: Vec<Cell>,
    /// Those of all its cells, and of the tables that they lead to.
    pub users: BTreeSet<User>,
}

/// The asked bits, as a cell's number has them.
pub(super) fn answer(asked: u128, number: usize) -> Cube {
    let mut digits = number as u128;
    let mut value = 0;
    for (lowest, length) in runs(asked).into_iter().rev() {
        value |= (digits & ones(0, length)) << lowest;
        digits >>= length;
    }
    Cube::new(asked, value)
}

/// Each table comes after the one that leads to it. `names` has a name for each opcode.
pub(super) fn tables(machine: &Machine<'_>, names: &[String]) -> Vec<Table> {
    let mut mapper = Mapper {
        units: Units::of(machine),
        names,
        decoder: Decoder::new(machine),
        space: Space::Instructions,
        root: Cube::default(),
        tables: Vec::new(),
    };
    let ways = ways::all(machine);
    match machine.language.bundling {
        Some(bundling) => mapper.add_bundles(bundling, ways),
        None => mapper.add_space(Space::Instructions, Cube::default(), &ways),
    }
    mapper.tables
}

struct Mapper<'m, 'a> {
    units: Units,
    names: &'m [String],
    decoder: Decoder<'a>,
    space: Space,
    /// What all of that space has.
    root: Cube,
    tables: Vec<Table>,
}

fn within<'w>(ways: &[&'w Way], cube: Cube) -> Vec<&'w Way> {
    ways.iter().copied().filter(|way| way.cube.meets(cube)).collect()
}

/// Whether some ways leave no value of the bits that are not given.
fn fill(ways: &[&Way], given: Cube) -> bool {
    let open = |way: &&Way| way.cube.mask & !given.mask;
    let Some(fewest) = ways.iter().map(open).min_by_key(|bits| bits.count_ones()) else { return false };
    let share: f64 = ways.iter().map(|way| 0.5_f64.powi(open(way).count_ones() as i32)).sum();
    let bit = fewest & fewest.wrapping_neg();
    let half = |value| Cube::new(bit, value);
    fewest == 0 || share >= 1.0 && [half(0), half(bit)].iter().all(|&half| fill(&within(ways, half), given.with(half)))
}

impl Mapper<'_, '_> {
    /// Halves have words of their own, which are never written. Any other word is taken as the last of its bundle.
    fn add_bundles(&mut self, bundling: &Bundling<'_>, ways: Vec<Way>) {
        let word = self.units.around(0);
        let mut groups = Vec::new();
        for &(bits, group) in bundling.pairings.iter().flat_map(|pairing| &pairing.halves) {
            groups.push(Cube::new(word & !u128::from(bits.extract(u64::MAX)), group));
        }
        let of_halves = groups.clone();
        groups.sort_by_key(|group| (group.value, group.mask));
        groups.dedup();
        let number = |half: usize| groups.iter().take_while(|&&group| group != of_halves[half]).count();
        let mut pairs = Vec::new();
        for (index, pairing) in bundling.pairings.iter().enumerate() {
            let user = User::Pair(number(2 * index), number(2 * index + 1));
            pairs.push(Way::new(user, Standing::Written, Cube::new(pairing.mask, pairing.value), self.units.size));
        }
        let last = Cube::new(bundling.place_bits, bundling.last);
        let (halves, others): (Vec<_>, Vec<_>) =
            ways.into_iter().partition(|way| groups.iter().any(|group| group.contains(way.cube)));
        let placed = others.into_iter().map(|way| Way { cube: way.cube.with(last), ..way });
        self.add_space(Space::Instructions, last, &placed.chain(pairs.iter().copied()).collect::<Vec<_>>());
        // Pairs that have a place of their own are not in that table.
        let place = pairs.first().map(|pair| Cube::new(pair.cube.mask & last.mask, pair.cube.value));
        if let Some(place) = place.filter(|place| !place.meets(last)) {
            self.add_space(Space::Pairs, place, &pairs);
        }
        for (group, &cube) in groups.iter().enumerate() {
            self.add_space(Space::Halves { group, bits: (word & !cube.mask).count_ones() }, cube, &halves);
        }
    }

    fn add_space(&mut self, space: Space, given: Cube, ways: &[Way]) {
        self.space = space;
        self.root = given;
        let ways = within(&ways.iter().collect::<Vec<_>>(), given);
        let open = still_open(&ways, given);
        let asked = question::telling(self.units, &open).or_else(|| question::shared(self.units, &open));
        self.add_table(None, given, asked.unwrap_or(0), &ways);
    }

    fn add_table(&mut self, parent: Option<(usize, usize)>, given: Cube, asked: u128, ways: &[&Way]) -> usize {
        let index = self.tables.len();
        let size = ways.iter().map(|way| way.size).min().unwrap_or(self.units.size);
        let space = self.space;
        self.tables.push(Table { space, parent, given, asked, size, cells: Vec::new(), users: BTreeSet::new() });
        for number in 0..1 << asked.count_ones() {
            let own = answer(asked, number);
            let cell = self.cell((index, number), given.with(own), &within(ways, own));
            let users = match &cell {
                Cell::Used { users, .. } => users.clone(),
                Cell::Table(inner) => self.tables[*inner].users.clone(),
                _ => BTreeSet::new(),
            };
            self.tables[index].users.extend(users);
            self.tables[index].cells.push(cell);
        }
        index
    }

    fn cell(&mut self, place: (usize, usize), given: Cube, ways: &[&Way]) -> Cell {
        if ways.is_empty() {
            return Cell::Free;
        }
        let has_room = !fill(ways, given);
        if let Some(asked) = self.further_bits(given, ways, has_room) {
            return Cell::Table(self.add_table(Some(place), given, asked, ways));
        }
        let mut users = BTreeSet::new();
        for way in described(ways) {
            match way.standing {
                Standing::Decoded => self.probe(way, given, &mut users),
                _ => _ = users.insert(way.user),
            }
        }
        match () {
            _ if !users.is_empty() => Cell::Used { users, has_room },
            _ if ways.iter().any(|way| way.standing == Standing::Opaque) => Cell::Opaque,
            _ => Cell::Unreached(ways.iter().map(|way| way.user).collect()),
        }
    }

    fn names_of(&self, ways: &[&Way]) -> BTreeSet<Result<&str, User>> {
        let name = |way: &Way| match way.user {
            User::Instruction(opcode) => Ok(&*self.names[usize::from(opcode.0)]),
            other => Err(other),
        };
        described(ways).map(name).collect()
    }

    /// The bits of a table for a cell, if one would say more than a list of names.
    fn further_bits(&self, given: Cube, ways: &[&Way], has_room: bool) -> Option<u128> {
        let names = self.names_of(ways);
        let is_few = names.len() <= FEW_NAMES;
        let takes_all = |way: &Way| way.cube.contains(given) && (is_few || way.user == User::Prefix);
        let shows_room = has_room && (given.mask & !self.root.mask).count_ones() <= MAJOR_BITS;
        if described(ways).any(takes_all) || names.len() <= 1 && !shows_room || self.tables.len() >= MAX_TABLES {
            return None;
        }
        let open = still_open(ways, given);
        let asked = question::telling(self.units, &open)
            .or_else(|| question::shared(self.units, &open).filter(|_| shows_room))?;
        let has_all_names = |number| self.names_of(&within(ways, answer(asked, number))) == names;
        (shows_room || !is_few || !(0..1 << asked.count_ones()).all(has_all_names)).then_some(asked)
    }

    /// Adds what the decoder reads in bytes that have the bits of a way and of a cell, until that is the way's own.
    fn probe(&mut self, way: &Way, given: Cube, users: &mut BTreeSet<User>) {
        let mut bytes = [0; 2 * WINDOW as usize];
        let probes = fillings().flat_map(|filling| way.wholes.map(|whole| (filling, whole)));
        for (count, (filling, (whole, skipped))) in probes.take(PROBES).enumerate() {
            if users.contains(&way.user) || !users.is_empty() && count >= LATER_PROBES {
                return;
            }
            let fixed = given.behind(skipped).with(whole);
            bytes[..WINDOW as usize].copy_from_slice(&self.units.bytes(filling & !fixed.mask | fixed.value));
            let mut found = (0..=skipped as usize).map(|start| self.decoder.decode(&bytes[start..]));
            if let Some(Found::Instruction(decoded)) = found.find(|found| !matches!(found, Found::Prefix(_))) {
                users.insert(User::Instruction(decoded.opcode));
            }
        }
    }
}

fn described<'w>(ways: &[&'w Way]) -> impl Iterator<Item = &'w Way> {
    ways.iter().copied().filter(|way| way.standing != Standing::Opaque)
}

/// What each way fixes beyond the given bits, if it fixes any.
fn still_open(ways: &[&Way], given: Cube) -> Vec<Cube> {
    let beyond = |way: &Way| Cube::new(way.cube.mask & !given.mask, way.cube.value);
    described(ways).map(beyond).filter(|cube| cube.mask != 0).collect()
}

/// Numbers for open bits. Special cases tend to have fields of zeros or of ones, so many have mostly those.
fn fillings() -> impl Iterator<Item = u128> {
    /// Any odd number with well-mixed bits would do.
    const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let mut state = MULTIPLIER;
    let mut next = move || {
        state = state.wrapping_mul(MULTIPLIER).wrapping_add(1);
        (state ^ state >> u64::BITS).wrapping_mul(MULTIPLIER)
    };
    let scattered = (0..).map(move |count| match count % 4 {
        0 => next() & next(),
        1 => next() | next(),
        _ => next(),
    });
    [0, u128::MAX].into_iter().chain(scattered)
}
