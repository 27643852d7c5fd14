//! What has come of earlier queries, each in a file. A verdict is on a query's whole text, so it never goes stale.

use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Proved,
    Refuted,
    /// The solver had this long, and gave no answer.
    TooSlow(Duration),
}

/// The first line of a file, which is a comment to a solver. A number of milliseconds follows the last.
const PROVED: &str = "; proved";
const REFUTED: &str = "; refuted";
const TOO_SLOW: &str = "; not decided in ms: ";

pub(super) struct Verdicts {
    folder: Option<PathBuf>,
}

impl Verdicts {
    pub fn open(folder: Option<&Path>) -> io::Result<Self> {
        if let Some(folder) = folder {
            let named = |error: io::Error| io::Error::other(format!("cannot make `{}`: {error}", folder.display()));
            std::fs::create_dir_all(folder).map_err(named)?;
        }
        Ok(Self { folder: folder.map(Path::to_owned) })
    }

    /// For looking up only, so the folder need not be there.
    pub fn kept_in(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()) }
    }

    fn file(&self, query: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}.smt2", FxBuildHasher.hash_one(query))))
    }

    /// The text is compared, so neither a hash that collides nor a file that was cut short passes for a proof.
    pub fn find(&self, query: &str) -> Option<Known> {
        let kept = std::fs::read_to_string(self.file(query)?).ok()?;
        match kept.split_once('\n').filter(|&(_, text)| text == query)?.0 {
            PROVED => Some(Known::Proved),
            REFUTED => Some(Known::Refuted),
            line => Some(Known::TooSlow(Duration::from_millis(line.strip_prefix(TOO_SLOW)?.parse().ok()?))),
        }
    }

    pub fn add(&self, query: &str, known: Known) -> io::Result<()> {
        let line = match known {
            Known::Proved => PROVED.to_owned(),
            Known::Refuted => REFUTED.to_owned(),
            Known::TooSlow(limit) => format!("{TOO_SLOW}{}", limit.as_millis()),
        };
        self.file(query).map_or(Ok(()), |file| std::fs::write(file, format!("{line}\n{query}")))
    }
}
