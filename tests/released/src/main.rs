mod stored {
    tablesmith::targets!();
}

fn main() -> std::process::ExitCode {
    tablesmith::cli::main(stored::TARGETS)
}
