//! The quick scan that finds where each top-level entity starts.

use super::lexer::{Lexer, lossy, small_number};
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use memchr::{memchr3_iter, memmem, memrchr};
use rustc_hash::{FxHashMap, FxHashSet};

/// The text of one entity. The next one starts at its end.
#[derive(Clone, Copy)]
pub(super) struct Entity {
    pub start: u32,
    pub end: u32,
}

/// A block whose address is taken.
pub(super) struct Label<'s> {
    pub block: &'s [u8],
    pub symbol: GlobalId,
    pub at: u32,
}

#[derive(Default)]
pub(crate) struct Outline<'s> {
    /// With where it stands.
    pub triple: Option<(&'s [u8], u32)>,
    pub(super) data_layout: Option<(&'s [u8], u32)>,
    pub(super) source_name: Option<&'s [u8]>,
    /// By `GlobalId`.
    pub(super) globals: Vec<Entity>,
    pub(super) global_ids: FxHashMap<&'s [u8], GlobalId>,
    /// Where the text after `type` starts.
    pub(super) types: FxHashMap<&'s [u8], u32>,
    pub(super) attribute_groups: Vec<u32>,
    /// The COMDATs of which the linker must keep every copy.
    pub(super) kept_comdats: FxHashSet<&'s [u8]>,
    pub(super) metadata: FxHashMap<u64, u32>,
    /// By function. Their symbols are numbered after the globals.
    pub(super) labels: FxHashMap<GlobalId, Vec<Label<'s>>>,
    pub(super) label_count: u32,
    pub(super) has_lines: bool,
    pub(super) is_executable: bool,
}

impl<'s> Outline<'s> {
    pub fn scan(text: &'s [u8]) -> Result<Self> {
        // Places in the text are 32-bit offsets.
        if u32::try_from(text.len()).is_err() {
            fail!(0, "a module of 4 GiB or more is not supported");
        }
        let mut outline = Self::default();
        let mut lex = Lexer::new(text, 0);
        while !lex.rest().is_empty() {
            let (start, globals) = (lex.at(), outline.globals.len());
            outline.entity(&mut lex, text)?;
            if let Some(entity) = outline.globals.get_mut(globals) {
                *entity = Entity { start, end: lex.at() };
            }
        }
        outline.find_labels(text);
        Ok(outline)
    }

    fn entity(&mut self, lex: &mut Lexer<'s>, text: &'s [u8]) -> Result<()> {
        let start = lex.at();
        match lex.peek() {
            b'@' => self.declare(lex)?,
            b'%' => {
                let name = lex.name(b'%')?;
                lex.expect(b'=')?;
                lex.expect_word("type")?;
                if self.types.insert(name, lex.at()).is_some() {
                    fail!(start, "the type `%{}` is defined twice", lossy(name));
                }
            }
            b'!' => {
                let name = lex.name(b'!')?;
                lex.expect(b'=')?;
                let number = small_number(name);
                self.has_lines |= name == b"llvm.dbg.cu";
                self.is_executable |= lex.rest().starts_with(b"!{i32 7, !\"PIE Level\"");
                self.metadata.extend(number.map(|number| (number, lex.at())));
            }
            b'$' => {
                let name = lex.name(b'$')?;
                lex.expect(b'=')?;
                lex.expect_word("comdat")?;
                self.kept_comdats.extend(lex.eat_word("nodeduplicate").then_some(name));
            }
            b'^' => {}
            _ => match lex.word() {
                keyword @ (b"define" | b"declare") => {
                    while lex.peek() != b'@' {
                        lex.skip()?;
                    }
                    self.declare(lex)?;
                    if keyword == b"define" {
                        return skip_body(lex, text);
                    }
                    *lex = Lexer::new(text, start);
                }
                b"attributes" => self.attribute_groups.push(lex.at()),
                b"source_filename" => {
                    return lex.expect(b'=').and_then(|()| lex.string()).map(|name| self.source_name = Some(name));
                }
                b"target" => {
                    let field = if lex.eat_word("triple") {
                        &mut self.triple
                    } else {
                        lex.expect_word("datalayout").map(|()| &mut self.data_layout)?
                    };
                    lex.expect(b'=')?;
                    let at = lex.at();
                    return lex.string().map(|text| *field = Some((text, at)));
                }
                // C++ headers use this to make a library's initialiser be linked, which its other symbols do too.
                b"module"
                    if lex.eat_word("asm")
                        && lex.string().is_ok_and(|text| text.is_empty() || text.starts_with(b".globl _ZSt21")) => {}
                b"module" => fail!(start, "module-level assembly is not supported"),
                b"uselistorder" | b"uselistorder_bb" => {}
                _ => return Err(Lexer::new(text, start).expected("a function, a global, a type or metadata")),
            },
        }
        *lex = Lexer::new(text, start);
        lex.skip_line();
        while !lex.rest().is_empty() && !starts_entity(*lex) {
            lex.skip_line();
        }
        Ok(())
    }

    fn declare(&mut self, lex: &mut Lexer<'s>) -> Result<()> {
        let (at, name) = (lex.at(), lex.name(b'@')?);
        if self.global_ids.insert(name, GlobalId(self.globals.len() as u32)).is_some() {
            fail!(at, "`@{}` is declared twice", lossy(name));
        }
        self.globals.push(Entity { start: at, end: at });
        Ok(())
    }

    /// Whether two symbols are blocks of one function.
    pub(super) fn are_neighbours(&self, a: GlobalId, b: GlobalId) -> bool {
        self.labels
            .values()
            .any(|labels| [a, b].iter().all(|&symbol| labels.iter().any(|label| label.symbol == symbol)))
    }

    /// Gives each `blockaddress` a symbol now, since data may name a block before it is read.
    fn find_labels(&mut self, text: &'s [u8]) {
        const KEYWORD: &str = "blockaddress";
        let mut seen = FxHashSet::default();
        for at in memmem::find_iter(text, KEYWORD) {
            let mut lex = Lexer::new(text, (at + KEYWORD.len()) as u32);
            let Ok((function, block)) = block_address(&mut lex) else { continue };
            if let Some(&function) = self.global_ids.get(function).filter(|_| seen.insert((function, block))) {
                let symbol = GlobalId(self.globals.len() as u32 + self.label_count);
                self.labels.entry(function).or_default().push(Label { block, symbol, at: at as u32 });
                self.label_count += 1;
            }
        }
    }
}

/// The function and the block in `(@function, %block)`.
pub(super) fn block_address<'s>(lex: &mut Lexer<'s>) -> Result<(&'s [u8], &'s [u8])> {
    lex.expect(b'(')?;
    let function = lex.name(b'@')?;
    lex.expect(b',')?;
    let block = lex.name(b'%')?;
    lex.expect(b')').map(|()| (function, block))
}

