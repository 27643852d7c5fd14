//! Records as JSON, in the form of `llvm-tblgen --dump-json`.

use crate::records::{Record, Records, Value, ValueKind};
use serde_json::{Map, Value as Json, json};

fn value(of: Value<'_>) -> Json {
    let list = |values: Vec<Value<'_>>| values.into_iter().map(value).collect();
    let mut object = match of.kind() {
        ValueKind::Unset => return Json::Null,
        ValueKind::Int(int) => return int.into(),
        ValueKind::String(text) => return text.into(),
        ValueKind::Bits(values) | ValueKind::List(values) => return list(values),
        ValueKind::Record(record) => json!({ "kind": "def", "def": record.name() }),
        ValueKind::Variable(name) => json!({ "kind": "var", "var": name }),
        ValueKind::BitOf(whole, index) if let ValueKind::Variable(name) = whole.kind() => {
            json!({ "kind": "varbit", "var": name, "index": index })
        }
        ValueKind::Dag(dag) => {
            let arguments: Vec<_> =
                dag.arguments.into_iter().map(|(argument, name)| json!([value(argument), name])).collect();
            let mut object = json!({ "kind": "dag", "operator": value(dag.operator), "args": arguments });
            dag.name.into_iter().for_each(|name| object["name"] = name.into());
            object
        }
        _ => json!({ "kind": "complex" }),
    };
    object["printable"] = of.to_string().into();
    object
}

fn record(of: Record<'_>) -> Json {
    let place =
        |(path, line): (&std::path::Path, usize)| format!("{}:{line}", path.file_name().unwrap_or_default().display());
    let mut object = json!({
        "!name": of.name(),
        "!anonymous": of.is_anonymous(),
        "!fields": of.fields().filter(|field| field.has_field_keyword()).map(|field| field.name()).collect::<Json>(),
        "!locs": of.locations().map(place).collect::<Json>(),
        "!superclasses": of.superclasses().map(Record::name).collect::<Json>(),
    });
    of.fields().for_each(|field| object[field.name()] = value(field.value()));
    object
}

impl Records {
    /// All records as one JSON object, as `llvm-tblgen --dump-json` gives them.
    pub fn to_json(&self) -> String {
        let mut instances: std::collections::BTreeMap<_, _> =
            self.classes().map(|class| (class.name(), Vec::new())).collect();
        let (mut root, mut defs) = (Map::new(), self.defs().collect::<Vec<_>>());
        defs.sort_by_key(|def| def.name());
        for def in defs {
            def.superclasses().for_each(|class| instances.entry(class.name()).or_default().push(def.name()));
            root.insert(def.name().to_owned(), record(def));
        }
        root.insert("!instanceof".to_owned(), json!(instances));
        root.insert("!tablegen_json_version".to_owned(), 1.into());
        format!("{}\n", Json::Object(root))
    }
}
