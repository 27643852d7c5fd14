//! Reads the nodes of debug metadata from the text, each when it is asked for.
//!
//! So a module without any pays nothing. A node's id is the offset at which it starts. What is malformed reads as
//! missing.

use super::debug_words;
use super::glance::Glance;
use super::lexer::{Lexer, small_number, unescape};
use super::parser::{Parser, Source};
use super::scalar::Scalar;
use super::unit::Unit;
use crate::ir::Type;
use crate::ir::metadata::{Attachment, Field, Key, Kind, Metadata, Node, NodeId};
use crate::ir::module::GlobalId;
use crate::lines::line_length;
use memchr::{memchr_iter, memrchr};

/// Few locations, and few other nodes, have more fields than these.
const LOCATION_FIELDS: usize = 4;
const USUAL_FIELDS: usize = 8;

/// Most debug records have this one.
const EMPTY_EXPRESSION: &[u8; 15] = b"!DIExpression()";

fn kind_named(name: &[u8]) -> Kind {
    match name {
        b"DILocation" => Kind::Location,
        b"DIExpression" => Kind::Expression,
        b"DIFile" => Kind::File,
        b"DICompileUnit" => Kind::CompileUnit,
        b"DIBasicType" => Kind::BasicType,
        b"DIDerivedType" => Kind::DerivedType,
        b"DICompositeType" => Kind::CompositeType,
        b"DISubroutineType" => Kind::SubroutineType,
        b"DISubrange" => Kind::Subrange,
        b"DIEnumerator" => Kind::Enumerator,
        b"DITemplateTypeParameter" => Kind::TemplateTypeParameter,
        b"DITemplateValueParameter" => Kind::TemplateValueParameter,
        b"DISubprogram" => Kind::Subprogram,
        b"DILexicalBlock" => Kind::LexicalBlock,
        b"DILexicalBlockFile" => Kind::LexicalBlockFile,
        b"DINamespace" => Kind::Namespace,
        b"DIModule" => Kind::Module,
        b"DIImportedEntity" => Kind::ImportedEntity,
        b"DIGlobalVariable" => Kind::GlobalVariable,
        b"DIGlobalVariableExpression" => Kind::GlobalVariableExpression,
        b"DILocalVariable" => Kind::LocalVariable,
        b"DILabel" => Kind::Label,
        _ => Kind::Other,
    }
}

/// The number that a word spells. One above the range of an `i128` wraps.
fn number(word: &[u8]) -> Option<i128> {
    if let Some(small) = small_number(word) {
        return Some(small.into());
    }
    let word = std::str::from_utf8(word).ok()?;
    word.parse().ok().or_else(|| Some(word.parse::<u128>().ok()? as i128))
}

/// The field that a constant of the IR is.
pub(super) fn field_of(ty: Type, scalar: &Scalar) -> Option<Field<'static>> {
    let bits = scalar.words.iter().take(2).rfold(0, |high, &word| high << u64::BITS | u128::from(word));
    let bits = bits & u128::MAX >> u128::BITS.saturating_sub(ty.bits());
    match scalar.plus {
        _ if scalar.mixed.is_some() => None,
        Some(global) => (bits == 0 && scalar.minus.is_none()).then_some(Field::Global(global)),
        None => Some(Field::Number(bits as i128)),
    }
}

/// The bytes of the instruction or the global that some text starts with, up to the end of its last line.
fn statement_length(text: &[u8]) -> usize {
    let mut end = line_length(text);
    let mut is_in_cases = text[..end].ends_with(b"[");
    loop {
        let mut next = Lexer::new(text, end as u32);
        let start = next.at() as usize;
        let goes_on =
            is_in_cases || matches!(next.word(), b"to" | b"cleanup" | b"catch" | b"filter") && next.peek() != b':';
        if !goes_on || start == text.len() {
            return end;
        }
        is_in_cases &= text[start] == b'i';
        end = start + line_length(&text[start..]);
    }
}

impl<'s> Source<'s> {
    /// Reads `!7`, or passes a node that is written in place.
    pub(super) fn node_id(&self, lex: &mut Lexer<'s>) -> Option<NodeId> {
        let mut start = lex.at();
        if lex.is_at_numbered(b'!') {
            start = self.outline.metadata.get(lex.node_number().ok()??)?;
        } else if lex.glance().starts_with(EMPTY_EXPRESSION) {
            lex.advance(EMPTY_EXPRESSION.len());
        } else {
            lex.eat_word("distinct");
            lex.skip_metadata().ok()?;
        }
        Some(NodeId(start.into()))
    }

