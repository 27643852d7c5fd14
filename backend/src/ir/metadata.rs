//! The metadata that describes a program's source, as plain nodes, whichever form the module has.
//!
//! Nothing vouches for it: any field may be missing or of the wrong sort, and nodes may form circles.

use crate::node::GlobalId;
use std::borrow::Cow;

/// Names a node. It is only ever hashed and compared for equality, so no output depends on its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub u64);

/// What a node describes. `Location` is `!DILocation`, and so on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Tuple,
    Location,
    Expression,
    File,
    CompileUnit,
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    Subrange,
    Enumerator,
    TemplateTypeParameter,
    TemplateValueParameter,
    Subprogram,
    LexicalBlock,
    LexicalBlockFile,
    Namespace,
    Module,
    ImportedEntity,
    GlobalVariable,
    GlobalVariableExpression,
    LocalVariable,
    Label,
    Other,
}

macro_rules! keys {
    ($($key:ident $name:literal)*) => {
        /// The fields that debug data is made from.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Key {
            $($key,)*
        }

        impl Key {
            /// The field that text spells so.
            pub fn named(name: &[u8]) -> Option<Self> {
                match name {
                    $($name => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    Align b"align"
    Arg b"arg"
    BaseType b"baseType"
    CallingConvention b"cc"
    Column b"column"
    ContainingType b"containingType"
    Count b"count"
    Declaration b"declaration"
    Directory b"directory"
    Discriminator b"discriminator"
    Elements b"elements"
    EmissionKind b"emissionKind"
    Encoding b"encoding"
    Entity b"entity"
    Enums b"enums"
    ExportSymbols b"exportSymbols"
    Expr b"expr"
    ExtraData b"extraData"
    File b"file"
    Filename b"filename"
    Flags b"flags"
    Globals b"globals"
    Imports b"imports"
    InlinedAt b"inlinedAt"
    IsDefinition b"isDefinition"
    IsLocal b"isLocal"
    IsUnsigned b"isUnsigned"
    Language b"language"
    Line b"line"
    LinkageName b"linkageName"
    LowerBound b"lowerBound"
    Name b"name"
    Offset b"offset"
    Producer b"producer"
    RetainedNodes b"retainedNodes"
    RetainedTypes b"retainedTypes"
    Scope b"scope"
    ScopeLine b"scopeLine"
    Size b"size"
    SubprogramFlags b"spFlags"
    Tag b"tag"
    TemplateParams b"templateParams"
    Type b"type"
    Types b"types"
    Unit b"unit"
    UpperBound b"upperBound"
    Value b"value"
    Var b"var"
    VirtualIndex b"virtualIndex"
    VtableHolder b"vtableHolder"
}

/// The bits of [`Key::Flags`].
pub(crate) mod flags {
    pub const PRIVATE: u64 = 1;
    pub const PROTECTED: u64 = 2;
    pub const PUBLIC: u64 = 3;
    pub const DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const EXPLICIT: u64 = 1 << 7;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const OBJECT_POINTER: u64 = 1 << 10;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const LVALUE_REFERENCE: u64 = 1 << 13;
    pub const RVALUE_REFERENCE: u64 = 1 << 14;
    pub const EXPORTS_SYMBOLS: u64 = 1 << 15;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const NO_RETURN: u64 = 1 << 20;
    pub const PASSED_BY_VALUE: u64 = 1 << 22;
    pub const PASSED_BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
}

/// The bits of [`Key::SubprogramFlags`].
pub(crate) mod subprogram_flags {
    pub const VIRTUAL: u64 = 1;
    pub const PURE_VIRTUAL: u64 = 2;
    pub const LOCAL: u64 = 1 << 2;
    pub const DEFINITION: u64 = 1 << 3;
    pub const OPTIMIZED: u64 = 1 << 4;
    pub const MAIN: u64 = 1 << 8;
    pub const DELETED: u64 = 1 << 9;
}

/// The values of [`Key::EmissionKind`].
pub(crate) mod emission {
    pub const NOTHING: u64 = 0;
    pub const FULL: u64 = 1;
    pub const LINES: u64 = 2;
    pub const DIRECTIVES: u64 = 3;
}

/// The operations that expressions have besides DWARF's.
pub(crate) mod operation {
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const TAG_OFFSET: u64 = 0x1002;
    pub const ENTRY_VALUE: u64 = 0x1003;
    pub const IMPLICIT_POINTER: u64 = 0x1004;
    pub const ARGUMENT: u64 = 0x1005;
    pub const SIGNED_BITS: u64 = 0x1006;
    pub const UNSIGNED_BITS: u64 = 0x1007;
}

#[derive(Clone, PartialEq)]
pub(crate) enum Field<'s> {
    Null,
    Node(NodeId),
    /// A number, a truth, flags or one of DWARF's constants. Of a constant of the IR it has the bits, with zeros above.
    Number(i128),
    Text(Cow<'s, [u8]>),
    Global(GlobalId),
}

impl Field<'_> {
    pub fn node(&self) -> Option<NodeId> {
        if let Self::Node(id) = *self { Some(id) } else { None }
    }

    pub fn number(&self) -> Option<i128> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }
}

pub(crate) struct Node<'s> {
    pub kind: Kind,
    /// One that is missing is null, zero or empty.
    pub fields: Vec<(Key, Field<'s>)>,
    /// The members of a tuple, or the numbers of an expression.
    pub items: Vec<Field<'s>>,
}

impl<'s> Node<'s> {
    pub fn get(&self, key: Key) -> &Field<'s> {
        self.fields.iter().find(|field| field.0 == key).map_or(&Field::Null, |field| &field.1)
    }

    pub fn node(&self, key: Key) -> Option<NodeId> {
        self.get(key).node()
    }

    pub fn number(&self, key: Key) -> u64 {
        self.get(key).number().unwrap_or(0) as u64
    }

    /// Up to any zero byte, which would end it in DWARF.
    pub fn text(&self, key: Key) -> &[u8] {
        let Field::Text(text) = self.get(key) else { return &[] };
        &text[..memchr::memchr(0, text).unwrap_or(text.len())]
    }

    /// Whether it has one of [`flags`].
    pub fn has(&self, flag: u64) -> bool {
        self.number(Key::Flags) & flag != 0
    }

    /// Whether it has one of [`subprogram_flags`].
    pub fn is(&self, flag: u64) -> bool {
        self.number(Key::SubprogramFlags) & flag != 0
    }
}

/// What may be attached to an instruction.
#[derive(Clone, Copy)]
pub(crate) enum Attachment {
    /// `!dbg`
    Location,
    /// `!DIAssignID`
    Assignment,
}

/// A module's nodes, which are read when they are asked for.
pub(crate) trait Metadata {
    fn node(&self, id: NodeId) -> Option<Node<'_>>;

    /// The node that the instruction at a place has.
    fn attached(&self, at: u32, kind: Attachment) -> Option<NodeId>;

    /// The `!dbg` nodes of a function or a variable.
    fn of_global(&self, id: GlobalId) -> Vec<NodeId>;

    /// The nodes of `!llvm.dbg.cu`.
    fn units(&self) -> Vec<NodeId>;

    /// The node that a field names.
    fn follow(&self, node: &Node<'_>, key: Key) -> Option<Node<'_>> {
        self.node(node.node(key)?)
    }

    /// The nodes in the tuple that a field names.
    fn list(&self, node: &Node<'_>, key: Key) -> Vec<NodeId> {
        self.follow(node, key).map_or(Vec::new(), |tuple| tuple.items.iter().filter_map(Field::node).collect())
    }
}
