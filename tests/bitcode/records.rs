//! Bitcode as a tree of blocks and records, so that a mutant can be well formed and still mean something absurd.

/// The block whose abbreviations are for other blocks.
const INFO: u64 = 0;

const LETTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone)]
pub enum Item {
    Block {
        id: u64,
        width: u64,
        items: Vec<Item>,
    },
    /// The code is the first number.
    Record {
        numbers: Vec<u64>,
        blob: Option<Vec<u8>>,
    },
}

#[derive(Clone, Copy)]
enum Part {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Letter,
    Blob,
}

struct Reader<'b> {
    bytes: &'b [u8],
    bit: usize,
    /// Each with the id of its block.
    shared: Vec<(u64, Vec<Part>)>,
}

/// The items of a file that LLVM wrote.
pub fn read(bytes: &[u8]) -> Vec<Item> {
    let mut reader = Reader { bytes, bit: 32, shared: Vec::new() };
    let mut items = Vec::new();
    while reader.bit < 8 * bytes.len() && reader.fixed(2) == 1 {
        items.push(reader.block());
    }
    items
}

impl Reader<'_> {
    fn fixed(&mut self, width: u64) -> u64 {
        let bits = self.bit..self.bit + width as usize;
        self.bit = bits.end;
        bits.rev().fold(0, |high, bit| high << 1 | u64::from(self.bytes[bit / 8] >> (bit % 8) & 1))
    }

    fn variable(&mut self, width: u64) -> u64 {
        let low = self.fixed(width - 1);
        if self.fixed(1) == 0 { low } else { low | self.variable(width) << (width - 1) }
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }

    fn number(&mut self, part: Part) -> u64 {
        match part {
            Part::Literal(value) => value,
            Part::Fixed(width) => self.fixed(width),
            Part::Variable(width) => self.variable(width),
            _ => LETTERS[self.fixed(6) as usize].into(),
        }
    }

    fn part(&mut self) -> Part {
        if self.fixed(1) == 1 {
            return Part::Literal(self.variable(8));
        }
        match self.fixed(3) {
            1 => Part::Fixed(self.variable(5)),
            2 => Part::Variable(self.variable(5)),
            3 => Part::Array,
            4 => Part::Letter,
            _ => Part::Blob,
        }
    }

    fn record(&mut self, parts: &[Part]) -> Item {
        let mut numbers = Vec::new();
        for (index, &part) in parts.iter().enumerate() {
            match part {
                Part::Array => {
                    let count = self.variable(6);
                    numbers.extend((0..count).map(|_| self.number(parts[index + 1])));
                    break;
                }
                Part::Blob => {
                    let length = self.variable(6);
                    self.align();
                    let blob = Some((0..length).map(|_| self.fixed(8) as u8).collect());
                    self.align();
                    return Item::Record { numbers, blob };
                }
                _ => numbers.push(self.number(part)),
            }
        }
        Item::Record { numbers, blob: None }
    }

    fn block(&mut self) -> Item {
        let id = self.variable(8);
        let width = self.variable(4);
        self.align();
        self.fixed(32);
        let mut known: Vec<_> = self.shared.iter().filter(|each| each.0 == id).map(|each| each.1.clone()).collect();
        let mut items = Vec::new();
        loop {
            match self.fixed(width) {
                0 => break,
                1 => items.push(self.block()),
                2 => {
                    let parts = (0..self.variable(5)).map(|_| self.part()).collect();
                    match items.last() {
                        Some(Item::Record { numbers, .. }) if id == INFO => self.shared.push((numbers[1], parts)),
                        _ => known.push(parts),
                    }
                }
                3 => items.push(self.record(&[Part::Variable(6), Part::Array, Part::Variable(6)])),
                number => items.push(self.record(&known[number as usize - 4])),
            }
        }
        self.align();
        Item::Block { id, width, items }
    }
}

struct Writer {
    bytes: Vec<u8>,
    bit: usize,
}

/// A file of these items. Only a record with a blob has an abbreviation, its own.
pub fn write(items: &[Item]) -> Vec<u8> {
    let mut writer = Writer { bytes: b"BC\xc0\xde".to_vec(), bit: 32 };
    writer.items(items, 2);
    writer.bytes
}

impl Writer {
    fn fixed(&mut self, value: u64, width: u64) {
        self.bytes.resize((self.bit + width as usize).div_ceil(8), 0);
        let shifted = (value & ((1 << width) - 1)) << (self.bit % 8);
        for (byte, new) in self.bytes[self.bit / 8..].iter_mut().zip(shifted.to_le_bytes()) {
            *byte |= new;
        }
        self.bit += width as usize;
    }

    fn variable(&mut self, value: u64, width: u64) {
        let high = value >> (width - 1);
        self.fixed(value & ((1 << (width - 1)) - 1) | u64::from(high != 0) << (width - 1), width);
        if high != 0 {
            self.variable(high, width);
        }
    }

    fn align(&mut self) {
        self.fixed(0, (self.bit.next_multiple_of(32) - self.bit) as u64);
    }

    fn items(&mut self, items: &[Item], outer_width: u64) {
        let mut next_abbreviation = 4;
        for item in items {
            match item {
                &Item::Block { id, width, ref items } => {
                    self.fixed(1, outer_width);
                    self.variable(id, 8);
                    self.variable(width, 4);
                    self.align();
                    self.fixed(0, 32);
                    let start = self.bytes.len();
                    self.items(items, width);
                    self.fixed(0, width);
                    self.align();
                    let words = (self.bytes.len() - start) as u32 / 4;
                    self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
                }
                Item::Record { numbers, blob: None } => {
                    self.fixed(3, outer_width);
                    self.variable(numbers[0], 6);
                    self.variable(numbers.len() as u64 - 1, 6);
                    numbers[1..].iter().for_each(|&number| self.variable(number, 6));
                }
                Item::Record { numbers, blob: Some(blob) } => {
                    self.define_literals_and_blob(numbers, outer_width);
                    self.fixed(next_abbreviation, outer_width);
                    next_abbreviation += 1;
                    self.variable(blob.len() as u64, 6);
                    self.align();
                    blob.iter().for_each(|&byte| self.fixed(byte.into(), 8));
                    self.align();
                }
            }
        }
    }

    fn define_literals_and_blob(&mut self, numbers: &[u64], width: u64) {
        self.fixed(2, width);
        self.variable(numbers.len() as u64 + 1, 5);
        for &number in numbers {
            self.fixed(1, 1);
            self.variable(number, 8);
        }
        self.fixed(0, 1);
        self.fixed(5, 3);
    }
}
