//! Where names, values and records live. Values are interned, so equal values have equal ids.
//!
//! A value's id is greater than those of its children.

use super::data::{Field, Kind, Node, Origin, Record, Report};
use super::defvars::Defvars;
use super::ids::{Classes, RecordId, Symbol, ValueId, Values};
use super::namespace::Namespace;
use super::needs::Needs;
use super::operator::Operator;
use super::symbols::{Symbols, widen};
use super::types::{TypeId, Types};
use crate::limits::{MAX_DEPTH, MAX_MEMORY, MAX_STEPS, MAX_VALUE};
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use std::fmt::Write;
use std::hash::{Hash, Hasher};

/// How many numbers `Store::small_ints` holds: all that a byte can be.
const SMALL_INTS: i64 = 256;
/// The memory of a symbol or a value, with its entry in a hash table but without its text or children.
const ENTRY_MEMORY: usize = 4;
/// The memory of a record without its lists.
const RECORD_MEMORY: usize = 20;
/// The steps that it takes to allocate those lists.
const RECORD_STEPS: usize = 32;

/// The memory of so many items, in the limit's units of 16 bytes.
pub(super) fn memory_of<T>(count: usize) -> usize {
    count * size_of::<T>() / 16
}

/// The memory of a record's lists.
pub(super) fn memory_of_lists(record: &Record) -> usize {
    memory_of::<Origin>(record.origins.len())
        + memory_of::<Field>(record.fields.len())
        + memory_of::<RecordId>(record.ancestors.len())
        + memory_of::<Report>(record.reports.len())
}

/// All that evaluation makes. It only grows, and counts its time and memory for the limits.
pub(crate) struct Store {
    pub types: Types,
    symbols: Symbols,
    /// The value of each symbol as a `string`, once that is made.
    strings: Vec<Option<ValueId>>,
    /// Where texts are joined, which spares each an allocation.
    scratch: String,
    /// In units of 16 bytes.
    pub memory: usize,
    pub steps: usize,
    /// What is wrong with the first value or type that was too large.
    pub excess: Option<String>,
    /// The values of the numbers from 0 up, which spares hashing the commonest.
    small_ints: Vec<ValueId>,
    nodes: Vec<Node>,
    children: Vec<ValueId>,
    /// The values that no child leads to, each with part of its hash, which spares a look at its node.
    interned: HashTable<(ValueId, u32)>,
    records: Vec<Record>,
    pub classes: Namespace<RecordId>,
    pub defs: Namespace<ValueId>,
    pub defvars: Defvars,
}

impl Default for Store {
    fn default() -> Self {
        let mut store = Self {
            types: Types::default(),
            defvars: Defvars::default(),
            symbols: Symbols::default(),
            strings: Vec::new(),
            scratch: String::new(),
            memory: 0,
            steps: 0,
            excess: None,
            small_ints: Vec::new(),
            nodes: Vec::new(),
            children: Vec::new(),
            interned: HashTable::new(),
            records: Vec::new(),
            classes: Namespace::default(),
            defs: Namespace::default(),
        };
        store.make(Kind::Unset, TypeId::NONE, &[]);
        store.make(Kind::Bit(false), TypeId::BIT, &[]);
        store.make(Kind::Bit(true), TypeId::BIT, &[]);
        store.small_ints = (0..SMALL_INTS).map(|int| store.int(int)).collect();
        store
    }
}

impl Store {
    #[inline]
    pub fn is_over_limit(&self) -> bool {
        self.steps > MAX_STEPS || self.memory > MAX_MEMORY || self.excess.is_some()
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        self.steps += text.len() / 16;
        let (symbol, is_new) = self.symbols.intern(text);
        if is_new {
            self.memory += ENTRY_MEMORY + memory_of::<u8>(text.len());
            self.strings.push(None);
        }
        symbol
    }

