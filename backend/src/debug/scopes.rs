//! The tree of a function's scopes, with those of all that is inlined in it, and the code that each covers.

use super::described::{Position, Scope, ScopeId, Spot};
use crate::ir::metadata::{Key, Kind, Metadata, Node, NodeId};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::IdVec;

/// Scopes that nest deeper are one with the scope round them, since they are written by recursion. Rust nests one
/// for each `let`. The bound also ends a circle.
const MAX_DEPTH: usize = 512;

/// A scope of the source, and the location of the call where it is inlined.
pub(super) type Instance = (NodeId, Option<NodeId>);

/// What a `!DILocation` says.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub spot: Spot,
    pub scope: ScopeId,
}

#[derive(Clone, Copy)]
struct Known {
    id: ScopeId,
    file: Option<NodeId>,
}

pub(super) struct Scopes<'m> {
    metadata: &'m dyn Metadata,
    pub all: IdVec<ScopeId, Scope>,
    /// For each, where it is inlined.
    pub inlined_at: IdVec<ScopeId, Option<NodeId>>,
    depths: IdVec<ScopeId, usize>,
    known: FxHashMap<Instance, Known>,
}

pub(super) fn spot(node: &Node<'_>, line: Key, file: Option<NodeId>) -> Spot {
    let line = node.number(line).try_into().unwrap_or(0);
    Spot { file, line, column: node.number(Key::Column).try_into().unwrap_or(0) }
}

impl<'m> Scopes<'m> {
    pub fn new(metadata: &'m dyn Metadata, subprogram: NodeId, file: Option<NodeId>) -> Self {
        let known = FxHashMap::from_iter([((subprogram, None), Known { id: ScopeId::ROOT, file })]);
        let mut scopes =
            Self { metadata, all: IdVec::default(), inlined_at: IdVec::default(), depths: IdVec::default(), known };
        scopes.add((subprogram, None), ScopeId::ROOT, None);
        scopes
    }

    fn add(&mut self, (node, inlined_at): Instance, parent: ScopeId, call: Option<Spot>) -> ScopeId {
        let id = self.all.next_id();
        let function = if call.is_some() || id == ScopeId::ROOT { id } else { self.all[parent].function };
        let depth = if id == ScopeId::ROOT { 0 } else { self.depths[parent] + 1 };
        self.depths.add(depth);
        self.inlined_at.add(inlined_at);
        self.all.add(Scope {
            node,
            parent,
            function,
            call,
            ranges: Vec::new(),
            variables: Vec::new(),
            labels: Vec::new(),
        })
    }

    /// Reads a location, and adds the scopes round it.
    pub fn locate(&mut self, location: NodeId) -> Option<Located> {
        let node = self.metadata.node(location)?;
        let known = self.enter((node.node(Key::Scope)?, node.node(Key::InlinedAt)));
        Some(Located { spot: spot(&node, Key::Line, known.file), scope: known.id })
    }

    /// The scope for an instance, if some code is in it.
    pub fn find(&self, mut instance: Instance) -> Option<ScopeId> {
        for _ in 0..MAX_DEPTH {
            if let Some(known) = self.known.get(&instance) {
                return Some(known.id);
            }
            let node = self.metadata.node(instance.0).filter(|node| node.kind == Kind::LexicalBlockFile)?;
            instance.0 = node.node(Key::Scope)?;
        }
        None
    }

    fn enter(&mut self, innermost: Instance) -> Known {
        // The scopes that are new, from the inside. With a copy of a function goes the location of its call.
        let mut chain = Vec::new();
        let mut next = Some(innermost);
        let mut outer = Known { id: ScopeId::ROOT, file: None };
        while let Some(instance) = next {
            if let Some(&known) = self.known.get(&instance) {
                outer = known;
                break;
            }
            let Some(node) = self.metadata.node(instance.0).filter(|_| chain.len() < MAX_DEPTH) else { break };
            let call = instance.1.filter(|_| node.kind == Kind::Subprogram).and_then(|call| self.metadata.node(call));
            next = match (&call, node.kind) {
                (Some(call), _) => call.node(Key::Scope).map(|scope| (scope, call.node(Key::InlinedAt))),
                (_, Kind::LexicalBlock | Kind::LexicalBlockFile) => node.node(Key::Scope).map(|up| (up, instance.1)),
                _ => None,
            };
            chain.push((instance, node, call));
        }
        for (instance, node, call) in chain.into_iter().rev() {
            let call = call.map(|call| spot(&call, Key::Line, outer.file));
            let is_new = (call.is_some() || node.kind == Kind::LexicalBlock) && self.depths[outer.id] < MAX_DEPTH;
            let id = if is_new { self.add(instance, outer.id, call) } else { outer.id };
            outer = Known { id, file: node.node(Key::File) };
            self.known.insert(instance, outer);
        }
        outer
    }

    /// Gives each scope its ranges, from the innermost scope of each step.
    pub fn cover(&mut self, of_steps: &[ScopeId]) {
        let mut starts = IdVec::<ScopeId, Position>::default();
        starts.reset(self.all.len(), Position::START);
        let mut current = ScopeId::ROOT;
        for (step, &scope) in (0..).zip(of_steps.iter().chain([&ScopeId::ROOT])) {
            let here = Position::before(step);
            let mut left = std::mem::replace(&mut current, scope);
            let mut entered = scope;
            // A scope comes after its parent, so the later of two is not round the other.
            while left != entered {
                if left > entered {
                    self.all[left].ranges.push(starts[left]..here);
                    left = self.all[left].parent;
                } else {
                    starts[entered] = here;
                    entered = self.all[entered].parent;
                }
            }
        }
        self.all[ScopeId::ROOT].ranges.push(Position::START..Position::before(of_steps.len() as u32));
    }
}
