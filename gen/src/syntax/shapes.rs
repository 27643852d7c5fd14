//! Spares the grammar the statements whose outline it has read before.
//!
//! An outline has no names, so most records of a file share theirs with many others. Each record is parsed alone, once
//! for each shape, and then stands as one letter in the outline of the statement round it.

use super::grammar::{self, Children, Node, Pair, Rule};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// With more nodes than these, all shapes are forgotten, which keeps them to some megabytes.
const MAX_NODES: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Shapes {
    /// The nodes of all shapes, one after the other.
    nodes: Vec<Node>,
    known: FxHashMap<Box<str>, Range<usize>>,
    /// The nodes of each record in the current outline.
    records: Vec<Range<usize>>,
    /// For each byte of the abridged outline and for its end, the position in the whole one.
    positions: Vec<u32>,
}

impl Shapes {
    /// Adds the nodes of the statement that an outline starts with. It gives up at any syntax error.
    pub fn parse(&mut self, outline: &str, nodes: &mut Vec<Node>) -> Option<()> {
        if self.nodes.len() > MAX_NODES {
            *self = Self::default();
        }
        let abridged = self.abridge(outline)?;
        let shape = self.shape(&abridged)?;
        self.expand(Children(&self.nodes[shape]).one(), &mut self.records.iter(), nodes);
        Some(())
    }

    /// The outline with an `R` for each `def`, `defm` and `class`.
    fn abridge(&mut self, outline: &str) -> Option<String> {
        self.records.clear();
        self.positions.clear();
        let mut abridged = String::new();
        let mut at = 0;
        while let Some(&letter) = outline.as_bytes().get(at) {
            self.positions.push(at as u32);
            let rest = &outline[at..];
            let is_keyword_start = letter.is_ascii_lowercase() && !abridged.ends_with(char::is_lowercase);
            if is_keyword_start && (rest.starts_with("def ") || rest.starts_with("defm ") || rest.starts_with("class "))
            {
                let length = record_length(rest)?;
                let shape =
                    self.shape(&rest[..length]).filter(|shape| self.nodes[shape.start].end as usize == length)?;
                self.records.push(shape);
                abridged.push('R');
                at += length;
            } else {
                abridged.push(char::from(letter));
                at += 1;
            }
        }
        self.positions.push(at as u32);
        Some(abridged)
    }

    /// Where the nodes are of the statement that a text starts with.
    fn shape(&mut self, text: &str) -> Option<Range<usize>> {
        if let Some(shape) = self.known.get(text) {
            return Some(shape.clone());
        }
        let start = self.nodes.len();
        grammar::parse(text, 0, &mut self.nodes).ok()?;
        self.known.insert(text.into(), start..self.nodes.len());
        Some(start..self.nodes.len())
    }

    /// Copies a pair of the abridged outline, with its records in full.
    fn expand(&self, pair: Pair<'_>, records: &mut std::slice::Iter<'_, Range<usize>>, nodes: &mut Vec<Node>) {
        let start = self.positions[pair.range().start];
        if pair.rule() == Rule::known_record {
            let shape = &self.nodes[records.next().expect("each `R` has its record").clone()];
            nodes.extend(shape.iter().map(|node| Node { start: start + node.start, end: start + node.end, ..*node }));
            return;
        }
        let index = nodes.len();
        nodes.push(Node { rule: pair.rule(), start, end: self.positions[pair.range().end], size: 0 });
        for child in Children::of(pair) {
            self.expand(child, records, nodes);
        }
        nodes[index].size = (nodes.len() - index) as u32;
    }
}

/// The length of the record that an outline starts with: up to its `;`, or to the end of its body.
fn record_length(outline: &str) -> Option<usize> {
    let mut brackets = 0_usize;
    for (at, letter) in outline.bytes().enumerate() {
        match letter {
            b';' if brackets == 0 => return Some(at + 1),
            b'}' if brackets == 1 => return Some(at + 1),
            b'(' | b'[' | b'{' | b'<' => brackets += 1,
            b')' | b']' | b'}' | b'>' => brackets = brackets.checked_sub(1)?,
            _ => {}
        }
    }
    None
}
