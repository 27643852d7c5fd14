//! TableGen's records, and descriptions turned into Rust.

use std::fs;
use std::path::{Path, PathBuf};

use tablesmith_gen::records::{Dag, Field, Format, Options, Record, Records, Value, ValueKind};
use tablesmith_gen::{Error, Generated, build, build_with, generate, report};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

// They work only in a build script. `tests/released/build.rs` calls the first, and the workspace's own the second.
const _: fn(PathBuf) = build;
const _: fn() = || build_with("target-defs", "::tablesmith", |folder: &str| folder.is_empty());

const MAIN: &str = r#"include "base.td"
#ifdef WANTED
def First : Middle;
#endif
def : Base;
def Second {
  int Unknown = ?;
  string Text = "text";
  list<int> List = [1, 2];
  Base Other = First;
  dag Tree = (First:$top 5:$five, $bare);
  bits<2> Operand;
  field bits<2> Copy = Operand;
  field int Sum = !add(Unknown, 1);
}
dump "hello";
"#;

fn evaluate(folder: &Path) -> Result<Records> {
    fs::create_dir(folder.join("lib"))?;
    fs::write(folder.join("lib/base.td"), "class Base { int Number = 7; }\nclass Middle : Base;\n")?;
    fs::write(folder.join("main.td"), MAIN)?;
    let mut options = Options::default();
    options.include_dirs = vec![folder.join("lib")];
    options.defines = vec!["WANTED".to_owned()];
    Ok(Records::evaluate(&folder.join("main.td"), &options)?)
}

fn names<'a>(records: impl Iterator<Item = Record<'a>>) -> Vec<&'a str> {
    records.map(Record::name).collect()
}

#[test]
fn records_are_listed_and_printed() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let records = evaluate(folder.path())?;
    let main = folder.path().join("main.td");
    assert_eq!(names(records.defs()), ["First", "anonymous_0", "Second"]);
    assert_eq!(names(records.classes()), ["Base", "Middle"]);
    // What it gives does not borrow the name.
    let derived = records.derived_from(&String::from("Base"));
    assert!(derived.map(Record::is_anonymous).eq([false, true]));
    assert!(records.files().eq([&main, &folder.path().join("lib/base.td")]));
    let dumps: &[String] = records.dumps();
    assert!(dumps[0].contains("hello"));
    assert_eq!(records.print(Format::Text)?, records.to_string());
    assert!(records.print(Format::Json)?.contains("\"!instanceof\""));

    let first: Record<'_> = records.def("First").ok_or("it is defined")?;
    assert!(first.is_a("Base") && !first.is_a("Other"));
    assert_eq!(names(first.superclasses()), ["Base", "Middle"]);
    assert!(first.locations().eq([(main.as_path(), 3_usize)]));
    assert!(first.to_string().contains("int Number = 7;"));
    let field: Field<'_> = first.fields().next().ok_or("it has one")?;
    assert_eq!((field.name(), field.type_name(), field.has_field_keyword()), ("Number", "int".to_owned(), false));
    assert_eq!(field.value().as_int(), Some(7_i64));
    Ok(())
}

#[test]
fn values_of_each_kind_are_read() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let records = evaluate(folder.path())?;
    let second = records.def("Second").ok_or("it is defined")?;
    let get = |name| -> Value<'_> { second.get(name).expect("it has this field") };

    assert!(get("Unknown").is_unset() && matches!(get("Unknown").kind(), ValueKind::Unset));
    assert!(get("Text").as_str() == Some("text") && matches!(get("Text").kind(), ValueKind::String("text")));
    assert!(get("Other").as_record() == records.def("First"));
    assert!(matches!(get("Other").kind(), ValueKind::Record(record) if record.name() == "First"));
    let list: Vec<Value<'_>> = get("List").as_list().ok_or("it is a list")?;
    assert!(matches!(list[1].kind(), ValueKind::Int(2_i64)));
    assert!(matches!(get("List").kind(), ValueKind::List(list) if list.len() == 2));
    let ValueKind::Bits(bits) = get("Copy").kind() else { panic!("it is `bits`") };
    let ValueKind::BitOf(whole, 1_u32) = bits[1].kind() else { panic!("it is a bit of a field") };
    assert!(matches!(whole.kind(), ValueKind::Variable("Operand")));
    assert!(matches!(get("Sum").kind(), ValueKind::Unresolved));

    assert!(matches!(get("Tree").kind(), ValueKind::Dag(_)));
    let dag: Dag<'_> = get("Tree").as_dag().ok_or("it is a dag")?;
    assert_eq!((dag.operator.to_string(), dag.name), ("First".to_owned(), Some("top")));
    let arguments: Vec<(Value<'_>, Option<&str>)> = dag.arguments;
    assert!(
        arguments
            .iter()
            .map(|(value, name)| (value.as_int(), *name))
            .eq([(Some(5), Some("five")), (None, Some("bare"))])
    );
    Ok(())
}

#[test]
fn a_description_becomes_rust_and_a_page() -> Result<()> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/target-defs/starter/target.td");
    let generated: Generated = generate(&file, &Options::default(), "::engines")?;
    let rust: String = generated.rust;
    let targets: Vec<(String, String)> = generated.targets;
    let warnings: Vec<String> = generated.warnings;
    let files: Vec<PathBuf> = generated.files;
    assert!(rust.contains("static TARGET") && rust.contains("::engines"));
    assert_eq!(targets, [("starter".to_owned(), "starter".to_owned())]);
    assert!(!warnings.is_empty());
    assert_eq!(files, std::slice::from_ref(&file));
    let page: String = report(&file, &Options::default())?;
    assert!(page.contains("A toy processor"));

    let error: Error = generate(&file.with_file_name("absent.td"), &Options::default(), "::engines").unwrap_err();
    let messages: &[String] = error.messages();
    assert!(messages[0].contains("absent.td") && error.to_string().contains(&messages[0]));
    Ok(())
}
