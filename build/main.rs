//! Prepares at build time what would otherwise be start-up work. Each step names the files that it reads.

use std::path::Path;
use std::{env, fs};

mod filters;
#[path = "../src/tokens/layout.rs"]
mod layout;
mod unicode;
mod vocabulary;

fn main() {
    println!("cargo::rerun-if-changed=build");
    filters::generate();
    unicode::generate();
    vocabulary::generate();
}

/// Writes a file for the crate to include from `OUT_DIR`.
fn write_output(name: &str, contents: &[u8]) {
    let path = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
    fs::write(&path, contents).unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}
