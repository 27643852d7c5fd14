//! Which instructions of x86-64 lie beyond the target's features.

/// The first bytes of the VEX, EVEX and REX2 encodings.
const ESCAPES: [&str; 4] = ["c4", "c5", "62", "d5"];
const PREFIXES: [&str; 11] = ["26", "2e", "36", "3e", "64", "65", "66", "67", "f0", "f2", "f3"];

/// How the mnemonics of the other extensions start.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    // AMD's own: 3DNow!, SSE4a, XOP and its kin.
    "pf", "pi2f", "pavgusb", "pmulhrw", "pswapd", "femms", "extrq", "insertq", "movntsd", "movntss", "v",
];

/// Whether llvm-objdump's text and bytes are those of an instruction that a processor with SSE4.2 need not have.
pub(super) fn is_beyond_sse_4_2(text: &str, bytes: &str) -> bool {
    let is_prefix = |byte: &&str| PREFIXES.contains(byte) || byte.starts_with('4');
    let first = bytes.split(' ').find(|byte| !is_prefix(byte)).unwrap_or_default();
    ESCAPES.contains(&first) || STEMS.iter().any(|stem| text.starts_with(stem))
}
