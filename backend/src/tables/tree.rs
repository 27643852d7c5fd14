//! The trees of a description, read from the text that the tables hold.

use super::Type;
use std::iter::Peekable;

/// Stands for the integers whose width has no name. `bswap` needs a multiple of 16.
const ODD_BITS: u32 = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Op(&'static str),
    Value,
    Int(i64),
    Imm(usize),
    Symbol(u8),
    Address(usize),
    Pooled,
}

#[derive(Clone)]
pub struct Tree {
    pub shape: Shape,
    pub ty: Type,
    pub name: Option<&'static str>,
    pub operands: Vec<Tree>,
}

fn type_named(name: &str) -> Option<Type> {
    Some(match name {
        "void" | "block" => Type::VOID,
        "iN" => Type::int(ODD_BITS),
        "f16" => Type::F16,
        "f32" => Type::F32,
        "f64" => Type::F64,
        "f80" => Type::F80,
        "f128" => Type::F128,
        _ if name.starts_with('v') => {
            let (lanes, element) = name[1..].split_at(name[1..].find(['i', 'f'])?);
            type_named(element)?.with_lanes(Some(lanes.parse().ok()?))
        }
        _ => Type::int(name[1..].parse().ok()?),
    })
}

impl Tree {
    /// One tree for each typing.
    pub fn parse_all(text: &'static str) -> Vec<Self> {
        let parse = |text: &'static str| Self::parse(&mut text.split(' ').peekable());
        let trees = text.split_terminator(';').map(|text| parse(text).expect("the generator writes whole trees"));
        trees.filter(|tree| tree.walk().into_iter().all(Self::is_possible)).collect()
    }

    fn parse(words: &mut Peekable<impl Iterator<Item = &'static str>>) -> Option<Self> {
        let is_operation = words.next_if_eq(&"(").is_some();
        let mut fields = words.next()?.split(':');
        let (head, ty, name) = (fields.next()?, type_named(fields.next()?)?, fields.next());
        let mut operands = Vec::new();
        while is_operation && words.next_if_eq(&")").is_none() {
            operands.push(Self::parse(words)?);
        }
        let shape = match head.split_at_checked(1)? {
            _ if is_operation => Shape::Op(head),
            ("?", _) => Shape::Value,
            ("=", number) => Shape::Int(number.parse().ok()?),
            ("#", number) => Shape::Imm(number.parse().ok()?),
            ("@", number) => Shape::Symbol(number.parse().ok()?),
            ("&", number) => Shape::Address(number.parse().ok()?),
            _ => Shape::Pooled,
        };
        Some(Self { shape, ty, name, operands })
    }

    /// The odd width may be on the wrong side of a conversion.
    fn is_possible(&self) -> bool {
        match self.shape {
            Shape::Op("zext" | "sext") => self.ty.bits() > self.operands[0].ty.bits(),
            Shape::Op("trunc") => self.ty.bits() < self.operands[0].ty.bits(),
            _ => true,
        }
    }

    /// All its nodes, itself first.
    pub fn walk(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.operands.iter().flat_map(Self::walk)).collect()
    }

    /// The operation at its root, or nothing for a leaf.
    pub fn op(&self) -> &'static str {
        if let Shape::Op(op) = self.shape { op } else { "" }
    }
}

impl std::fmt::Display for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let operands: Vec<_> = self.operands.iter().map(|operand| format!(" {operand}")).collect();
        match self.shape {
            Shape::Op(op) => write!(f, "({op}{})", operands.join(",")),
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
