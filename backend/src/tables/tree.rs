//! The trees that patterns and address forms match: as the tables have them, and at each of their typings.

use super::lowering::LoweringRule;
use super::selection::Intrinsic;
use std::collections::BTreeMap;
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Stands for the integers whose width has no name. `bswap` needs a multiple of 16.
const ODD_BITS: u32 = 48;
/// Keeps a tree with many open types from making tests without end.
const MAX_TYPINGS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Op(Op),
    Intrinsic(&'static Intrinsic),
    /// Any value.
    Value,
    Int(i64),
    Imm(&'static Immediate<'static>),
    /// A symbol that is reached in one of these ways.
    Symbol(u8),
    /// An address of the mode with this index.
    Address(usize),
    Pooled,
}

/// A shape, the types that it may have, its type variable, its name or `""`, and its operands.
///
/// Nodes that may have several types have the same one if they have the same variable. For others it means nothing.
pub struct Node(pub Shape, pub Types, pub u16, pub &'static str, pub &'static [Node]);

/// A tree in which each node has one type.
#[derive(Clone)]
pub struct Tree {
    pub shape: Shape,
    pub ty: Type,
    pub name: Option<&'static str>,
    pub operands: Vec<Tree>,
}

/// A type for each variable.
type Typing = BTreeMap<u16, Type>;

/// A type that a program can have in the place of one that a description names.
fn concrete(ty: Type) -> Type {
    match ty {
        Type::ANY_INT => Type::int(ODD_BITS),
        Type::BLOCK => Type::VOID,
        _ => ty,
    }
}

impl Node {
    /// One tree for each way to type it.
    pub fn trees(&self, pointer: Type) -> Vec<Tree> {
        let mut variables = BTreeMap::new();
        self.gather(&mut variables);
        let mut typings = vec![Typing::new()];
        for (variable, types) in variables {
            let extended = typings.iter().flat_map(|typing| types.iter().map(move |ty| (typing, ty)));
            let with = |(typing, ty): (&Typing, Type)| typing.clone().into_iter().chain([(variable, ty)]).collect();
            typings = extended.take(MAX_TYPINGS).map(with).collect();
        }
        typings.retain(|typing| self.is_well_typed(typing, pointer));
        typings.iter().map(|typing| self.typed(typing)).filter(Tree::is_possible).collect()
    }

    fn gather(&self, variables: &mut BTreeMap<u16, Types>) {
        let Self(_, types, variable, _, operands) = *self;
        if types.only().is_none() {
            variables.insert(variable, types);
        }
        for operand in operands {
            operand.gather(variables);
        }
    }

    fn ty(&self, typing: &Typing) -> Type {
        let Self(_, types, variable, ..) = *self;
        types.only().unwrap_or_else(|| typing[&variable])
    }

    /// Whether each conversion goes between types that it can go between.
    fn is_well_typed(&self, typing: &Typing, pointer: Type) -> bool {
        let Self(shape, _, _, _, operands) = *self;
        if let Shape::Op(op) = shape
            && let Some(scheme) = op.scheme(pointer)
        {
            let mut pair = [Type::VOID; 2];
            for (slot, node) in
                [&scheme.result].into_iter().chain(&scheme.operands).zip([self].into_iter().chain(operands))
            {
                if let Slot::Variable(index) = *slot {
                    pair[index] = node.ty(typing);
                }
            }
            if pair[1] != Type::VOID && !scheme.relates(pair[0], pair[1]) {
                return false;
            }
        }
        operands.iter().all(|operand| operand.is_well_typed(typing, pointer))
    }

    fn typed(&self, typing: &Typing) -> Tree {
        let Self(shape, _, _, name, operands) = *self;
        Tree {
            shape,
            ty: concrete(self.ty(typing)),
            name: Some(name).filter(|name| !name.is_empty()),
            operands: operands.iter().map(|operand| operand.typed(typing)).collect(),
        }
    }
}

impl LoweringRule {
    /// Its operation on any values, at each typing that it serves.
    pub fn trees(&self, pointer: Type) -> Vec<Tree> {
        let Some(scheme) = self.op.scheme(pointer) else { return Vec::new() };
        let node = |shape, ty: Type, operands| Tree { shape, ty: concrete(ty), name: None, operands };
        let mut trees = Vec::new();
        for typing in scheme.typings() {
            if self.serves(typing[0], typing.get(1).copied().unwrap_or(Type::VOID)) {
                let operands = typing[1..].iter().map(|&ty| node(Shape::Value, ty, Vec::new())).collect();
                trees.push(node(Shape::Op(self.op), typing[0], operands));
            }
        }
        trees.retain(Tree::is_possible);
        trees
    }
}

impl Tree {
    /// The odd width may be on the wrong side of a conversion.
    fn is_possible(&self) -> bool {
        let is_sound = match self.shape {
            Shape::Op(Op::Zext | Op::Sext) => self.ty.bits() > self.operands[0].ty.bits(),
            Shape::Op(Op::Trunc) => self.ty.bits() < self.operands[0].ty.bits(),
            _ => true,
        };
        is_sound && self.operands.iter().all(Self::is_possible)
    }

    /// All its nodes, itself first.
    pub fn walk(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.operands.iter().flat_map(Self::walk)).collect()
    }

    /// The name of the operation at its root, or nothing for a leaf.
    pub fn op(&self) -> &'static str {
        match self.shape {
            Shape::Op(op) => op.name(),
            Shape::Intrinsic(intrinsic) => intrinsic.name,
            _ => "",
        }
    }
}

impl std::fmt::Display for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let operands: Vec<_> = self.operands.iter().map(|operand| format!(" {operand}")).collect();
        match self.shape {
            Shape::Op(_) | Shape::Intrinsic(_) => write!(f, "({}{})", self.op(), operands.join(",")),
            Shape::Value if self.ty == Type::VOID => f.write_str("block"),
            Shape::Value => self.ty.fmt(f),
            Shape::Int(value) => value.fmt(f),
            Shape::Imm(_) => write!(f, "{} constant", self.ty),
            Shape::Symbol(_) => f.write_str("symbol"),
            Shape::Address(_) => f.write_str("address"),
            Shape::Pooled => write!(f, "pooled {}", self.ty),
        }
    }
}
