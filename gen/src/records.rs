//! Evaluate any TableGen file, and read its records.
//!
//! This is the whole of the language without Tablesmith's prelude, for emitters of your own:
//!
//! ```
//! use tablesmith_gen::records::{Options, Records};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("colours.td");
//! std::fs::write(&file, "class Colour<int rgb> { int Red = !srl(rgb, 16); }
//!                        def Teal : Colour<0x008080>;
//!                        def Olive : Colour<0x808000>;")?;
//!
//! let records = Records::evaluate(&file, &Options::default())?;
//! let reds: Vec<_> = records
//!     .derived_from("Colour")
//!     .map(|colour| (colour.name(), colour.get("Red").and_then(|red| red.as_int())))
//!     .collect();
//! assert_eq!(reds, [("Teal", Some(0)), ("Olive", Some(128))]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::diagnostic::{Diagnostic, Error, Suspect};
use crate::eval::data::{self, Kind, Origin, RecordKind};
use crate::eval::ids::{RecordId, ValueId};
use crate::eval::store::Store;
use crate::layers::{Layer, Layers};
use crate::limits::MAX_OUTPUT;
use crate::source::{Home, Sources, Span};
use crate::syntax::preprocess::preprocess;
use crate::{eval, stack};
use std::fmt;
use std::path::{Path, PathBuf};

/// Where the built-in descriptions are in a checkout.
const BUILT_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target-defs");

/// What `-I` and `-D` give on the command line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Folders in which `include` looks.
    pub include_dirs: Vec<PathBuf>,
    /// Macros that are defined from the start.
    pub defines: Vec<String>,
    /// The folder of the built-in descriptions, whose names a description may shadow, if it is not this checkout's.
    #[doc(hidden)]
    pub built_in: Option<PathBuf>,
}

/// The classes and records of a file and all that it includes.
///
/// It displays as `llvm-tblgen --print-records` does.
pub struct Records {
    pub(crate) sources: Sources,
    store: Store,
    /// In the order of definition.
    defs: Vec<RecordId>,
    dumps: Vec<String>,
    /// The layer whose classes and fields are meant when they are asked for by name.
    reader: Layer,
}

/// How [`Records::print`] writes records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As `llvm-tblgen --print-records` does.
    Text,
    /// As `llvm-tblgen --dump-json` does.
    Json,
}

impl Records {
    /// Reads and evaluates a file, or standard input for `-`.
    pub fn evaluate(path: &Path, options: &Options) -> Result<Self, Error> {
        stack::with_large(|| Self::read(path, options, Layer::Own))
    }

    /// Reads a description, whose own names shadow those of the prelude and of the built-in descriptions.
    ///
    /// A class or a field that is then asked for by name is the prelude's.
    pub(crate) fn of_description(path: &Path, options: &Options) -> Result<Self, Error> {
        stack::with_large(|| Self::read(path, options, Layer::Prelude))
    }

