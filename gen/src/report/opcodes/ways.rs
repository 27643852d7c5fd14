//! The bits that each way through each encoding fixes, less any prefixes.
//!
//! A way leaves out the conditions on operands, so it has all the bytes that its instruction can be, and perhaps more.

use crate::report::diagram::ones;
use rustc_hash::FxHashSet;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Choice, Field, Need, Piece};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::template::Opcode;

/// What follows so many bytes of an instruction counts as open.
pub(super) const WINDOW: u32 = u128::BITS / 8;
/// Each optional piece doubles the ways. Past so many of one encoding, all after a choice counts as open.
const MAX_WAYS: usize = 512;

/// The starts of code that have some bits. The first unit is the lowest part of the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Cube {
    pub mask: u128,
    pub value: u128,
}

impl Cube {
    pub fn new(mask: impl Into<u128>, value: impl Into<u128>) -> Self {
        let mask = mask.into();
        Self { mask, value: value.into() & mask }
    }

    pub fn meets(self, other: Self) -> bool {
        (self.value ^ other.value) & self.mask & other.mask == 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.mask & !other.mask == 0 && self.meets(other)
    }

    /// Where both fix a bit, `other` has its way.
    pub fn with(self, other: Self) -> Self {
        Self { mask: self.mask | other.mask, value: self.value & !other.mask | other.value }
    }

    pub fn after(self, bytes: u32) -> Self {
        Self { mask: self.mask.unbounded_shr(8 * bytes), value: self.value.unbounded_shr(8 * bytes) }
    }

    pub fn behind(self, bytes: u32) -> Self {
        Self { mask: self.mask.unbounded_shl(8 * bytes), value: self.value.unbounded_shl(8 * bytes) }
    }
}

/// How code is cut into numbers.
#[derive(Clone, Copy)]
pub(super) struct Units {
    /// The bytes of each, which is the alignment of instructions.
    pub size: u32,
    pub order: ByteOrder,
}

impl Units {
    pub fn of(machine: &Machine<'_>) -> Self {
        Self { size: machine.object.instruction_alignment.clamp(1, u64::BITS / 8), order: machine.instruction_order }
    }

    /// The bits of the unit that has a bit.
    pub fn around(self, bit: u32) -> u128 {
        ones(bit - bit % (8 * self.size), 8 * self.size)
    }

    /// Turns bytes in the order of their addresses into those of a cube's number, or back.
    fn swap(self, mut bytes: [u8; WINDOW as usize]) -> [u8; WINDOW as usize] {
        if self.order == ByteOrder::Big {
            bytes.chunks_mut(self.size as usize).for_each(<[u8]>::reverse);
        }
        bytes
    }

    pub fn bytes(self, number: u128) -> [u8; WINDOW as usize] {
        self.swap(number.to_le_bytes())
    }

    /// The bits of a word that starts at a byte.
    pub fn place(self, word: u64, size: u8, at: u32) -> u128 {
        let mut own = [0; WINDOW as usize];
        self.order.merge(&mut own[..size.into()], word);
        u128::from_le_bytes(self.swap(u128::from_le_bytes(own).unbounded_shl(8 * at).to_le_bytes()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum User {
    Prefix,
    Instruction(Opcode),
    /// A word with two halves, by the numbers of their groups.
    Pair(usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// The decoder can say whether some bytes are its.
    Decoded,
    /// It is written, and never read.
    Written,
    /// It stands for instructions that the description lacks.
    Opaque,
}

#[derive(Clone, Copy)]
pub(super) struct Way {
    pub user: User,
    pub standing: Standing,
    /// From the first byte after its prefixes.
    pub cube: Cube,
    pub size: u32,
    /// The same with the fewest and with the most prefixes that it may have, each with the bytes of those.
    pub wholes: [(Cube, u32); 2],
}

impl Way {
    pub fn new(user: User, standing: Standing, cube: Cube, size: u32) -> Self {
        Self { user, standing, cube, size, wholes: [(cube, 0); 2] }
    }
}

/// A way that is being followed.
#[derive(Clone, Copy, Default)]
struct Path<'a> {
    cube: Cube,
    size: u32,
    is_borrowed: bool,
    /// The size and the fields of its first word.
    first: Option<(u32, &'a [Field<'a>])>,
}

impl Path<'_> {
    /// Its first word, if another follows.
    fn lead(&self) -> Option<(Cube, u32)> {
        let (size, _) = self.first.filter(|first| first.0 < self.size)?;
        Some((Cube::new(self.cube.mask & ones(0, 8 * size), self.cube.value), size))
    }

    /// Whether the operands give the same bits of both first words.
    fn starts_like(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.first, other.first) else { return false };
        own.0 == theirs.0 && !own.1.is_empty() && own.1.iter().map(|each| each.1).eq(theirs.1.iter().map(|each| each.1))
    }
}

/// The pieces that follow a choice.
struct Rest<'r, 'a> {
    pieces: &'a [Piece<'a>],
    outer: Option<&'r Rest<'r, 'a>>,
}

