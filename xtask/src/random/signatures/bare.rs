//! Vectors as LLVM IR passes them. On most targets clang turns the odd ones into other types, so C cannot try these.

use crate::platform::Platform;

/// The numbers of lanes at which some target changes its way.
const COUNTS: [u32; 10] = [1, 2, 3, 4, 5, 8, 9, 16, 17, 32];
const MAX_BITS: u32 = 256;
/// So many integers come first, with doubles between them. That leaves an odd register, a few, or one at most.
const LEADING: [usize; 4] = [1, 2, 5, 8];
/// Where the argument after the vector, and the result, are in the pools.
const AFTER: u32 = 64;
const RESULT: u32 = 128;

pub(super) struct Bare {
    pub ty: String,
    bits: u32,
    leading: usize,
    /// The x87 stack would change a signalling NaN in its last lane.
    is_quiet: bool,
}

impl Bare {
    pub fn all(platform: &Platform) -> Vec<Bare> {
        let mut lanes = vec![("i1", 1), ("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64)];
        lanes.extend([("half", 16), ("float", 32), ("double", 64)]);
        if platform.pointer_bits == 64 {
            lanes.extend([("i128", 128), ("fp128", 128)]);
        }
        let mut all = Vec::new();
        for (lane, lane_bits) in lanes {
            for count in COUNTS.into_iter().filter(|count| count * lane_bits <= MAX_BITS) {
                let is_quiet = lane == "double" && count == 3;
                let ty = format!("<{count} x {lane}>");
                all.extend(LEADING.map(|leading| Bare { ty: ty.clone(), bits: count * lane_bits, leading, is_quiet }));
            }
        }
        all
    }

    /// A callee that takes the vector and returns another, its caller, and their leaves.
    fn functions(&self, index: usize, convention: &str) -> String {
        let ty = &self.ty;
        let parameters = "i32, double, ".repeat(self.leading - 1) + "i32, ";
        let arguments = "i32 1, double 1.0, ".repeat(self.leading - 1) + "i32 1, ";
        let place = |pool: &str, offset: u32| format!("ptr getelementptr (i8, ptr @{pool}, i32 {offset})");
        let callee = [
            self.store("%vector", &place("received", 0)),
            format!("  store i32 %after, {}\n", place("received", AFTER)),
            self.load("%result", &place("sent", RESULT)),
        ]
        .concat();
        let caller = [
            self.load("%vector", &place("sent", 0)),
            format!("  %after = load i32, {}\n", place("sent", AFTER)),
            format!("  %result = call {convention} {ty} @OTHER_callee{index}({arguments}{ty} %vector, i32 %after)\n"),
            self.store("%result", &place("received", RESULT)),
        ]
        .concat();
        let leaves =
            format!("{}, {}, %leaf {{i32 {AFTER}, i8 4, i8 0, i8 0, i8 2}}", self.leaf(RESULT, 0), self.leaf(0, 1));
        format!(
            "declare {convention} {ty} @OTHER_callee{index}({parameters}{ty}, i32)
define {convention} {ty} @OWN_callee{index}({parameters}{ty} %vector, i32 %after) {{\n{callee}  ret {ty} %result\n}}
define internal void @caller{index}() {{\n{caller}  ret void\n}}
@leaves{index} = internal constant [3 x %leaf] [{leaves}]\n"
        )
    }

    /// Bits go one by one, since on Hexagon LLVM does not load and store short vectors of them as LangRef says.
    fn load(&self, name: &str, place: &str) -> String {
        let ty = &self.ty;
        if !ty.ends_with(" i1>") {
            return format!("  {name} = load {ty}, {place}\n");
        }
        let mut text = format!("  {name}.word = load i32, {place}\n");
        let mut vector = "poison".to_owned();
        for lane in 0..self.bits {
            let next = if lane + 1 == self.bits { name.to_owned() } else { format!("{name}.{lane}") };
            text += &format!("  {name}.bit{lane} = and i32 {name}.word, {}\n", 1i32 << lane);
            text += &format!("  {name}.lane{lane} = icmp ne i32 {name}.bit{lane}, 0\n");
            text += &format!("  {next} = insertelement {ty} {vector}, i1 {name}.lane{lane}, i32 {lane}\n");
            vector = next;
        }
        text
    }

    fn store(&self, name: &str, place: &str) -> String {
        let ty = &self.ty;
        if !ty.ends_with(" i1>") {
            return format!("  store {ty} {name}, {place}\n");
        }
        let mut text = String::new();
        let mut word = "0".to_owned();
        for lane in 0..self.bits {
            text += &format!("  {name}.lane{lane} = extractelement {ty} {name}, i32 {lane}\n");
            text += &format!("  {name}.bit{lane} = select i1 {name}.lane{lane}, i32 {}, i32 0\n", 1i32 << lane);
            text += &format!("  {name}.{lane} = or i32 {word}, {name}.bit{lane}\n");
            word = format!("{name}.{lane}");
        }
        text + &format!("  store i32 {word}, {place}\n")
    }

    fn leaf(&self, offset: u32, argument: u32) -> String {
        /// In `enum kind`.
        const QUIET_DOUBLE: u32 = 6;
        let size = self.bits.div_ceil(8);
        let kind = if self.is_quiet { QUIET_DOUBLE } else { 0 };
        format!("%leaf {{i32 {offset}, i8 {size}, i8 {}, i8 {kind}, i8 {argument}}}", size * 8 - self.bits)
    }
}

/// One half of a program, with the tables of `runtime/signatures.h`.
pub(super) fn module(all: &[Bare], convention: &str) -> String {
    let mut text = "%leaf = type {i32, i8, i8, i8, i8}\n%signature = type {ptr, ptr, i32, i32}\n".to_owned();
    text += "@sent = external global i8, align 64\n@received = external global i8, align 64\n";
    text.extend(all.iter().enumerate().map(|(index, bare)| bare.functions(index, convention)));
    let row = |index| format!("%signature {{ptr @caller{index}, ptr @leaves{index}, i32 3, i32 {index}}}");
    let rows: Vec<_> = (0..all.len()).map(row).collect();
    text += &format!("@OWN_signatures = constant [{} x %signature] [{}]\n", all.len(), rows.join(",\n  "));
    text + &format!("@OWN_signature_count = constant i32 {}\n", all.len())
}
