//! Branches and returns.

use super::reader::{BodyReader, Leaves};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{EdgeId, Inst, Op, Type};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The edge of each label of a branch, in the order of the text, which is that of its weights. Some may be the same.
type Ways = SmallVec<[EdgeId; 4]>;

impl BodyReader<'_, '_> {
    /// Reads the rest of an instruction that ends a block, other than `invoke`.
    pub(super) fn terminator(&mut self, keyword: &[u8]) -> Result<()> {
        let mut ways = Ways::new();
        let inst = match keyword {
            b"ret" => self.ret()?,
            b"br" => self.branch(&mut ways)?,
            b"switch" => self.switch(&mut ways)?,
            b"resume" => self.resume()?,
            b"indirectbr" => self.indirect_branch(&mut ways)?,
            _ => Inst::new(Op::Unreachable, Type::VOID, &[], self.at),
        };
        self.append(inst);
        if let Some(profile) = self.attachments()? {
            self.weigh(&ways, profile);
        }
        Ok(())
    }

    fn ret(&mut self) -> Result<Inst> {
        self.parser.expect_type(self.result)?;
        let results = if self.result == Ty::Void { Leaves::new() } else { self.operands(self.result)? };
        let results = List::append(&mut self.function.values, results);
        Ok(Inst::new(Op::Ret, Type::VOID, &[], self.at).with_list(results))
    }

    fn branch(&mut self, ways: &mut Ways) -> Result<Inst> {
        // It can only start `label`, for no type does.
        if self.parser.lex.peek() == b'l' {
            self.edge()?;
            return Ok(Inst::new(Op::Jump, Type::VOID, &[], self.at));
        }
        self.parser.expect_type(Ty::Value(Type::I1))?;
        let condition = self.operand(Ty::Value(Type::I1))?;
        for _ in 0..2 {
            self.parser.lex.expect(b',')?;
            ways.push(self.edge()?);
        }
        let op = if ways[0] == ways[1] { Op::Jump } else { Op::Brcond };
        Ok(Inst::new(op, Type::VOID, &[condition], self.at))
    }

    fn indirect_branch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        self.parser.lex.expect(b'[')?;
        while !self.parser.lex.eat(b']') {
            ways.push(self.edge()?);
            self.parser.lex.eat(b',');
        }
        let op = if ways.is_empty() { Op::Unreachable } else { Op::Brind };
        Ok(Inst::new(op, Type::VOID, &[address], self.at))
    }

    fn switch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let (ty, value) = self.typed_operand()?;
        if !ty.is_integer() {
            fail!(self.at, "`switch` needs an integer");
        }
        self.parser.lex.expect(b',')?;
        ways.push(self.edge()?);
        self.parser.lex.expect(b'[')?;
        let start = self.function.cases.len();
        while !self.parser.lex.eat(b']') {
            self.parser.expect_type(ty)?;
            let at = self.parser.lex.at();
            let is_name = self.parser.lex.peek() == b'%';
            let case = self.operand(ty)?;
            if is_name || !matches!(self.function.insts[case].op, Op::Const | Op::WideConst) {
                fail!(at, "a case is a number");
            }
            self.parser.lex.expect(b',')?;
            let edge = self.edge()?;
            ways.push(edge);
            self.function.cases.push((case, edge));
        }
        Ok(Inst::new(Op::Switch, Type::VOID, &[value], self.at).with_list(List::new(start, self.function.cases.len())))
    }
}
