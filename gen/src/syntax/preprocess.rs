//! Includes, `#ifdef` and comments: everything that happens before the grammar.

use super::scan::{block_comment_length, line_length, string_length, word_length};
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::limits::{MAX_INCLUDES, MAX_NESTING, MAX_SOURCE, MAX_TOKENS};
use crate::source::{File, Home, Segment, Sources, Span};
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Splices `root` and all that it includes into one text without comments or directives.
pub(crate) fn preprocess(
    root: &Path,
    include_dirs: &[PathBuf],
    defines: &[String],
    sources: &mut Sources,
) -> Result<String> {
    let text = read(root).map_err(Diagnostic::unplaced)?;
    let mut preprocessor = Preprocessor {
        include_dirs,
        defined: defines.iter().cloned().collect(),
        sources,
        output: Vec::new(),
        uncopied: 0,
        open_files: Vec::new(),
        brackets: 0,
        tokens: 0,
        may_end: false,
        bytes_read: text.len(),
    };
    preprocessor.splice(File::new(root.to_owned(), text, None, Home::Disk))?;
    Ok(String::from_utf8(preprocessor.output).expect("only whole characters are blanked"))
}

/// A byte that is not UTF-8 becomes U+FFFD, so that a comment in another encoding does no harm.
fn read(path: &Path) -> std::result::Result<String, String> {
    let mut bytes = Vec::new();
    let limit = MAX_SOURCE as u64 + 1;
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(limit).read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(limit) as usize);
            file.take(limit).read_to_end(&mut bytes)
        }),
    };
    let cause = match read {
        Err(error) => error.to_string(),
        Ok(length) if length > MAX_SOURCE => format!("it has more than {MAX_SOURCE} bytes"),
        Ok(_) if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => "it is UTF-16; save it as UTF-8".into(),
        Ok(_) => {
            let mut text =
                String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
            text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
            return Ok(if text.contains('\r') { with_line_feeds(&text) } else { text });
        }
    };
    Err(format!("cannot read `{}`: {cause}", path.display()))
}

/// A line may end in LF, CRLF or CR. All that reads the text afterwards knows only the first.
fn with_line_feeds(text: &str) -> String {
    let mut pieces = text.split('\r');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |so_far, piece| so_far + "\n" + piece.strip_prefix('\n').unwrap_or(piece))
}

struct Preprocessor<'a> {
    include_dirs: &'a [PathBuf],
    defined: HashSet<String>,
    sources: &'a mut Sources,
    output: Vec<u8>,
    /// So many bytes of the current file belong in `output`, and are not there yet.
    uncopied: usize,
    /// The files being read, each with how many macros were defined when it was entered.
    open_files: Vec<(PathBuf, usize)>,
    /// How many are open. The parser recurses on them, so their limit is kept here, before it runs.
    brackets: usize,
    /// Those of the top-level statement so far.
    tokens: usize,
    /// The last token ends that statement, unless an `else` follows.
    may_end: bool,
    bytes_read: usize,
}

/// An `#ifdef` or `#ifndef` whose `#endif` has not come yet.
struct Conditional {
    opened_at: Span,
    /// Its text counts, as does that of all round it.
    active: bool,
    is_within_active: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    /// Appends a file to the output, and to the sources.
    fn splice(&mut self, mut file: File) -> Result<()> {
        let text = std::mem::take(&mut file.text);
        let index = self.sources.files.len();
        self.open_files.push((file.path.clone(), self.defined.len()));
        self.sources.files.push(file);
        let appended = self.append(&text, index);
        self.sources.files[index].text = text;
        self.open_files.pop();
        appended
    }

