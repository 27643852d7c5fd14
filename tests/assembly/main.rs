//! The assembler and the disassembler, beside LLVM's or GNU's. `suites.rs` has whole programs and libraries.

mod bundles;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod listings;
mod objects;
mod tables;

use std::process::ExitCode;

use xtask::trials::{self, trial};
use xtask::{Platform, Result};

type Check = fn(&'static Platform) -> Result<()>;

const FOR_EACH_TARGET: [(&str, Check); 7] = [
    ("each_instruction_comes_back", tables::each_instruction_comes_back),
    ("each_instruction_is_read_alike", tables::each_instruction_is_read_alike),
    ("by_hand", objects::by_hand),
    ("directives", objects::directives),
    ("unwind_and_line_data", objects::unwind_and_line_data),
    ("listing_of_an_object", listings::of_an_object),
    ("listing_of_plain_bytes", listings::of_plain_bytes),
];

type Single = fn() -> Result<()>;

const ONCE: [(&str, Single); 12] = [
    ("hexagon::packets_of_a_compiler", bundles::of_a_compiler),
    ("hexagon::far_branches", bundles::far_branches),
    ("hexagon::mixed_packets", bundles::mixed),
    ("listing_of_a_library_and_an_archive", listings::of_a_library_and_an_archive),
    ("each_fault_has_its_message", faults::each_has_its_message),
    ("limits", faults::limits),
    ("a_failure_leaves_the_old_object", faults::a_failure_leaves_the_old_object),
    ("other_files_are_no_listings", faults::other_files_are_no_listings),
    ("saved_as_users_save", objects::saved_as_users_save),
    ("includes_and_definitions", objects::includes_and_definitions),
    ("far_branches", objects::far_branches),
    ("description_without_a_build", objects::description_without_a_build),
];

fn main() -> Result<ExitCode> {
    let mut all = Vec::from(ONCE.map(|(name, check)| trial(name, check)));
    for platform in common::platforms()? {
        all.extend(
            FOR_EACH_TARGET.map(|(name, check)| trial(format!("{}::{name}", platform.name), move || check(platform))),
        );
    }
    trials::run(all)
}
