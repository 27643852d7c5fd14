//! A `call`, an `invoke` or a `callbr` of `asm`.

use super::constraints::Constraints;
use super::template;
use crate::error::{Fault, Result, fail};
use crate::ir::inline::{Statement, Subject, Template};
use crate::ir::{Call, EdgeId, Inst, Op, Param, Signature, Type, Value};
use crate::llvm::arguments::Arguments;
use crate::llvm::call::Head;
use crate::llvm::lexer::{lossy, unescape};
use crate::llvm::name::Name;
use crate::llvm::reader::{BodyReader, Outcome};
use crate::llvm::types::Ty;
use crate::tables::Units;
use tablesmith_mc::id::List;

/// An aggregate of more bytes than this fits in no registers. It is a 512-bit vector's size.
const MAX_REGISTER_BYTES: u64 = 64;

impl<'s> BodyReader<'s, '_> {
    /// Reads the rest of a call after `asm`.
    pub(in crate::llvm) fn assembly(&mut self, head: Head, is_branch: bool) -> Outcome {
        let inline = &self.unit.source.target.inline;
        let lex = &mut self.parser.lex;
        // Every statement is kept, and stays in its place.
        lex.eat_word("sideeffect");
        let aligns_stack = lex.eat_word("alignstack");
        let dialect_at = lex.at();
        let keyword = if lex.peek_word() == b"unwind" { &[] } else { lex.word() };
        let unwinds = lex.eat_word("unwind");
        let (text, text_at) = self.assembly_string()?;
        self.parser.lex.expect(b',')?;
        let (constraints, constraints_at) = self.assembly_string()?;
        let mut constraints = Constraints::parse(&constraints).map_err(|cause| Fault::new(constraints_at, cause))?;
        let mut arguments = Arguments::default();
        self.read_arguments(&mut arguments)?;
        let values = self.match_arguments(&mut constraints, &arguments, constraints_at)?;

        let is_empty = text.trim_ascii().is_empty();
        if is_empty
            && !is_branch
            && let Some(outputs) = self.empty_assembly(&constraints.operands, &values, head.result)?
        {
            return Ok((head.result, outputs));
        }
        self.check_shape(&constraints, head.result, &arguments, constraints_at)?;
        if constraints.labels != 0 && !is_branch {
            fail!(constraints_at, "only a `callbr` has labels");
        }
        let Some(dialect) = inline.dialect(if is_empty { b"" } else { keyword }) else {
            fail!(dialect_at, "this target has no `{}`", lossy(keyword))
        };
        let text = if is_empty { "" } else { &text };
        let pieces = template::parse(text, constraints.operands.len(), dialect, inline);
        let statement = Statement {
            template: Template { pieces: pieces.map_err(|cause| Fault::new(text_at, cause))?, dialect },
            clobbers: if is_empty { 0 } else { self.clobbers(&constraints.clobbers, constraints_at)? },
            operands: constraints.operands,
            calls: aligns_stack || unwinds,
            only_reads: is_empty,
            names_reserved: false,
            labels: Vec::new(),
        };
        self.function.traits.calls_returns_twice |= arguments.attributes.returns_twice;
        self.append_assembly(statement, &values, head.result)
    }

    /// Reads a string, and says where it stands.
    fn assembly_string(&mut self) -> Result<(String, u32)> {
        let at = self.parser.lex.at();
        match String::from_utf8(unescape(self.parser.lex.string()?).into_owned()) {
            Ok(text) => Ok((text, at)),
            Err(_) => fail!(at, "assembly must be UTF-8"),
        }
    }

    /// One value for each argument. It gives the operands that are behind pointers their types.
    fn match_arguments(&mut self, constraints: &mut Constraints, arguments: &Arguments, at: u32) -> Result<Vec<Value>> {
        if constraints.arguments != arguments.declared.len() {
            let given = arguments.declared.len();
            fail!(at, "the number of arguments is {given}, and these constraints take {}", constraints.arguments);
        }
        let mut values = Vec::new();
        let mut first_leaf = 0;
        for argument in &arguments.declared {
            let leaves = self.parser.types.leaf_count(argument.ty) as usize;
            values.push(if leaves == 0 { self.function.constant(Type::I32, 0) } else { arguments.values[first_leaf] });
            first_leaf += leaves;
        }
        for operand in &mut constraints.operands {
            let Subject::Pointee(index, ty) = &mut operand.subject else { continue };
            if self.function.ty(values[*index]) != self.pointer_int() {
                fail!(at, "the argument of `{}` must be a pointer", operand.spelling);
            }
            let Some(parenthesis) = arguments.declared[*index].attributes.element_type else { continue };
            let resume = self.parser.jump(parenthesis + 1);
            // Only the address of a function or of an opaque type is of any use.
            let pointee = self.parser.sized_type().ok().filter(|_| self.parser.lex.peek() == b')');
            self.parser.lex = resume;
            *ty = pointee.and_then(|pointee| {
                let size = self.parser.types.size_of(pointee);
                pointee
                    .single()
                    .or_else(|| (1..=MAX_REGISTER_BYTES).contains(&size).then(|| Type::int(8 * size as u32)))
            });
        }
        Ok(values)
    }

    /// Checks that each operand is one value.
    fn check_shape(&self, constraints: &Constraints, result: Ty, arguments: &Arguments, at: u32) -> Result<()> {
        let types = &self.parser.types;
        let results = if result == Ty::Void { 0 } else { types.leaf_count(result) };
        if results != constraints.results as u64 {
            fail!(at, "the number of results is {results}, and these constraints give {}", constraints.results);
        }
        if let Some(argument) = arguments.declared.iter().find(|argument| types.leaf_count(argument.ty) != 1) {
            fail!(at, "a `{}` is an operand of assembly only through a pointer", types.show(argument.ty));
        }
        Ok(())
    }

    fn clobbers(&self, names: &[String], at: u32) -> Result<Units> {
        names.iter().try_fold(0, |all, name| match self.unit.source.target.clobbered_by(name) {
            Some(units) => Ok(all | units),
            None => Err(Fault::new(at, format!("this target has no register `{name}` to clobber"))
                .help("a description gives further names by `InlineNames`, `InlineNumbers` and `InlineClobber`")),
        })
    }

    /// Appends the call that a statement belongs to, and its results.
    pub(super) fn append_assembly(&mut self, statement: Statement, values: &[Value], result: Ty) -> Outcome {
        let leaves = if result == Ty::Void { Default::default() } else { self.parser.types.leaves(result, self.at)? };
        let results = List::append(&mut self.function.params, leaves.iter().map(|leaf| Param::new(leaf.ty)));
        let call = Call {
            signature: Signature { results, ..Signature::default() },
            args: List::append(&mut self.function.values, values.iter().copied()),
            assembly: Some(List::append(&mut self.function.statements, [statement]).start),
            ..Call::default()
        };
        let nobody = self.function.constant(self.pointer_int(), 0);
        self.append_call(nobody, call);
        let results: Vec<_> = leaves.iter().map(|leaf| self.emit(Op::Result, leaf.ty, &[])).collect();
        Ok((result, results.into()))
    }

    /// A statement, and then an `Op::Invoke` that ends the block. Its first edge is that by which the text goes on.
    pub(in crate::llvm) fn assembly_branch(&mut self, name: Option<Name<'s>>) -> Result<()> {
        let head = self.call_head(b"call")?;
        if !self.parser.lex.eat_word("asm") {
            fail!(self.parser.lex.at(), "`callbr` is supported only for inline assembly");
        }
        let (ty, leaves) = self.assembly(head, true)?;
        self.parser.lex.expect_word("to")?;
        self.edge()?;
        self.parser.lex.expect(b'[')?;
        let mut labels = Vec::new();
        while !self.parser.lex.eat(b']') {
            labels.push(self.edge()?);
            self.parser.lex.eat(b',');
        }
        self.finish_assembly_branch(labels)?;
        self.attachments()?;
        self.name_result(name, ty, &leaves)
    }

    /// Ends the block after the statement that was just read.
    pub(in crate::llvm) fn finish_assembly_branch(&mut self, labels: Vec<EdgeId>) -> Result<()> {
        let statement = self.function.statements.last_mut().expect("it was just read");
        let wanted = statement.operands.iter().filter(|operand| matches!(operand.subject, Subject::Label(_))).count();
        if wanted != labels.len() {
            fail!(self.at, "the number of labels is {}, and the constraints take {wanted}", labels.len());
        }
        statement.labels = labels;
        self.append(Inst::new(Op::Invoke, Type::VOID, &[], self.at).with_imm(Inst::OF_ASSEMBLY));
        Ok(())
    }
}