    fn read(path: &Path, options: &Options, reader: Layer) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let text = preprocess(path, &options.include_dirs, &options.defines, &mut sources);
        let text = text.map_err(|error| Error::new(&sources, &[error]))?;
        let layers = match reader {
            Layer::Own => Layers::default(),
            _ => Layers::of_description(&sources, options.built_in.as_deref().unwrap_or(Path::new(BUILT_IN))),
        };
        let evaluated = eval::evaluate(&text, &layers);
        if !evaluated.errors.is_empty() {
            return Err(Error::new(&sources, &evaluated.errors));
        }
        let store = evaluated.store;
        let mut defs: Vec<_> = store.defs.iter().filter_map(|(_, &def)| store.as_def(def)).collect();
        defs.sort_unstable();
        let dumps = evaluated.dumps.iter().map(|dump| dump.render(&sources, annotate_snippets::Level::NOTE)).collect();
        Ok(Self { sources, store, defs, dumps, reader })
    }

    /// Every record that is not a class, in the order of definition.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        self.defs.iter().map(|&id| Record { records: self, id })
    }

    /// Every class, in the order of definition.
    pub fn classes(&self) -> impl Iterator<Item = Record<'_>> {
        let mut classes: Vec<_> = self.store.classes.iter().map(|(_, &class)| class).collect();
        classes.sort_unstable();
        // Layers may share a class.
        classes.dedup();
        classes.into_iter().map(|id| Record { records: self, id })
    }

    /// The record of this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        self.def_for(self.reader, name)
    }

    fn def_for(&self, reader: Layer, name: &str) -> Option<Record<'_>> {
        let def = self.store.defs.find(reader, self.store.find_symbol(name)?)?;
        self.store.as_def(*def).map(|id| Record { records: self, id })
    }

    /// The records that derive from a class, in the order of definition.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        let class = self.class_id(class);
        self.defs().filter(move |record| class.is_some_and(|class| record.data().ancestors.contains(&class)))
    }

    /// The files on disk that were read, the first file first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.files.iter().filter(|file| file.home != Home::Embedded).map(|file| &*file.path)
    }

    /// What `dump` statements said, each with its place.
    pub fn dumps(&self) -> &[String] {
        &self.dumps
    }

    /// All classes and records as text. It fails if that would be larger than 512 MiB.
    pub fn print(&self, format: Format) -> Result<String, Error> {
        struct Capped(String);
        impl fmt::Write for Capped {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                if self.0.len() + text.len() > MAX_OUTPUT {
                    return Err(fmt::Error);
                }
                self.0.write_str(text)
            }
        }
        let mut output = Capped(String::new());
        let written = stack::with_large(|| match format {
            Format::Text => fmt::write(&mut output, format_args!("{self}")),
            Format::Json => fmt::write(&mut output, format_args!("{}", self.json())),
        });
        let fault = || Diagnostic::new(Span::default(), format!("the output has more than {MAX_OUTPUT} bytes"));
        written.map(|()| output.0).map_err(|_| Error::new(&self.sources, &[fault()]))
    }

    /// The name and the place of each `defvar` that a part of the text depends on.
    pub(crate) fn defvars_behind(&self, text: Span) -> impl Iterator<Item = (&str, Span)> {
        self.store.defvars.behind(vec![text]).into_iter().map(|defvar| (self.store.text(defvar.name), defvar.span))
    }

    fn class_id(&self, name: &str) -> Option<RecordId> {
        self.store.classes.get(self.reader, self.store.find_symbol(name)?).copied()
    }
}

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "------------- Classes -----------------")?;
        write_by_name(f, "class", self.classes().collect())?;
        writeln!(f, "------------- Defs -----------------")?;
        write_by_name(f, "def", self.defs().collect())
    }
}

fn write_by_name(f: &mut fmt::Formatter<'_>, keyword: &str, mut records: Vec<Record<'_>>) -> fmt::Result {
    records.sort_by_key(|record| record.name());
    for record in records {
        write!(f, "{keyword} {record}")?;
    }
    Ok(())
}

/// A class or a record. It displays as in `--print-records`.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records,
    pub(crate) id: RecordId,
}

