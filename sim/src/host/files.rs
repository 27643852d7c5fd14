//! The program's descriptors, and the one folder whose files it may use.
//!
//! `cap_std` resolves each path within that folder, so neither `..` nor a link leads out of it.

use super::errno::{Errno, Result};
use super::status::Status;
use crate::error::Error;
use cap_std::fs::{Dir, File, OpenOptions};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// Well within what a host allows a process.
const MAX_DESCRIPTORS: usize = 256;

// The flags of `openat` that every Linux has alike. The others differ between processors, and are not read.
const ACCESS: u64 = 3;
const READ_ONLY: u64 = 0;
const WRITE_ONLY: u64 = 1;
const CREATE: u64 = 0o100;
const EXCLUSIVE: u64 = 0o200;
const TRUNCATE: u64 = 0o1000;
const APPEND: u64 = 0o2000;

enum Descriptor<'a> {
    Input(Box<dyn Read + 'a>),
    Output(Box<dyn Write + 'a>),
    File(File),
}

struct Folder {
    handle: Dir,
    /// An absolute path counts if it starts with one of these: the folder as it was named, and as it really is.
    names: [PathBuf; 2],
}

pub(super) struct Files<'a> {
    descriptors: Vec<Option<Descriptor<'a>>>,
    folder: Option<Folder>,
}

impl<'a> Files<'a> {
    pub fn new(
        input: Box<dyn Read + 'a>,
        outputs: [Box<dyn Write + 'a>; 2],
        folder: Option<&Path>,
    ) -> std::result::Result<Self, Error> {
        let open = |path: &Path| {
            let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
            std::io::Result::Ok(Folder { handle, names: [std::path::absolute(path)?, path.canonicalize()?] })
        };
        let folder = folder.map(|path| {
            open(path).map_err(|error| Error(format!("the folder `{}` cannot be opened: {error}", path.display())))
        });
        let descriptors = [Descriptor::Input(input)].into_iter().chain(outputs.map(Descriptor::Output));
        Ok(Self { descriptors: descriptors.map(Some).collect(), folder: folder.transpose()? })
    }

    fn place(&mut self, number: u64) -> Result<&mut Option<Descriptor<'a>>> {
        // It is an `int`.
        self.descriptors.get_mut(number as u32 as usize).ok_or(Errno::BadDescriptor)
    }

    fn descriptor(&mut self, number: u64) -> Result<&mut Descriptor<'a>> {
        self.place(number)?.as_mut().ok_or(Errno::BadDescriptor)
    }

    /// The folder, and a path from it.
    fn resolve<'p>(&self, path: &'p str) -> Result<(&Dir, &'p Path)> {
        let folder = self.folder.as_ref().ok_or(Errno::Denied)?;
        let path = Path::new(path);
        if path.is_relative() {
            return Ok((&folder.handle, path));
        }
        let rest = folder.names.iter().find_map(|name| path.strip_prefix(name).ok()).ok_or(Errno::Denied)?;
        Ok((&folder.handle, if rest.as_os_str().is_empty() { Path::new(".") } else { rest }))
    }

    pub fn open(&mut self, path: &str, flags: u64) -> Result {
        let number = self.descriptors.iter().position(Option::is_none).unwrap_or(self.descriptors.len());
        if number == MAX_DESCRIPTORS {
            return Err(Errno::TooManyFiles);
        }
        let has = |flag: u64| flags & flag == flag;
        let writes = flags & ACCESS != READ_ONLY;
        let mut options = OpenOptions::new();
        options.read(flags & ACCESS != WRITE_ONLY).write(writes).append(writes && has(APPEND));
        options.create(has(CREATE)).create_new(has(CREATE | EXCLUSIVE));
        let (folder, path) = self.resolve(path)?;
        let file = folder.open_with(path, &options)?;
        // The options cannot ask for this together with appending.
        if writes && has(TRUNCATE) && file.metadata()?.is_file() {
            file.set_len(0)?;
        }
        self.descriptors.resize_with(self.descriptors.len().max(number + 1), || None);
        self.descriptors[number] = Some(Descriptor::File(file));
        Ok(number as u64)
    }

    pub fn close(&mut self, number: u64) -> Result {
        self.place(number)?.take().map(|_| 0).ok_or(Errno::BadDescriptor)
    }

    pub fn read(&mut self, number: u64, bytes: &mut [u8]) -> Result {
        Ok(match self.descriptor(number)? {
            Descriptor::Input(stream) => stream.read(bytes)?,
            Descriptor::File(file) => file.read(bytes)?,
            Descriptor::Output(_) => return Err(Errno::BadDescriptor),
        } as u64)
    }

    pub fn write(&mut self, number: u64, bytes: &[u8]) -> Result {
        match self.descriptor(number)? {
            Descriptor::Output(stream) => stream.write_all(bytes).and_then(|()| stream.flush())?,
            Descriptor::File(file) => file.write_all(bytes)?,
            Descriptor::Input(_) => return Err(Errno::BadDescriptor),
        }
        Ok(bytes.len() as u64)
    }

    pub fn seek(&mut self, number: u64, offset: i64, whence: u64) -> Result {
        let Descriptor::File(file) = self.descriptor(number)? else { return Err(Errno::NoSeek) };
        Ok(file.seek(match whence as u32 {
            0 => SeekFrom::Start(offset.try_into().map_err(|_| Errno::Invalid)?),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::Invalid),
        })?)
    }

    pub fn status(&mut self, number: u64) -> Result<Status> {
        match self.descriptor(number)? {
            Descriptor::File(file) => Ok(Status::of(&file.metadata()?)),
            _ => Ok(Status::OF_STREAM),
        }
    }

    pub fn status_at(&self, path: &str, follows_link: bool) -> Result<Status> {
        let (folder, path) = self.resolve(path)?;
        Ok(Status::of(&if follows_link { folder.metadata(path)? } else { folder.symlink_metadata(path)? }))
    }

    pub fn remove(&self, path: &str, is_folder: bool) -> Result {
        let (folder, path) = self.resolve(path)?;
        if is_folder { folder.remove_dir(path) } else { folder.remove_file(path) }?;
        Ok(0)
    }

    pub fn rename(&self, old: &str, new: &str) -> Result {
        let (folder, old) = self.resolve(old)?;
        folder.rename(old, folder, self.resolve(new)?.1)?;
        Ok(0)
    }
}