fn follow<'a>(units: Units, rest: &Rest<'_, 'a>, mut path: Path<'a>, room: usize, found: &mut Vec<Path<'a>>) {
    let mut open = 0;
    for (index, piece) in rest.pieces.iter().enumerate() {
        match *piece {
            Piece::Ignore(bits) => open |= bits,
            Piece::Relocate(relocation, _) => {
                let patched = relocation.patch.iter().flat_map(|patch| patch.bits.iter().map(|bits| bits.place(-1)));
                open |= patched.fold(relocation.patch.map_or(0, |patch| patch.fixed), |all, bits| all | bits);
            }
            Piece::Word(size, fixed, fields) => {
                let closed = !fields.iter().fold(std::mem::take(&mut open), |all, field| all | field.1.place(-1));
                let place = |word| units.place(word, size, path.size);
                path.cube = path.cube.with(Cube::new(place(closed), place(fixed)));
                path.first.get_or_insert((size.into(), fields));
                path.size += u32::from(size);
            }
            Piece::OneOf(_) if room == 0 => return found.push(Path { size: WINDOW, ..path }),
            Piece::OneOf(choices) => {
                let later = Rest { pieces: &rest.pieces[index + 1..], outer: rest.outer };
                for Choice(need, _, pieces) in choices {
                    let path = Path { is_borrowed: path.is_borrowed || *need == Need::Borrowed, ..path };
                    follow(units, &Rest { pieces, outer: Some(&later) }, path, room / choices.len(), found);
                }
                return;
            }
        }
    }
    match rest.outer {
        Some(outer) => follow(units, outer, path, room, found),
        None => found.push(path),
    }
}

/// A macro has no bits, those of a value in a pool are data, and a directive that is never read spells out any.
pub(super) fn takes_opcodes(machine: &Machine<'_>, opcode: Opcode) -> bool {
    let instruction = machine.instruction(opcode);
    let is_directive =
        !instruction.reading.decodes && instruction.syntax.iter().any(|syntax| syntax.1.starts_with('.'));
    !instruction.is_macro() && instruction.loaded_by.is_none() && !is_directive
}

fn paths<'a>(machine: &Machine<'a>, opcode: Opcode) -> Vec<Path<'a>> {
    let instruction = machine.instruction(opcode);
    let mut found = Vec::new();
    if takes_opcodes(machine, opcode) {
        for &pieces in [instruction.encoding].iter().chain(instruction.reading.other_encodings) {
            follow(Units::of(machine), &Rest { pieces, outer: None }, Path::default(), MAX_WAYS, &mut found);
        }
    }
    found.retain(|path| path.size > 0);
    found
}

