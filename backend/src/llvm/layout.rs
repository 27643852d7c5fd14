//! The `target datalayout` string.
//!
//! The alignments of types are honoured. What would change pointers, bytes or symbols is refused, and the rest only
//! guides the optimiser.

use super::lexer::{lossy, small_number};
use crate::error::{Fault, Result};
use crate::ir::Type;
use crate::tables::{ByteOrder, FrontEnd, Tables};

/// No width, alignment or address space in the string is so large.
const NUMBER_LIMIT: u64 = 1 << 24;

/// In bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Alignment {
    pub required: u32,
    /// For a variable that states none.
    pub preferred: u32,
}

impl Alignment {
    const fn of(required: u32, preferred: u32) -> Self {
        Self { required, preferred }
    }

    /// From the one or two numbers of an item, which count bits.
    fn from_bits(bits: &[u32]) -> Option<Self> {
        let in_bytes = |bits: u32| match bits {
            0 => Some(1),
            _ => Some(bits / 8).filter(|bytes| bits.is_multiple_of(8) && bytes.is_power_of_two()),
        };
        match *bits {
            [both] => Some(Self::of(in_bytes(both)?, in_bytes(both)?)),
            [required, preferred] => Some(Self::of(in_bytes(required)?, in_bytes(preferred.max(required))?)),
            _ => None,
        }
    }
}

/// The alignment of the type of so many bits.
#[derive(Clone, Copy)]
struct Entry {
    bits: u32,
    align: Alignment,
}

/// What LLVM takes for integers where the string is silent.
const DEFAULT_INTEGERS: [Entry; 5] = [
    Entry { bits: 1, align: Alignment::of(1, 1) },
    Entry { bits: 8, align: Alignment::of(1, 1) },
    Entry { bits: 16, align: Alignment::of(2, 2) },
    Entry { bits: 32, align: Alignment::of(4, 4) },
    Entry { bits: 64, align: Alignment::of(4, 8) },
];
/// The same for structs, and for the width of pointers.
const DEFAULT_STRUCTS: Alignment = Alignment::of(1, 8);
const DEFAULT_POINTER_BITS: u32 = 64;

/// The pointers of an address space.
struct Space {
    number: u32,
    /// `None` unless they are numbers as wide as the target's pointers, with offsets as wide.
    align: Option<Alignment>,
}

/// How types are aligned. Each list of entries is in the order of widths.
pub(super) struct DataLayout {
    integers: Vec<Entry>,
    floats: Vec<Entry>,
    vectors: Vec<Entry>,
    pub pointers: Alignment,
    /// The least for any struct that is not packed.
    pub structs: Alignment,
    /// Those that the string names, in its order.
    spaces: Vec<Space>,
    /// What the lists say of each type that indexes tables.
    simple: Vec<Alignment>,
}

/// Why an item cannot be taken.
enum Objection {
    Malformed,
    /// With the whole message.
    Contrary(String),
}

fn contrary<T>(message: impl Into<String>) -> std::result::Result<T, Objection> {
    Err(Objection::Contrary(message.into()))
}

impl DataLayout {
    /// The layout that a module states, with where its string stands, or else the target's.
    pub fn of_module(stated: Option<(&[u8], u32)>, target: &Tables) -> Result<Self> {
        let own = target.data_layout.as_bytes();
        let stated = stated.filter(|&(text, _)| !text.is_empty() && text != own);
        let (text, quote) = stated.unwrap_or((own, 0));
        let mut layout = Self {
            integers: DEFAULT_INTEGERS.to_vec(),
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: Alignment::of(target.pointer.bytes(), target.pointer.bytes()),
            structs: DEFAULT_STRUCTS,
            spaces: Vec::new(),
            simple: Vec::new(),
        };
        let is_big = text.split(|&byte| byte == b'-').rfind(|item| item.eq_ignore_ascii_case(b"e")) == Some(b"E");
        if is_big != (target.machine.data_order == ByteOrder::Big) {
            let order = if is_big { "big" } else { "little" };
            return Err(Fault::new(quote + 1, format!("this module is {order}-endian, and the target is not")));
        }
        let mut at = quote + 1;
        for item in text.split(|&byte| byte == b'-') {
            match layout.add(item, target) {
                // The target's own layout is the description's to answer for.
                Err(_) if stated.is_none() => {}
                Err(Objection::Malformed) => {
                    return Err(Fault::new(at, format!("`{}` is no part of a data layout", lossy(item))));
                }
                Err(Objection::Contrary(message)) => return Err(Fault::new(at, message)),
                Ok(()) => {}
            }
            at += item.len() as u32 + 1;
        }
        let is_silent = layout.spaces.iter().all(|space| space.number != 0);
        if stated.is_some() && is_silent && target.pointer.bits() != DEFAULT_POINTER_BITS {
            return Err(Fault::new(quote, other_pointers(DEFAULT_POINTER_BITS, target)));
        }
        layout.simple = Type::all_named().take(Type::SIMPLE).map(|ty| layout.listed_alignment(ty)).collect();
        Ok(layout)
    }

    /// Refuses the layout of a front end, which stands at `at`, if it is not the target's but for what that declares.
    pub fn compare(&self, front_end: FrontEnd, target: &Tables, at: u32) -> Result<()> {
        let own = Self::of_module(None, target)?;
        for ((name, theirs), (_, ours)) in self.alignments().zip(own.alignments()) {
            if theirs != ours && !front_end.differences.contains(&name) {
                let triple = front_end.triple;
                let message = format!("the front end `{triple}` aligns `{name}` to {theirs}, and the target to {ours}");
                let help = format!("choose another `FrontEnd`, or list \"{name}\" in `FrontEndDifferences`");
                return Err(Fault::new(at, message).help(help));
            }
        }
        Ok(())
    }

