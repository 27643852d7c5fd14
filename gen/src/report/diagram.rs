//! A word of bits, drawn as manuals do.

use super::html::{Html, element, text, with};

/// Some neighbouring bits that are not fixed.
pub(super) struct Run {
    pub lowest: u32,
    pub length: u32,
    pub tag: &'static str,
    pub label: String,
}

/// The lowest bit and the length of each run of ones, the highest first.
pub(super) fn runs(mut bits: u128) -> Vec<(u32, u32)> {
    let mut found = Vec::new();
    while bits != 0 {
        let lowest = bits.trailing_zeros();
        let length = (bits >> lowest).trailing_ones();
        found.push((lowest, length));
        bits &= !ones(lowest, length);
    }
    found.reverse();
    found
}

pub(super) fn ones(lowest: u32, length: u32) -> u128 {
    (!u128::MAX.unbounded_shl(length)).unbounded_shl(lowest)
}

/// As `7:4`, or for one bit as `7`.
pub(super) fn span(lowest: u32, length: u32) -> String {
    if length == 1 { lowest.to_string() } else { format!("{}:{lowest}", lowest + length - 1) }
}

/// A word of so many bits. Those that are in no run are shown as `fixed` has them.
pub(super) fn word(bits: u32, fixed: u128, mut given: Vec<Run>) -> Html {
    let open = given.iter().fold(0, |open, run| open | ones(run.lowest, run.length));
    for (lowest, length) in runs(ones(0, bits) & !open) {
        let value = fixed >> lowest & ones(0, length);
        let label = if bits == u8::BITS && open == 0 {
            format!("0x{value:02X}")
        } else {
            format!("{value:0width$b}", width = length as usize)
        };
        given.push(Run { lowest, length, tag: "span", label });
    }
    given.sort_by_key(|run| std::cmp::Reverse(run.lowest));
    let cell = |Run { lowest, length, tag, label }| {
        with(tag, [("style", &format!("--n:{length}")), ("data-bits", &span(lowest, length))], [text(label)])
    };
    element("div.word", given.into_iter().map(cell))
}
