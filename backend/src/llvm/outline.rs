//! The quick scan that finds where each top-level entity starts.
//!
//! It reads little more than names, so that anything may then be used before the text defines it.

use super::braces::{Braces, LABEL_KEYWORD};
use super::glance::Glance;
use super::lexer::{Lexer, small_number, unescape};
use super::name::{Name, unmangled};
use super::skeleton::{Hole, Skeleton};
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::lines::line_length;
use memchr::{memchr_iter, memmem, memrchr2};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The text of one entity. The next one starts at its end.
#[derive(Clone, Copy)]
pub(super) struct Entity {
    pub start: u32,
    pub end: u32,
    /// It is a function, with a quote in its body. Only such a one can have inline assembly.
    pub has_strings: bool,
    /// It is a function, whose body is left in the file.
    pub hole: Option<Hole>,
}

/// Where each numbered node of metadata starts, after its `=`.
#[derive(Default)]
pub(super) struct Nodes {
    /// By number, with 0 for none. LLVM numbers them without gaps.
    dense: Vec<u32>,
    /// Those whose numbers were far beyond all others, so that one large number cannot fill the memory.
    sparse: FxHashMap<u64, u32>,
}

impl Nodes {
    /// No definition is shorter than `!0=!{}`.
    const LEAST_BYTES: u32 = 6;

    fn insert(&mut self, number: u64, at: u32) {
        // A later definition of the same number has a higher limit, so it never hides in `sparse`.
        if number > (at / Self::LEAST_BYTES).into() {
            self.sparse.insert(number, at);
            return;
        }
        let index = number as usize;
        if index >= self.dense.len() {
            self.dense.resize(index + 1, 0);
        }
        self.dense[index] = at;
    }

    #[inline]
    pub fn get(&self, number: u64) -> Option<u32> {
        let dense = usize::try_from(number).ok().and_then(|index| self.dense.get(index));
        dense.filter(|&&at| at != 0).or_else(|| self.sparse.get(&number)).copied()
    }
}

/// A block whose address is taken.
pub(super) struct Label<'s> {
    pub block: Name<'s>,
    pub symbol: GlobalId,
    pub at: u32,
}

