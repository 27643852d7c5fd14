//! Branches and returns, and the weights of their edges.

use super::body::{BodyReader, Leaves};
use super::lexer::{Lexer, lossy};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{EdgeId, Inst, Op, Type};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

impl BodyReader<'_, '_> {
    pub(super) fn terminator(&mut self, keyword: &[u8]) -> Result<()> {
        let mut edges = SmallVec::<[EdgeId; 4]>::new();
        let inst = match keyword {
            b"ret" => {
                self.parser.expect_type(self.result)?;
                let results = if self.result == Ty::Void { Leaves::new() } else { self.operands(self.result)? };
                Inst::new(Op::Ret, Type::VOID, &[], self.at).with_list(List::append(&mut self.function.values, results))
            }
            b"br" if self.parser.lex.peek() == b'l' => {
                self.edge().map(|_| Inst::new(Op::Jump, Type::VOID, &[], self.at))?
            }
            b"br" => {
                self.parser.expect_type(Ty::Value(Type::I1))?;
                let condition = self.operand(Ty::Value(Type::I1))?;
                for _ in 0..2 {
                    self.parser.lex.expect(b',')?;
                    edges.push(self.edge()?);
                }
                Inst::new(if edges[0] == edges[1] { Op::Jump } else { Op::Brcond }, Type::VOID, &[condition], self.at)
            }
            b"switch" => self.switch(&mut edges)?,
            b"resume" => self.resume()?,
            b"indirectbr" => {
                let address = self.pointer()?;
                self.parser.lex.expect(b',')?;
                self.parser.lex.expect(b'[')?;
                while !self.parser.lex.eat(b']') {
                    edges.push(self.edge()?);
                    self.parser.lex.eat(b',');
                }
                Inst::new(if edges.is_empty() { Op::Unreachable } else { Op::Brind }, Type::VOID, &[address], self.at)
            }
            _ => Inst::new(Op::Unreachable, Type::VOID, &[], self.at),
        };
        self.append(inst);
        if let Some(&node) = self.attachments()?.and_then(|profile| self.unit.source.outline.metadata.get(&profile)) {
            self.weigh(&edges, Lexer::new(self.unit.source.text, node));
        }
        Ok(())
    }

    fn switch(&mut self, edges: &mut SmallVec<[EdgeId; 4]>) -> Result<Inst> {
        let (ty, value) = self.typed_operand()?;
        if !matches!(ty, Ty::Value(int) if int.is_int()) {
            fail!(self.at, "`switch` needs an integer");
        }
        self.parser.lex.expect(b',')?;
        edges.push(self.edge()?);
        self.parser.lex.expect(b'[')?;
        let start = self.function.cases.len();
        while !self.parser.lex.eat(b']') {
            self.parser.expect_type(ty)?;
            let (at, is_name, case) = (self.parser.lex.at(), self.parser.lex.peek() == b'%', self.operand(ty)?);
            if is_name || !matches!(self.function.insts[case].op, Op::Const | Op::WideConst) {
                fail!(at, "a case is a number");
            }
            self.parser.lex.expect(b',')?;
            let edge = self.edge()?;
            edges.push(edge);
            self.function.cases.push((case, edge));
        }
        Ok(Inst::new(Op::Switch, Type::VOID, &[value], self.at).with_list(List::new(start, self.function.cases.len())))
    }

    /// Applies `!{!"branch_weights", i32 A, i32 B, ...}`. Anything else is only a lost hint.
    fn weigh(&mut self, edges: &[EdgeId], mut lex: Lexer<'_>) {
        if !(lex.eat(b'!') && lex.eat(b'{') && lex.name(b'!').is_ok_and(|kind| kind == b"branch_weights")) {
            return;
        }
        let mut edges = edges.iter();
        while lex.eat(b',') {
            if !lex.eat_word("i32") {
                lex.skip_metadata().ok();
            } else if let Some((&edge, weight)) = edges.next().zip(lossy(lex.word()).parse::<i64>().ok()) {
                self.function.edges[edge].weight += (weight as u32).max(1) as f32;
            }
        }
    }
}
