//! Prepares at build time what would otherwise be start-up work. Each step names the files that it reads.

fn main() {
    println!("cargo::rerun-if-changed=build");
}