impl<'a> Record<'a> {
    fn data(self) -> &'a data::Record {
        &self.records.store[self.id]
    }

    /// Its name: `anonymous_N` if the source gives none.
    pub fn name(self) -> &'a str {
        self.records.store.record_name(self.id)
    }

    /// Whether the source gives it no name.
    pub fn is_anonymous(self) -> bool {
        self.data().kind == RecordKind::Anonymous
    }

    /// Whether it derives from a class, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.records.class_id(class).is_some_and(|class| self.data().ancestors.contains(&class))
    }

    /// The classes that it derives from, each after its own bases.
    pub fn superclasses(self) -> impl Iterator<Item = Record<'a>> {
        self.data().ancestors.iter().map(move |&id| Self { id, ..self })
    }

    /// Its fields, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        self.data().fields.iter().map(move |data| Field { records: self.records, data })
    }

    /// The value of a field.
    pub fn get(self, field: &str) -> Option<Value<'a>> {
        Some(Value { records: self.records, id: self.field(field)?.value })
    }

    fn field(self, name: &str) -> Option<&'a data::Field> {
        self.data().field_named(self.records.store.find_symbol(name)?, self.records.reader)
    }

    /// The record that a name in one of its fields means to the file that wrote it there.
    pub(crate) fn named_in(self, field: &str, name: &str) -> Option<Self> {
        self.records.def_for(self.field(field)?.writer, name)
    }

    /// Its name if the prelude defines it, and otherwise none. Whatever has a meaning by its name is told by this.
    pub(crate) fn keyword(self) -> &'a str {
        if self.layer() == Layer::Prelude { self.name() } else { "" }
    }

    /// The layer of its statement, or of the outermost `defm` that made it.
    pub(crate) fn layer(self) -> Layer {
        self.data().layer
    }

    /// The file and line of its definition, then of each `defm` that led to it.
    pub fn locations(self) -> impl Iterator<Item = (&'a Path, usize)> {
        [self.span()].into_iter().chain(self.defms()).map(|span| self.records.sources.line(span))
    }

    /// Each use of a multiclass that led to it, from the innermost on.
    pub(crate) fn defms(self) -> impl DoubleEndedIterator<Item = Span> {
        self.data().origins.iter().filter_map(|origin| match origin {
            Origin::Defm(span) => Some(*span),
            Origin::Loop(..) | Origin::Within(_) => None,
        })
    }

    /// The heads of the `foreach` loops that have made it.
    pub(crate) fn loops(self) -> impl Iterator<Item = Span> {
        self.data().origins.iter().filter_map(|origin| match origin {
            Origin::Loop(span, _) => Some(*span),
            Origin::Defm(_) | Origin::Within(_) => None,
        })
    }

    /// The records for which those loops have made it.
    pub(crate) fn loop_elements(self) -> impl Iterator<Item = Self> {
        self.data().origins.iter().filter_map(move |origin| match *origin {
            Origin::Loop(_, element) => Some(Self { id: self.records.store.as_def(element)?, ..self }),
            Origin::Defm(_) | Origin::Within(_) => None,
        })
    }

    pub(crate) fn as_suspect(self) -> Suspect {
        Suspect { name: self.span(), number: self.id.number() }
    }

    pub(crate) fn span(self) -> Span {
        self.data().span
    }

    /// Its text, from its name on.
    pub(crate) fn statement(self) -> Span {
        self.data().statement()
    }

    pub(crate) fn is_class(self) -> bool {
        self.data().kind == RecordKind::Class
    }

    /// The record in whose statement or classes a `Class<arguments>` stands.
    fn owner(self) -> Option<Self> {
        self.data().origins.iter().find_map(|origin| match *origin {
            Origin::Within(id) => Some(Self { id, ..self }),
            Origin::Defm(_) | Origin::Loop(..) => None,
        })
    }

    /// Those of its name and its `defm`s that are not in the prelude. Without any, those of the record that it is in.
    pub(crate) fn own_places(self) -> Vec<Span> {
        let own = |record: Self| {
            let places = [record.span()].into_iter().chain(record.defms());
            places.filter(|&place| !self.sources().is_prelude(place)).collect::<Vec<_>>()
        };
        let mut owners = std::iter::successors(Some(self), |record| record.owner()).map(own);
        owners.find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// The value of the field that it stands in, if it is a `Class<arguments>`.
    pub(crate) fn enclosing_value(self) -> Option<Span> {
        self.owner()?.data().fields.iter().map(|field| field.span).find(|value| value.contains(self.span()))
    }

    /// The values that a `let` round its statement has given to its fields.
    pub(crate) fn outer_lets(self) -> impl Iterator<Item = Span> {
        let is_in = |record: Self, value: Span| record.statement().contains(value);
        let values = self.data().fields.iter().map(|field| field.span);
        values.filter(move |&value| !is_in(self, value) && !self.superclasses().any(|class| is_in(class, value)))
    }

    /// Where a field got its value, unless that is in the prelude.
    pub(crate) fn span_of(self, field: &str) -> Option<Span> {
        let span = self.field(field).map(|field| field.span);
        span.filter(|&span| !self.sources().is_prelude(span))
    }

    /// It is greater than that of each record that this one names.
    pub(crate) fn finishing_order(self) -> Option<ValueId> {
        let store = &self.records.store;
        store.defs.get(self.layer(), store.as_symbol(self.data().name)?).copied()
    }

    pub(crate) fn sources(self) -> &'a Sources {
        &self.records.sources
    }

    /// Adds to a fault this record, and the loops and `defm`s that made it.
    pub(crate) fn trace(self, error: Diagnostic) -> Diagnostic {
        self.records.store.trace(error, self.id)
    }

    /// Adds this record to the fault of one that it clashes with. Either may be the one to mend.
    pub(crate) fn as_the_other(self, error: Diagnostic) -> Diagnostic {
        self.trace(error.note(self.span(), "this is the other"))
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.records, other.records) && self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl std::hash::Hash for Record<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.store.show_record(self.id).fmt(f)
    }
}

/// A field of a record.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    records: &'a Records,
    data: &'a data::Field,
}

