//! The syntax tree of TableGen. It borrows its names from the spliced text, and its parts from an arena.

use crate::source::Span;

#[derive(Clone, Copy)]
pub(crate) struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

pub(crate) enum Type<'s> {
    Bit,
    Bits(i64, Span),
    Int,
    String,
    Dag,
    List(&'s Type<'s>),
    /// A class or a `deftype`.
    Named(Name<'s>),
}

pub(crate) struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
}

pub(crate) enum ExprKind<'s> {
    Unset,
    Int(i64),
    /// The digits of a `0b` literal, which has as many bits.
    Binary(&'s str),
    String(&'s str),
    Code(&'s str),
    Name(&'s str),
    Instance(&'s ClassRef<'s>),
    Bits(&'s [Expr<'s>]),
    List(&'s [Expr<'s>], Option<&'s Type<'s>>),
    /// The operator, then the arguments.
    Dag(&'s [DagArgument<'s>]),
    Operation(&'s Name<'s>, Option<&'s Type<'s>>, &'s [Expr<'s>]),
    BitSlice(&'s Expr<'s>, &'s [Range<'s>]),
    ListSlice {
        list: &'s Expr<'s>,
        ranges: &'s [Range<'s>],
        trailing_comma: bool,
    },
    Field(&'s Expr<'s>, Name<'s>),
    /// Values joined by `#`. A `#` with nothing after it leaves a `None`.
    Paste(&'s Expr<'s>, &'s [Option<Expr<'s>>]),
}

pub(crate) struct DagArgument<'s> {
    pub value: Option<Expr<'s>>,
    pub name: Option<&'s str>,
}

pub(crate) struct Range<'s> {
    pub first: Expr<'s>,
    pub last: Option<Expr<'s>>,
}

pub(crate) struct ClassRef<'s> {
    pub name: Name<'s>,
    pub arguments: &'s [Argument<'s>],
    pub span: Span,
}

pub(crate) struct Argument<'s> {
    pub name: Option<Expr<'s>>,
    pub value: Expr<'s>,
}

pub(crate) struct Declaration<'s> {
    pub has_field_keyword: bool,
    pub ty: Type<'s>,
    pub name: Name<'s>,
    pub value: Option<Expr<'s>>,
}

pub(crate) struct Let<'s> {
    pub name: Name<'s>,
    pub bits: &'s [Range<'s>],
    pub value: Expr<'s>,
}

/// An `assert`, or without a condition a `dump`.
pub(crate) struct Report<'s> {
    pub condition: Option<Expr<'s>>,
    pub message: Expr<'s>,
}

pub(crate) enum BodyItem<'s> {
    Declaration(Declaration<'s>),
    Let(Let<'s>),
    Defvar(Name<'s>, Expr<'s>),
    Report(Report<'s>),
}

/// What `class`, `def`, `multiclass` and `defm` have in common.
pub(crate) struct Header<'s> {
    pub parameters: &'s [Declaration<'s>],
    pub parents: &'s [ClassRef<'s>],
    /// The name, or without one the first parent.
    pub span: Span,
    /// Where the statement ends.
    pub end: u32,
}

pub(crate) enum LoopValues<'s> {
    Ranges(&'s [Range<'s>]),
    /// A list, or one integer.
    Value(Expr<'s>),
}

pub(crate) enum Statement<'s> {
    Class(Name<'s>, Header<'s>, &'s [BodyItem<'s>]),
    Def(Option<Expr<'s>>, Header<'s>, &'s [BodyItem<'s>]),
    Multiclass(Name<'s>, Header<'s>, &'s [Statement<'s>]),
    Defm(Option<Expr<'s>>, Header<'s>),
    Defset(Type<'s>, Name<'s>, &'s [Statement<'s>]),
    Deftype(Name<'s>, Type<'s>),
    Defvar(Name<'s>, Expr<'s>),
    Foreach(Name<'s>, LoopValues<'s>, &'s [Statement<'s>]),
    If(Expr<'s>, &'s [Statement<'s>], Option<&'s [Statement<'s>]>),
    Let(&'s [Let<'s>], &'s [Statement<'s>]),
    Report(Report<'s>),
}

impl Statement<'_> {
    /// A place in its head, which tells what file it is in. Its body may be in another.
    pub fn place(&self) -> Span {
        match self {
            Self::Class(_, header, _) | Self::Def(_, header, _) => header.span,
            Self::Multiclass(_, header, _) | Self::Defm(_, header) => header.span,
            Self::Defset(_, name, _) | Self::Deftype(name, _) | Self::Defvar(name, _) => name.span,
            Self::Foreach(name, ..) => name.span,
            Self::If(condition, ..) => condition.span,
            Self::Let(items, _) => items[0].name.span,
            Self::Report(report) => report.message.span,
        }
    }
}
