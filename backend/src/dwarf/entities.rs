//! Gives each node that is named one entry, in that of its scope, and fills in those that are no types.

use super::builder::{Builder, Entry};
use crate::ir::metadata::{Field, Key, Kind, Node, NodeId, flags, subprogram_flags};
use gimli::write::{AttributeValue, Expression};
use gimli::{DwAt, DwTag};
use tablesmith_mc::leb128;

/// What is declared in more scopes than this is put in the unit itself. The bound ends a circle of scopes too.
const MAX_NESTING: u32 = 64;

impl<'a> Builder<'a> {
    fn tag(&self, node: &Node<'_>) -> Option<DwTag> {
        let stated = u16::try_from(node.number(Key::Tag)).ok().filter(|&tag| tag != 0).map(DwTag);
        match node.kind {
            Kind::BasicType => stated.or(Some(gimli::DW_TAG_base_type)),
            Kind::DerivedType if node.has(flags::STATIC_MEMBER) && !self.is_version_5() => Some(gimli::DW_TAG_member),
            Kind::DerivedType | Kind::CompositeType | Kind::ImportedEntity => stated,
            Kind::SubroutineType => Some(gimli::DW_TAG_subroutine_type),
            Kind::Subprogram => Some(gimli::DW_TAG_subprogram),
            Kind::Namespace => Some(gimli::DW_TAG_namespace),
            Kind::Module => Some(gimli::DW_TAG_module),
            Kind::GlobalVariable => Some(gimli::DW_TAG_variable),
            _ => None,
        }
    }

    /// The entry for a node, which may have no attributes until [`Self::complete`] has run.
    pub fn entry(&mut self, id: NodeId) -> Option<Entry> {
        self.nested_entry(id, 0)
    }

    fn nested_entry(&mut self, id: NodeId, nesting: u32) -> Option<Entry> {
        if let Some(&known) = self.entries.get(&id) {
            return Some(known);
        }
        let node = self.metadata.node(id).filter(|_| nesting < MAX_NESTING)?;
        if matches!(node.kind, Kind::LexicalBlock | Kind::LexicalBlockFile) {
            // Without an entry of its own, it leaves what it declares to the scope round it.
            return self.nested_entry(node.node(Key::Scope)?, nesting + 1);
        }
        let tag = self.tag(&node)?;
        // The definition of a member stands outside its class.
        let scope = node.node(Key::Scope).filter(|_| node.node(Key::Declaration).is_none());
        let parent = scope.and_then(|scope| self.nested_entry(scope, nesting + 1));
        if let Some(&known) = self.entries.get(&id) {
            return Some(known);
        }
        let entry = self.add(parent.filter(|parent| parent.depth < MAX_NESTING).unwrap_or(self.root()), tag);
        self.entries.insert(id, entry);
        self.pending.push_back((id, node, entry));
        Some(entry)
    }

    /// Makes an attribute refer to a node's entry, if it has one.
    pub fn refer(&mut self, entry: Entry, name: DwAt, node: Option<NodeId>) {
        if let Some(named) = node.and_then(|node| self.entry(node)) {
            self.set(entry, name, AttributeValue::UnitRef(named.id));
        }
    }

    /// Gives their attributes to all entries that wait for them.
    pub fn complete(&mut self) {
        let mut derived = Vec::new();
        while let Some((id, node, entry)) = self.pending.pop_front() {
            let is_array = node.number(Key::Tag) == gimli::DW_TAG_array_type.0.into();
            if is_array || node.kind == Kind::DerivedType && !node.has(flags::STATIC_MEMBER) {
                derived.push(id);
            }
            match node.kind {
                Kind::Subprogram => self.fill_subprogram(id, &node, entry),
                Kind::GlobalVariable => self.fill_global(&node, entry),
                Kind::Namespace | Kind::Module => {
                    self.set_text(entry, gimli::DW_AT_name, node.text(Key::Name));
                    self.set_flag(entry, gimli::DW_AT_export_symbols, node.number(Key::ExportSymbols) != 0);
                }
                Kind::ImportedEntity => {
                    self.declare(entry, &node);
                    self.refer(entry, gimli::DW_AT_import, node.node(Key::Entity));
                }
                _ => self.fill_type(&node, entry),
            }
        }
        // Another copy of the function has another variable for that size, and so needs types of its own.
        if std::mem::take(&mut self.has_named_local) {
            derived.iter().for_each(|id| _ = self.entries.remove(id));
        }
    }

