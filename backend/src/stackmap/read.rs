//! Reads a `.llvm_stackmaps` section.

use super::records::{Function, LiveOut, Location, Record, StackMaps};
use tablesmith_isa::bytes::ByteOrder;

const VERSION: u8 = 3;

/// The parts of a record start at multiples of this, from the start of the section.
const ALIGN: usize = 8;

/// The size that stands for a frame whose size varies.
const VARYING_SIZE: u64 = u64::MAX;

/// The kinds of location, as the section numbers them.
mod kind {
    pub const REGISTER: u8 = 1;
    pub const DIRECT: u8 = 2;
    pub const INDIRECT: u8 = 3;
    pub const CONSTANT: u8 = 4;
    /// A constant that does not fit 32 bits, and so is in the table of constants.
    pub const CONSTANT_INDEX: u8 = 5;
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

type Result<T> = std::result::Result<T, Malformed>;

/// A place in the section.
struct Cursor<'a> {
    section: &'a [u8],
    position: usize,
    order: ByteOrder,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes = self.section[self.position..].get(..count).ok_or(Malformed("the section ends too early"))?;
        self.position += count;
        Ok(bytes)
    }

    fn number(&mut self, size: usize) -> Result<u64> {
        Ok(self.order.read(self.take(size)?))
    }

    /// Passes bytes that the format reserves.
    fn skip(&mut self, count: usize) -> Result<()> {
        self.take(count).map(drop)
    }

    fn align(&mut self) -> Result<()> {
        self.skip(self.position.next_multiple_of(ALIGN) - self.position)
    }

    /// Nothing is allocated ahead, since a damaged count may be huge.
    fn list<T>(&mut self, count: u64, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    /// The maps of one object: a header, its functions, its large constants, and then each function's records.
    fn object(&mut self, functions: &mut Vec<Function>) -> Result<()> {
        // The three bytes after the version are reserved.
        if self.take(4)?[0] != VERSION {
            return Err(Malformed("only version 3 can be read"));
        }
        let function_count = self.number(4)?;
        let constant_count = self.number(4)?;
        let record_count = self.number(4)?;
        let heads = self.list(function_count, Self::function)?;
        if heads.iter().try_fold(0u64, |sum, &(_, count)| sum.checked_add(count)) != Some(record_count) {
            return Err(Malformed("the functions do not have as many records as the header"));
        }
        let constants = self.list(constant_count, |this| this.number(8))?;
        for (function, count) in heads {
            let records = self.list(count, |this| this.record(&constants))?;
            functions.push(Function { records, ..function });
        }
        Ok(())
    }

    /// A function without its records, and how many it has.
    fn function(&mut self) -> Result<(Function, u64)> {
        let address_offset = self.position as u64;
        let address = self.number(8)?;
        let size = self.number(8)?;
        let record_count = self.number(8)?;
        let stack_size = (size != VARYING_SIZE).then_some(size);
        Ok((Function { address, address_offset, stack_size, records: Vec::new() }, record_count))
    }

    fn record(&mut self, constants: &[u64]) -> Result<Record> {
        let id = self.number(8)?;
        let offset = self.number(4)? as u32;
        self.skip(2)?;
        let location_count = self.number(2)?;
        let locations = self.list(location_count, |this| this.location(constants))?;
        self.align()?;
        self.skip(2)?;
        let live_out_count = self.number(2)?;
        let live_outs = self.list(live_out_count, Self::live_out)?;
        self.align()?;
        Ok(Record { id, offset, locations, live_outs })
    }

    fn location(&mut self, constants: &[u64]) -> Result<Location> {
        let kind = self.number(1)? as u8;
        self.skip(1)?;
        let size = self.number(2)? as u16;
        let register = self.number(2)? as u16;
        self.skip(2)?;
        let offset = self.number(4)? as i32;
        match kind {
            kind::REGISTER => Ok(Location::Register { register, size }),
            kind::DIRECT => Ok(Location::Direct { register, offset }),
            kind::INDIRECT => Ok(Location::Indirect { register, offset, size }),
            kind::CONSTANT => Ok(Location::Constant(offset.into())),
            kind::CONSTANT_INDEX => match constants.get(offset as usize) {
                Some(&constant) => Ok(Location::Constant(constant as i64)),
                None => Err(Malformed("a location names a constant that is not there")),
            },
            _ => Err(Malformed("a location is of an unknown kind")),
        }
    }

    fn live_out(&mut self) -> Result<LiveOut> {
        let register = self.number(2)? as u16;
        self.skip(1)?;
        let size = self.number(1)? as u8;
        Ok(LiveOut { register, size })
    }
}

impl StackMaps {
    /// Reads the section of a little-endian program. An executable has the maps of each object, one after
    /// the other.
    ///
    /// ```
    /// use tablesmith_backend::stackmap::StackMaps;
    ///
    /// let header = [3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    /// assert!(StackMaps::parse(&header).is_ok_and(|maps| maps.functions.is_empty()));
    /// assert!(StackMaps::parse(&header[..12]).is_err());
    /// ```
    pub fn parse(section: &[u8]) -> Result<Self> {
        Self::read(section, ByteOrder::Little)
    }

    /// The same for a big-endian program.
    pub fn parse_big_endian(section: &[u8]) -> Result<Self> {
        Self::read(section, ByteOrder::Big)
    }

    fn read(section: &[u8], order: ByteOrder) -> Result<Self> {
        let mut cursor = Cursor { section, position: 0, order };
        let mut maps = Self::default();
        while cursor.position < section.len() {
            cursor.object(&mut maps.functions)?;
        }
        Ok(maps)
    }
}