    /// The alignment that each of C's types must have, by its name in a description.
    fn alignments(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let integers = [("i16", Type::I16), ("i32", Type::I32), ("i64", Type::I64), ("i128", Type::I128)];
        let floats = [("f16", Type::F16), ("f32", Type::F32), ("f64", Type::F64), ("f128", Type::F128)];
        let scalars = integers.into_iter().chain(floats).map(|(name, ty)| (name, self.alignment(ty).required));
        scalars.chain([("ptr", self.pointers.required), ("struct", self.structs.required)])
    }

    /// Takes an item such as `i64:64` or `p:32:32`.
    fn add(&mut self, item: &[u8], target: &Tables) -> std::result::Result<(), Objection> {
        match item {
            b"e" | b"E" | b"m:e" | b"m:m" => return Ok(()),
            [b'm', b':', _] => return contrary("these are the names of another format of objects than ELF"),
            _ => {}
        }
        let (kind, numbers) = item.split_at(item.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let numbers = numbers_of(numbers).ok_or(Objection::Malformed)?;
        let align = |bits| Alignment::from_bits(bits).ok_or(Objection::Malformed);
        match (kind, &numbers[..]) {
            (b"i", &[8, required, ..]) if required != 8 => {
                return contrary("a byte cannot need more alignment than a byte");
            }
            (b"i", &[bits, ref rest @ ..]) => set(&mut self.integers, bits, align(rest)?),
            (b"f", &[bits, ref rest @ ..]) => set(&mut self.floats, bits, align(rest)?),
            (b"v", &[bits, ref rest @ ..]) => set(&mut self.vectors, bits, align(rest)?),
            (b"a", [0, rest @ ..]) => self.structs = align(rest)?,
            // `u` only forbids the optimiser to take pointers for numbers. With `e` they are more than their bits.
            ([b'p', flags @ ..], &[number, bits, ref rest @ ..]) if flags.iter().all(|flag| b"ue".contains(flag)) => {
                let (rest, index) = rest.split_at(rest.len().min(2));
                let align = align(rest)?;
                let is_plain =
                    bits == target.pointer.bits() && !flags.contains(&b'e') && (index.is_empty() || index == [bits]);
                match number {
                    0 if bits != target.pointer.bits() => return contrary(other_pointers(bits, target)),
                    0 if !is_plain => {
                        return contrary(
                            "pointers that are not plain numbers, with offsets as wide, are not supported",
                        );
                    }
                    0 => self.pointers = align,
                    _ => {}
                }
                self.spaces.push(Space { number, align: is_plain.then_some(align) });
            }
            (b"Fi" | b"Fn", bits @ [_]) => {
                if align(bits)?.required > target.machine.object.instruction_alignment {
                    return contrary("the functions of this target are not sure to be aligned so much");
                }
            }
            // The widths of registers, the spaces whose pointers a collector may move, and the stack's alignment, also
            // as it was once spelt. They guide the optimiser, and each `alloca` gets its own alignment anyway.
            (b"n" | b"ni" | b"S" | b"s", _) => {}
            // The spaces of functions, variables and the stack. Each pointer's type names its space again.
            (b"P" | b"G" | b"A", [_]) => {}
            _ => return Err(Objection::Malformed),
        }
        Ok(())
    }

    /// Whether the pointers of an address space are laid out as those of space 0.
    pub fn is_ordinary(&self, space: u64) -> bool {
        let stated = self.spaces.iter().rfind(|each| u64::from(each.number) == space);
        stated.is_none_or(|stated| stated.align.is_some_and(|align| align.required == self.pointers.required))
    }

    /// An integer that is not listed is aligned as the next wider one, or as the widest. Any other type that is not
    /// listed is aligned to its size.
    #[inline]
    pub fn alignment(&self, ty: Type) -> Alignment {
        self.simple.get(ty.index()).copied().unwrap_or_else(|| self.listed_alignment(ty))
    }

    fn listed_alignment(&self, ty: Type) -> Alignment {
        let bits = ty.bits();
        let entry = if ty.is_int() {
            self.integers.iter().find(|entry| entry.bits >= bits).or(self.integers.last())
        } else {
            let listed = if ty.is_vector() { &self.vectors } else { &self.floats };
            listed.iter().find(|entry| entry.bits == bits)
        };
        let natural = || Alignment::of(ty.bytes().next_power_of_two(), ty.bytes().next_power_of_two());
        entry.map_or_else(natural, |entry| entry.align)
    }
}

fn other_pointers(bits: u32, target: &Tables) -> String {
    format!("this module has pointers of {bits} bits, and the target of {}", target.pointer.bits())
}

/// The numbers between colons. A missing first one is 0, so `p:64:64` is about address space 0.
fn numbers_of(text: &[u8]) -> Option<Vec<u32>> {
    let number = |(index, digits): (usize, &[u8])| match digits {
        [] if index == 0 => Some(0),
        _ => small_number(digits).filter(|&number| number < NUMBER_LIMIT).map(|number| number as u32),
    };
    text.split(|&byte| byte == b':').enumerate().map(number).collect()
}

fn set(entries: &mut Vec<Entry>, bits: u32, align: Alignment) {
    let entry = Entry { bits, align };
    match entries.binary_search_by_key(&bits, |entry| entry.bits) {
        Ok(index) => entries[index] = entry,
        Err(index) => entries.insert(index, entry),
    }
}
