//! `llvm.read_register` and `llvm.write_register`, as statements without text.

use crate::error::fail;
use crate::ir::FramePointer;
use crate::ir::inline::{Code, Request, Statement, Subject, Template};
use crate::llvm::arguments::Arguments;
use crate::llvm::lexer::lossy;
use crate::llvm::reader::{BodyReader, Outcome};
use crate::llvm::types::Ty;
use crate::tables::Role;

impl BodyReader<'_, '_> {
    /// Reads the rest of such a call. `result` is `Void` for one that writes.
    pub(in crate::llvm) fn register_access(&mut self, result: Ty) -> Outcome {
        let target = self.unit.source.target;
        let mut arguments = Arguments::default();
        self.read_arguments(&mut arguments)?;
        let Some(name) = arguments.metadata.first().filter(|name| !name.is_empty()) else {
            fail!(self.at, "the first argument is metadata that names the register")
        };
        let name = lossy(name).to_ascii_lowercase();
        let (subject, role) = match (result, &arguments.declared[..]) {
            (Ty::Void, [value]) if value.ty.is_integer() => (Subject::Argument(0), Role::Use),
            (_, []) if result.is_integer() => (Subject::Result(0), Role::Def),
            _ => fail!(self.at, "a register is read and written as one integer"),
        };
        if target.register_named(&name) == Some(target.frame.frame_pointer) {
            self.function.traits.frame_pointer = FramePointer::Always;
        }
        let spelling = format!("{{{name}}}");
        let statement = Statement {
            template: Template {
                pieces: Vec::new(),
                dialect: target.inline.dialect(b"").expect("there is always one"),
            },
            operands: vec![Request { subject, role, alternatives: vec![vec![Code::Register(name)]], spelling }],
            clobbers: 0,
            calls: false,
            only_reads: true,
            names_reserved: true,
            labels: Vec::new(),
        };
        self.append_assembly(statement, &arguments.values, result)
    }
}