impl<'a> Field<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        self.records.store.text(self.data.name)
    }

    /// Its type, as the source would spell it.
    pub fn type_name(self) -> String {
        self.records.store.show_type(self.data.ty).to_string()
    }

    /// Its value.
    pub fn value(self) -> Value<'a> {
        Value { records: self.records, id: self.data.value }
    }

    /// Whether it is declared with the `field` keyword, which lets it stay unresolved.
    pub fn has_field_keyword(self) -> bool {
        self.data.has_field_keyword
    }
}

/// A value. It displays as in `--print-records`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    records: &'a Records,
    id: ValueId,
}

/// What a [`Value`] is.
#[derive(Clone)]
#[non_exhaustive]
pub enum ValueKind<'a> {
    /// `?`.
    Unset,
    /// A `bit` or an `int`.
    Int(i64),
    /// A `string` or a `code`.
    String(&'a str),
    /// The bits of a `bits`, least significant first.
    Bits(Vec<Value<'a>>),
    /// The elements of a `list`.
    List(Vec<Value<'a>>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A record.
    Record(Record<'a>),
    /// A reference to a field that has no value.
    Variable(&'a str),
    /// One bit of a value that is not resolved.
    BitOf(Value<'a>, u32),
    /// An expression that is not resolved.
    Unresolved,
}

/// An operator with arguments, each of which may have a `$name`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Dag<'a> {
    /// The operator.
    pub operator: Value<'a>,
    /// The operator's name.
    pub name: Option<&'a str>,
    /// Each argument with its name. A bare `$name` has the value `?`.
    pub arguments: Vec<(Value<'a>, Option<&'a str>)>,
}

impl<'a> Value<'a> {
    /// What it is, one level deep.
    pub fn kind(self) -> ValueKind<'a> {
        let store = &self.records.store;
        let children = store.children(self.id);
        let value = |&id| Self { id, ..self };
        match store[self.id].kind {
            Kind::Unset => ValueKind::Unset,
            Kind::Bit(bit) => ValueKind::Int(bit.into()),
            Kind::Int(int) => ValueKind::Int(int),
            Kind::String { text, .. } => ValueKind::String(store.text(text)),
            Kind::Def(id) => ValueKind::Record(Record { records: self.records, id }),
            Kind::Bits => ValueKind::Bits(children.iter().map(value).collect()),
            Kind::List => ValueKind::List(children.iter().map(value).collect()),
            Kind::Dag => ValueKind::Dag(Dag {
                operator: value(&children[0]),
                name: store.as_str(children[1]),
                arguments: children[2..].chunks(2).map(|pair| (value(&pair[0]), store.as_str(pair[1]))).collect(),
            }),
            Kind::Variable(name) => ValueKind::Variable(store.text(name)),
            Kind::BitOf(index) => ValueKind::BitOf(value(&children[0]), index),
            _ => ValueKind::Unresolved,
        }
    }

    /// If it is a cast that can never be done, why that is.
    pub(crate) fn misfit(self) -> Option<String> {
        self.records.store.misfit(self.id)
    }

    /// How deep it nests, and about how many bytes it has when printed.
    pub(crate) fn extent(self) -> (u16, u32) {
        let node = &self.records.store[self.id];
        (node.depth, node.weight)
    }

    /// Equal values have the same.
    pub(crate) fn id(self) -> ValueId {
        self.id
    }

    /// Whether it is `?`.
    pub fn is_unset(self) -> bool {
        self.id == ValueId::UNSET
    }

    /// The number that an `int`, a `bit` or fully known `bits` stand for.
    pub fn as_int(self) -> Option<i64> {
        self.records.store.as_int(self.id)
    }

    /// The text of a `string` or a `code`.
    pub fn as_str(self) -> Option<&'a str> {
        self.records.store.as_str(self.id)
    }

    /// The record that it is.
    pub fn as_record(self) -> Option<Record<'a>> {
        self.records.store.as_def(self.id).map(|id| Record { records: self.records, id })
    }

    /// The elements of a `list`.
    pub fn as_list(self) -> Option<Vec<Self>> {
        if let ValueKind::List(elements) = self.kind() { Some(elements) } else { None }
    }

    /// The `dag` that it is.
    pub fn as_dag(self) -> Option<Dag<'a>> {
        if let ValueKind::Dag(dag) = self.kind() { Some(dag) } else { None }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.store.show(self.id).fmt(f)
    }
}
