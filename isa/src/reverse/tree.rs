//! A decision tree over the heads of encodings, which grows as bytes are looked up in it.

use super::heads::Head;

/// So many heads are compared one by one sooner than a node is made for them.
const LEAF_SIZE: usize = 10;
/// A node asks about a run of so many bits.
const BITS_IN_QUESTION: usize = 8;
const ANSWERS: usize = 1 << BITS_IN_QUESTION;

/// What a node asks. It is small and stands in its parent's answers, so that each step is one access to memory.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// No bytes have needed it yet.
    Missing,
    /// The lowest bit of the question, and the index of the node's first answer.
    Question(u8, u32),
    /// The number of possible heads, and the index of the first among the leaves'.
    Leaf(u32, u32),
}

/// What the answers of a node are made from.
struct Node {
    /// The indices of the heads that are still possible, in their order.
    heads: Vec<u32>,
    /// The bits that it and the nodes above it ask about.
    asked: u64,
}

pub(super) struct Tree<'a> {
    pub heads: Vec<Head<'a>>,
    root: Link,
    nodes: Vec<Node>,
    /// Those of each node in turn.
    answers: Vec<Link>,
    leaves: Vec<Head<'a>>,
}

impl<'a> Tree<'a> {
    pub fn new(heads: Vec<Head<'a>>) -> Self {
        let all = (0..heads.len() as u32).collect();
        let mut tree = Self { heads, root: Link::Missing, nodes: Vec::new(), answers: Vec::new(), leaves: Vec::new() };
        tree.root = tree.add(all, 0);
        tree
    }

    /// The heads that some bytes, as a little-endian number, start with.
    #[inline]
    pub fn matching(&mut self, window: u64) -> impl Iterator<Item = &Head<'a>> {
        let mut link = self.root;
        while let Link::Question(shift, first) = link {
            let at = first as usize + (window >> shift) as usize % ANSWERS;
            if self.answers[at] == Link::Missing {
                self.answers[at] = self.grow(at / ANSWERS, window);
            }
            link = self.answers[at];
        }
        let possible = match link {
            Link::Leaf(count, first) => &self.leaves[first as usize..][..count as usize],
            _ => &[],
        };
        possible.iter().filter(move |head| window & head.mask == head.value)
    }

    #[cold]
    fn grow(&mut self, parent: usize, window: u64) -> Link {
        let Node { heads, asked } = &self.nodes[parent];
        let agrees = |&index: &u32| {
            let head = &self.heads[index as usize];
            (window ^ head.value) & head.mask & asked == 0
        };
        self.add(heads.iter().copied().filter(agrees).collect(), *asked)
    }

    fn add(&mut self, heads: Vec<u32>, asked: u64) -> Link {
        let Some(shift) = best_question(&self.heads, &heads, asked) else {
            let first = self.leaves.len() as u32;
            self.leaves.extend(heads.iter().map(|&index| self.heads[index as usize]));
            return Link::Leaf(heads.len() as u32, first);
        };
        let first = self.answers.len() as u32;
        self.answers.extend([Link::Missing; ANSWERS]);
        self.nodes.push(Node { heads, asked: asked | (ANSWERS as u64 - 1) << shift });
        Link::Question(shift as u8, first)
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
