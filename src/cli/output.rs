//! A command's standard output.

use std::io::Write;

/// Writes to standard output, where `print!` would panic on a closed pipe.
pub fn emit(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(bytes.as_ref())?;
    Ok(stdout.flush()?)
}

pub fn emit_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    emit(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes text with styles in it. They go where the output is no terminal, or `NO_COLOR` is set.
pub fn show(text: impl std::fmt::Display) -> anyhow::Result<()> {
    let mut shown = anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&std::io::stdout()));
    shown.write_all(text.to_string().as_bytes())?;
    emit(shown.into_inner())
}
