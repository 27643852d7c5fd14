//! The static linker: from objects, archives and scripts to an executable or an image.
//!
//! ```no_run
//! use tablesmith::link::{Input, Options, link};
//!
//! let mut options = Options::default();
//! options.inputs = vec![Input::File("main.o".into()), Input::Script("board.ld".into())];
//! std::fs::write("firmware", link(tablesmith::TARGETS, &options)?.bytes)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use tablesmith_backend::Target;
pub use tablesmith_link::{Error, Format, Input, Linked, Options, Strip};

/// Links for the first of the targets that the objects are for.
pub fn link(targets: &[&'static Target], options: &Options) -> Result<Linked, Error> {
    let machines: Vec<_> = targets.iter().map(|target| &target.tables.machine).collect();
    tablesmith_link::link(&machines, options)
}
