//! Which instructions of x86-64 may be listed as unknown.

/// The first bytes of the EVEX and REX2 encodings.
const ESCAPES: [&str; 2] = ["62", "d5"];
const VEX: [&str; 2] = ["c4", "c5"];
const PREFIXES: [&str; 11] = ["26", "2e", "36", "3e", "64", "65", "66", "67", "f0", "f2", "f3"];

/// How the mnemonics of the other extensions start.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    // AMD's own: 3DNow!, SSE4a, XOP and its kin.
    "pf", "pi2f", "pavgusb", "pmulhrw", "pswapd", "femms", "extrq", "insertq", "movntsd", "movntss", "vp", "vfrcz",
    "clzero",
    "monitorx", "mwaitx", "mcommit", "rdpru",
    // Virtual machines and enclaves.
    "vm", "inv", "clgi", "stgi", "skinit", "tlbsync", "rmp", "psmash", "pvalidate", "seam", "tdcall", "encl", "getsec",
    // Keys and finite fields.
    "aesdec128kl", "aesdec256kl", "aesenc128kl", "aesenc256kl", "aesdecwide", "aesencwide", "encodekey", "loadiwkey",
    "gf2p8", "pconfig", "pbndkb",
    // Further stores, atomics and hints.
    "aadd", "aand", "aor", "axor", "enqcmd", "movdir", "movrs", "prefetchit", "prefetchrst", "xacquire", "xrelease",
    "xsusldtrk", "xresldtrk", "wbnoinvd", "serialize",
    // VIA's own.
    "xcrypt", "xsha", "xstore", "montmul",
    // Shadow stacks, events, traces and waits.
    "wrss", "wruss", "clrssbsy", "setssbsy", "senduipi", "uiret", "testui", "clui", "stui", "eret", "lkgs", "ptwrite",
    "hreset", "tpause", "umonitor", "umwait", "urdmsr", "uwrmsr", "rdmsrlist", "wrmsrlist", "wrmsrns",
];

/// The same for those with a VEX prefix.
#[rustfmt::skip]
const VEX_STEMS: &[&str] = &[
    // Masks and tiles, and atomic sums.
    "k", "t", "ldtilecfg", "sttilecfg", "cmp", "urdmsr", "uwrmsr", "rdmsr", "wrmsrns",
    // Neural networks, finite fields and further hashes.
    "{vex}", "vpdp", "vcvtne", "vbcstne", "vgf2p8", "vsha512", "vsm3", "vsm4",
    // AMD's own, with four operands.
    "vpermil2", "vfmaddp", "vfmadds", "vfmsubp", "vfmsubs", "vfmsubaddp", "vfnmaddp", "vfnmadds", "vfnmsubp",
    "vfnmsubs",
];

/// The words of prefixes that do something only before the instructions that step through memory.
const STRING_PREFIXES: [&str; 3] = ["rep", "repne", "addr32"];
const STEPPING: [&str; 7] = ["movs", "stos", "lods", "cmps", "scas", "ins", "outs"];

/// Whether llvm-objdump's text has the word of a prefix that does nothing.
pub(super) fn has_idle_prefix(text: &str) -> bool {
    let mut words = text.split(' ');
    let has_prefix = words.next().is_some_and(|word| STRING_PREFIXES.contains(&word));
    let steps =
        |mnemonic: &str| STEPPING.iter().any(|stem| matches!(mnemonic.strip_prefix(stem), Some("b" | "w" | "l" | "q")));
    has_prefix && words.next().is_some_and(|mnemonic| !steps(mnemonic))
}

/// Whether llvm-objdump's text and bytes are those of an instruction that a processor with AVX2 need not have.
pub(super) fn is_beyond_avx2(text: &str, bytes: &str) -> bool {
    let is_prefix = |byte: &&str| PREFIXES.contains(byte) || byte.starts_with('4');
    let first = bytes.split(' ').find(|byte| !is_prefix(byte)).unwrap_or_default();
    let stems = if VEX.contains(&first) { VEX_STEMS } else { STEMS };
    ESCAPES.contains(&first) || stems.iter().any(|stem| text.starts_with(stem))
}
