//! Ten times as many patterns take about ten times as long.

use crate::common::{Project, TOY};
use std::time::Instant;

/// The seconds that this thread has run, which other tests do not add to. Linux counts them.
fn seconds(start: Instant) -> f64 {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").ok();
    let nanoseconds = counts.and_then(|counts| counts.split(' ').next()?.parse::<f64>().ok());
    nanoseconds.map_or_else(|| start.elapsed().as_secs_f64(), |nanoseconds| nanoseconds / 1e9)
}

fn assert_linear(pattern: &str) {
    let start = Instant::now();
    let [few, many] = [400, 4000].map(|count| {
        let project = Project::new(&[("many.td", format!("{TOY}foreach i = 1...{count} in {{ {pattern} }}"))]);
        let before = seconds(start);
        let generated = project.generate().unwrap();
        assert!(generated.rust.matches("return bind(").count() > count);
        seconds(start) - before
    });
    assert!(many < 15.0 * few, "{few:.2} s, and then {many:.2} s");
}

#[test]
fn constants() {
    assert_linear("def : Pat<(mul i32:$a, i), (ADDI $a, i)>;");
}

#[test]
fn ranges() {
    assert_linear("def : Pat<(mul i32:$a, Imm<!mul(i, 4), !add(!mul(i, 4), 3)>:$b), (ADDI $a, $b)>;");
}

#[test]
fn shapes() {
    assert_linear(
        "defvar inner = arithmetic[!add(5, !and(i, 1))];
         def : Pat<(sub (inner i32:$a, !srl(i, 6)), (xor $b, !and(i, 63))), (SUB $a, $b)>;",
    );
}
