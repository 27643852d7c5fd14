//! Expressions in which equal parts are one.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id(pub usize);

/// How tightly an operator binds, the loosest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Level {
    Choice,
    Logic,
    Comparison,
    Bits,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Name(String),
    Number(i64),
    Prefix(&'static str),
    Infix(&'static str, Level),
    /// A test, and the two values.
    Choice,
    Call(String),
    /// Its operand is worked out as the node's type.
    Cast,
    /// The lowest bit, and how many.
    Slice(u32, u32),
    Memory,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub form: Form,
    pub operands: Vec<Id>,
    /// The type that it has wherever it stands.
    pub ty: Option<String>,
}

impl Node {
    /// Its width, if it is known to be an integer.
    pub fn bits(&self) -> Option<u32> {
        self.ty.as_ref()?.strip_prefix('i')?.parse().ok()
    }
}

pub(super) enum Statement {
    /// A place, and its value.
    Set(Id, Id),
    If(Id, Vec<Statement>),
    Trap,
}

/// Each node comes after its operands.
#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node>,
    ids: FxHashMap<Node, Id>,
    /// The first name that the description gives a value.
    pub labels: FxHashMap<Id, &'a str>,
}

impl Graph<'_> {
    pub fn add(&mut self, form: Form, operands: &[Id], ty: Option<String>) -> Id {
        *self.ids.entry(Node { form, operands: operands.to_vec(), ty }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Id(self.nodes.len() - 1)
        })
    }

    pub fn number(&self, id: Id) -> Option<i64> {
        if let Form::Number(number) = self[id].form { Some(number) } else { None }
    }
}

impl std::ops::Index<Id> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}