/// Where the entities of a module are.
#[derive(Default)]
pub(crate) struct Outline<'s> {
    /// What the text is, if it lacks bodies.
    pub(super) skeleton: Option<&'s Skeleton>,
    /// With where it stands.
    pub triple: Option<(&'s [u8], u32)>,
    /// With where it stands.
    pub(super) data_layout: Option<(&'s [u8], u32)>,
    pub(super) source_name: Option<&'s [u8]>,
    /// By `GlobalId`.
    pub(super) globals: Vec<Entity>,
    pub(super) global_ids: FxHashMap<Name<'s>, GlobalId>,
    /// Where the text after `type` starts.
    pub(super) types: FxHashMap<Name<'s>, u32>,
    /// Where the `#` of each stands.
    pub(super) attribute_groups: Vec<u32>,
    /// The COMDATs of which the linker must keep every copy.
    pub(super) kept_comdats: FxHashSet<Cow<'s, [u8]>>,
    pub(super) metadata: Nodes,
    /// Where each node that has a name starts, after its `=`.
    pub(super) named_metadata: Vec<(&'s [u8], u32)>,
    /// By function. Their symbols are numbered after the globals.
    pub(super) labels: FxHashMap<GlobalId, Vec<Label<'s>>>,
    label_count: u32,
    /// Where the `asm` of each `module asm` stands.
    pub(super) module_assembly: Vec<u32>,
    /// Whether there is debugging information.
    pub(super) has_debug_data: bool,
}

impl<'s> Outline<'s> {
    pub fn scan(text: &'s [u8]) -> Result<Self> {
        // Places in the text are 32-bit offsets.
        if u32::try_from(text.len()).is_err() {
            fail!(0, "a module of 4 GiB or more is not supported");
        }
        let mut outline = Self::default().scan_entities(text, 0)?;
        outline.find_labels(text)?;
        Ok(outline)
    }

    /// `None` unless the skeleton can stand for the whole text. If there is a fault, the scan of that reports it.
    pub fn of_skeleton(skeleton: &'s Skeleton) -> Option<Self> {
        let mut outline = Self { skeleton: Some(skeleton), ..Self::default() }.scan_entities(&skeleton.text, 0).ok()?;
        outline.find_labels(&skeleton.text).ok()?;
        let confirmed = outline.globals.iter().filter(|entity| entity.hole.is_some()).count();
        (confirmed == skeleton.holes.len() && !outline.has_debug_data).then_some(outline)
    }

    /// Notes all from an offset on, but the blocks whose addresses are taken.
    pub(super) fn scan_entities(self, text: &'s [u8], first: u32) -> Result<Self> {
        let mut outline = self;
        let mut lex = Lexer::new(text, first);
        while !lex.rest().is_empty() {
            outline.numbered_nodes(&mut lex);
            let start = lex.at();
            let next_global = outline.globals.len();
            outline.entity(&mut lex, text)?;
            // If that was a global, its extent is known only now.
            if let Some(entity) = outline.globals.get_mut(next_global) {
                *entity = Entity { start, end: lex.at(), ..*entity };
            }
        }
        Ok(outline)
    }

    /// Notes and passes each line `!7 = ...` that another such follows. With debug data, most of a module is these.
    fn numbered_nodes(&mut self, lex: &mut Lexer<'s>) {
        let head = |mut line: Glance<'s>| {
            line.expect(b"!")?;
            let number = line.long_number()?;
            line.expect(b" = ")?;
            matches!(line.peek(), b'!' | b'd').then_some((number, line))
        };
        let mut line = lex.glance();
        let mut current = head(line);
        while let Some((number, node)) = current {
            let next = Glance { rest: node.rest.get(line_length(node.rest) + 1..).unwrap_or_default() };
            current = head(next);
            if current.is_some() {
                self.metadata.insert(number.into(), lex.offset_of(node));
                line = next;
            }
        }
        lex.resume(line);
    }

    /// Notes the entity that starts here, and passes it.
    fn entity(&mut self, lex: &mut Lexer<'s>, text: &'s [u8]) -> Result<()> {
        let start = *lex;
        match lex.peek() {
            b'@' => self.declare(lex)?,
            b'%' => self.named_type(lex)?,
            b'!' => self.metadata_node(lex)?,
            b'$' => self.comdat(lex)?,
            // A summary for link-time optimisation.
            b'^' => {}
            _ => match lex.word() {
                b"define" => {
                    self.declare_function(lex)?;
                    let function = self.globals.len() - 1;
                    let (brace, has_strings) = skip_body(lex, text)?;
                    self.globals[function].has_strings = has_strings;
                    self.globals[function].hole = self.skeleton.and_then(|skeleton| skeleton.hole_at(brace));
                    return Ok(());
                }
                b"declare" => self.declare_function(lex)?,
                b"attributes" => self.attribute_groups.push(lex.at()),
                b"source_filename" => {
                    lex.expect(b'=')?;
                    self.source_name = Some(lex.string()?);
                    return Ok(());
                }
                b"target" => return self.target(lex),
                b"module" => self.module_assembly.push(lex.at()),
                b"uselistorder" | b"uselistorder_bb" => {}
                _ => return Err(start.expected("a function, a global, a type or metadata")),
            },
        }
        // Nothing marks the end of such an entity but a line that starts another.
        *lex = start;
        lex.skip_line();
        while !lex.rest().is_empty() && !starts_entity(*lex) {
            lex.skip_line();
        }
        Ok(())
    }

    fn named_type(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let at = lex.at();
        let name = lex.identifier(b'%')?;
        lex.expect(b'=')?;
        lex.expect_word("type")?;
        if self.types.insert(name, lex.at()).is_some() {
            fail!(at, "the type `%{name}` is defined twice");
        }
        Ok(())
    }

    /// Notes where a node is.
    fn metadata_node(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let name = lex.name(b'!')?;
        lex.expect(b'=')?;
        self.has_debug_data |= name == b"llvm.dbg.cu";
        match small_number(name) {
            Some(number) => self.metadata.insert(number, lex.at()),
            None => self.named_metadata.push((name, lex.at())),
        }
        Ok(())
    }

    fn comdat(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let name = unmangled(unescape(lex.name(b'$')?));
        lex.expect(b'=')?;
        lex.expect_word("comdat")?;
        if lex.eat_word("nodeduplicate") {
            self.kept_comdats.insert(name);
        }
        Ok(())
    }

    /// Reads the rest of `target triple` or of `target datalayout`.
    fn target(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let field = if lex.eat_word("triple") {
            &mut self.triple
        } else {
            lex.expect_word("datalayout")?;
            &mut self.data_layout
        };
        lex.expect(b'=')?;
        let at = lex.at();
        *field = Some((lex.string()?, at));
        Ok(())
    }

    fn declare_function(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        while lex.peek() != b'@' {
            lex.skip()?;
        }
        self.declare(lex)
    }

    /// Gives the name that stands here the next id.
    fn declare(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let at = lex.at();
        let name = lex.identifier(b'@')?;
        if self.global_ids.insert(name, GlobalId(self.globals.len() as u32)).is_some() {
            fail!(at, "`@{name}` is declared twice");
        }
        self.globals.push(Entity { start: at, end: at, has_strings: false, hole: None });
        Ok(())
    }

    /// Gives each `blockaddress` a symbol now, since data may name a block before it is read.
    ///
    /// They are in the order of the blocks, which bitcode has too, and not in that of their uses.
    fn find_labels(&mut self, text: &'s [u8]) -> Result<()> {
        let mut wanted: BTreeMap<GlobalId, FxHashMap<Name<'s>, u32>> = BTreeMap::new();
        for at in memmem::find_iter(text, LABEL_KEYWORD) {
            let mut lex = Lexer::new(text, (at + LABEL_KEYWORD.len()) as u32);
            // The word may be part of a name or a string. If it is not, whoever reads it reports the fault.
            let Ok((name, block)) = block_address(&mut lex) else { continue };
            if let Some(&function) = self.global_ids.get(&name) {
                wanted.entry(function).or_default().entry(block).or_insert(at as u32);
            }
        }
        let mut buffer = Vec::new();
        for (function, blocks) in wanted {
            let Entity { start, end, hole, .. } = self.globals[function.0 as usize];
            let body = match self.skeleton.zip(hole) {
                Some((skeleton, hole)) => skeleton.fetch(hole, &mut buffer)?.0,
                None => &text[start as usize..end as usize],
            };
            let mut ranks = FxHashMap::default();
            for (rank, block) in label_candidates(body).enumerate() {
                ranks.entry(block).or_insert(rank);
            }
            // The last are those that have no label, or share a line with something else.
            let mut blocks: Vec<_> = blocks.into_iter().collect();
            blocks.sort_by_cached_key(|&(block, at)| (ranks.get(&block).copied().unwrap_or(usize::MAX), at));
            for (block, at) in blocks {
                self.add_label(function, block, at);
            }
        }
        Ok(())
    }

    pub(super) fn add_label(&mut self, function: GlobalId, block: Name<'s>, at: u32) {
        let symbol = GlobalId(self.globals.len() as u32 + self.label_count);
        self.labels.entry(function).or_default().push(Label { block, symbol, at });
        self.label_count += 1;
    }
}

/// Whatever stands on a line of a body before its first colon.
fn label_candidates(body: &[u8]) -> impl Iterator<Item = Name<'_>> {
    let mut resume = 0;
    memchr_iter(b':', body).filter_map(move |colon| {
        let before = &body[std::mem::replace(&mut resume, colon)..colon];
        Some(match before[memrchr2(b'\n', b'\r', before)?..].trim_ascii() {
            [b'"', inside @ .., b'"'] => Name::quoted(inside),
            word => Name::bare(word),
        })
    })
}

