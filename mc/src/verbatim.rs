//! Assembly that a stream holds as text. Only an assembler knows its bytes, so such a stream is good for text alone.

use tablesmith_isa::operand::Operand;

/// More than any one statement makes, such as a macro that loads a constant. Every instruction's alignment divides it.
const STATEMENT_BYTES: u64 = 32;

/// The most that directives count for in one text, and half of what they do in a stream. It is beyond the reach of
/// every conditional branch that has a longer form, and within that of a jump.
pub(crate) const MAX_DIRECTIVE_BYTES: u64 = 1 << 21;

/// Text, with symbols and labels whose spelling is the printer's.
#[derive(Clone, Default)]
pub struct Verbatim {
    pub(crate) text: String,
    /// Each with the offset in the text at which it stands, in order.
    pub(crate) names: Vec<(usize, Operand)>,
}

impl Verbatim {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Appends a symbol or a label.
    pub fn name(&mut self, operand: Operand) {
        self.names.push((self.text.len(), operand));
    }

    /// Generous estimates of the bytes of its statements, and of those that its directives add.
    ///
    /// Branches across it are chosen by these. If they are too small, the assembler lengthens or refuses one.
    pub(crate) fn estimate(&self) -> (u64, u64) {
        let mut statements = 0;
        let mut filled = 0u64;
        let mut repeats = 1u64;
        for statement in self.text.split(['\n', ';']).filter(|statement| !statement.trim().is_empty()) {
            // A long one may be a list of data, of up to eight bytes for every two letters.
            statements += STATEMENT_BYTES * (1 + statement.matches(',').count() as u64 / 4);
            let mut words = statement.split([' ', '\t', ',']).filter(|word| !word.is_empty() && !word.ends_with(':'));
            let directive = words.next().unwrap_or_default();
            let count = words.next().and_then(number).unwrap_or(MAX_DIRECTIVE_BYTES);
            filled = filled.saturating_add(match directive {
                ".space" | ".skip" | ".zero" | ".nops" | ".balign" => count,
                ".fill" => count.saturating_mul(size_of::<u64>() as u64),
                ".p2align" | ".align" => 1 << count.min(MAX_DIRECTIVE_BYTES.ilog2().into()),
                ".ascii" | ".asciz" | ".string" => statement.len() as u64,
                ".incbin" | ".include" | ".org" | ".macro" | ".irp" | ".irpc" => MAX_DIRECTIVE_BYTES,
                _ => 0,
            });
            if directive == ".rept" {
                repeats = repeats.saturating_mul(count.max(1));
            }
        }
        let added = filled.saturating_add(statements).saturating_mul(repeats) - statements;
        (statements, added.min(MAX_DIRECTIVE_BYTES).next_multiple_of(STATEMENT_BYTES))
    }
}

fn number(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}
