//! Undoing a `Content-Encoding`.

use std::io::{self, Write};

use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use tokio::sync::Semaphore;

use crate::server::{ApiError, MAX_BODY_BYTES, body};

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

    fn decode(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut sink = Bounded(Vec::new());
        self.decoder(&mut sink).and_then(|mut decoder| decoder.write_all(bytes).and_then(|()| decoder.flush()))?;
        Ok(sink.0)
    }
}

/// A request's body without its coding. `None` when it cannot be decoded.
pub(super) async fn decoded(headers: &HeaderMap, bytes: &Bytes) -> Result<Option<Bytes>, ApiError> {
    // A few bytes may stand for the largest body, and they are not among those in flight until they are decoded.
    static TURNS: Semaphore = Semaphore::const_new(2);
    let (coding, bytes) = match Coding::of(headers) {
        None => return Ok(None),
        Some(Coding::Identity) => return Ok(Some(bytes.clone())),
        Some(coding) => (coding, bytes.clone()),
    };
    let turn = TURNS.acquire().await;
    match crate::aside(MAX_BODY_BYTES, async move { (coding.decode(&bytes), turn) }).await {
        (Ok(decoded), _turn) => body::hold(decoded).await.map(Some),
        (Err(error), _) if error.kind() == io::ErrorKind::FileTooLarge => Err(ApiError::too_large()),
        (Err(_), _) => Ok(None),
    }
}

/// Fails as soon as it is given more than the largest body.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BODY_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