/// The words that only come before an instruction, with their sizes: the declared prefixes, the words that extend a
/// member of a bundle, those that some instruction may have or lack, and any other with the fields of one of those.
fn prefixes(machine: &Machine<'_>, all: &[(Opcode, Vec<Path<'_>>)]) -> Vec<(Cube, u32)> {
    let described = || all.iter().filter(|(opcode, _)| !machine.instruction(*opcode).reading.is_opaque);
    let extends = |word: Cube| {
        let Some(bundling) = machine.language.bundling else { return false };
        bundling.issue_of(bundling.placed(word.value as u64, bundling.last)).is_some_and(|issue| issue.slots == 0)
    };
    let mut found: Vec<_> = machine.language.prefixes.iter().map(|each| (Cube::new(u8::MAX, each.byte), 1)).collect();
    let mut models: Vec<&Path<'_>> = Vec::new();
    for (_, paths) in described() {
        let own: FxHashSet<_> = paths.iter().map(|path| (path.cube, path.size)).collect();
        for (path, lead @ (word, size)) in paths.iter().filter_map(|path| Some((path, path.lead()?))) {
            let body = path.cube.after(size);
            let is_optional = word.mask != 0 && body.mask != 0 && own.contains(&(body, path.size - size));
            if (is_optional || extends(word)) && !found.contains(&lead) {
                found.push(lead);
                models.push(path);
            }
        }
    }
    for path in described().flat_map(|(_, paths)| paths) {
        if let Some(lead) = path.lead().filter(|lead| !found.contains(lead))
            && models.iter().any(|model| model.starts_like(path))
        {
            found.push(lead);
        }
    }
    found.retain(|(_, size)| size.is_multiple_of(Units::of(machine).size));
    found
}

/// Adds what is left of a way without its prefixes. One that only may start with a prefix counts both ways.
fn strip(way: Way, prefixes: &[(Cube, u32)], found: &mut Vec<Way>) {
    let possible = || prefixes.iter().filter(|(word, size)| *size < way.size && word.meets(way.cube));
    let certain = possible().find(|(word, _)| word.contains(way.cube));
    if certain.is_none() {
        found.push(way);
    }
    if let Some(&(_, size)) = certain.or_else(|| possible().next()) {
        let wholes = way.wholes.map(|(whole, skipped)| (whole, skipped + size));
        let rest = Way { cube: way.cube.after(size), size: way.size - size, wholes, ..way };
        strip(rest, prefixes, found);
    }
}

/// The ways of all instructions, and one for each prefix.
pub(super) fn all(machine: &Machine<'_>) -> Vec<Way> {
    let paths: Vec<_> = machine.opcodes().map(|opcode| (opcode, paths(machine, opcode))).collect();
    let prefixes = prefixes(machine, &paths);
    let mut ways: Vec<Way> = Vec::new();
    let mut own = Vec::new();
    for (opcode, paths) in paths {
        let reading = machine.instruction(opcode).reading;
        for path in paths {
            let standing = match () {
                _ if reading.is_opaque => Standing::Opaque,
                _ if reading.decodes && !path.is_borrowed => Standing::Decoded,
                _ => Standing::Written,
            };
            strip(Way::new(User::Instruction(opcode), standing, path.cube, path.size), &prefixes, &mut own);
        }
        own.sort_by_key(|way| (way.standing, way.cube.mask.count_ones(), way.wholes[0].1));
        let first = ways.len();
        for way in own.drain(..) {
            match ways[first..].iter_mut().find(|wider| wider.cube.contains(way.cube)) {
                Some(same) if same.cube == way.cube && same.standing == way.standing => same.wholes[1] = way.wholes[1],
                Some(_) => {}
                None => ways.push(way),
            }
        }
    }
    let read: Vec<_> = ways.iter().filter(|way| way.standing == Standing::Decoded).map(|way| way.cube).collect();
    ways.retain(|way| match way.standing {
        Standing::Decoded => true,
        // With the bits of an instruction that is read, it is only another name of that.
        Standing::Written => !read.iter().any(|cube| cube.contains(way.cube)),
        // Among described instructions, it only gives the length of whatever else there may be.
        Standing::Opaque => !read.iter().any(|cube| cube.meets(way.cube)),
    });
    ways.extend(prefixes.iter().map(|&(word, size)| Way::new(User::Prefix, Standing::Written, word, size)));
    ways
}
