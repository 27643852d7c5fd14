//! What a reader of bodies keeps while it decodes one.

use super::function_table::Annotations;
use super::module::MetadataId;
use super::stream::Record;
use super::type_table::{Signature, TypeId};
use crate::ir::BlockId;
use crate::llvm::attributes::ParamAttributes;

/// A debug record, which may name values that are not read yet.
#[derive(Clone, Copy)]
pub(super) struct StoredRecord {
    pub code: u32,
    pub at: u32,
    pub block: BlockId,
    pub fields: [u64; 7],
}

#[derive(Default)]
pub(in crate::llvm) struct Decoding {
    /// An index into the module's bodies.
    pub(super) body: u32,
    /// The current instruction, and its first field that is not taken yet.
    pub(super) record: Record,
    pub(super) next_field: usize,
    /// The one after it. The debug records before an instruction are stored after it, so decoding is one ahead.
    pub(super) ahead: Record,
    /// The number that the next value gets.
    pub(super) next_value: u64,
    /// For each `Referent::Local`, a type that has its pointers' address space, which a `Ty` does not keep.
    pub(super) origins: Vec<TypeId>,
    /// The same for the value of the current instruction.
    pub(super) origin: TypeId,
    /// The type and the list of attributes of the current call.
    pub(super) call: (Signature, u64),
    /// The records of its operand bundles, which come before it.
    pub(super) bundles: Vec<Vec<u64>>,
    /// The index of an instruction, a kind and a node, for those that are not reached yet. The next is the last.
    pub(super) attachments: Vec<[u64; 3]>,
    /// The `!prof` of the current instruction.
    pub(super) profile: Option<MetadataId>,
    pub(super) annotations: Annotations,
    /// Whether the last of its locations is the current instruction's.
    pub(super) has_location: bool,
    pub(super) records: Vec<StoredRecord>,
    /// By the number of the group, once it has been read. It lasts for the whole module.
    pub(super) param_attributes: Vec<Option<ParamAttributes>>,
}
