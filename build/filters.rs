//! Lays out the filters of `filters/` as static tables, so that starting up parses no YAML.

use std::fmt::Write as _;
use std::fs;

use serde_json::Value;

pub fn generate() {
    println!("cargo::rerun-if-changed=filters");
    let directory = fs::read_dir("filters").expect("filters/ is readable");
    let mut paths: Vec<_> = directory.map(|entry| entry.expect("filters/ is readable").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    paths.sort();

    let (mut filters, mut shapes, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        let name = path.display().to_string();
        let yaml = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{name}: {error}"));
        let file: Value = serde_saphyr::from_str(&yaml).unwrap_or_else(|error| panic!("{name}: {error}"));
        filters.extend(file["filters"].as_array().into_iter().flatten().map(filter));
        let own_shapes = file["shapes"].as_object().into_iter().flatten();
        shapes.extend(own_shapes.map(|(shape, rules)| format!("({shape:?}, {:?})", rules.to_string())));
        files.push(format!("({name:?}, {yaml:?})"));
    }

    let mut code = String::new();
    for (table, rows) in [
        ("const FILTERS: &[Builtin]", filters),
        ("const SHAPES: &[(&str, &str)]", shapes),
        ("pub const FILES: &[(&str, &str)]", files),
    ] {
        let _ = writeln!(code, "{table} = &[\n{}\n];", rows.join(",\n"));
    }
    crate::write_output("filters.rs", code.as_bytes());
}

/// A `Builtin` of `src/engines/rtk/filter/entry.rs`.
fn filter(spec: &Value) -> String {
    let mut rest = spec.clone();
    rest.as_object_mut().expect("a filter is a mapping").remove("examples");
    format!(
        "Builtin {{ name: {:?}, commands: &{:?}, tools: &{:?}, detect: &{:?}, opens: &{:?}, raw: {}, json: {:?} }}",
        spec["name"].as_str().expect("a filter has a name"),
        strings(&spec["commands"]),
        strings(&spec["tools"]),
        strings(&spec["detect"]),
        strings(&spec["opens"]),
        spec["raw"] == true,
        rest.to_string(),
    )
}

/// One string, or a list of them.
fn strings(value: &Value) -> Vec<&str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str).collect()
}
