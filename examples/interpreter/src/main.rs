//! The whole command line, for the target in `target-defs/`.

tablesmith::main!();
