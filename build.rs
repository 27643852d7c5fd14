//! Generates a backend from each folder of `target-defs/`, unless features pick some.

fn main() {
    let has =
        |feature: &str| std::env::var("CARGO_CFG_FEATURE").is_ok_and(|all| all.split(',').any(|each| each == feature));
    println!("cargo::metadata=descriptions={}/target-defs", env!("CARGO_MANIFEST_DIR"));
    tablesmith_gen::build_with("target-defs", "::tablesmith_backend", |folder| has("all-targets") || has(folder));
}
