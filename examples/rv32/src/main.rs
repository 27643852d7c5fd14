tablesmith::main!();
