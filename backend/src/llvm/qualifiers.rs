//! What variables and functions share: a name, the words before it, and the properties after it.

use super::lexer::{lossy, unescape};
use super::name::{Name, unmangled};
use super::parser::Parser;
use crate::error::{Result, fail};
use crate::ir::module::{Global, GlobalId, Linkage, ThreadModel, Visibility};
use crate::ir::names::Stem;

/// The qualifiers that a `Global` has no room for, since only the reader needs them.
#[derive(Default)]
pub(super) struct Qualifiers {
    /// A variable has no initialiser.
    pub is_external: bool,
    /// Its definition is only a copy for the optimiser.
    pub available_externally: bool,
    pub appending: bool,
    /// Its address means nothing, so it may be merged with an equal one.
    pub unnamed_addr: bool,
}

/// The model in the parentheses that may follow `thread_local`.
fn thread_model(after_keyword: &[u8]) -> ThreadModel {
    if after_keyword.starts_with(b"(localexec") {
        ThreadModel::LocalExec
    } else if after_keyword.starts_with(b"(initialexec") {
        ThreadModel::InitialExec
    } else {
        ThreadModel::Dynamic
    }
}

impl<'s> Parser<'s, '_> {
    /// Reads `@name`, and gives a global its place and the name that the object file will have.
    pub fn symbol_name(&mut self, global: &mut Global<'s>) -> Result<()> {
        let at = self.lex.at();
        let spelt = self.lex.identifier(b'@')?;
        let name = spelt.bytes().map_or_else(|| Stem::UNNAMED.with(spelt.to_string().as_bytes()).into(), unmangled);
        if name.is_empty() || name.contains(&0) {
            fail!(at, "the name of a symbol cannot be empty, or hold a zero byte");
        }
        global.at = at;
        global.is_unnamed = matches!(spelt, Name::Number(_));
        global.name = name;
        Ok(())
    }

    /// Reads linkage, visibility and the like.
    pub fn qualifiers(&mut self, global: &mut Global<'s>) -> Result<Qualifiers> {
        let mut found = Qualifiers::default();
        loop {
            let word = self.lex.peek_word();
            match word {
                b"private" => global.linkage = Linkage::Private,
                b"internal" => global.linkage = Linkage::Internal,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" => global.linkage = Linkage::Weak,
                b"extern_weak" => {
                    global.linkage = Linkage::Weak;
                    found.is_external = true;
                }
                b"common" => global.linkage = Linkage::Common,
                b"hidden" => global.visibility = Visibility::Hidden,
                b"protected" => global.visibility = Visibility::Protected,
                b"dso_local" => global.dso_local = true,
                b"thread_local" => global.thread_local = Some(thread_model(&self.lex.rest()[word.len()..])),
                b"external" => found.is_external = true,
                b"available_externally" => found.available_externally = true,
                b"appending" => found.appending = true,
                b"unnamed_addr" => found.unnamed_addr = true,
                // ELF has nothing for these two.
                b"dllimport" | b"dllexport" => {}
                b"default" | b"dso_preemptable" | b"local_unnamed_addr" | b"externally_initialized" | b"addrspace" => {}
                _ => break,
            }
            self.lex.advance(word.len());
            self.lex.skip_parentheses()?;
        }
        global.dso_local |= global.is_internal() || global.visibility != Visibility::Default;
        Ok(found)
    }

    /// Reads one of the properties that end a variable or a header, if one stands here.
    pub fn property(&mut self, global: &mut Global<'s>, personality: &mut Option<GlobalId>) -> Result<bool> {
        if self.lex.peek() == b'!' {
            return self.global_attachment(global);
        }
        let before = self.lex;
        match self.lex.word() {
            b"align" => {
                global.align = self.lex.alignment()?;
                global.is_align_promised = true;
            }
            b"section" => global.section = Some(unescape(self.lex.string()?)).filter(|name| !name.is_empty()),
            b"comdat" if self.lex.eat(b'(') => {
                global.comdat = Some(unmangled(unescape(self.lex.name(b'$')?)));
                self.lex.expect(b')')?;
            }
            b"comdat" => global.comdat = Some(global.name.clone()),
            word @ (b"partition" | b"code_model" | b"gc") => {
                let value = self.lex.string()?;
                let is_met = match word {
                    b"partition" => value.is_empty(),
                    b"code_model" => value != b"large",
                    // These two collectors have tables of their own. Statepoints are recorded for any.
                    _ => !matches!(value, b"erlang" | b"ocaml"),
                };
                if !is_met {
                    fail!(before.at(), "`{} \"{}\"` is not supported", lossy(word), lossy(value));
                }
            }
            b"personality" => {
                let ty = self.ty()?;
                *personality = self.scalar(ty)?.plus;
            }
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => {}
            b"sanitize_memtag" => fail!(before.at(), "`sanitize_memtag` is not supported"),
            word @ (b"prefix" | b"prologue") => {
                fail!(before.at(), "`{}` data before a function is not supported", lossy(word))
            }
            _ => self.lex = before,
        }
        if global.section.iter().chain(&global.comdat).any(|name| name.contains(&0) || name.is_empty()) {
            fail!(before.at(), "this name cannot be empty, or hold a zero byte");
        }
        Ok(self.lex.at() != before.at())
    }
}
