//! What all instructions share: a name, a keyword, flags and metadata.

use super::body::{BodyReader, Leaves};
use super::lexer::lossy;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Op, Value};
use smallvec::smallvec;

/// What an instruction of the source gives.
pub(super) type Outcome = Result<(Ty, Leaves)>;

#[inline]
pub(super) fn one(ty: Ty, value: Value) -> Outcome {
    Ok((ty, smallvec![value]))
}

pub(super) fn nothing() -> Outcome {
    Ok((Ty::Void, Leaves::new()))
}

impl<'s> BodyReader<'s, '_> {
    /// Reads one instruction, and says whether it ends the block.
    pub(super) fn instruction(&mut self) -> Result<bool> {
        let lex = &mut self.parser.lex;
        self.at = lex.at();
        let name = match lex.peek() {
            b'%' => Some(lex.name(b'%').and_then(|name| lex.expect(b'=').map(|()| name))?),
            b'#' => return lex.name(b'#').and_then(|_| lex.skip()).map(|()| false),
            _ => None,
        };
        let (start, keyword) = (*lex, lex.word());
        let (ty, leaves) = match keyword {
            b"load" if self.parser.lex.eat_word("atomic") => self.atomic_load(),
            b"load" => self.load(),
            b"store" if self.parser.lex.eat_word("atomic") => self.atomic_store(),
            b"store" => self.store(),
            b"getelementptr" => self.element_address(),
            b"invoke" => return self.invoke(name).map(|()| true),
            b"br" | b"ret" | b"resume" | b"switch" | b"indirectbr" | b"unreachable" if name.is_none() => {
                return self.terminator(keyword).map(|()| true);
            }
            b"icmp" | b"fcmp" => self.compare(keyword == b"fcmp"),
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
            b"extractvalue" | b"insertvalue" => self.member(keyword == b"insertvalue"),
            b"extractelement" | b"insertelement" => self.lane(keyword == b"insertelement"),
            b"shufflevector" => self.shuffle(),
            b"landingpad" => self.landing_pad(),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            b"callbr" | b"va_arg" | b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                fail!(start.at(), "`{}` is not supported", lossy(keyword))
            }
            _ => Err(start.expected("an instruction")),
        }?;
        self.attachments()?;
        self.name_result(name, ty, &leaves).map(|()| false)
    }

    #[inline]
    pub(super) fn name_result(&mut self, name: Option<&'s [u8]>, ty: Ty, leaves: &[Value]) -> Result<()> {
        match ty {
            Ty::Void if name.is_some() => fail!(self.at, "this instruction has no value to name"),
            Ty::Void => Ok(()),
            _ => self.define(name, ty, leaves),
        }
    }

    /// Passes the metadata after an instruction. Returns the number of its `!prof`.
    #[inline]
    pub(super) fn attachments(&mut self) -> Result<Option<u64>> {
        let (lex, mut profile) = (&mut self.parser.lex, None);
        while lex.eat(b',') {
            let is_profile = lex.name(b'!')? == b"prof";
            if lex.peek() == b'!' && lex.rest().get(1).is_some_and(u8::is_ascii_digit) {
                let number = lex.name(b'!')?;
                profile = if is_profile { super::lexer::small_number(number) } else { profile };
            } else {
                lex.skip_metadata()?;
            }
        }
        Ok(profile)
    }

    /// Eats a comma that metadata does not follow.
    #[inline]
    pub(super) fn more(&mut self) -> bool {
        let mut ahead = self.parser.lex;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.parser.lex = ahead;
        }
        found
    }

    /// Passes flags such as `nsw` and `fast`. Returns whether `disjoint` is one.
    #[inline]
    pub(super) fn flags(&mut self) -> bool {
        let mut disjoint = false;
        loop {
            match self.parser.lex.peek_word() {
                b"nsw" | b"nuw" | b"inbounds" | b"nusw" | b"nneg" | b"exact" | b"samesign" | b"fast" | b"nnan"
                | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" => {}
                b"disjoint" => disjoint = true,
                _ => return disjoint,
            }
            self.parser.lex.word();
        }
    }
}
