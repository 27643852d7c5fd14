//! The grammar, and ways to read the pairs that it gives.

#[derive(pest_derive::Parser)]
#[grammar = "syntax/tablegen.pest"]
pub(super) struct Grammar;

pub(super) type Pair<'s> = pest::iterators::Pair<'s, Rule>;

/// The children of a pair, taken in order. Punctuation is passed over.
pub(super) struct Children<'s>(pub pest::iterators::Pairs<'s, Rule>);

impl<'s> Children<'s> {
    pub(super) fn of(pair: Pair<'s>) -> Self {
        Self(pair.into_inner())
    }

    /// The next child, if it is of this rule.
    pub(super) fn optional(&mut self, rule: Rule) -> Option<Pair<'s>> {
        loop {
            let found = self.0.peek()?.as_rule();
            if found != rule && !is_punctuation(found) {
                return None;
            }
            let pair = self.0.next();
            if found == rule {
                return pair;
            }
        }
    }

    pub(super) fn one(&mut self) -> Pair<'s> {
        self.next().expect("the grammar requires this child")
    }
}

impl<'s> Iterator for Children<'s> {
    type Item = Pair<'s>;

    fn next(&mut self) -> Option<Pair<'s>> {
        self.0.find(|pair| !is_punctuation(pair.as_rule()))
    }
}

fn is_punctuation(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, semicolon | colon | comma | equals | kw_in | kw_then | kw_else)
        || matches!(rule, close_angle | close_brace | close_bracket | close_paren)
        || matches!(rule, kw_assert | kw_class | kw_def | kw_defm | kw_defset | kw_deftype)
        || matches!(rule, kw_defvar | kw_dump | kw_foreach | kw_if | kw_let | kw_multiclass)
}

/// What a syntax error calls a rule that was expected.
pub(super) fn describe(rule: Rule) -> &'static str {
    use Rule::*;
    match rule {
        semicolon => "`;`",
        colon | parents => "`:`",
        comma | trailing_comma => "`,`",
        equals => "`=`",
        close_angle => "`>`",
        close_brace => "`}`",
        close_bracket => "`]`",
        close_paren => "`)`",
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