    fn text_node(&self, start: u32) -> Option<Node<'s>> {
        let mut lex = Lexer::new(self.text, start);
        lex.eat_word("distinct");
        lex.expect(b'!').ok()?;
        let kind = if lex.peek() == b'{' { Kind::Tuple } else { kind_named(lex.word()) };
        let close = if kind == Kind::Tuple { b'}' } else { b')' };
        lex.expect(if kind == Kind::Tuple { b'{' } else { b'(' }).ok()?;
        let mut node = Node { kind, fields: Vec::new(), items: Vec::new() };
        if !matches!(kind, Kind::Tuple | Kind::Expression) {
            node.fields.reserve(if kind == Kind::Location { LOCATION_FIELDS } else { USUAL_FIELDS });
        }
        while !lex.eat(close) {
            if matches!(kind, Kind::Tuple | Kind::Expression) {
                node.items.push(self.field(&mut lex).unwrap_or(Field::Null));
            } else if let Some(after) = self.usual_field(lex.glance(), &mut node) {
                lex.resume(after);
            } else if let Some(key) = Key::named(lex.word())
                && lex.eat(b':')
                && let Some(field) = self.field(&mut lex)
            {
                node.fields.push((key, field));
            }
            while lex.peek() != close && !lex.eat(b',') {
                lex.skip().ok()?;
            }
        }
        Some(node)
    }

    /// Adds a field whose value is a small number or a numbered node, as most are. Gives the place after it.
    #[inline]
    fn usual_field(&self, mut text: Glance<'s>, node: &mut Node<'s>) -> Option<Glance<'s>> {
        let (word, rest) = text.rest.split_at(text.rest.iter().position(|byte| !byte.is_ascii_alphabetic())?);
        text = Glance { rest };
        text.expect(b": ")?;
        let is_node = text.eat(b"!");
        let number = text.long_number()?;
        let field = match is_node {
            true => Field::Node(NodeId(self.outline.metadata.get(number.into())?.into())),
            false => Field::Number(number.into()),
        };
        node.fields.push((Key::named(word)?, field));
        Some(text)
    }

    fn field(&self, lex: &mut Lexer<'s>) -> Option<Field<'s>> {
        if lex.rest().starts_with(b"!\"") {
            lex.advance(1);
        }
        match lex.peek() {
            b'"' => Some(Field::Text(unescape(lex.string().ok()?))),
            b'!' => self.node_id(lex).map(Field::Node),
            b'0'..=b'9' | b'-' => number(lex.word()).map(Field::Number),
            b'A'..=b'Z' => {
                let mut bits = debug_words::value(lex.word());
                while lex.eat(b'|') {
                    bits |= debug_words::value(lex.word());
                }
                Some(Field::Number(bits.into()))
            }
            _ if lex.eat_word("null") => None,
            _ if lex.eat_word("true") => Some(Field::Number(1)),
            _ if lex.eat_word("false") => Some(Field::Number(0)),
            _ if lex.peek_word() == b"distinct" => self.node_id(lex).map(Field::Node),
            _ => self.constant_field(lex.at()),
        }
    }

    /// A scalar constant with its type, such as `i32 7`.
    fn constant_field(&self, at: u32) -> Option<Field<'s>> {
        let mut parser = Parser::new(self);
        parser.jump(at);
        let ty = parser.ty().ok()?;
        field_of(ty.single()?, &parser.scalar(ty).ok()?)
    }

    /// The nodes after each `name` in the instruction or the global that starts here.
    fn text_attachments(&self, at: u32, name: &'static str) -> impl Iterator<Item = NodeId> {
        let text = self.text.get(at as usize..).unwrap_or_default();
        let end = statement_length(text);
        // Metadata follows all strings, which may have anything in them.
        let start = memrchr(b'"', &text[..end]).unwrap_or(0);
        memchr_iter(b'!', &text[start..end])
            .filter(move |found| text[start + found..end].starts_with(name.as_bytes()))
            .filter_map(move |found| self.node_id(&mut Lexer::new(self.text, at + (start + found + name.len()) as u32)))
    }
}

impl Unit<'_> {
    /// Whether it has any debug metadata.
    pub fn has_debug_data(&self) -> bool {
        self.source.outline.has_debug_data
    }
}

impl Metadata for Unit<'_> {
    fn node(&self, id: NodeId) -> Option<Node<'_>> {
        match self.source.bitcode {
            Some(bitcode) => self.source.stored_node(bitcode, id),
            None => self.source.text_node(id.0 as u32),
        }
    }

    fn attached(&self, at: u32, kind: Attachment) -> Option<NodeId> {
        if let Some(bitcode) = self.source.bitcode {
            return bitcode.attached(at, kind);
        }
        let name = match kind {
            Attachment::Location => "!dbg ",
            Attachment::Assignment => "!DIAssignID ",
        };
        self.source.text_attachments(at, name).next()
    }

    fn of_global(&self, id: GlobalId) -> Vec<NodeId> {
        if let Some(bitcode) = self.source.bitcode {
            return bitcode.nodes_of(id);
        }
        let is_written = (id.0 as usize) < self.source.outline.globals.len();
        self.source.text_attachments(self.module.globals[id].at, "!dbg ").filter(|_| is_written).collect()
    }

    fn units(&self) -> Vec<NodeId> {
        if let Some(bitcode) = self.source.bitcode {
            return bitcode.units();
        }
        let lists = self.source.outline.named_metadata.iter().filter(|(name, _)| *name == b"llvm.dbg.cu");
        let tuples = lists.filter_map(|&(_, at)| self.source.text_node(at));
        tuples.flat_map(|tuple| tuple.items).filter_map(|item| item.node()).collect()
    }
}
