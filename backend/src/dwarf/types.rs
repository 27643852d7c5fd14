//! The attributes and the members of types.

use super::builder::{Builder, Entry};
use crate::ir::metadata::{Field, Key, Kind, Node, NodeId, flags};
use gimli::DwTag;
use gimli::write::{AttributeValue, Expression};

fn tag_of(node: &Node<'_>) -> DwTag {
    DwTag(node.number(Key::Tag) as u16)
}

/// From the address of an object to that of a virtual base, whose offset lies so many bytes before its table.
fn virtual_base(distance: u64) -> Expression {
    let mut expression = Expression::new();
    expression.op_pick(0);
    expression.op_deref();
    expression.op_constu(distance);
    expression.op(gimli::DW_OP_minus);
    expression.op_deref();
    expression.op(gimli::DW_OP_plus);
    expression
}

impl Builder<'_> {
    pub fn fill_type(&mut self, node: &Node<'_>, entry: Entry) {
        self.declare(entry, node);
        self.qualify(entry, node);
        match node.kind {
            Kind::BasicType if tag_of(node) == gimli::DW_TAG_unspecified_type => {}
            Kind::BasicType => {
                self.set_number(entry, gimli::DW_AT_encoding, node.number(Key::Encoding));
                self.set_size(entry, node);
            }
            Kind::SubroutineType => {
                let signature = self.signature(Some(node));
                self.refer(entry, gimli::DW_AT_type, signature.first().copied().flatten());
                self.set_flag(entry, gimli::DW_AT_prototyped, self.is_c && !matches!(signature[..], [_, None]));
                self.set_number(entry, gimli::DW_AT_calling_convention, node.number(Key::CallingConvention));
                self.add_parameter_types(entry, &signature);
            }
            Kind::DerivedType => self.fill_derived(node, entry),
            _ => self.fill_composite(node, entry),
        }
    }

    fn set_size(&mut self, entry: Entry, node: &Node<'_>) {
        self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(node.number(Key::Size).div_ceil(8)));
    }

    fn fill_derived(&mut self, node: &Node<'_>, entry: Entry) {
        let base = node.node(Key::BaseType);
        let tag = tag_of(node);
        self.refer(entry, if tag == gimli::DW_TAG_friend { gimli::DW_AT_friend } else { gimli::DW_AT_type }, base);
        let offset = node.number(Key::Offset);
        match tag {
            _ if node.has(flags::STATIC_MEMBER) => {
                self.set_flag(entry, gimli::DW_AT_external, true);
                self.set_flag(entry, gimli::DW_AT_declaration, true);
                if let Some(bits) = node.get(Key::ExtraData).number() {
                    self.set(entry, gimli::DW_AT_const_value, self.constant(bits, base));
                }
            }
            gimli::DW_TAG_inheritance if node.has(flags::VIRTUAL) => {
                self.set(entry, gimli::DW_AT_data_member_location, AttributeValue::Exprloc(virtual_base(offset)));
                self.set(entry, gimli::DW_AT_virtuality, AttributeValue::Virtuality(gimli::DW_VIRTUALITY_virtual));
            }
            gimli::DW_TAG_member if node.has(flags::BIT_FIELD) => {
                self.set_number(entry, gimli::DW_AT_bit_size, node.number(Key::Size));
                self.set(entry, gimli::DW_AT_data_bit_offset, AttributeValue::Udata(offset));
            }
            gimli::DW_TAG_member | gimli::DW_TAG_inheritance => {
                self.set(entry, gimli::DW_AT_data_member_location, AttributeValue::Udata(offset / 8));
            }
            gimli::DW_TAG_ptr_to_member_type => {
                self.refer(entry, gimli::DW_AT_containing_type, node.node(Key::ExtraData))
            }
            gimli::DW_TAG_template_alias => {
                self.add_template_parameters(entry, &self.metadata.list(node, Key::ExtraData))
            }
            _ => {}
        }
    }

    fn fill_composite(&mut self, node: &Node<'_>, entry: Entry) {
        let is_declaration = node.has(flags::DECLARATION);
        self.refer(entry, gimli::DW_AT_type, node.node(Key::BaseType));
        self.refer(entry, gimli::DW_AT_containing_type, node.node(Key::VtableHolder));
        self.set_flag(entry, gimli::DW_AT_declaration, is_declaration);
        self.set_flag(entry, gimli::DW_AT_GNU_vector, node.has(flags::VECTOR));
        self.set_flag(entry, gimli::DW_AT_enum_class, node.has(flags::ENUM_CLASS));
        self.set_flag(entry, gimli::DW_AT_export_symbols, node.has(flags::EXPORTS_SYMBOLS));
        let has_size = match tag_of(node) {
            gimli::DW_TAG_array_type => node.has(flags::VECTOR),
            gimli::DW_TAG_enumeration_type => node.number(Key::Size) != 0 || !is_declaration,
            _ => !is_declaration,
        };
        if has_size {
            self.set_size(entry, node);
        }
        for (flag, way) in [
            (flags::PASSED_BY_VALUE, gimli::DW_CC_pass_by_value),
            (flags::PASSED_BY_REFERENCE, gimli::DW_CC_pass_by_reference),
        ] {
            self.set_number(entry, gimli::DW_AT_calling_convention, if node.has(flag) { way.0.into() } else { 0 });
        }
        self.add_template_parameters(entry, &self.metadata.list(node, Key::TemplateParams));
        for element in self.metadata.list(node, Key::Elements) {
            self.add_element(entry, element);
        }
    }

    fn add_element(&mut self, parent: Entry, id: NodeId) {
        let Some(node) = self.metadata.node(id) else { return };
        match (node.kind, tag_of(&node)) {
            (Kind::Subrange, _) => self.add_subrange(parent, &node),
            (Kind::Enumerator, _) => {
                let entry = self.add(parent, gimli::DW_TAG_enumerator);
                self.set_text(entry, gimli::DW_AT_name, node.text(Key::Name));
                let value = self.number(node.get(Key::Value).number().unwrap_or(0), node.number(Key::IsUnsigned) != 0);
                self.set(entry, gimli::DW_AT_const_value, value);
            }
            (Kind::CompositeType, gimli::DW_TAG_variant_part) => self.add_variants(parent, &node),
            (Kind::DerivedType, gimli::DW_TAG_member | gimli::DW_TAG_inheritance | gimli::DW_TAG_friend)
                if !node.has(flags::STATIC_MEMBER) =>
            {
                self.add_member(parent, &node);
            }
            // Others may name it too.
            _ => _ = self.entry(id),
        }
    }

    fn add_member(&mut self, parent: Entry, node: &Node<'_>) -> Entry {
        let is_named_so = matches!(tag_of(node), gimli::DW_TAG_inheritance | gimli::DW_TAG_friend);
        let entry = self.add(parent, if is_named_so { tag_of(node) } else { gimli::DW_TAG_member });
        self.declare(entry, node);
        self.qualify(entry, node);
        self.fill_derived(node, entry);
        entry
    }

    fn add_subrange(&mut self, array: Entry, node: &Node<'_>) {
        let entry = self.add(array, gimli::DW_TAG_subrange_type);
        for (key, name) in [
            (Key::LowerBound, gimli::DW_AT_lower_bound),
            (Key::UpperBound, gimli::DW_AT_upper_bound),
            (Key::Count, gimli::DW_AT_count),
        ] {
            let value = match *node.get(key) {
                // This count says that there is none.
                Field::Number(-1) if key == Key::Count => continue,
                Field::Number(0) if key == Key::LowerBound => continue,
                Field::Number(number) => self.number(number, number >= 0),
                Field::Node(variable) => {
                    self.has_named_local = true;
                    let Some(&variable) = self.locals.get(&(variable, self.copy)) else { continue };
                    AttributeValue::UnitRef(variable)
                }
                _ => continue,
            };
            self.set(entry, name, value);
        }
    }

    /// The variants of an `enum` of Rust. The one without a number has all numbers that the others have not.
    fn add_variants(&mut self, parent: Entry, node: &Node<'_>) {
        let part = self.add(parent, gimli::DW_TAG_variant_part);
        let discriminant = self.metadata.follow(node, Key::Discriminator);
        if let Some(discriminant) = &discriminant {
            let member = self.add_member(part, discriminant);
            self.set(part, gimli::DW_AT_discr, AttributeValue::UnitRef(member.id));
        }
        let ty = discriminant.and_then(|discriminant| discriminant.node(Key::BaseType));
        for id in self.metadata.list(node, Key::Elements) {
            let Some(member) = self.metadata.node(id) else { continue };
            let variant = self.add(part, gimli::DW_TAG_variant);
            if let Some(bits) = member.get(Key::ExtraData).number() {
                self.set(variant, gimli::DW_AT_discr_value, self.constant(bits, ty));
            }
            self.add_member(variant, &member);
        }
    }
}
