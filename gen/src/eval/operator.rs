//! The bang operators: their names, and what they take.

use super::types::TypeId;
use crate::layers::Layer;

/// What an operand must be.
#[derive(Clone, Copy)]
pub(super) enum Wants {
    Any,
    Int,
    Str,
    List,
    Dag,
    Record,
    /// An index or a name.
    Key,
    /// A list, a string or a dag.
    Sized,
    /// A number or a string.
    Ordered,
    /// A number, a string or a record.
    Comparable,
}

/// The most operands of an operator that takes any number.
pub(super) const MANY: usize = usize::MAX;

/// An operator, and what it takes.
pub(super) struct Signature {
    pub operator: Operator,
    pub count: std::ops::RangeInclusive<usize>,
    /// What each operand must be. The last repeats.
    pub wants: &'static [Wants],
}

impl Operator {
    /// Whether it makes no value but a number, and cannot fail.
    #[inline]
    pub(super) fn is_plain(self) -> bool {
        use Operator::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | And | Or | Add | Sub | If | Element)
    }
}

macro_rules! operators {
    ($($variant:ident $name:literal $least:literal..=$most:tt [$($wants:ident),*],)*) => {
        /// The last three have no name: they are `list[i]`, `list[i, j]` and `i...j`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Operator { $($variant,)* Element, Slice, Through }

        impl Operator {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The operator that the source spells so, without the `!`.
            pub(super) fn named(name: &str) -> Option<Signature> {
                match name {
                    $($name => Some(Signature {
                        operator: Self::$variant,
                        count: $least..=$most,
                        wants: &[$(Wants::$wants),*],
                    }),)*
                    "getop" => Self::named("getdagop"),
                    "setop" => Self::named("setdagop"),
                    _ => None,
                }
            }
        }
    };
}

operators! {
    Add "add" 2..=MANY [Int], Sub "sub" 2..=2 [Int], Mul "mul" 2..=MANY [Int], Div "div" 2..=2 [Int],
    And "and" 2..=MANY [Int], Or "or" 2..=MANY [Int], Xor "xor" 2..=MANY [Int], Not "not" 1..=1 [Int],
    Shl "shl" 2..=2 [Int], Sra "sra" 2..=2 [Int], Srl "srl" 2..=2 [Int], LogTwo "logtwo" 1..=1 [Int],
    Eq "eq" 2..=2 [Comparable], Ne "ne" 2..=2 [Comparable],
    Lt "lt" 2..=2 [Ordered], Le "le" 2..=2 [Ordered], Gt "gt" 2..=2 [Ordered], Ge "ge" 2..=2 [Ordered],
    If "if" 3..=3 [Int, Any], Cond "cond" 2..=MANY [Any],
    StrConcat "strconcat" 2..=MANY [Str], Substr "substr" 2..=3 [Str, Int], Find "find" 2..=3 [Str, Str, Int],
    ToLower "tolower" 1..=1 [Str], ToUpper "toupper" 1..=1 [Str], Match "match" 2..=2 [Str],
    Interleave "interleave" 2..=2 [List, Str], Subst "subst" 3..=3 [Any], Repr "repr" 1..=1 [Any],
    Cast "cast" 1..=1 [Any], IsA "isa" 1..=1 [Any], Exists "exists" 1..=1 [Str],
    Instances "instances" 0..=1 [Str], Initialized "initialized" 1..=1 [Any],
    Size "size" 1..=1 [Sized], Empty "empty" 1..=1 [Sized], Head "head" 1..=1 [List], Tail "tail" 1..=1 [List],
    ListConcat "listconcat" 2..=MANY [List], ListRemove "listremove" 2..=2 [List],
    ListSplat "listsplat" 2..=2 [Any, Int], ListFlatten "listflatten" 1..=1 [List], Range "range" 1..=3 [Any, Int],
    Foreach "foreach" 3..=3 [Any], Filter "filter" 3..=3 [Any], Foldl "foldl" 5..=5 [Any],
    Con "con" 2..=MANY [Dag], Dag "dag" 3..=3 [Any, List],
    GetDagOp "getdagop" 1..=1 [Dag], SetDagOp "setdagop" 2..=2 [Dag, Record],
    GetDagOpName "getdagopname" 1..=1 [Dag], SetDagOpName "setdagopname" 2..=2 [Dag, Str],
    GetDagArg "getdagarg" 2..=2 [Dag, Key], SetDagArg "setdagarg" 3..=3 [Dag, Key, Any],
    GetDagName "getdagname" 2..=2 [Dag, Int], SetDagName "setdagname" 3..=3 [Dag, Key, Str],
}

impl Operator {
    /// Which operands name the variables of the last one.
    pub fn binders(self) -> &'static [usize] {
        match self {
            Self::Foreach | Self::Filter => &[0],
            Self::Foldl => &[2, 3],
            _ => &[],
        }
    }
}

/// An operator as one place applies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub operator: Operator,
    /// The type in angle brackets, where that is not the result's.
    pub given: TypeId,
    /// Whose names it sees, if it finds records by name.
    pub layer: Layer,
}

impl Operation {
    /// One that has no such type, and finds no records.
    pub fn of(operator: Operator) -> Self {
        Self { operator, given: TypeId::NONE, layer: Layer::Own }
    }
}
