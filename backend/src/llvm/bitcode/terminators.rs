//! Decodes branches and returns.

use super::codes::function;
use super::module::{Metadata, MetadataId};
use super::operands::Operand;
use super::stream::damaged;
use super::type_table::Class;
use crate::error::Result;
use crate::ir::{Inst, Op, Type};
use crate::llvm::reader::{BodyReader, Leaves};
use crate::llvm::terminator::Ways;
use crate::llvm::types::Ty;

impl BodyReader<'_, '_> {
    /// Any instruction that ends a block and makes no call of its own choice.
    pub(super) fn decode_terminator(&mut self, code: u32) -> Result<()> {
        let mut ways = Ways::new();
        let inst = match code {
            function::RETURN => self.decode_return()?,
            function::BRANCH => self.decode_branch(&mut ways)?,
            function::SWITCH => self.decode_switch(&mut ways)?,
            function::INDIRECT_BRANCH => {
                let address = self.type_field().and_then(|ty| self.operand_field(ty))?;
                let address = self.pointer_of(address)?;
                while self.fields_left() != 0 {
                    ways.push(self.edge_field()?);
                }
                self.branch_to(address, &ways)
            }
            function::RESUME => {
                let leaves = self.typed_field().and_then(|operand| self.leaves_of(operand))?;
                self.resume_with(&leaves)?
            }
            _ => self.bare_terminator(Op::Unreachable),
        };
        self.append(inst);
        if let Some(profile) = self.decoding.profile {
            self.decode_weights(&ways, profile);
        }
        Ok(())
    }

    fn decode_return(&mut self) -> Result<Inst> {
        let results = match (self.result, self.fields_left()) {
            (Ty::Void, 0) => Leaves::new(),
            (Ty::Void, _) => return Err(damaged("a function without a result returns one")),
            (ty, _) => self.typed_field().and_then(|operand| self.leaves_of(Operand { ty, ..operand }))?,
        };
        Ok(self.return_with(results))
    }

    fn decode_branch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let first = self.field()?;
        let Some(second) = self.optional_field() else {
            self.edge_numbered(first)?;
            return Ok(self.bare_terminator(Op::Jump));
        };
        let condition = self.operand_field(Ty::Value(Type::I1))?;
        let condition = self.value_of(condition)?;
        ways.push(self.edge_numbered(first)?);
        ways.push(self.edge_numbered(second)?);
        Ok(self.branch_on(condition, ways))
    }

    fn decode_switch(&mut self, ways: &mut Ways) -> Result<Inst> {
        let ty = self.type_field()?;
        let value = self.operand_field(ty).and_then(|operand| self.value_of(operand))?;
        let mut switch = self.start_switch(ty, value)?;
        ways.push(self.edge_field()?);
        while let Some(number) = self.optional_field() {
            let operand = self.numbered(number, ty);
            let case = self.value_of(operand)?;
            let edge = self.edge_field()?;
            ways.push(edge);
            self.add_case(&mut switch, operand.is_constant().then_some(case), edge, self.at)?;
        }
        Ok(switch)
    }

    /// As `weigh` does.
    fn decode_weights(&mut self, ways: &Ways, profile: MetadataId) {
        let bitcode = self.parser.bitcode();
        let mut members = bitcode.members(profile);
        if !matches!(members.next(), Some(Metadata::String(b"branch_weights"))) {
            return;
        }
        let weights = members.filter_map(|member| {
            let Metadata::Value(value) = member else { return None };
            let is_weight = matches!(bitcode.types.class(bitcode.as_constant(value)?.ty), Class::Integer(32));
            bitcode.as_integer(value).filter(|_| is_weight)
        });
        for (&edge, weight) in ways.iter().zip(weights) {
            self.add_weight(edge, weight as u32);
        }
    }
}
