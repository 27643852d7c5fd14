//! Branches and returns.

use super::reader::{BodyReader, Leaves};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{EdgeId, Inst, Op, Type, Value};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The edge of each label of a branch, in the order of the text, which is that of its weights. Some may be the same.
pub(super) type Ways = SmallVec<[EdgeId; 4]>;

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
            _ => self.bare_terminator(Op::Unreachable),
        };
        self.append(inst);
        if let Some(profile) = self.attachments()? {
            self.weigh(&ways, profile);
        }
        Ok(())
    }

    /// One that has no operand.
    #[inline]
    pub(super) fn bare_terminator(&self, op: Op) -> Inst {
        Inst::new(op, Type::VOID, &[], self.at)
    }

    fn ret(&mut self) -> Result<Inst> {
        self.parser.expect_type(self.result)?;
        let results = if self.result == Ty::Void { Leaves::new() } else { self.operands(self.result)? };
        Ok(self.return_with(results))
    }

    pub(super) fn return_with(&mut self, results: Leaves) -> Inst {
        let results = List::append(&mut self.function.values, results);
        self.bare_terminator(Op::Ret).with_list(results)
    }

    fn branch(&mut self, ways: &mut Ways) -> Result<Inst> {
        // It can only start `label`, for no type does.
        if self.parser.lex.peek() == b'l' {
            self.edge()?;
            return Ok(self.bare_terminator(Op::Jump));
        }
        self.parser.expect_type(Ty::Value(Type::I1))?;
        let condition = self.operand(Ty::Value(Type::I1))?;
        for _ in 0..2 {
            self.parser.lex.expect(b',')?;
            ways.push(self.edge()?);
        }
        Ok(self.branch_on(condition, ways))
    }

    #[inline]
    pub(super) fn branch_on(&self, condition: Value, ways: &[EdgeId]) -> Inst {
        let op = if ways[0] == ways[1] { Op::Jump } else { Op::Brcond };
        Inst::new(op, Type::VOID, &[condition], self.at)
    }

    fn indirect_branch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        self.parser.lex.expect(b'[')?;
        while !self.parser.lex.eat(b']') {
            ways.push(self.edge()?);
            self.parser.lex.eat(b',');
        }
        Ok(self.branch_to(address, ways))
    }

    pub(super) fn branch_to(&self, address: Value, ways: &Ways) -> Inst {
        let op = if ways.is_empty() { Op::Unreachable } else { Op::Brind };
        Inst::new(op, Type::VOID, &[address], self.at)
    }

    fn switch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let (ty, value) = self.typed_operand()?;
        let mut switch = self.start_switch(ty, value)?;
        self.parser.lex.expect(b',')?;
        ways.push(self.edge()?);
        self.parser.lex.expect(b'[')?;
        while !self.parser.lex.eat(b']') {
            if let Some((case, edge)) = self.straight_case(ty) {
                ways.push(edge);
                self.add_case(&mut switch, Some(case), edge, self.at)?;
                continue;
            }
            self.parser.expect_type(ty)?;
            let at = self.parser.lex.at();
            let is_constant = self.parser.lex.peek() != b'%';
            let case = self.operand(ty)?;
            self.parser.lex.expect(b',')?;
            let edge = self.edge()?;
            ways.push(edge);
            self.add_case(&mut switch, is_constant.then_some(case), edge, at)?;
        }
        Ok(switch)
    }

    /// A `switch` without cases.
    pub(super) fn start_switch(&self, ty: Ty, value: Value) -> Result<Inst> {
        if !ty.is_integer() {
            fail!(self.at, "`switch` needs an integer");
        }
        let start = self.function.cases.len();
        Ok(Inst::new(Op::Switch, Type::VOID, &[value], self.at).with_list(List::new(start, start)))
    }

    /// `case` is `None` if the source has no constant there.
    pub(super) fn add_case(&mut self, switch: &mut Inst, case: Option<Value>, edge: EdgeId, at: u32) -> Result<()> {
        let Some(case) = case.filter(|&case| matches!(self.function.insts[case].op, Op::Const | Op::WideConst)) else {
            fail!(at, "a case is a number")
        };
        self.function.cases.push((case, edge));
        *switch = switch.with_list(List::new(switch.list().start as usize, self.function.cases.len()));
        Ok(())
    }
}
