//! Compiles modules of IR to the members of a static library, in GNU's format.

use crate::cli::failure::{Failure, Result};
use object::{Object, ObjectSymbol};
use std::sync::atomic::{AtomicUsize, Ordering};
use tablesmith_backend::{Input, Options, RelocationModel, Target};

const MAGIC: &[u8] = b"!<arch>\n";
/// The bytes before each member.
const HEADER: usize = 60;

pub(super) struct Member {
    pub name: String,
    pub object: Vec<u8>,
}

impl Member {
    pub fn compile(target: &Target, name: &str, ir: &str) -> Result<Self> {
        let mut options = Options::default();
        options.relocation_model = RelocationModel::Static;
        options.threads = 1;
        let object = Input::new(&format!("{name} (as LLVM IR)"), ir)?.compile(target, &options)?.bytes;
        Ok(Self { name: format!("{name}.o"), object })
    }

    fn definitions(&self) -> Result<Vec<&[u8]>> {
        let unreadable = |error| Failure::input(format!("cannot read `{}` again: {error}", self.name));
        let file = object::File::parse(&*self.object).map_err(unreadable)?;
        let defined = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        defined.map(|symbol| symbol.name_bytes().map_err(unreadable)).collect()
    }
}

/// Makes a member of each source, on all cores. The first failure ends the work.
pub(super) fn members<T: Sync>(sources: &[T], make: impl Fn(&T) -> Result<Member> + Sync) -> Result<Vec<Member>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut made = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(source) = sources.get(index) else { return made };
            made.push((index, make(source).inspect_err(|_| next.store(sources.len(), Ordering::Relaxed))));
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut all: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined.flat_map(|made| made.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    all.sort_by_key(|&(index, _)| index);
    all.into_iter().map(|(_, member)| member).collect()
}

fn append(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    archive.extend(format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len()).bytes());
    archive.extend(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

/// An archive with an index of its symbols.
pub(super) fn write(members: &[Member]) -> Result<Vec<u8>> {
    if members.is_empty() {
        return Ok(MAGIC.to_vec());
    }
    let mut file_names = String::new();
    let mut body = Vec::new();
    // Each with the offset of its member in the body.
    let mut symbols = Vec::new();
    for member in members {
        symbols.extend(member.definitions()?.into_iter().map(|name| (name, body.len())));
        append(&mut body, &format!("/{}", file_names.len()), &member.object);
        file_names += &format!("{}/\n", member.name);
    }
    let symbol_names: Vec<u8> = symbols.iter().flat_map(|(name, _)| name.iter().copied().chain([0])).collect();
    let index_size = size_of::<u32>() * (1 + symbols.len()) + symbol_names.len();
    let body_start = MAGIC.len() + 2 * HEADER + index_size.next_multiple_of(2) + file_names.len().next_multiple_of(2);
    let numbers = [symbols.len()].into_iter().chain(symbols.iter().map(|(_, offset)| body_start + offset));
    let index: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).chain(symbol_names).collect();
    let mut archive = MAGIC.to_vec();
    append(&mut archive, "/", &index);
    append(&mut archive, "//", file_names.as_bytes());
    archive.extend(body);
    Ok(archive)
}
