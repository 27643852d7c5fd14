//! A module's types, each spelt once. An aggregate is spelt as a named type, so that spellings do not nest.

use super::codes::ty;
use super::spelling::Spelling;
use super::stream::{Fields, Record, damaged, entry, unknown};
use crate::error::Result;
use tablesmith_mc::id::List;

/// An index into `TypeTable::types`, which is known to be in range.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TypeId(pub u32);

/// What decoding must know of a type. The rest is in its spelling.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Void,
    Metadata,
    Integer(u64),
    /// With its address space.
    Pointer(u64),
    Vector(TypeId),
    Array(TypeId),
    Struct(List),
    Function(Signature),
    Other,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Signature {
    pub result: TypeId,
    pub params: List,
    pub variadic: bool,
}

struct StoredType {
    class: Class,
    spelling: List,
}

#[derive(Default)]
pub(super) struct TypeTable {
    types: Vec<StoredType>,
    /// The fields of structs, and the parameters of functions.
    pub members: Vec<TypeId>,
    /// The number of each aggregate, and where the text after its `type` starts.
    pub definitions: Vec<(u64, u32)>,
}

impl TypeTable {
    pub fn count(&self) -> usize {
        self.types.len()
    }

    #[inline]
    pub fn id(&self, number: u64) -> Result<TypeId> {
        entry(&self.types, number).map(|_| TypeId(number as u32)).ok_or_else(|| unknown("type", number))
    }

    #[inline]
    pub fn class(&self, id: TypeId) -> Class {
        self.types[id.0 as usize].class
    }

    #[inline]
    pub fn spelling(&self, id: TypeId) -> List {
        self.types[id.0 as usize].spelling
    }

    #[inline]
    pub fn signature(&self, number: u64) -> Result<Signature> {
        match self.class(self.id(number)?) {
            Class::Function(signature) => Ok(signature),
            _ => Err(damaged("a function has a type that is not a function's")),
        }
    }

    /// The address space of a pointer, or of a vector of them.
    pub fn address_space(&self, id: TypeId) -> Option<u64> {
        let element = if let Class::Vector(element) = self.class(id) { element } else { id };
        if let Class::Pointer(space) = self.class(element) { Some(space) } else { None }
    }

    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self.class(id) {
            Class::Array(element) => Some(element),
            Class::Struct(fields) => entry(&self.members[fields.range()], index).copied(),
            _ => None,
        }
    }

    /// The type of the pointers into each address space.
    pub fn pointers(&self) -> impl Iterator<Item = (u64, TypeId)> {
        (0..).zip(&self.types).filter_map(|(index, stored)| match stored.class {
            Class::Pointer(space) => Some((space, TypeId(index))),
            _ => None,
        })
    }

    /// Spells any type. That of a function is spelt in full only here.
    pub fn spell(&self, id: TypeId, out: &mut Spelling) -> Result<()> {
        let Class::Function(Signature { result, params, variadic }) = self.class(id) else {
            return out.repeat(self.spelling(id)).check_size();
        };
        out.repeat(self.spelling(result)).put(" (");
        self.spell_list(params, out);
        if variadic {
            out.put(if params.is_empty() { "..." } else { ", ..." });
        }
        out.put(")").check_size()
    }

    fn spell_list(&self, members: List, out: &mut Spelling) {
        for (index, &member) in self.members[members.range()].iter().enumerate() {
            out.put(if index == 0 { "" } else { ", " }).repeat(self.spelling(member));
        }
    }

    /// Takes a record of the block of types. With no pointer naming a type, each can only hold earlier ones.
    pub fn add(&mut self, record: &Record, out: &mut Spelling) -> Result<()> {
        let mut fields = Fields(&record.fields);
        let start = out.at();
        let class = match record.code {
            ty::COUNT | ty::NAME => return Ok(()),
            ty::ARRAY | ty::STRUCT | ty::NAMED_STRUCT | ty::OPAQUE => return self.add_aggregate(record, out),
            ty::INTEGER => {
                let bits = fields.take()?;
                out.put("i").number(bits);
                Class::Integer(bits)
            }
            ty::POINTER => {
                let space = fields.take()?;
                out.put("ptr");
                if space != 0 {
                    out.put(" addrspace(").number(space).put(")");
                }
                Class::Pointer(space)
            }
            ty::VECTOR => {
                let count = fields.take()?;
                let element = self.id(fields.take()?)?;
                if matches!(self.class(element), Class::Vector(_)) {
                    return Err(damaged("a vector holds vectors"));
                }
                out.put(if fields.take().unwrap_or(0) == 0 { "<" } else { "<vscale x " });
                out.number(count).put(" x ").repeat(self.spelling(element)).put(">");
                Class::Vector(element)
            }
            ty::FUNCTION => {
                let variadic = fields.take()? != 0;
                let result = self.id(fields.take()?)?;
                out.put("function");
                Class::Function(Signature { result, params: self.add_members(fields.0)?, variadic })
            }
            code => {
                out.put(keyword(code).ok_or_else(|| unknown("kind of type", code))?);
                match code {
                    ty::VOID => Class::Void,
                    ty::METADATA => Class::Metadata,
                    _ => Class::Other,
                }
            }
        };
        self.types.push(StoredType { class, spelling: out.since(start) });
        out.put(")\n").check_size()
    }

    fn add_members(&mut self, numbers: &[u64]) -> Result<List> {
        let start = self.members.len();
        for &number in numbers {
            self.members.push(self.id(number)?);
        }
        Ok(List::new(start, self.members.len()))
    }

    fn add_aggregate(&mut self, record: &Record, out: &mut Spelling) -> Result<()> {
        let mut fields = Fields(&record.fields);
        let number = self.types.len() as u64;
        let start = out.at();
        let spelling = out.put("%").number(number).since(start);
        self.definitions.push((number, out.put(" = type ").at()));
        let class = match record.code {
            ty::OPAQUE => {
                out.put("opaque");
                Class::Other
            }
            ty::ARRAY => {
                out.put("[").number(fields.take()?).put(" x ");
                let element = self.id(fields.take()?)?;
                out.repeat(self.spelling(element)).put("]");
                Class::Array(element)
            }
            _ => {
                let is_packed = fields.take()? != 0;
                let members = self.add_members(fields.0)?;
                out.put(if is_packed { "<{" } else { "{" });
                self.spell_list(members, out);
                out.put(if is_packed { "}>" } else { "}" });
                Class::Struct(members)
            }
        };
        self.types.push(StoredType { class, spelling });
        out.put(")\n").check_size()
    }
}

#[rustfmt::skip]
fn keyword(code: u32) -> Option<&'static str> {
    use ty::*;
    Some(match code {
        VOID => "void", LABEL => "label", METADATA => "metadata", TOKEN => "token", TARGET => "target",
        HALF => "half", BFLOAT => "bfloat", FLOAT => "float", DOUBLE => "double", FP128 => "fp128",
        FP80 => "x86_fp80", DOUBLE_PAIR => "ppc_fp128", TILE => "x86_amx",
        _ => return None,
    })
}