    /// Appends the text of the file at an index. What does not count becomes spaces, so that offsets stay as they are.
    fn append(&mut self, text: &str, index: usize) -> Result<()> {
        self.output.reserve(text.len());
        self.start_segment(index, 0);
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut at = 0;
        let mut line_is_blank = true;
        while let Some(&byte) = text.as_bytes().get(at) {
            let rest = &text[at..];
            let active = conditionals.last().is_none_or(|innermost| innermost.active);
            let was_blank = std::mem::replace(&mut line_is_blank, false);
            let (length, keep) = match byte {
                b' ' | b'\t' | b'\r' | b'\n' => {
                    line_is_blank = was_blank || byte == b'\n';
                    (1 + rest.bytes().skip(1).take_while(|&byte| byte == b' ').count(), true)
                }
                b'/' if rest.starts_with("//") => (line_length(rest), false),
                b'/' if rest.starts_with("/*") => {
                    line_is_blank = was_blank;
                    let Some(length) = block_comment_length(rest) else {
                        fail!(self.span(2), "this comment never ends")
                    };
                    (length, false)
                }
                b'#' if was_blank && self.directive(rest, &mut conditionals)? => {
                    let line = &rest[..line_length(rest)];
                    (line.find('/').unwrap_or(line.len()), false)
                }
                _ if !active => (line_length(rest), false),
                b'"' => (string_length(rest), true),
                b'[' if rest.starts_with("[{") => match rest.find("}]") {
                    Some(end) => (end + 2, true),
                    None => fail!(self.span(2), "this code block never ends"),
                },
                b'i' if rest.starts_with("include") && word_length(rest) == "include".len() => {
                    self.copy(&text[..at]);
                    at += self.include(rest)?;
                    self.start_segment(index, at);
                    continue;
                }
                b'$' => (1 + word_length(&rest[1..]), true),
                b'(' | b'[' | b'{' | b'<' => {
                    self.brackets += 1;
                    if self.brackets > MAX_NESTING {
                        fail!(self.span(1), "brackets nest more than {MAX_NESTING} deep");
                    }
                    (1, true)
                }
                b')' | b']' | b'}' | b'>' => {
                    self.brackets = self.brackets.saturating_sub(1);
                    (1, true)
                }
                _ => (rest.ceil_char_boundary(word_length(rest).max(1)), true),
            };
            if keep && byte > b' ' {
                self.count_token(&rest[..length])?;
            }
            if keep {
                self.uncopied += length;
            } else {
                self.copy(&text[..at]);
                self.output.resize(self.output.len() + length, b' ');
            }
            at += length;
        }
        if let Some(open) = conditionals.last() {
            fail!(open.opened_at, "this conditional has no `#endif`");
        }
        self.copy(text);
        self.output.push(b'\n');
        Ok(())
    }

    /// Brings the output up to the end of the text that has been read.
    fn copy(&mut self, read: &str) {
        self.output.extend_from_slice(&read.as_bytes()[read.len() - std::mem::take(&mut self.uncopied)..]);
    }

    #[inline]
    fn count_token(&mut self, token: &str) -> Result<()> {
        self.tokens = if self.may_end && token != "else" { 1 } else { self.tokens + 1 };
        self.may_end = self.brackets == 0 && matches!(token, ";" | "}");
        if self.tokens > MAX_TOKENS {
            fail!(self.span(token.len()), "this statement has more than {MAX_TOKENS} tokens");
        }
        Ok(())
    }

    /// Notes that the output goes on from this offset of this file.
    fn start_segment(&mut self, file: usize, offset: usize) {
        let start = self.output.len() as u32;
        self.sources.segments.push(Segment { start, file, offset: offset as u32 });
    }

    /// The span of the next `length` bytes.
    fn span(&self, length: usize) -> Span {
        let start = self.output.len() + self.uncopied;
        Span::new(start, start + length)
    }

