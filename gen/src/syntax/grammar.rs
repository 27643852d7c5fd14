//! The grammar, and ways to read the pairs that it gives.

use pest::error::Error;
use pest::{Parser, Token};
use std::ops::Range;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/tablegen.pest"]
struct Grammar;

/// What a rule has matched. Those within it follow it.
pub(super) struct Node {
    pub rule: Rule,
    /// Where it starts and ends in the outline.
    pub start: u32,
    pub end: u32,
    /// How many nodes it has, with itself.
    pub size: u32,
}

/// Adds the nodes of the statement that a text starts with, which stands at `base` in its outline.
///
/// They are pest's pairs without the keywords, laid out flat, since pest's own handles are slow to pass round.
pub(super) fn parse(text: &str, base: usize, nodes: &mut Vec<Node>) -> Result<(), Box<Error<Rule>>> {
    let pairs = Grammar::parse(Rule::top_level, text)?;
    let mut open = smallvec::SmallVec::<[usize; 32]>::new();
    for token in pairs.tokens() {
        match token {
            Token::Start { rule, .. } | Token::End { rule, .. } if is_keyword(rule) => {}
            Token::Start { rule, pos } => {
                open.push(nodes.len());
                nodes.push(Node { rule, start: (base + pos.pos()) as u32, end: 0, size: 0 });
            }
            Token::End { pos, .. } => {
                let index = open.pop().expect("each end has its start");
                nodes[index].end = (base + pos.pos()) as u32;
                nodes[index].size = (nodes.len() - index) as u32;
            }
        }
    }
    Ok(())
}

/// A node with all those within it.
#[derive(Clone, Copy)]
pub(super) struct Pair<'n>(&'n [Node]);

impl Pair<'_> {
    pub(super) fn rule(self) -> Rule {
        self.0[0].rule
    }

    /// Its part of the outline.
    pub(super) fn range(self) -> Range<usize> {
        self.0[0].start as usize..self.0[0].end as usize
    }
}

/// The children of a pair, taken in order.
#[derive(Clone)]
pub(super) struct Children<'n>(pub &'n [Node]);

impl<'n> Children<'n> {
    pub(super) fn of(pair: Pair<'n>) -> Self {
        Self(&pair.0[1..])
    }

    /// The next child, if it is of this rule.
    pub(super) fn optional(&mut self, rule: Rule) -> Option<Pair<'n>> {
        if self.0.first()?.rule == rule { self.next() } else { None }
    }

    pub(super) fn one(&mut self) -> Pair<'n> {
        self.next().expect("the grammar requires this child")
    }
}

impl<'n> Iterator for Children<'n> {
    type Item = Pair<'n>;

    fn next(&mut self) -> Option<Pair<'n>> {
        self.0.split_off(..self.0.first()?.size as usize).map(Pair)
    }
}

fn is_keyword(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, kw_in | kw_then | kw_else)
        || matches!(rule, kw_assert | kw_class | kw_def | kw_defm | kw_defset | kw_deftype)
        || matches!(rule, kw_defvar | kw_dump | kw_foreach | kw_if | kw_let | kw_multiclass)
}

/// What a syntax error calls a rule that was expected.
pub(super) fn describe(rule: Rule) -> &'static str {
    use Rule::*;
    match rule {
        no_semicolon => "`;`",
        no_colon | parents => "`:`",
        no_comma | trailing_comma => "`,`",
        no_equals => "`=`",
        no_close_angle => "`>`",
        no_close_brace => "`}`",
        no_close_bracket => "`]`",
        no_close_paren => "`)`",
        kw_in => "`in`",
        kw_then => "`then`",
        body => "`;` or `{`",
        braced => "`{`",
        name | parent | let_item | record_name => "a name",
        dollar_name => "a `$name`",
        integer => "an integer",
        type_name => "a type",
        declaration | field_let | kw_field => "a field",
        value | name_value | dag_argument | argument | range | ranges => "a value",
        // Whatever merely could have continued the value before.
        arguments | parameters | bit_slice | list_slice | field_access | paste | string => "",
        _ => "a statement",
    }
}