    fn fill_global(&mut self, node: &Node<'_>, entry: Entry) {
        if let Some(member) = self.metadata.follow(node, Key::Declaration) {
            self.refer(entry, gimli::DW_AT_specification, node.node(Key::Declaration));
            // Only the definition of an array may say how long it is.
            self.refer(
                entry,
                gimli::DW_AT_type,
                node.node(Key::Type).filter(|&ty| Some(ty) != member.node(Key::BaseType)),
            );
        } else {
            self.declare(entry, node);
            self.refer(entry, gimli::DW_AT_type, node.node(Key::Type));
            self.set_flag(entry, gimli::DW_AT_external, node.number(Key::IsLocal) == 0);
        }
        self.set_flag(entry, gimli::DW_AT_declaration, node.number(Key::IsDefinition) == 0);
        self.set_text(entry, gimli::DW_AT_linkage_name, node.text(Key::LinkageName));
        self.qualify(entry, node);
        self.add_template_parameters(entry, &self.metadata.list(node, Key::TemplateParams));
    }

    /// The result and then the parameters of a function's type. A last one that is null stands for `...`.
    pub fn signature(&self, ty: Option<&Node<'_>>) -> Vec<Option<NodeId>> {
        let types = ty.and_then(|ty| self.metadata.follow(ty, Key::Types));
        types.map_or(Vec::new(), |types| types.items.iter().map(Field::node).collect())
    }

    /// Adds parameters that have only their types.
    pub fn add_parameter_types(&mut self, entry: Entry, signature: &[Option<NodeId>]) {
        for &ty in signature.iter().skip(1) {
            let Some(node) = ty.and_then(|ty| self.metadata.node(ty)) else {
                self.add(entry, gimli::DW_TAG_unspecified_parameters);
                continue;
            };
            let parameter = self.add(entry, gimli::DW_TAG_formal_parameter);
            self.refer(parameter, gimli::DW_AT_type, ty);
            self.set_flag(parameter, gimli::DW_AT_artificial, node.has(flags::ARTIFICIAL));
        }
    }

    /// All of a function but its code and its variables.
    fn fill_subprogram(&mut self, id: NodeId, node: &Node<'_>, entry: Entry) {
        let ty = self.metadata.follow(node, Key::Type);
        let signature = self.signature(ty.as_ref());
        let result = signature.first().copied().flatten();
        match self.metadata.follow(node, Key::Declaration) {
            Some(declared) => {
                self.refer(entry, gimli::DW_AT_specification, node.node(Key::Declaration));
                let promised = self.signature(self.metadata.follow(&declared, Key::Type).as_ref());
                self.refer(entry, gimli::DW_AT_type, result.filter(|_| promised.first() != signature.first()));
                self.set_line(entry, node);
                if declared.text(Key::LinkageName) != node.text(Key::LinkageName) {
                    self.set_text(entry, gimli::DW_AT_linkage_name, node.text(Key::LinkageName));
                }
            }
            None => {
                self.describe_function(node, entry);
                self.refer(entry, gimli::DW_AT_type, result);
                self.set_number(
                    entry,
                    gimli::DW_AT_calling_convention,
                    ty.map_or(0, |ty| ty.number(Key::CallingConvention)),
                );
            }
        }
        if !node.is(subprogram_flags::DEFINITION) {
            self.set_flag(entry, gimli::DW_AT_declaration, true);
            self.add_parameter_types(entry, &signature);
        }
        self.add_template_parameters(entry, &self.metadata.list(node, Key::TemplateParams));
        let is_inlined = self.inlined.contains(&id);
        self.set_number(entry, gimli::DW_AT_inline, if is_inlined { gimli::DW_INL_inlined.0.into() } else { 0 });
        self.add_retained(node, entry, is_inlined);
    }