/// Whether a line starts an entity rather than continues one.
fn starts_entity(mut lex: Lexer<'_>) -> bool {
    match lex.peek() {
        sigil @ (b'@' | b'%' | b'!' | b'$' | b'^') => lex.name(sigil).is_ok() && lex.peek() == b'=',
        _ => matches!(lex.word(), b"define" | b"declare" | b"attributes" | b"target" | b"source_filename" | b"module"),
    }
}

/// Passes the rest of a function's header, and its body.
fn skip_body<'s>(lex: &mut Lexer<'s>, text: &'s [u8]) -> Result<()> {
    while lex.peek() != b'{' {
        lex.skip()?;
    }
    let (start, mut depth) = (lex.at() as usize, 0);
    let mut resume = start;
    // Braces and quotes are rare, so only their lines are searched for comments.
    for at in memchr3_iter(b'{', b'}', b'"', &text[start..]).map(|at| start + at) {
        if at < resume {
            continue;
        }
        let line = memrchr(b'\n', &text[resume..at]).map_or(resume, |newline| resume + newline);
        let closer = if text[line..at].contains(&b';') { b'\n' } else { text[at] };
        resume = at + 1;
        match closer {
            b'{' => depth += 1,
            b'}' if depth > 1 => depth -= 1,
            b'}' => {
                *lex = Lexer::new(text, resume as u32);
                return Ok(());
            }
            _ => resume += memchr::memchr(closer, &text[resume..]).map_or(text.len(), |length| length + 1),
        }
    }
    fail!(start as u32, "the body of this function never ends")
}
