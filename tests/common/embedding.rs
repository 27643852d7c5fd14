//! What the tests of the library, the builder and the JIT all start from.

use tablesmith::{Error, Options, TARGETS, Target};

pub type Result<T = ()> = std::result::Result<T, Error>;

pub fn host() -> &'static Target {
    TARGETS.iter().find(|target| target.is_host()).expect("a target serves this machine")
}

pub fn verified() -> Options {
    let mut options = Options::default();
    options.verify = true;
    options
}