    fn describe_function(&mut self, node: &Node<'_>, entry: Entry) {
        self.set_text(entry, gimli::DW_AT_linkage_name, node.text(Key::LinkageName));
        self.declare(entry, node);
        self.qualify(entry, node);
        for (name, is_set) in [
            (gimli::DW_AT_prototyped, self.is_c && node.has(flags::PROTOTYPED)),
            (gimli::DW_AT_external, !node.is(subprogram_flags::LOCAL)),
            (gimli::DW_AT_explicit, node.has(flags::EXPLICIT)),
            (gimli::DW_AT_noreturn, node.has(flags::NO_RETURN)),
            (gimli::DW_AT_main_subprogram, node.is(subprogram_flags::MAIN)),
            (gimli::DW_AT_deleted, node.is(subprogram_flags::DELETED)),
        ] {
            self.set_flag(entry, name, is_set);
        }
        let virtuality =
            node.number(Key::SubprogramFlags) & (subprogram_flags::VIRTUAL | subprogram_flags::PURE_VIRTUAL);
        if virtuality != 0 {
            self.set_number(entry, gimli::DW_AT_virtuality, virtuality);
            // Debuggers know only the long form of this number.
            let mut index = vec![gimli::DW_OP_constu.0];
            leb128::unsigned(&mut index, node.number(Key::VirtualIndex));
            self.set(entry, gimli::DW_AT_vtable_elem_location, AttributeValue::Exprloc(Expression::raw(index)));
            self.refer(entry, gimli::DW_AT_containing_type, node.node(Key::ContainingType));
        }
    }

    /// Adds what a function imports, and the parameters of one that is abstract.
    fn add_retained(&mut self, subprogram: &Node<'_>, entry: Entry, is_abstract: bool) {
        let mut parameters = Vec::new();
        for id in self.metadata.list(subprogram, Key::RetainedNodes) {
            match self.metadata.node(id) {
                Some(node) if node.kind == Kind::LocalVariable => {
                    parameters.extend((is_abstract && node.number(Key::Arg) != 0).then_some((id, node)));
                }
                Some(node) if node.kind != Kind::Label => _ = self.entry(id),
                _ => {}
            }
        }
        parameters.sort_by_key(|(_, node)| node.number(Key::Arg));
        for (id, node) in parameters {
            let parameter = self.add(entry, gimli::DW_TAG_formal_parameter);
            self.describe_variable(&node, parameter);
            self.abstract_parameters.insert(id, parameter.id);
        }
    }

    pub fn describe_variable(&mut self, node: &Node<'_>, entry: Entry) {
        self.declare(entry, node);
        self.refer(entry, gimli::DW_AT_type, node.node(Key::Type));
        self.qualify(entry, node);
    }

    pub fn add_template_parameters(&mut self, entry: Entry, parameters: &[NodeId]) {
        for node in parameters.iter().filter_map(|&id| self.metadata.node(id)).collect::<Vec<_>>() {
            let parameter = self.template_parameter(entry, &node);
            if node.number(Key::Tag) == gimli::DW_TAG_GNU_template_parameter_pack.0.into() {
                for member in self.metadata.list(&node, Key::Value) {
                    if let Some(member) = self.metadata.node(member) {
                        self.template_parameter(parameter, &member);
                    }
                }
            }
        }
    }

    fn template_parameter(&mut self, parent: Entry, node: &Node<'_>) -> Entry {
        let tag = match DwTag(node.number(Key::Tag) as u16) {
            _ if node.kind == Kind::TemplateTypeParameter => gimli::DW_TAG_template_type_parameter,
            tag @ (gimli::DW_TAG_GNU_template_parameter_pack | gimli::DW_TAG_GNU_template_template_param) => tag,
            _ => gimli::DW_TAG_template_value_parameter,
        };
        let entry = self.add(parent, tag);
        self.set_text(entry, gimli::DW_AT_name, node.text(Key::Name));
        self.refer(entry, gimli::DW_AT_type, node.node(Key::Type));
        self.set_text(entry, gimli::DW_AT_GNU_template_name, node.text(Key::Value));
        if let Some(bits) = node.get(Key::Value).number() {
            self.set(entry, gimli::DW_AT_const_value, self.constant(bits, node.node(Key::Type)));
        }
        entry
    }
}
