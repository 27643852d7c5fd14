//! Finds a module's assembly before any function is read, since that decides how all of them are written.

use crate::error::{Result, fail};
use crate::llvm::lexer::{Lexer, unescape};
use memchr::memmem;

/// C++ headers use this to make a library's initialiser be linked, which its other symbols do too. Dropping it spares
/// most modules of C++ the assembler.
const LINKS_INITIALISER: &str = ".globl _ZSt21";

/// Where the first template stands that is not empty, from the start of a function on.
///
/// A comment that looks like one costs only time.
pub(in crate::llvm) fn first_template(text: &[u8], start: u32) -> Option<u32> {
    memmem::find_iter(&text[start as usize..], "asm").find_map(|offset| {
        let at = start as usize + offset;
        let is_in_name = text[..at].last().is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_.$@%".contains(byte));
        let mut lex = Lexer::new(text, at as u32);
        if is_in_name || !lex.eat_word("asm") {
            return None;
        }
        while !lex.word().is_empty() {}
        let at = lex.at();
        lex.string().is_ok_and(|template| !unescape(template).trim_ascii().is_empty()).then_some(at)
    })
}

/// The lines of `module asm`, from where each `asm` stands, with where their strings do.
pub(in crate::llvm) fn module_assembly(text: &[u8], places: &[u32]) -> Result<Vec<(String, u32)>> {
    let mut lines = Vec::new();
    for &place in places {
        let mut lex = Lexer::new(text, place);
        lex.expect_word("asm")?;
        let at = lex.at();
        let Ok(line) = String::from_utf8(unescape(lex.string()?).into_owned()) else {
            fail!(at, "assembly must be UTF-8")
        };
        lines.push((line, at));
    }
    let is_harmless =
        |line: &str| line.is_empty() || line.starts_with(LINKS_INITIALISER) && !line.contains([';', '\n']);
    if lines.iter().all(|(line, _)| is_harmless(line)) {
        lines.clear();
    }
    Ok(lines)
}
