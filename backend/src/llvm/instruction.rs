//! What all instructions share: a name, a keyword and flags.

use super::lexer::lossy;
use super::reader::BodyReader;
use crate::error::{Result, fail};
use crate::ir::Op;

/// The flags of an instruction that code can gain from.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    /// The operands of an `or` have no bit in common.
    pub disjoint: bool,
}

impl Flags {
    /// The operation to use for one that has these flags.
    #[inline]
    pub fn apply(self, op: Op) -> Op {
        // Such an `or` is a sum, and as one it can fold into an address.
        if self.disjoint && op == Op::Or { Op::Add } else { op }
    }
}

impl BodyReader<'_, '_> {
    /// Reads one instruction, and says whether it ends the block.
    #[inline(never)]
    pub(super) fn instruction(&mut self) -> Result<bool> {
        let lex = &mut self.parser.lex;
        self.at = lex.at();
        let name = match lex.peek() {
            b'%' => {
                let name = lex.identifier(b'%')?;
                lex.expect(b'=')?;
                Some(name)
            }
            // A record for debuggers, such as `#dbg_value(...)`.
            b'#' => {
                lex.name(b'#')?;
                lex.skip()?;
                if self.unit.has_debug_data() {
                    self.record_places.push((self.at, self.block));
                }
                return Ok(false);
            }
            _ => None,
        };
        let start = *lex;
        let keyword = lex.word();
        let (ty, leaves) = match keyword {
            b"load" if self.parser.lex.eat_word("atomic") => self.atomic_load(),
            b"load" => self.load(),
            b"store" if self.parser.lex.eat_word("atomic") => self.atomic_store(),
            b"store" => self.store(),
            b"getelementptr" => self.element_address(),
            b"invoke" => return self.invoke(name).map(|()| true),
            b"callbr" => return self.assembly_branch(name).map(|()| true),
            b"br" | b"ret" | b"resume" | b"switch" | b"indirectbr" | b"unreachable" if name.is_none() => {
                return self.terminator(keyword).map(|()| true);
            }
            b"icmp" | b"fcmp" => self.compare(keyword),
            b"phi" => self.phi(),
            b"call" | b"tail" | b"musttail" | b"notail" => self.call(keyword),
            b"add" => self.binary(Op::Add),
            b"sub" => self.binary(Op::Sub),
            b"mul" => self.binary(Op::Mul),
            b"and" => self.binary(Op::And),
            b"or" => self.binary(Op::Or),
            b"xor" => self.binary(Op::Xor),
            b"shl" => self.binary(Op::Shl),
            b"lshr" => self.binary(Op::Lshr),
            b"ashr" => self.binary(Op::Ashr),
            b"sdiv" => self.binary(Op::Sdiv),
            b"udiv" => self.binary(Op::Udiv),
            b"srem" => self.binary(Op::Srem),
            b"urem" => self.binary(Op::Urem),
            b"fadd" => self.binary(Op::Fadd),
            b"fsub" => self.binary(Op::Fsub),
            b"fmul" => self.binary(Op::Fmul),
            b"fdiv" => self.binary(Op::Fdiv),
            b"frem" => self.binary(Op::Frem),
            b"fneg" => self.binary(Op::Fneg),
            b"zext" | b"sext" | b"trunc" | b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"bitcast" | b"addrspacecast"
            | b"fpext" | b"fptrunc" | b"fptosi" | b"fptoui" | b"sitofp" | b"uitofp" => self.cast(keyword),
            b"select" => self.select(),
            b"alloca" => self.alloca(),
            b"freeze" => self.freeze(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"extractelement" => self.extract_element(),
            b"insertelement" => self.insert_element(),
            b"shufflevector" => self.shuffle(),
            b"landingpad" => self.landing_pad(),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            b"va_arg" => self.next_argument(),
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                fail!(start.at(), "`{}` is not supported", lossy(keyword))
            }
            _ => Err(start.expected("an instruction")),
        }?;
        self.attachments()?;
        self.name_result(name, ty, &leaves)?;
        Ok(false)
    }

    /// Reads flags such as `nsw` and `fast`.
    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::default();
        // What starts so is a type, and is most often next.
        while !matches!(self.parser.lex.rest(), [b'i', b'0'..=b'9', ..] | [b'p' | b'<' | b'%' | b'[', ..]) {
            let word = self.parser.lex.peek_word();
            match word {
                b"disjoint" => flags.disjoint = true,
                // Each only allows more results than the plain instruction has, so it is harmless to skip.
                b"nsw" | b"nuw" | b"inbounds" | b"nusw" | b"nneg" | b"exact" | b"samesign" | b"fast" | b"nnan"
                | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" => {}
                _ => break,
            }
            self.parser.lex.advance(word.len());
        }
        flags
    }
}