    /// Obeys the directive that `text` starts with. A `#` that starts none is a paste.
    fn directive(&mut self, text: &str, conditionals: &mut Vec<Conditional>) -> Result<bool> {
        let line = &text[1..line_length(text)];
        let mut words = line[..line.find('/').unwrap_or(line.len())].split_whitespace();
        let keyword = words.next().filter(|word| line.starts_with(word)).unwrap_or_default();
        let span = self.span(keyword.len() + 1);
        let mut name = || {
            let name = words.next().filter(|name| word_length(name) == name.len());
            name.ok_or_else(|| Diagnostic::new(span, format!("`#{keyword}` needs a macro name")))
        };
        let is_within_active = conditionals.last().is_none_or(|innermost| innermost.active);
        match keyword {
            "define" => {
                let name = name()?;
                if is_within_active {
                    self.defined.insert(name.to_owned());
                }
            }
            "ifdef" | "ifndef" => {
                let active = self.defined.contains(name()?) == (keyword == "ifdef") && is_within_active;
                conditionals.push(Conditional { opened_at: span, active, is_within_active, has_else: false });
            }
            "else" => match conditionals.last_mut() {
                Some(open) if !open.has_else => {
                    open.active = !open.active && open.is_within_active;
                    open.has_else = true;
                }
                _ => fail!(span, "this `#else` belongs to no `#ifdef` or `#ifndef`"),
            },
            "endif" if conditionals.pop().is_some() => {}
            "endif" => fail!(span, "this `#endif` belongs to no `#ifdef` or `#ifndef`"),
            _ => return Ok(false),
        }
        match words.next() {
            Some(_) => fail!(span, "only a comment may follow `#{keyword}` on its line"),
            None => Ok(true),
        }
    }

    /// Splices the file that the `include` at the start of `text` names, and returns its length.
    fn include(&mut self, text: &str) -> Result<usize> {
        let quoted = text["include".len()..].trim_start();
        let literal = quoted.starts_with('"').then(|| &quoted[..string_length(quoted)]);
        let Some(name) = literal.and_then(|literal| literal[1..].strip_suffix('"')) else {
            fail!(self.span("include".len()), "`include` needs a file name in quotes")
        };
        let length = text.len() - quoted.len() + name.len() + 2;
        let span = self.span(length);
        self.output.resize(self.output.len() + length, b' ');
        let file = self.find(name, span)?;
        self.refuse_cycle(&file, span)?;
        if self.open_files.len() > MAX_NESTING {
            fail!(span, "includes nest more than {MAX_NESTING} deep");
        }
        self.bytes_read += file.text.len();
        if self.sources.files.len() > MAX_INCLUDES || self.bytes_read > MAX_SOURCE {
            fail!(span, "one run includes at most {MAX_INCLUDES} files, with {MAX_SOURCE} bytes together");
        }
        self.splice(file)?;
        Ok(length)
    }

    fn refuse_cycle(&self, file: &File, span: Span) -> Result<()> {
        // A file may include itself under a guard, which defines a macro on the way.
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let entry = (file.path.clone(), self.defined.len());
        let is_same = |open: &(PathBuf, usize)| {
            open.1 == entry.1 && open.0.file_name() == entry.0.file_name() && real(&open.0) == real(&entry.0)
        };
        if let Some(first) = self.open_files.iter().position(is_same) {
            let cycle = self.open_files[first..].iter().chain([&entry]);
            let names: Vec<_> = cycle.map(|(path, _)| path.display().to_string()).collect();
            fail!(span, "these files include each other for ever: {}", names.join(" -> "));
        }
        Ok(())
    }

    /// Looks in the working folder and `-I` folders as llvm-tblgen does, then beside the including
    /// file, then in the prelude.
    fn find(&self, name: &str, span: Span) -> Result<File> {
        let including = self.open_files.last().and_then(|(path, _)| path.parent());
        let folders = [Path::new("")].into_iter().chain(self.include_dirs.iter().map(|dir| &**dir));
        let mut paths = folders.chain(including).map(|folder| folder.join(name));
        if let Some(path) = paths.find(|path| path.is_file()) {
            let text = read(&path).map_err(|message| Diagnostic::new(span, message))?;
            let home = if crate::prelude::file(name).is_some() { Home::PreludeOnDisk } else { Home::Disk };
            return Ok(File::new(path, text, Some(span), home));
        }
        match crate::prelude::file(name) {
            Some(text) => Ok(File::new(name.into(), with_line_feeds(text), Some(span), Home::Embedded)),
            None => Err(Diagnostic::new(span, format!("cannot find the included file `{name}`"))
                .help("it is sought in the working folder, each `-I` folder, and beside this file")),
        }
    }
}
