//! Records as JSON, in the form of `llvm-tblgen --dump-json`.
//!
//! It is written as it is made: a tree of it would take a hundred times the memory of the records.
//! It recurses on values, so its caller provides a large stack.

use crate::records::{Record, Records, Value, ValueKind};
use serde_json::json;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter, from_fn};

fn array<T: Display>(f: &mut Formatter<'_>, items: impl IntoIterator<Item = T>) -> fmt::Result {
    f.write_str("[")?;
    for (at, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if at == 0 { "" } else { "," })?;
    }
    f.write_str("]")
}

fn value(of: Value<'_>) -> impl Display {
    from_fn(move |f| write_value(f, of))
}

fn write_value(f: &mut Formatter<'_>, of: Value<'_>) -> fmt::Result {
    match of.kind() {
        ValueKind::Unset => return f.write_str("null"),
        ValueKind::Int(int) => return write!(f, "{int}"),
        ValueKind::String(text) => return write!(f, "{}", json!(text)),
        ValueKind::Bits(values) | ValueKind::List(values) => return array(f, values.into_iter().map(value)),
        ValueKind::Record(record) => write!(f, r#"{{"def":{},"kind":"def""#, json!(record.name()))?,
        ValueKind::Variable(name) => write!(f, r#"{{"kind":"var","var":{}"#, json!(name))?,
        ValueKind::BitOf(whole, index) if let ValueKind::Variable(name) = whole.kind() => {
            write!(f, r#"{{"index":{index},"kind":"varbit","var":{}"#, json!(name))?
        }
        ValueKind::Dag(dag) => {
            let pair = |(argument, name)| from_fn(move |f| write!(f, "[{},{}]", value(argument), json!(name)));
            f.write_str(r#"{"args":"#)?;
            array(f, dag.arguments.into_iter().map(pair))?;
            if let Some(name) = dag.name {
                write!(f, r#","name":{}"#, json!(name))?;
            }
            write!(f, r#","kind":"dag","operator":{}"#, value(dag.operator))?
        }
        _ => f.write_str(r#"{"kind":"complex""#)?,
    }
    write!(f, r#","printable":{}}}"#, json!(of.to_string()))
}

fn write_record(f: &mut Formatter<'_>, of: Record<'_>) -> fmt::Result {
    let open: Vec<_> = of.fields().filter(|field| field.has_field_keyword()).map(|field| field.name()).collect();
    let places: Vec<_> = of
        .locations()
        .map(|(path, line)| format!("{}:{line}", path.file_name().unwrap_or_default().display()))
        .collect();
    let name = json!(of.name());
    let classes = json!(of.superclasses().map(Record::name).collect::<Vec<_>>());
    write!(f, r#",{name}:{{"!anonymous":{},"!fields":{}"#, of.is_anonymous(), json!(open))?;
    write!(f, r#","!locs":{},"!name":{name},"!superclasses":{classes}"#, json!(places))?;
    let fields: BTreeMap<_, _> = of.fields().map(|field| (field.name(), field.value())).collect();
    for (name, field) in fields {
        write!(f, ",{}:{}", json!(name), value(field))?;
    }
    f.write_str("}")
}

impl Records {
    pub(crate) fn json(&self) -> impl Display {
        from_fn(|f| {
            let mut instances: BTreeMap<_, _> = self.classes().map(|class| (class.name(), Vec::new())).collect();
            let mut defs: Vec<_> = self.defs().collect();
            defs.sort_by_key(|def| def.name());
            for def in &defs {
                for class in def.superclasses() {
                    instances.entry(class.name()).or_default().push(def.name());
                }
            }
            f.write_str(r#"{"!instanceof":{"#)?;
            for (at, (class, names)) in instances.into_iter().enumerate() {
                write!(f, "{}{}:", if at == 0 { "" } else { "," }, json!(class))?;
                array(f, names.into_iter().map(|name| json!(name)))?;
            }
            f.write_str(r#"},"!tablegen_json_version":1"#)?;
            for def in defs {
                write_record(f, def)?;
            }
            f.write_str("}\n")
        })
    }
}
