//! Generates a backend from each folder of `target-defs/`, unless features pick some.

/// Whether a setting of the build, which may be a list, has a value.
fn has(setting: &str, value: &str) -> bool {
    std::env::var(format!("CARGO_CFG_{setting}")).is_ok_and(|all| all.split(',').any(|each| each == value))
}

fn main() {
    println!("cargo::metadata=descriptions={}/target-defs", env!("CARGO_MANIFEST_DIR"));
    // The tables of the targets hold megabytes of pointers. At a fixed address, the command need not relocate them all
    // each time that it starts.
    if has("TARGET_OS", "linux") && has("TARGET_ENV", "gnu") && !has("TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    let is_wanted = |folder: &str| has("FEATURE", "all-targets") || has("FEATURE", folder);
    tablesmith_gen::build_with("target-defs", "::tablesmith_backend", is_wanted);
}
