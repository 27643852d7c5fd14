//! Invalidation points: branches that go their first way until the JIT changes the code.
//!
//! The source has a `Brcond` on a true constant, whose `imm` is one more than the index of its site. So in a file it
//! is a jump. In memory it becomes what `asm goto` with no text does, which every later pass knows how to treat.

use super::legalizer::Legalizer;
use crate::ir::inline::{Argument, Assembly, Shadow, Template};
use crate::ir::{Edge, EdgeId, Inst, Op, Transfer, Type};
use tablesmith_mc::id::List;

/// Code is invalidated once, after it has run for long.
const PASSES_PER_JUMP: f32 = 10_000.0;

impl Legalizer<'_> {
    /// Ends the block with such a branch, whose edges are legal already.
    pub fn fork_at_shadow(&mut self, branch: &Inst, edges: List) {
        let id = self.function.sites[branch.imm as usize - 1].id;
        let dialect = self.target.inline.dialect(b"").expect("every target has a usual dialect");
        let assembly = Assembly {
            template: Template { pieces: Vec::new(), dialect },
            arguments: vec![Argument::Edge(1)],
            shown: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            clobbers: 0,
            unwinds: None,
            shadow: Some(Shadow { id, alignment: self.environment.module.patch_alignment }),
        };
        let assembly = Some(List::append(&mut self.function.assemblies, [assembly]).start);
        let nobody = self.constant(self.target.pointer, 0);
        self.transfer(Op::Call, &[nobody], &[], &[], Transfer { assembly, ..Transfer::default() });

        // No code can follow the shadow in its block, so each edge gets a block for its moves.
        let ways = [Edge::new(self.new_block(), PASSES_PER_JUMP), Edge::new(self.new_block(), 1.0)];
        self.branch(Inst::new(Op::Invoke, Type::VOID, &[], self.at).with_imm(Inst::OF_ASSEMBLY), &ways);
        for (way, edge) in ways.into_iter().zip(edges.ids::<EdgeId>()) {
            self.start_block(way.to);
            self.jump(Edge { weight: 1.0, ..self.function.edges[edge] });
        }
    }
}
