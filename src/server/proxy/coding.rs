//! Undoing a `Content-Encoding`.

use std::io::{self, Write};

use axum::http::{HeaderMap, header};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Coding {
    Identity,
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    /// `None` for a coding that is not known, and for several.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let Some(name) = headers.get(header::CONTENT_ENCODING) else { return Some(Self::Identity) };
        match name.as_bytes().to_ascii_lowercase().as_slice() {
            b"" | b"identity" => Some(Self::Identity),
            b"gzip" | b"x-gzip" => Some(Self::Gzip),
            b"deflate" => Some(Self::Deflate),
            b"br" => Some(Self::Brotli),
            b"zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// What is written to the result reaches `sink` decoded, at the latest on a flush.
    pub fn decoder<'a>(self, sink: impl Write + Send + 'a) -> io::Result<Box<dyn Write + Send + 'a>> {
        Ok(match self {
            Self::Identity => Box::new(sink),
            Self::Gzip => Box::new(flate2::write::MultiGzDecoder::new(sink)),
            Self::Deflate => Box::new(flate2::write::ZlibDecoder::new(sink)),
            Self::Brotli => Box::new(brotli_decompressor::DecompressorWriter::new(sink, 16 << 10)),
            Self::Zstd => Box::new(zstd::stream::write::Decoder::new(sink)?),
        })
    }

    /// Fails with [`io::ErrorKind::FileTooLarge`] as soon as there are more than `limit` bytes.
    pub fn decode(self, bytes: &[u8], limit: usize) -> io::Result<Vec<u8>> {
        let mut sink = Bounded { bytes: Vec::new(), limit };
        self.decoder(&mut sink).and_then(|mut decoder| decoder.write_all(bytes).and_then(|()| decoder.flush()))?;
        Ok(sink.bytes)
    }
}

struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