    pub fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.symbols.find(text)
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.text(symbol)
    }

    /// The one value of this kind and type that has these children. Strings and records have their own makers.
    pub fn make(&mut self, kind: Kind, ty: TypeId, children: &[ValueId]) -> ValueId {
        self.steps += 1 + children.len() / 4;
        // Most values have one parent at most. A link to that is at hand, where the table is out of the cache.
        if let Some(&newest) = children.iter().max() {
            let first_parent = self[newest].first_parent;
            if first_parent == ValueId::UNSET {
                let id = self.add_node(kind, ty, children);
                self.nodes[newest.0 as usize].first_parent = id;
                return id;
            }
            if self.is(first_parent, kind, ty, children) {
                return first_parent;
            }
        }
        let mut hasher = FxHasher::default();
        (kind, ty).hash(&mut hasher);
        children.iter().for_each(|child| child.hash(&mut hasher));
        let hash = hasher.finish() as u32;
        if let Some(&(id, _)) =
            self.interned.find(widen(hash), |&(id, theirs)| theirs == hash && self.is(id, kind, ty, children))
        {
            return id;
        }
        let id = self.add_node(kind, ty, children);
        self.interned.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }

    #[inline(always)]
    fn is(&self, value: ValueId, kind: Kind, ty: TypeId, children: &[ValueId]) -> bool {
        self[value].ty == ty && self.has_children(value, children) && self[value].kind == kind
    }

    /// Most values have so few children that a call of `memcmp` would cost more.
    #[inline]
    pub fn has_children(&self, value: ValueId, children: &[ValueId]) -> bool {
        let own = self.children(value);
        own.len() == children.len() && std::iter::zip(own, children).all(|(own, other)| own == other)
    }

    /// What a value waits for, besides what its children do.
    fn own_needs(&self, kind: Kind, ty: TypeId, children: &[ValueId]) -> Needs {
        match kind {
            Kind::Variable(name) => Needs::variable(name),
            Kind::AnonymousName(_) => Needs::FINAL_NAME,
            Kind::Field(_) if self[children[0]].concrete => Needs::RECORDS,
            Kind::Operation(operation) => match operation.operator {
                Operator::And | Operator::Or if self[children[0]].concrete => Needs::ANY_PASS,
                Operator::Cast if ty != TypeId::STRING => Needs::RECORDS,
                Operator::Exists | Operator::Instances | Operator::Repr => Needs::RECORDS,
                _ => Needs::NOTHING,
            },
            _ => Needs::NOTHING,
        }
    }

    /// Adds a value that is known to be new.
    pub(super) fn add_node(&mut self, kind: Kind, ty: TypeId, children: &[ValueId]) -> ValueId {
        use Kind::{AnonymousName, BitOf, Def, Field, Instance, String, Variable};
        let is_lazy =
            matches!(kind, Variable(_) | AnonymousName(_) | BitOf(_) | Field(_) | Instance(_) | Kind::Operation(_));
        let id = ValueId(self.nodes.len() as u32);
        let own_weight = match kind {
            String { text, .. } | Variable(text) | Field(text) => 2 + self.text(text).len() as u32,
            Def(record) | Instance(record) => self[self[record].name].weight,
            _ => 3,
        };
        let mut node = Node {
            kind,
            ty,
            start: self.children.len() as u32,
            len: children.len() as u32,
            concrete: !is_lazy,
            is_plain: match kind {
                Kind::Operation(operation) => operation.operator.is_plain(),
                _ => matches!(kind, Variable(_) | Field(_)),
            },
            needs: self.own_needs(kind, ty, children),
            first_parent: ValueId::UNSET,
            weight: own_weight,
            depth: 0,
        };
        for child in children.iter().map(|&child| &self[child]) {
            node.concrete &= child.concrete;
            node.is_plain &= child.is_plain || child.concrete;
            node.needs |= child.needs;
            node.weight = node.weight.saturating_add(child.weight);
            node.depth = node.depth.max(child.depth.saturating_add(1));
        }
        if node.weight as usize > MAX_VALUE {
            self.excess.get_or_insert_with(|| format!("this value has more than {MAX_VALUE} bytes"));
        } else if u32::from(node.depth) > MAX_DEPTH {
            self.excess.get_or_insert_with(|| format!("this value nests more than {MAX_DEPTH} deep"));
        }
        self.memory += ENTRY_MEMORY + memory_of::<ValueId>(children.len());
        self.nodes.push(node);
        self.children.extend_from_slice(children);
        id
    }

    pub fn children(&self, value: ValueId) -> &[ValueId] {
        let node = &self[value];
        &self.children[node.start as usize..][..node.len as usize]
    }

    /// The children of a value that has so many.
    #[inline(always)]
    pub fn operands<const N: usize>(&self, value: ValueId) -> [ValueId; N] {
        self.children(value).try_into().expect("an operator's signature gives the count")
    }

    pub fn child(&self, node: &Node, index: usize) -> ValueId {
        self.children[node.start as usize + index]
    }

    fn small_int(&self, value: i64) -> Option<ValueId> {
        usize::try_from(value).ok().and_then(|index| self.small_ints.get(index)).copied()
    }

    pub fn int(&mut self, value: i64) -> ValueId {
        self.small_int(value).unwrap_or_else(|| self.make(Kind::Int(value), TypeId::INT, &[]))
    }

    /// The string that some strings make, one after the other. It is `code` if any of them is.
    pub fn joined(&mut self, strings: &[ValueId]) -> ValueId {
        let is_code = strings.iter().any(|&string| self.is_code(string));
        self.written(is_code, |this, joined| {
            for text in strings.iter().filter_map(|&string| this.as_str(string)) {
                // What is too long already is refused, however it goes on.
                if joined.len() <= MAX_VALUE {
                    joined.push_str(text);
                }
            }
        })
    }

    /// The string of a number, with a text before it.
    pub fn numbered(&mut self, prefix: &str, number: i64) -> ValueId {
        self.written(false, |_, text| {
            text.push_str(prefix);
            _ = write!(text, "{number}");
        })
    }

    fn written(&mut self, is_code: bool, write: impl FnOnce(&Self, &mut String)) -> ValueId {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        write(self, &mut text);
        let string = self.formatted_string(&text, is_code);
        self.scratch = text;
        string
    }

    pub fn string(&mut self, text: &str) -> ValueId {
        self.formatted_string(text, false)
    }

    pub fn formatted_string(&mut self, text: &str, is_code: bool) -> ValueId {
        let text = self.symbol(text);
        let kind = Kind::String { text, is_code };
        if is_code {
            return self.make(kind, TypeId::STRING, &[]);
        }
        // The text is interned already, which spares a second hash.
        self.steps += 1;
        let string = self.strings[text.0 as usize].unwrap_or_else(|| self.add_node(kind, TypeId::STRING, &[]));
        *self.strings[text.0 as usize].insert(string)
    }

    pub fn is_code(&self, value: ValueId) -> bool {
        matches!(self[value].kind, Kind::String { is_code: true, .. })
    }

    pub fn variable(&mut self, name: Symbol, ty: TypeId) -> ValueId {
        self.make(Kind::Variable(name), ty, &[])
    }

    pub fn bits(&mut self, bits: &[ValueId]) -> ValueId {
        let ty = self.bits_type(bits.len());
        self.make(Kind::Bits, ty, bits)
    }

    pub fn list(&mut self, element: TypeId, elements: &[ValueId]) -> ValueId {
        let ty = self.list_type(element);
        self.make(Kind::List, ty, elements)
    }

    /// The value that stands for a record, which has all its parents.
    pub fn def(&mut self, record: RecordId) -> ValueId {
        self[record].value.unwrap_or_else(|| {
            let ty = self.record_type(&Classes::from_slice(&self[record].parents));
            let def = self.add_node(Kind::Def(record), ty, &[]);
            *self[record].value.insert(def)
        })
    }

    /// The index of the parameter that the argument at a position is for, and its value.
    pub fn argument(&self, position: usize, argument: ValueId) -> (usize, ValueId) {
        match self[argument].kind {
            Kind::NamedArgument(index) => (index as usize, self.children(argument)[0]),
            _ => (position, argument),
        }
    }

    pub fn as_symbol(&self, value: ValueId) -> Option<Symbol> {
        match self[value].kind {
            Kind::String { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self, value: ValueId) -> Option<&str> {
        self.as_symbol(value).map(|symbol| self.text(symbol))
    }

    pub fn as_def(&self, value: ValueId) -> Option<RecordId> {
        match self[value].kind {
            Kind::Def(record) => Some(record),
            _ => None,
        }
    }

    /// The operator of a value that is an operation still.
    pub fn operator(&self, value: ValueId) -> Option<Operator> {
        match self[value].kind {
            Kind::Operation(operation) => Some(operation.operator),
            _ => None,
        }
    }

    /// The children of a value, if it is of this kind.
    pub fn parts(&self, value: ValueId, kind: Kind) -> Option<Values> {
        (self[value].kind == kind).then(|| Values::from_slice(self.children(value)))
    }

    pub fn add_record(&mut self, record: Record) -> RecordId {
        self.memory += RECORD_MEMORY + memory_of_lists(&record);
        self.steps += RECORD_STEPS + record.fields.len();
        self.records.push(record);
        RecordId(self.records.len() as u32 - 1)
    }

    /// The name of a class or a finished record.
    pub fn record_name(&self, record: RecordId) -> &str {
        self.as_str(self[record].name).unwrap_or("this record")
    }
}

impl std::ops::Index<ValueId> for Store {
    type Output = Node;

    fn index(&self, id: ValueId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::Index<RecordId> for Store {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl std::ops::IndexMut<RecordId> for Store {
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }
}
