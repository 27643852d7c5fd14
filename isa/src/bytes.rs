//! Numbers as bytes, in either order.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// Eight bytes that start with the low `size` bytes of a number.
    #[inline]
    fn arrange(self, number: u64, size: usize) -> [u8; 8] {
        match self {
            Self::Little => number.to_le_bytes(),
            Self::Big => number.unbounded_shl(64 - 8 * size as u32).to_be_bytes(),
        }
    }

    /// Appends the low `size` bytes of a number.
    #[inline]
    pub fn append(self, bytes: &mut Vec<u8>, number: u64, size: usize) {
        let end = bytes.len() + size;
        // A copy of a fixed length is one store, where one of `size` bytes would be a call.
        bytes.extend_from_slice(&self.arrange(number, size));
        bytes.truncate(end);
    }

    /// The number in up to eight bytes.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }

    /// Turns the pieces of a number from the lowest first into the order of their addresses, or back.
    #[inline]
    pub fn reorder<T>(self, pieces: &mut [T]) {
        if self == Self::Big {
            pieces.reverse();
        }
    }

    /// How far from the start of a number in memory its part lies that has `low` below it. It also gives `low` from
    /// that distance. All count in one unit, such as bytes.
    #[inline]
    pub fn position(self, low: u32, part: u32, whole: u32) -> u32 {
        match self {
            Self::Little => low,
            Self::Big => whole - low - part,
        }
    }

    /// Sets in `place`, which has up to eight bytes, the bits that a number has set.
    pub fn merge(self, place: &mut [u8], number: u64) {
        let arranged = self.arrange(number, place.len());
        for (byte, bits) in place.iter_mut().zip(arranged) {
            *byte |= bits;
        }
    }
}
