//! Decodes `call`, `invoke` and `callbr`. Whatever lowers one asks for its arguments, as it does in text.

use super::attribute_table::Group;
use super::codes::function;
use super::constant_table::Form;
use super::module::Metadata;
use super::stream::{entry, unknown};
use super::type_table::Class;
use crate::error::{Result, fail};
use crate::ir::Tail;
use crate::llvm::arguments::{Argument, Arguments, COLLECTED_SPACE};
use crate::llvm::attributes::ParamAttributes;
use crate::llvm::call::Head;
use crate::llvm::lexer::lossy;
use crate::llvm::name::Name;
use crate::llvm::reader::{BodyReader, Outcome};
use crate::llvm::signature::ConventionName;
use crate::llvm::types::Ty;

/// The bits of a calling convention.
const CONVENTION: u64 = 0x3ff;

impl BodyReader<'_, '_> {
    pub(super) fn decode_call(&mut self) -> Outcome {
        const TAIL: u64 = 1;
        const MUST_TAIL: u64 = 1 << 14;
        let attributes = self.field()?;
        let bits = self.field()?;
        if bits & function::CALL_HAS_FLAGS != 0 {
            self.field()?;
        }
        let tail = self.tail(bits & TAIL != 0, bits & MUST_TAIL != 0);
        self.decode_callee(attributes, bits >> 1 & CONVENTION, tail, false)
    }

    pub(super) fn decode_invoke(&mut self) -> Outcome {
        let attributes = self.field()?;
        let convention = self.field()? & CONVENTION;
        let normal = self.field()?;
        let unwind = self.field()?;
        let index = self.function.calls.len();
        let outcome = self.decode_callee(attributes, convention, Tail::Never, false)?;
        let normal = self.edge_numbered(normal)?;
        let unwind = self.edge_numbered(unwind)?;
        self.finish_invoke(index, normal, unwind).map(|()| outcome)
    }

    pub(super) fn decode_assembly_branch(&mut self) -> Outcome {
        let attributes = self.field()?;
        let convention = self.field()? >> 1 & CONVENTION;
        let onward = self.field()?;
        let labels = (0..self.field()?).map(|_| self.field()).collect::<Result<Vec<_>>>()?;
        let outcome = self.decode_callee(attributes, convention, Tail::Never, true)?;
        self.edge_numbered(onward)?;
        let labels = labels.into_iter().map(|label| self.edge_numbered(label)).collect::<Result<_>>()?;
        self.finish_assembly_branch(labels).map(|()| outcome)
    }

    /// Decodes a call from its type on, and makes it.
    fn decode_callee(&mut self, attributes: u64, convention: u64, tail: Tail, is_branch: bool) -> Outcome {
        let bitcode = self.parser.bitcode();
        let signature = bitcode.types.signature(self.field()?)?;
        self.decoding.call = (signature, attributes);
        self.decoding.origin = signature.result;
        let head = Head {
            convention: self.parser.find_convention(ConventionName::numbered(convention, self.at))?,
            result_attributes: self.stored_attributes(bitcode.attributes.list(attributes)?.take(0))?,
            result: self.parser.stored_type(signature.result)?,
            named: if signature.variadic { signature.params.len() } else { 0 },
            variadic: signature.variadic,
            tail,
        };
        let callee = self.typed_field()?;
        match bitcode.as_constant(callee.referent).map(|constant| constant.form) {
            Some(Form::Assembly(at)) => {
                self.parser.jump(at);
                self.assembly(head, is_branch)
            }
            _ if is_branch => fail!(self.at, "`callbr` is supported only for inline assembly"),
            Some(Form::Global(id))
                if let Name::Plain(name) = bitcode.global(id).name
                    && let Some(name) = name.strip_prefix(b"llvm.") =>
            {
                self.intrinsic(&lossy(name), head, self.at)
            }
            _ => self.pointer_of(callee).and_then(|callee| self.call_function(callee, head)),
        }
    }