/// The function and the block in `(@function, %block)`.
pub(super) fn block_address<'s>(lex: &mut Lexer<'s>) -> Result<(Name<'s>, Name<'s>)> {
    lex.expect(b'(')?;
    let function = lex.identifier(b'@')?;
    lex.expect(b',')?;
    let block = lex.identifier(b'%')?;
    lex.expect(b')')?;
    Ok((function, block))
}

/// Whether a line starts an entity rather than continues one.
fn starts_entity(mut lex: Lexer<'_>) -> bool {
    match lex.peek() {
        sigil @ (b'@' | b'%' | b'!' | b'$' | b'^') => lex.name(sigil).is_ok() && lex.peek() == b'=',
        _ => matches!(lex.word(), b"define" | b"declare" | b"attributes" | b"target" | b"source_filename" | b"module"),
    }
}

/// Passes the rest of a function's header, and its body. Gives where that starts, and whether it has a quote.
fn skip_body<'s>(lex: &mut Lexer<'s>, text: &'s [u8]) -> Result<(u32, bool)> {
    while lex.peek() != b'{' {
        lex.skip()?;
    }
    let start = lex.at();
    let Some(braces) = Braces::find(text, start as usize) else { fail!(start, "the body of this function never ends") };
    *lex = Lexer::new(text, braces.end as u32);
    Ok((start, braces.has_quote))
}
