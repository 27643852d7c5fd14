//! The lines of a bundle, one for each word.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt::Write as _;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::reverse::{Decoder, Line, Unpacked, Unpacker};

/// Appends any symbol that an address is near.
pub(super) type AddressNamer<'n> = dyn Fn(&mut String, u64) + 'n;

pub(super) struct BundleLister {
    unpacker: Unpacker<'static>,
    shows_bytes: bool,
    /// The texts of the words that are left of the latest bundle.
    waiting: VecDeque<String>,
    /// Where the first of those is in memory, which tells whether the listing has gone elsewhere.
    next: usize,
}

impl BundleLister {
    pub fn new(machine: &'static Machine<'static>, shows_bytes: bool) -> Option<Self> {
        let unpacker = Unpacker { machine, bundling: machine.language.bundling? };
        Some(Self { unpacker, shows_bytes, waiting: VecDeque::new(), next: 0 })
    }

    /// Appends the line of the first word of some bytes, from after its address on, and gives its size.
    pub fn word(
        &mut self,
        decoder: &mut Decoder<'static>,
        address: u64,
        bytes: &[u8],
        name: &AddressNamer<'_>,
        text: &mut String,
    ) -> usize {
        if self.waiting.is_empty() || self.next != bytes.as_ptr().addr() {
            self.waiting = match self.unpacker.unpack(decoder, bytes) {
                Unpacked::Unknown(words) => vec!["<unknown>".to_owned(); words].into(),
                Unpacked::Bundle { lines, suffix } => self.texts(&lines, suffix.map(|own| own.text), address, name),
            };
        }
        let machine = self.unpacker.machine;
        let word = &bytes[..bytes.len().min(machine.object.instruction_alignment as usize)];
        self.next = word.as_ptr_range().end.addr();
        text.push(':');
        if self.shows_bytes {
            for (index, byte) in word.iter().enumerate() {
                _ = write!(text, "{}{byte:02x}", if index == 0 { '\t' } else { ' ' });
            }
            _ = write!(text, "\t{:0digits$x}", machine.instruction_order.read(word), digits = 2 * word.len());
        }
        text.extend([" ", &self.waiting.pop_front().unwrap_or_default(), "\n"]);
        word.len()
    }

    fn texts(&self, lines: &[Line], suffix: Option<&str>, start: u64, name: &AddressNamer<'_>) -> VecDeque<String> {
        let Unpacker { machine, bundling } = self.unpacker;
        let mask = u64::MAX >> (64 - 8 * machine.address_size);
        // The address of the latest label, and where its text ends.
        let latest = Cell::new(None);
        let namer = |text: &mut String, operand: Operand| {
            let target = start.wrapping_add_signed(operand.imm().unwrap_or_default()) & mask;
            _ = write!(text, "{target:#x}");
            latest.set(Some((target, text.len())));
        };
        let mut texts = VecDeque::new();
        for word in lines.chunk_by(|a, b| a.word == b.word) {
            let mut text = format!("{:1$}", if texts.is_empty() { bundling.open } else { "" }, bundling.open.len());
            for (index, Line { decoded, operands, .. }) in word.iter().enumerate() {
                text.extend([if index == 0 { "" } else { machine.language.separator }, " \t"]);
                machine.print_with(decoded.opcode, operands, decoded.details, &namer, &mut text);
                if let Some((target, _)) = latest.take().filter(|label| label.1 == text.len()) {
                    name(&mut text, target);
                }
            }
            texts.push_back(text);
        }
        if let Some(last) = texts.back_mut() {
            last.extend([" ", bundling.close]);
            last.extend(suffix.into_iter().flat_map(|suffix| ["  ", suffix]));
        }
        texts
    }
}
