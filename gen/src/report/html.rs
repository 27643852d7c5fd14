//! Markup, into which a description's own text can only get escaped.

use std::fmt::{self, Display};

#[derive(Clone, Default)]
pub(super) struct Html(String);

impl Html {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn escape(plain: &str, out: &mut String) {
    let mut start = 0;
    for (at, byte) in plain.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            _ => continue,
        };
        out.extend([&plain[start..at], entity]);
        start = at + 1;
    }
    out.push_str(&plain[start..]);
}

pub(super) fn text(text: impl Display) -> Html {
    let mut escaped = String::new();
    escape(&text.to_string(), &mut escaped);
    Html(escaped)
}

/// A sentence, with code between backticks.
pub(super) fn prose(sentence: &str) -> Html {
    if sentence.matches('`').count() % 2 == 1 {
        return text(sentence);
    }
    let piece = |(index, piece)| if index % 2 == 1 { leaf("code", piece) } else { text(piece) };
    sentence.split('`').enumerate().map(piece).collect()
}

/// It is nothing if there are no sentences.
pub(super) fn paragraph(sentences: &str) -> Html {
    if sentences.is_empty() { Html::default() } else { element("p", [prose(sentences)]) }
}

/// `tag` is a name, and perhaps classes, each after a dot. A search shows or hides those of the class `item`, and
/// hides a `group` without any.
pub(super) fn element(tag: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    with(tag, [], children)
}

/// An attribute with an empty value is left out.
pub(super) fn with<const COUNT: usize>(
    tag: &'static str,
    attributes: [(&'static str, &str); COUNT],
    children: impl IntoIterator<Item = Html>,
) -> Html {
    let (name, classes) = tag.split_once('.').unwrap_or((tag, ""));
    let classes = classes.replace('.', " ");
    let mut out = ["<", name].concat();
    for (key, value) in [("class", &*classes)].into_iter().chain(attributes).filter(|(_, value)| !value.is_empty()) {
        out.extend([" ", key, "=\""]);
        escape(value, &mut out);
        out.push('"');
    }
    out.push('>');
    out.extend(children.into_iter().map(|child| child.0));
    out.extend(["</", name, ">"]);
    Html(out)
}

pub(super) fn leaf(tag: &'static str, content: impl Display) -> Html {
    element(tag, [text(content)])
}

pub(super) fn link(id: &str, content: Html) -> Html {
    with("a", [("href", &format!("#{id}"))], [content])
}

pub(super) fn joined(parts: impl IntoIterator<Item = Html>, separator: &str) -> Html {
    Html(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join(&text(separator).0))
}

/// A table that scrolls by itself where it is too wide. Each row is a whole `tr`.
pub(super) fn table(headings: impl IntoIterator<Item = impl Display>, rows: impl IntoIterator<Item = Html>) -> Html {
    let rows = Html::from_iter(rows);
    if rows.is_empty() {
        return rows;
    }
    let head = element("tr", headings.into_iter().map(|heading| leaf("th", heading)));
    element("div.wide", [element("table", [element("thead", [head]), element("tbody", [rows])])])
}

/// A row that a search finds, and whose heading is a link to it.
pub(super) fn row(id: &str, heading: Html, cells: impl IntoIterator<Item = Html>) -> Html {
    let cells = cells.into_iter().map(|cell| element("td", [cell]));
    with("tr.item", [("id", id)], [element("th", [link(id, heading)])].into_iter().chain(cells))
}

/// Something under a heading, unless it is nothing.
pub(super) fn titled(title: &str, content: Html) -> Html {
    if content.is_empty() { content } else { element("div.titled", [leaf("h4", title), element("div", [content])]) }
}

/// Items under a heading, unless there are none.
pub(super) fn group(id: &str, title: &str, note: &str, items: Html) -> Html {
    if items.is_empty() {
        return items;
    }
    with("div.group", [("id", id)], [element("h3", [link(id, text(title))]), paragraph(note), items])
}

/// A browser that runs scripts takes all within `noscript` for plain text, which costs it next to nothing, and the
/// page's script unfolds a section when it is wanted. Any other browser shows all as it is.
pub(super) fn section(id: &str, title: &str, content: Html) -> Html {
    with("section", [("id", id)], [leaf("h2", title), element("noscript", [content])])
}

/// A line that opens, and that has a link of its own. Its body has no entries.
#[derive(Default)]
pub(super) struct Entry<'e> {
    pub id: &'e str,
    pub title: Html,
    pub gist: Html,
    pub aside: Html,
    /// Further words by which a search finds it.
    pub keywords: &'e str,
    pub starts_open: bool,
    pub body: Html,
}

impl Entry<'_> {
    /// The page's script keeps what lies between the marks as plain text until the entry opens.
    pub fn finish(self) -> Html {
        let summary = element(
            "summary",
            [element("b", [self.title]), element("span", [self.gist]), element("small", [self.aside])],
        );
        let own_link = with("a.own", [("href", &format!("#{}", self.id))], [text("Link to this entry")]);
        let body = element("div", [own_link, self.body]);
        let attributes =
            [("id", self.id), ("data-words", self.keywords), ("open", if self.starts_open { "open" } else { "" })];
        let body = if self.starts_open { body } else { Html(format!("<!--[-->{body}<!--]-->")) };
        with("details.item", attributes, [summary, body])
    }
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
