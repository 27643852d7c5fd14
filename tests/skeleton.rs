//! A module whose bodies stay in their file gives the code and the messages that its whole text does.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use tablesmith::{FileType, Input, Options, Skeleton, TARGETS};

const NAME: &str = "in.ll";

/// Some of everything that is looked for outside the body that has it.
const MODULE: &str = r#"%pair = type { i32, i32 }
@table = constant [2 x ptr] [ptr blockaddress(@jumps, %second), ptr blockaddress(@jumps, %first)]
declare void @unwise() "dontcall-warn"="think again"

define i32 @first(ptr %p) {
  ; A brace in a comment } closes nothing.
  %"nor in a name }" = getelementptr %pair, ptr %p, i32 0, i32 1
  %both = load { i32, i32 }, ptr %"nor in a name }"
  %one = extractvalue { i32, i32 } %both, 1
  ret i32 %one
}

define i32 @jumps(ptr %to) {
  indirectbr ptr %to, [label %first, label %second]
first:
  ret i32 1
second:
  ret i32 2
}

define ptr @own_label() {
  br label %here
here:
  ret ptr blockaddress(@own_label, %here)
}

define void @last(ptr %p) {
  store %pair zeroinitializer, ptr %p
  call void @unwise()
  ret void
}
"#;

fn cut(text: &str, is_gone: &Arc<AtomicBool>) -> Option<Skeleton> {
    let bytes = text.as_bytes().to_vec();
    let is_gone = Arc::clone(is_gone);
    Skeleton::cut(text.len() as u64, move |buffer, offset| {
        if is_gone.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
        Ok(())
    })
}

/// The assembly and the warnings, or the error.
fn outcome(input: Input<'_>) -> String {
    let mut options = Options::default();
    options.file_type = FileType::Assembly;
    match input.compile(TARGETS[0], &options) {
        Ok(output) => String::from_utf8_lossy(&output.bytes).into_owned() + &output.warnings.concat(),
        Err(error) => error.to_string(),
    }
}

#[track_caller]
fn check(text: &str, wanted: &str) {
    let skeleton = cut(text, &Arc::default()).expect("it is plain text");
    let found = outcome(Input::of_skeleton(NAME, &skeleton).expect("each hole is a body"));
    assert_eq!(found, outcome(Input::new(NAME, text).expect("it can be scanned")));
    assert!(found.contains(wanted), "{found}");
}

#[test]
fn code_and_warnings_are_the_same() {
    check(MODULE, "in.ll:29:3");
    check(&MODULE.replace('\n', "\r\n"), "in.ll:29:3");
    check(MODULE.trim_end(), "think again");
    check(&MODULE.replace("  ret void", "  call void asm \"spelt out\", \"\"()\n  ret void"), "spelt out");
}

#[test]
fn a_body_may_lie_across_windows() {
    let comment = |bytes: usize| format!(";{}\n", "x".repeat(bytes));
    check(&MODULE.replace("first:\n", &format!("first:\n{}", comment(1 << 20))), "think again");
    // The end of the first window falls at each place round the start of a function, and in its body.
    let start = MODULE.find("\ndefine").expect("it has functions");
    for shift in 0..48 {
        check(&(comment((1 << 17) - start - shift) + MODULE), "think again");
    }
}

#[test]
fn faults_have_their_places() {
    check(&MODULE.replace("ret i32 2", "ret i32 %nothing"), "in.ll:18:11");
    check(&MODULE.replace("@last(ptr %p)", "@last(ptr %p, %nothing %q)"), "in.ll:27:27");
    check(&MODULE.replace("call void @unwise()", "call void @unwise() preallocated(i32)"), "`preallocated`");
    check(&format!("{MODULE}@late = global i32"), "in.ll:32:19");
}

#[test]
fn what_only_looks_like_a_body_is_read_whole() {
    let in_string = "@s = constant [24 x i8] c\"\ndefine void @f() {\n  }\n\"\n";
    let in_comment = "\ndefine void @f() ; {\n{ ret void }\ndefine void @g() { ret void }\n; }\n}\n";
    for text in [in_string, in_comment] {
        let skeleton = cut(text, &Arc::default()).expect("it is plain text");
        assert!(Input::of_skeleton(NAME, &skeleton).is_none(), "{text}");
    }
}

#[test]
fn a_file_that_can_no_longer_be_read_gives_an_error() {
    let is_gone = Arc::default();
    let skeleton = cut(MODULE, &is_gone).expect("it is plain text");
    let input = Input::of_skeleton(NAME, &skeleton).expect("each hole is a body");
    is_gone.store(true, Ordering::Relaxed);
    assert_eq!(outcome(input), "error: cannot read this function: unexpected end of file\n --> in.ll");
}
