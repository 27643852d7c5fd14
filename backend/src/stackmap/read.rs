//! Reads a `.llvm_stackmaps` section.

use gimli::{EndianSlice, LittleEndian, Reader};

/// The stack maps of some functions.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StackMaps {
    /// Those that have any, in the order of the section.
    pub functions: Vec<Function>,
}

/// The stack maps of one function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Where it starts. In an object that is not linked yet, a relocation says that instead.
    pub address: u64,
    /// Where in the section `address` stands.
    pub address_offset: u64,
    /// How far the stack pointer at each record is below that on entry, unless that varies.
    pub stack_size: Option<u64>,
    /// In the order of their code.
    pub records: Vec<Record>,
}

/// Where values are at one place in the code.
///
/// A statepoint's locations are its convention, its flags, the length of its deopt state, that
/// state, a base and a derived pointer for each relocation, and then its `alloca`s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// What the source calls it.
    pub id: u64,
    /// From the start of the function: to a statepoint's return address, or to the first byte of
    /// a stack map or a patch point.
    pub offset: u32,
    /// One for each value.
    pub locations: Vec<Location>,
    /// The registers that the code after a patch point needs.
    pub live_outs: Vec<LiveOut>,
}

/// Where a value is. Registers have their DWARF numbers, and sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Location {
    /// In the low bytes of a register.
    Register { register: u16, size: u16 },
    /// It is `register + offset`, the address of a local.
    Direct { register: u16, offset: i32 },
    /// In memory at `register + offset`.
    Indirect { register: u16, offset: i32, size: u16 },
    /// It is this number.
    Constant(i64),
}

/// A register that is live after a patch point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LiveOut {
    /// Its DWARF number.
    pub register: u16,
    /// In bytes.
    pub size: u8,
}

/// Why some bytes are no stack maps.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed(&'static str);

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the stack maps are malformed: {}", self.0)
    }
}

impl std::error::Error for Malformed {}

struct Cursor<'a> {
    rest: EndianSlice<'a, LittleEndian>,
    size: usize,
}

type Result<T> = std::result::Result<T, Malformed>;

impl Cursor<'_> {
    fn number(&mut self, bytes: usize) -> Result<u64> {
        self.rest.read_uint(bytes).map_err(|_| Malformed("the section ends too early"))
    }

    fn position(&self) -> usize {
        self.size - self.rest.len()
    }

    fn align(&mut self) -> Result<()> {
        (self.position()..self.position().next_multiple_of(8)).try_for_each(|_| self.number(1).map(drop))
    }

    fn list<T>(&mut self, count: u64, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    fn location(&mut self, constants: &[u64]) -> Result<Location> {
        let (kind, size, register, offset) =
            (self.number(2)? as u8, self.number(2)? as u16, self.number(4)? as u16, self.number(4)? as i32);
        Ok(match kind {
            1 => Location::Register { register, size },
            2 => Location::Direct { register, offset },
            3 => Location::Indirect { register, offset, size },
            4 => Location::Constant(offset.into()),
            5 => Location::Constant(
                *constants.get(offset as usize).ok_or(Malformed("a location names a constant that is not there"))?
                    as i64,
            ),
            _ => return Err(Malformed("a location is of an unknown kind")),
        })
    }

    fn record(&mut self, constants: &[u64]) -> Result<Record> {
        let (id, offset, count) = (self.number(8)?, self.number(4)? as u32, self.number(4)? >> 16);
        let locations = self.list(count, |this| this.location(constants))?;
        let count = self.align().and_then(|()| self.number(4))? >> 16;
        let live_outs = self.list(count, |this| {
            this.number(4).map(|word| LiveOut { register: word as u16, size: (word >> 24) as u8 })
        })?;
        self.align().map(|()| Record { id, offset, locations, live_outs })
    }
}

impl StackMaps {
    /// Reads a section. That of an executable has the maps of each object, one after the other.
    ///
    /// ```
    /// use tablesmith_backend::stackmap::StackMaps;
    ///
    /// let header = [3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    /// assert!(StackMaps::parse(&header).is_ok_and(|maps| maps.functions.is_empty()));
    /// assert!(StackMaps::parse(&header[..12]).is_err());
    /// ```
    pub fn parse(section: &[u8]) -> Result<Self> {
        let (mut cursor, mut maps) =
            (Cursor { rest: EndianSlice::new(section, LittleEndian), size: section.len() }, Self::default());
        while !cursor.rest.is_empty() {
            if cursor.number(4)? as u8 != 3 {
                return Err(Malformed("only version 3 can be read"));
            }
            let (functions, constants, records) = (cursor.number(4)?, cursor.number(4)?, cursor.number(4)?);
            let heads = cursor.list(functions, |this| {
                Ok([this.position() as u64, this.number(8)?, this.number(8)?, this.number(8)?])
            })?;
            if heads.iter().try_fold(0u64, |sum, head| sum.checked_add(head[3])) != Some(records) {
                return Err(Malformed("the functions do not have as many records as the header"));
            }
            let constants = cursor.list(constants, |this| this.number(8))?;
            for [address_offset, address, stack_size, count] in heads {
                let records = cursor.list(count, |this| this.record(&constants))?;
                maps.functions.push(Function {
                    address,
                    address_offset,
                    stack_size: Some(stack_size).filter(|&size| size != u64::MAX),
                    records,
                });
            }
        }
        Ok(maps)
    }
}
