//! What `conform`, `explain` and the runtime must know about a description, beyond what the engines read.

use super::lowering::LoweringRule;
use super::selection::Pattern;
use super::tree::Node;
use tablesmith_isa::immediate::Immediate;

pub struct Examples {
    /// Each pattern, with what it matches.
    pub patterns: &'static [(&'static Pattern, Node)],
    /// In the order of the description.
    pub lowerings: &'static [&'static LoweringRule],
    /// For each address mode, the line and the tree of each form.
    pub forms: &'static [&'static [(&'static str, Node)]],
    /// The description's own names for functions of the library, each with the usual one.
    pub renamed_helpers: &'static [(&'static str, &'static str)],
    /// The name and the lines of each function of the runtime that the description writes in assembly.
    pub assembly_helpers: &'static [(&'static str, &'static [&'static str])],
    /// How many instructions patterns and templates may use. The compiler's others serve intrinsics, and need not hold
    /// every operand.
    pub matched: usize,
    /// For the range of each operand, the members at which some condition of the description changes its answer.
    pub telling: &'static [(&'static Immediate<'static>, &'static [i64])],
    pub origins: Origins,
}

/// The lines of the description that a fault may be laid to, beyond those that the tables have themselves.
pub struct Origins {
    /// The name and the line of each section that the description adds to every object.
    pub sections: &'static [(&'static str, &'static str)],
    /// The first word and the line of each prefix.
    pub prefixes: &'static [(&'static str, &'static str)],
    /// The lines that give objects their `e_flags`.
    pub elf_flags: &'static [&'static str],
    /// The line, the title and the users of each class, `defvar`, loop or record that others are made of.
    ///
    /// Users are numbered through `lines`, the patterns and the opcodes in turn. A list has the start and the end of
    /// each run of them.
    pub ingredients: &'static [(&'static str, &'static str, &'static [u32])],
    /// Those of the users that are neither patterns nor instructions, in order.
    pub lines: &'static [&'static str],
}

impl Examples {
    /// The numbers worth trying for an operand.
    pub fn telling(&self, range: &Immediate<'_>) -> &'static [i64] {
        self.telling.iter().find(|(known, _)| std::ptr::eq(*known, range)).map_or(&[], |(_, members)| members)
    }
}
