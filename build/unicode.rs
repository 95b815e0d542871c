//! Writes each character's class, from the same Unicode data as the reference tokenizer's regex.

use regex_syntax::hir::{Class, HirKind};

use crate::layout::{PAGE_CHARS, class};
use crate::write_output;

const CLASSES: [(&str, u8); 7] = [
    (r"[\p{Lu}\p{Lt}]", class::UPPER),
    (r"\p{Ll}", class::LOWER),
    (r"[\p{Lm}\p{Lo}]", class::CASELESS),
    (r"\p{M}", class::MARK),
    (r"\p{N}", class::NUMBER),
    (r"[\r\n]", class::NEWLINE),
    (r"[\s--\r\n]", class::BLANK),
];

pub fn generate() {
    let mut classes = vec![class::SYMBOL; char::MAX as usize + 1];
    for (pattern, class) in CLASSES {
        let parsed = regex_syntax::parse(pattern).expect("the pattern is valid");
        let HirKind::Class(Class::Unicode(members)) = parsed.kind() else { panic!("{pattern} is not a class") };
        for range in members.ranges() {
            classes[range.start() as usize..=range.end() as usize].fill(class);
        }
    }

    let mut pages = Vec::new();
    let mut page_numbers = Vec::new();
    for page in classes.chunks(PAGE_CHARS) {
        let number = pages.iter().position(|known| *known == page).unwrap_or_else(|| {
            pages.push(page);
            pages.len() - 1
        });
        page_numbers.push(u8::try_from(number).expect("at most 256 pages differ"));
    }
    write_output("class_page_numbers.bin", &page_numbers);
    write_output("class_pages.bin", &pages.concat());
}
