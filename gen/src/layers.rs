//! Whose text is whose: the prelude's, a built-in description's, or the description's own.
//!
//! The prelude and the built-in descriptions gain names, and a description that was written before must go on
//! working. So each of the three has names of its own, and sees those of the others only where it has none.

use crate::source::{File, Home, Sources, Span};
use std::ffi::OsString;
use std::path::Path;

/// A set of files that share their names. Each builds on those that are less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Layer {
    Prelude,
    BuiltIn,
    #[default]
    Own,
}

impl Layer {
    /// Where its files look for a name: in itself, then downwards, and last upwards.
    ///
    /// A description may include a part of a built-in one, and define what that part needs.
    pub fn search_order(self) -> [Self; 3] {
        match self {
            Self::Prelude => [Self::Prelude, Self::BuiltIn, Self::Own],
            Self::BuiltIn => [Self::BuiltIn, Self::Prelude, Self::Own],
            Self::Own => [Self::Own, Self::BuiltIn, Self::Prelude],
        }
    }

    /// How many layers it searches before `other`.
    pub fn distance(self, other: Self) -> usize {
        self.search_order().iter().take_while(|&&layer| layer != other).count()
    }
}

/// The layer of each part of the spliced text.
///
/// By default all is [`Layer::Own`], which gives TableGen's rule that a name is defined once.
#[derive(Clone, Default)]
pub(crate) struct Layers {
    /// Where each part starts, in order.
    parts: Vec<(u32, Layer)>,
}

impl Layers {
    /// The layers of a description, given the folder that has a folder for each built-in one.
    pub fn of_description(sources: &Sources, built_in: &Path) -> Self {
        let built_in = built_in.canonicalize().ok();
        let folder_of = |file: &File| -> Option<OsString> {
            let path = file.path.canonicalize().ok()?;
            Some(path.strip_prefix(built_in.as_ref()?).ok()?.iter().next()?.to_owned())
        };
        // The description may be a built-in one itself.
        let own_folder = folder_of(&sources.files[0]);
        let mut of_files = Vec::new();
        for file in &sources.files {
            of_files.push(match file.home {
                Home::Embedded | Home::PreludeOnDisk => Layer::Prelude,
                Home::Disk if folder_of(file).is_some_and(|folder| Some(folder) != own_folder) => Layer::BuiltIn,
                Home::Disk => Layer::Own,
            });
        }
        Self { parts: sources.segments.iter().map(|segment| (segment.start, of_files[segment.file])).collect() }
    }

    pub fn at(&self, span: Span) -> Layer {
        let started = self.parts.partition_point(|&(start, _)| start <= span.start);
        self.parts[..started].last().map_or(Layer::Own, |&(_, layer)| layer)
    }
}
