//! A decision tree over the heads of encodings, which grows as bytes are looked up in it.

use super::heads::Head;

/// So many heads are compared one by one sooner than a node is made for them.
const LEAF_SIZE: usize = 10;
/// A node asks about a run of so many bits.
const BITS_IN_QUESTION: usize = 8;

struct Node {
    /// The indices of the heads that are still possible, in their order.
    heads: Vec<u32>,
    /// The bits that it and the nodes above it ask about.
    asked: u64,
    /// The lowest bit of its question.
    shift: u32,
    /// The node for each answer, or 0 until one is needed. A leaf has none.
    children: Vec<u32>,
}

pub(super) struct Tree<'a> {
    pub heads: Vec<Head<'a>>,
    nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    pub fn new(heads: Vec<Head<'a>>) -> Self {
        let root = Node::new(&heads, (0..heads.len() as u32).collect(), 0);
        Self { heads, nodes: vec![root] }
    }

    /// The heads that some bytes, as a little-endian number, start with.
    #[inline]
    pub fn matching(&mut self, window: u64) -> impl Iterator<Item = &Head<'a>> {
        let mut at = 0;
        while !self.nodes[at].children.is_empty() {
            let answer = (window >> self.nodes[at].shift) as usize % (1 << BITS_IN_QUESTION);
            if self.nodes[at].children[answer] == 0 {
                self.nodes[at].children[answer] = self.grow(at, window);
            }
            at = self.nodes[at].children[answer] as usize;
        }
        let possible = self.nodes[at].heads.iter().map(|&index| &self.heads[index as usize]);
        possible.filter(move |head| window & head.mask == head.value)
    }

    #[cold]
    fn grow(&mut self, parent: usize, window: u64) -> u32 {
        let Node { heads, asked, .. } = &self.nodes[parent];
        let agrees = |&index: &u32| {
            let head = &self.heads[index as usize];
            (window ^ head.value) & head.mask & asked == 0
        };
        let child = Node::new(&self.heads, heads.iter().copied().filter(agrees).collect(), *asked);
        self.nodes.push(child);
        self.nodes.len() as u32 - 1
    }
}

impl Node {
    fn new(all: &[Head<'_>], heads: Vec<u32>, asked: u64) -> Self {
        match best_question(all, &heads, asked) {
            Some(shift) => {
                let asked = asked | ((1 << BITS_IN_QUESTION) - 1) << shift;
                Self { heads, asked, shift, children: vec![0; 1 << BITS_IN_QUESTION] }
            }
            None => Self { heads, asked, shift: 0, children: Vec::new() },
        }
    }
}

/// The lowest bit of the run in which most heads differ, if it is worth asking.
fn best_question(all: &[Head<'_>], heads: &[u32], asked: u64) -> Option<u32> {
    if heads.len() <= LEAF_SIZE {
        return None;
    }
    // For each bit, how many heads fix it to 0, and how many to 1.
    let mut counts = [[0_u32; 2]; u64::BITS as usize];
    for head in heads.iter().map(|&index| &all[index as usize]) {
        let mut bits = head.mask & !asked;
        while bits != 0 {
            let bit = bits.trailing_zeros();
            counts[bit as usize][(head.value >> bit & 1) as usize] += 1;
            bits &= bits - 1;
        }
    }
    let worth = |run: &[[u32; 2]]| run.iter().map(|[zeros, ones]| zeros.min(ones)).sum::<u32>();
    let (best, shift) = counts.windows(BITS_IN_QUESTION).map(worth).zip(0..).max()?;
    (best > 0).then_some(shift)
}