    #[inline]
    fn stored_attributes(&mut self, group: Option<Group>) -> Result<ParamAttributes> {
        let Some(group) = group else { return Ok(ParamAttributes::default()) };
        match self.decoding.param_attributes.get(group.number as usize) {
            Some(&Some(attributes)) => Ok(attributes),
            _ => self.read_stored_attributes(group),
        }
    }

    #[cold]
    fn read_stored_attributes(&mut self, group: Group) -> Result<ParamAttributes> {
        self.parser.jump(group.spelling.start);
        let attributes = self.parser.param_attributes()?;
        if self.parser.lex.peek() != b')' {
            return Err(self.parser.lex.expected("an attribute of a parameter"));
        }
        self.decoding.param_attributes.resize(self.parser.bitcode().attributes.groups.len(), None);
        self.decoding.param_attributes[group.number as usize] = Some(attributes);
        Ok(attributes)
    }

    /// What `read_arguments` does for bitcode.
    pub(in crate::llvm) fn decode_arguments(&mut self, arguments: &mut Arguments) -> Result<()> {
        let bitcode = self.parser.bitcode();
        let (signature, attributes) = self.decoding.call;
        let mut groups = bitcode.attributes.list(attributes)?;
        let params = &bitcode.types.members[signature.params.range()];
        for position in 0.. {
            let operand = match params.get(position) {
                Some(&ty) if matches!(bitcode.types.class(ty), Class::Metadata) => {
                    arguments.metadata.push(self.metadata_field()?);
                    continue;
                }
                Some(&ty) => self.parser.sized_stored_type(ty).and_then(|ty| self.operand_field(ty))?,
                None if signature.variadic && self.fields_left() != 0 => self.typed_field()?,
                None => break,
            };
            let attributes = self.stored_attributes(groups.take(position + 1))?;
            arguments.declared.push(Argument { ty: operand.ty, attributes });
            match operand.ty {
                Ty::Aggregate(_) => arguments.values.extend(self.leaves_of(operand)?),
                _ => arguments.values.push(self.value_of(operand)?),
            }
        }
        if let Some(group) = groups.of_function()
            && let Some(attributes) = self.unit.source.attribute_groups.get(&group.number.into())
        {
            arguments.attributes.merge(&attributes.of_call());
        }
        for bundle in std::mem::take(&mut self.decoding.bundles) {
            // The call's own fields are all taken.
            self.decoding.record.fields = bundle;
            self.decoding.next_field = 0;
            self.decode_bundle(arguments)?;
        }
        Ok(())
    }

    /// The string that a `metadata` argument is, or that its first member is.
    fn metadata_field(&mut self) -> Result<Vec<u8>> {
        let bitcode = self.parser.bitcode();
        let id = bitcode.metadata_id(Some(self.decoding.body), self.relative_field()?);
        match bitcode.members(id).next().unwrap_or(bitcode.item(id)) {
            Metadata::String(bytes) => Ok(bytes.to_vec()),
            _ => Ok(Vec::new()),
        }
    }

    fn decode_bundle(&mut self, arguments: &mut Arguments) -> Result<()> {
        /// It stands in place of a value.
        const METADATA_FOLLOWS: u64 = 1 << 31;
        let bitcode = self.parser.bitcode();
        let tag = self.field()?;
        let name = entry(&bitcode.bundle_tags, tag).ok_or_else(|| unknown("operand bundle", tag))?;
        let mut values = Vec::new();
        let mut collected = Vec::new();
        while let Some(&field) = self.decoding.record.fields.get(self.decoding.next_field) {
            if field == METADATA_FOLLOWS {
                fail!(self.at, "metadata in the operand bundle \"{}\" is not supported", lossy(name));
            }
            let (operand, origin) = self.traced_field()?;
            let leaves = self.leaves_of(operand)?;
            if matches!(operand.ty, Ty::Pointer(_)) && bitcode.types.address_space(origin) == Some(COLLECTED_SPACE) {
                collected.extend(&leaves);
            }
            values.extend(leaves);
        }
        arguments.add_bundle(name, values, collected, self.at)
    }
}
