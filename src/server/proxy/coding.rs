//! Undoing a `Content-Encoding`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::{HeaderMap, header};
use tokio::sync::Semaphore;

use crate::blocking::spawn_if_large;
use crate::server::body::Buffer;
use crate::server::{ApiError, MAX_BODY_BYTES};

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

    pub fn decoder(self) -> io::Result<Decoder> {
        let output = Output::default();
        let sink = output.clone();
        let writer: Box<dyn Write + Send> = match self {
            Self::Identity => return Ok(Decoder { writer: None, output }),
            Self::Gzip => Box::new(flate2::write::MultiGzDecoder::new(sink)),
            Self::Deflate => Box::new(flate2::write::ZlibDecoder::new(sink)),
            Self::Brotli => Box::new(brotli_decompressor::DecompressorWriter::new(sink, 16 << 10)),
            Self::Zstd => Box::new(zstd::stream::write::Decoder::new(sink)?),
        };
        Ok(Decoder { writer: Some(writer), output })
    }
}

/// Decodes a body chunk by chunk.
pub(super) struct Decoder {
    /// `None` when there is no coding.
    writer: Option<Box<dyn Write + Send>>,
    output: Output,
}

impl Decoder {
    /// What `chunk` adds to the body.
    pub fn decode<'a>(&mut self, chunk: &'a [u8]) -> io::Result<Cow<'a, [u8]>> {
        let Some(writer) = &mut self.writer else { return Ok(chunk.into()) };
        writer.write_all(chunk).and_then(|()| writer.flush())?;
        Ok(std::mem::take(&mut *self.output.0.lock().unwrap_or_else(PoisonError::into_inner)).into())
    }
}

/// Where a decoder writes. It fails as soon as it holds more than the largest body.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if held.len() + bytes.len() > MAX_BODY_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        held.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A request's body without its coding.
pub(super) enum Decoded {
    /// It had none.
    Plain(Buffer),
    From {
        encoded: Buffer,
        plain: Buffer,
    },
    Failed(Buffer),
}

pub(super) async fn decode_body(headers: &HeaderMap, body: Buffer) -> Result<Decoded, ApiError> {
    // A few bytes may stand for the largest body, and they are not among those in flight until they are decoded.
    static DECODING: Semaphore = Semaphore::const_new(2);
    let coding = match Coding::of(headers) {
        None => return Ok(Decoded::Failed(body)),
        Some(Coding::Identity) => return Ok(Decoded::Plain(body)),
        Some(coding) => coding,
    };
    let permit = DECODING.acquire().await;
    let work = spawn_if_large(MAX_BODY_BYTES, async move {
        (coding.decoder().and_then(|mut it| it.decode(&body.bytes).map(Cow::into_owned)), body, permit)
    });
    match work.await {
        (Ok(plain), encoded, _permit) => Ok(Decoded::From { encoded, plain: Buffer::counted(plain).await? }),
        (Err(error), ..) if error.kind() == io::ErrorKind::FileTooLarge => Err(ApiError::too_large()),
        (Err(_), encoded, _) => Ok(Decoded::Failed(encoded)),
    }
}
