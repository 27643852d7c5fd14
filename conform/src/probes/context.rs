//! The bytes that stand for a processor and a little of its memory.

use crate::bits::mask;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::meaning::partial::Partial;

/// The bytes that one field may touch.
const SPAN: usize = 16;

/// Some bits of a context, which count from the low end of its first byte, or if that is big-endian from the high end.
/// Only a field of up to 120 bits may start within a byte.
#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub low: u32,
    pub bits: u32,
}

impl Field {
    pub fn of_bytes(offset: u32, bytes: u32) -> Self {
        Self { low: 8 * offset, bits: 8 * bytes }
    }

    /// Of its first byte.
    pub fn offset(self) -> u32 {
        self.low / 8
    }

    /// The offsets of the words of some bytes each that it has bits in.
    pub fn words(self, bytes: u32) -> impl Iterator<Item = u32> {
        (self.offset() / bytes * bytes..(self.low + self.bits).div_ceil(8)).step_by(bytes as usize)
    }

    /// So many bits of its value, from one up.
    pub fn part(self, low: u32, bits: u32, order: ByteOrder) -> Self {
        Self { low: self.low + order.position(low, bits, self.bits), bits }
    }

    /// The number that starts at its first byte, and how many bits of that are below it.
    fn span(self, bytes: &[u8], order: ByteOrder) -> (u128, u32) {
        let mut span = *bytes[self.offset() as usize..].first_chunk().expect("a context has room at its end");
        order.reorder(&mut span);
        (u128::from_le_bytes(span), order.position(self.low % 8, self.bits, u128::BITS))
    }

    fn get(self, bytes: &[u8], order: ByteOrder) -> u128 {
        let (span, below) = self.span(bytes, order);
        span >> below & mask(self.bits)
    }

    fn put(self, bytes: &mut [u8], value: u128, order: ByteOrder) {
        let (span, below) = self.span(bytes, order);
        let own = mask(self.bits) << below;
        let place = &mut bytes[self.offset() as usize..][..SPAN];
        place.copy_from_slice(&(span & !own | value << below & own).to_le_bytes());
        order.reorder(place);
    }
}

#[derive(Clone)]
pub struct Context {
    order: ByteOrder,
    bytes: Vec<u8>,
    /// The bits that may be anything.
    open: Vec<u8>,
    /// What has been written since it was made, or since this was emptied.
    pub written: Vec<Field>,
}

impl Context {
    /// Zeros, all of them open.
    pub fn new(size: u32, order: ByteOrder) -> Self {
        Self { order, bytes: vec![0; size as usize + SPAN], open: vec![!0; size as usize + SPAN], written: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn get(&self, field: Field) -> u128 {
        field.get(&self.bytes, self.order)
    }

    /// Changes bits, but not whether they are known.
    pub fn put(&mut self, field: Field, value: u128) {
        field.put(&mut self.bytes, value, self.order);
        self.written.push(field);
    }

    /// The value that some fields make, the lowest first.
    pub fn read(&self, fields: &[Field], bits: u32) -> Partial {
        let mut value = 0;
        let mut open = 0;
        for field in fields.iter().rev() {
            value = u128::unbounded_shl(value, field.bits) | field.get(&self.bytes, self.order);
            open = u128::unbounded_shl(open, field.bits) | field.get(&self.open, self.order);
        }
        Partial { open: open & mask(bits), ..Partial::known(bits, value) }
    }

    pub fn write(&mut self, fields: &[Field], content: Partial) {
        let mut low = 0;
        for &field in fields {
            self.put(field, content.value.unsigned() >> low);
            field.put(&mut self.open, content.open >> low, self.order);
            low += field.bits;
        }
    }

    /// Whether another context has other values in some of the bits that this one knows.
    pub fn differs(&self, other: &Self, field: Field) -> bool {
        (self.get(field) ^ other.get(field)) & !field.get(&self.open, self.order) != 0
    }
}
