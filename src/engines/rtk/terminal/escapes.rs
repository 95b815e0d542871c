//! Splits what a program wrote to its terminal into text and the escape sequences between.

use anstyle_parse::{Params, Parser, Perform};

const ESCAPE: u8 = 0x1b;

/// The colours that programs give a meaning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Colour {
    #[default]
    Other,
    Red,
    Green,
    Yellow,
    StruckOut,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Also a sequence that is damaged or not understood, which stays as it is.
    Text(&'a str, Colour),
    /// The start of a hyperlink, or with no address its end.
    Link(String),
    /// A sequence that moves the cursor or erases: its bytes, its last letter and its first two numbers.
    Control { raw: &'a str, action: u8, numbers: [usize; 2] },
    /// A change of style, of the window's title or of the terminal's mode.
    Setting,
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    let (mut parser, mut reader): (Parser, _) = (Parser::default(), Reader::default());
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        if *bytes.first()? == ESCAPE {
            // The parser would read on past the end of the line, and swallow the text after a damaged sequence.
            let mut line = bytes.iter().take_while(|byte| **byte != b'\n');
            let last = line.position(|byte| {
                parser.advance(&mut reader, *byte);
                reader.is_done
            });
            reader.is_done = false;
            // The escape that ends a string also starts the two bytes that close it.
            let length = last
                .map(|last| last + 1)
                .filter(|&length| bytes[length - 1] != ESCAPE)
                .or_else(|| last.filter(|last| bytes.get(last + 1) == Some(&b'\\')).map(|last| last + 2));
            let understood = reader.piece.take().zip(length.and_then(|length| rest.split_at_checked(length)));
            if understood.is_none() || bytes[1] == b']' {
                parser = Parser::default();
            }
            if let Some((piece, (raw, later))) = understood {
                rest = later;
                return Some(match piece {
                    Piece::Control { action, numbers, .. } => Piece::Control { raw, action, numbers },
                    piece => piece,
                });
            }
        }
        let (text, later) = rest.split_at(memchr::memchr(ESCAPE, &bytes[1..]).map_or(bytes.len(), |at| at + 1));
        rest = later;
        Some(Piece::Text(text, reader.colour()))
    })
}

/// What the parser has found of one sequence, and the style that the sequences so far have set.
#[derive(Default)]
struct Reader {
    is_done: bool,
    piece: Option<Piece<'static>>,
    foreground: Colour,
    background: Colour,
    is_struck_out: bool,
}

impl Reader {
    fn finish(&mut self, piece: Option<Piece<'static>>) {
        (self.is_done, self.piece) = (true, piece);
    }

    fn colour(&self) -> Colour {
        match self.background {
            _ if self.is_struck_out => Colour::StruckOut,
            Colour::Other => self.foreground,
            colour => colour,
        }
    }

    fn restyle(&mut self, params: &Params) {
        let mut groups = params.iter();
        while let Some(group) = groups.next() {
            // An extended colour's numbers follow after colons, in its group, or after semicolons.
            let mut extended = || match group {
                [_] => extended_colour(groups.by_ref().map(|group| group[0])),
                [_, 2, _, red, green, blue] => of_rgb([*red, *green, *blue]),
                _ => extended_colour(group[1..].iter().copied()),
            };
            match group[0] {
                0 => (self.foreground, self.background, self.is_struck_out) = Default::default(),
                9 => self.is_struck_out = true,
                29 => self.is_struck_out = false,
                38 => self.foreground = extended(),
                48 => self.background = extended(),
                58 => _ = extended(),
                code @ (30..=39 | 90..=97) => self.foreground = of_index(code % 10),
                code @ (40..=49 | 100..=107) => self.background = of_index(code % 10),
                _ => {}
            }
        }
    }
}

impl Perform for Reader {
    fn print(&mut self, _: char) {
        self.finish(None);
    }

    fn execute(&mut self, _: u8) {
        self.finish(None);
    }

    fn hook(&mut self, _: &Params, _: &[u8], _: bool, _: u8) {
        self.finish(None);
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: u8) {
        let mut numbers = params.iter().map(|group| usize::from(group[0]));
        let numbers = [numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)];
        match (intermediates, action) {
            ([], b'm') => {
                self.restyle(params);
                self.finish(Some(Piece::Setting));
            }
            ([] | [b'?'], b'h' | b'l') => self.finish(Some(Piece::Setting)),
            ([], b'A'..=b'H' | b'J' | b'K' | b'f') => self.finish(Some(Piece::Control { raw: "", action, numbers })),
            _ => self.finish(None),
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, byte: u8) {
        self.finish(match (intermediates, byte) {
            ([b'('], b'B') | ([], b'=' | b'>') => Some(Piece::Setting),
            ([], b'M') => Some(Piece::Control { raw: "", action: b'A', numbers: [1, 0] }),
            _ => None,
        });
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        self.finish(match params {
            [b"8", _, address @ ..] => String::from_utf8(address.join(&b';')).ok().map(Piece::Link),
            // Titles, progress for the task bar, and a shell's marks around its prompt.
            [b"0" | b"1" | b"2" | b"133" | b"633", ..] | [b"9", b"4", ..] => Some(Piece::Setting),
            _ => None,
        });
    }
}

/// `5, INDEX` or `2, RED, GREEN, BLUE`.
fn extended_colour(mut numbers: impl Iterator<Item = u16>) -> Colour {
    let mut next = || numbers.next().unwrap_or(0);
    match next() {
        2 => of_rgb([next(), next(), next()]),
        _ => match next() {
            index @ ..16 => of_index(index % 8),
            index @ 16..232 => of_rgb([36, 6, 1].map(|step| (index - 16) / step % 6 * 51)),
            _ => Colour::Other,
        },
    }
}

fn of_index(index: u16) -> Colour {
    match index {
        1 => Colour::Red,
        2 => Colour::Green,
        3 => Colour::Yellow,
        _ => Colour::Other,
    }
}

fn of_rgb(channels: [u16; 3]) -> Colour {
    let brightest = channels.into_iter().max().unwrap_or(0);
    match channels.map(|channel| channel > brightest - brightest / 3) {
        [true, false, false] => Colour::Red,
        [false, true, false] => Colour::Green,
        [true, true, false] => Colour::Yellow,
        _ => Colour::Other,
    }
}
