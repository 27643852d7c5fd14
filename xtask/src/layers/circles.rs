//! Circles in a directed graph.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Each node's successors.
pub type Graph<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// Enough circles to show every node that lies on one. Each is a shortest one, and ends with its first node.
pub fn circles<'a>(graph: &Graph<'a>) -> Vec<Vec<&'a str>> {
    let mut found: Vec<Vec<&str>> = Vec::new();
    for &node in graph.keys() {
        if !found.iter().any(|circle| circle.contains(&node)) {
            found.extend(shortest_circle(graph, node));
        }
    }
    found
}

fn shortest_circle<'a>(graph: &Graph<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut paths = VecDeque::from([vec![start]]);
    while let Some(path) = paths.pop_front() {
        for &next in graph.get(path.last()?).into_iter().flatten() {
            let longer = [&path[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                paths.push_back(longer);
            }
        }
    }
    None
}
