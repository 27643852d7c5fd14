//! Finds and reads the files of a link, and the scripts among them.

use crate::error::{Error, Result};
use crate::options::{Input, Options};
use crate::read::archive::is_archive;
use crate::read::relocatable::is_elf;
use crate::script::parse::parse;
use crate::script::syntax::Script;
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// An object or an archive.
pub struct File<'o> {
    pub path: String,
    pub bytes: Cow<'o, [u8]>,
    /// All members of an archive are linked.
    pub is_whole: bool,
}

pub fn gather(options: &Options) -> Result<(Vec<File<'_>>, Script)> {
    let mut gathering = Gathering {
        folders: &options.library_dirs,
        files: Vec::new(),
        script: Script::default(),
        seen: FxHashSet::default(),
        is_whole: false,
    };
    if !options.definitions.is_empty() {
        parse_text(&mut gathering.script, "--defsym", &options.definitions.join(";\n"))?;
    }
    for input in &options.inputs {
        match input {
            Input::File(path) => gathering.read(path)?,
            Input::Bytes(name, bytes) => gathering.add(name.clone(), Cow::Borrowed(bytes), None)?,
            Input::Library(name) => {
                let file = library_file(name);
                let found = gathering.in_folders(Path::new(&file));
                let missing = || Error::new(format!("cannot find `-l{name}`: no folder of `-L` has `{file}`"));
                gathering.read_once(&found.ok_or_else(missing)?)?;
            }
            Input::Script(path) => {
                let elsewhere = gathering.in_folders(path).filter(|_| !path.exists());
                gathering.read(elsewhere.as_ref().unwrap_or(path))?;
            }
            Input::WholeArchives(is_whole) => gathering.is_whole = *is_whole,
        }
    }
    Ok((gathering.files, gathering.script))
}

/// Adds the layout that holds where no script has one.
pub fn add_default_layout(script: &mut Script, image_base: u64) -> Result {
    parse_text(script, "<image base>", &format!(". = {image_base:#x} + SIZEOF_HEADERS;"))?;
    parse_text(script, "<default script>", include_str!("default.ld"))
}

fn parse_text(script: &mut Script, name: &str, text: &str) -> Result {
    parse(script, name, text.as_bytes(), &|_, _| Err("only a file may include another".to_owned()))
}

fn library_file(name: &str) -> String {
    name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned)
}

fn read(path: &Path) -> std::result::Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))
}

/// The file that a script names. It must lie in one of the folders that the link was given.
fn named_by_script(script: &Script, given: &[&Path], name: &str) -> std::result::Result<PathBuf, String> {
    let allowed: Vec<_> = given.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    let is_allowed = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|real| real.is_file() && allowed.iter().any(|folder| real.starts_with(folder)))
    };
    let folders = given.iter().copied().chain(script.search_folders.iter().map(Path::new)).chain([Path::new("")]);
    let found = folders.map(|folder| folder.join(name)).find(is_allowed);
    found.ok_or_else(|| format!("there is no `{name}` within the script's own folder, or within one of `-L`"))
}

struct Gathering<'o> {
    folders: &'o [PathBuf],
    files: Vec<File<'o>>,
    script: Script,
    /// The files that `-l` or a script has named, and whether they were wanted whole.
    seen: FxHashSet<(PathBuf, bool)>,
    is_whole: bool,
}

impl<'o> Gathering<'o> {
    fn in_folders(&self, name: &Path) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    /// An archive serves all objects wherever it stands, so reading it again would add nothing.
    fn read_once(&mut self, path: &Path) -> Result {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.seen.insert((real, self.is_whole)) { self.read(path) } else { Ok(()) }
    }

    fn read(&mut self, path: &Path) -> Result {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        self.add(path.display().to_string(), Cow::Owned(read(path).map_err(Error::new)?), Some(folder))
    }

    fn add(&mut self, path: String, bytes: Cow<'o, [u8]>, folder: Option<&Path>) -> Result {
        if is_elf(&bytes) || is_archive(&bytes) {
            self.files.push(File { path, bytes, is_whole: self.is_whole });
            return Ok(());
        }
        let given: Vec<_> = folder.into_iter().chain(self.folders.iter().map(PathBuf::as_path)).collect();
        let include = |script: &Script, name: &str| {
            let path = named_by_script(script, &given, name)?;
            Ok((path.display().to_string(), read(&path)?))
        };
        parse(&mut self.script, &path, &bytes, &include)?;
        for input in std::mem::take(&mut self.script.inputs) {
            let name = input.text.strip_prefix("-l").map_or_else(|| input.text.clone(), library_file);
            let found = named_by_script(&self.script, &given, &name);
            self.read_once(&found.map_err(|cause| self.script.fault(input.at, cause))?)?;
        }
        Ok(())
    }
}
