//! The cuts that need no filter. Each leaves a note that is true of exactly the lines that it stands for.

mod blobs;
mod frames;
mod library;
mod lock_files;
mod log;
pub mod reports;
mod unusual;

pub use frames::mark as mark_frames;
pub use library::prepare;

use super::options::Limits;
use super::sheet::Sheet;

/// Frames and compiler notes in libraries are known noise, and go from output of any length.
pub fn known_noise(sheet: &mut Sheet<'_>, limits: &Limits) {
    sheet.apply("library-frames", |lines| frames::library_frames(lines, limits));
    sheet.apply("recursion", |lines| frames::recursion(lines, limits));
    sheet.apply("library-notes", |lines| frames::library_notes(lines, limits));
}

/// Lines that merely look alike are often the answer, and go only from long output.
pub fn of_long_output(sheet: &mut Sheet<'_>, limits: &Limits) {
    sheet.apply("blobs", blobs::wrapped);
    sheet.apply("blobs", blobs::inline);
    sheet.apply("log-templates", |lines| log::fold(lines, limits));
}

pub fn of_patch(sheet: &mut Sheet<'_>, limits: &Limits) {
    sheet.apply("diff-generated", |lines| lock_files::fold(lines, limits));
}
