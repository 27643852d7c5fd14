//! Calls of functions that have `"dontcall-error"` or `"dontcall-warn"`.
//!
//! Only a call that the entry can reach counts, so they wait until the whole function is read.

use super::lexer::{Lexer, lossy, unescape};
use super::pending::ForbiddenCall;
use super::reader::BodyReader;
use super::unit::Ban;
use crate::error::{Fault, Result};
use crate::ir::cfg::Cfg;
use crate::ir::module::GlobalId;

impl BodyReader<'_, '_> {
    /// Notes the current instruction, if its callee's attributes say that it must not be called.
    #[inline]
    pub(super) fn note_if_forbidden(&mut self, callee: GlobalId, ban: Option<Ban>) {
        if let Some(Ban { attribute, is_error }) = ban {
            self.forbidden.push(ForbiddenCall { block: self.block, at: self.at, callee, attribute, is_error });
        }
    }

    pub(super) fn report_forbidden_calls(&mut self) -> Result<()> {
        if self.forbidden.is_empty() {
            return Ok(());
        }
        let mut cfg = Cfg::default();
        cfg.compute(&self.function);
        for call in self.forbidden.drain(..).filter(|call| cfg.order.contains(&call.block)) {
            let mut lex = Lexer::new(self.unit.source.text, call.attribute);
            let name = lossy(lex.string()?);
            let callee = lossy(&self.unit.module.globals[call.callee].name);
            let mut message = format!("`{callee}` is called, though it has the attribute `{name}`");
            if lex.eat(b'=') {
                message = format!("{message}: {}", lossy(&unescape(lex.string()?)));
            }
            if call.is_error {
                return Err(Fault::new(call.at, message));
            }
            self.warnings.push(Fault::new(call.at, message));
        }
        Ok(())
    }
}
