//! The `tablesmith` command.

fn main() -> std::process::ExitCode {
    tablesmith::cli::main(tablesmith::TARGETS)
}
