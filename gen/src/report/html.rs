//! Markup, into which a description's own text can only get escaped.

use std::fmt::{self, Display};

#[derive(Clone, Default)]
pub(super) struct Html(String);

pub(super) fn text(text: impl Display) -> Html {
    Html(text.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"))
}

/// `tag` is a name, and perhaps classes, each after a dot. A search shows or hides those of the class `item`.
pub(super) fn element(tag: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    with(tag, [], children)
}

pub(super) fn with<const COUNT: usize>(
    tag: &'static str,
    attributes: [(&'static str, &str); COUNT],
    children: impl IntoIterator<Item = Html>,
) -> Html {
    let (name, classes) = tag.split_once('.').map_or((tag, None), |(name, rest)| (name, Some(rest.replace('.', " "))));
    let attributes = attributes.into_iter().chain(classes.as_deref().map(|classes| ("class", classes)));
    let attributes: String = attributes.map(|(key, value)| format!(" {key}=\"{}\"", text(value))).collect();
    Html(format!("<{name}{attributes}>{}</{name}>", Html::from_iter(children)))
}

pub(super) fn leaf(tag: &'static str, content: impl Display) -> Html {
    element(tag, [text(content)])
}

/// A table whose rows a search filters.
pub(super) fn table(headings: impl IntoIterator<Item = impl Display>, rows: impl IntoIterator<Item = Html>) -> Html {
    let head = element("tr", headings.into_iter().map(|heading| leaf("th", heading)));
    let rows = rows.into_iter().map(|cells| element("tr.item", [cells]));
    element("div.wide.group", [element("table", [head].into_iter().chain(rows))])
}

impl std::ops::AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
