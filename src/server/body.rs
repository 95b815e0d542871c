//! Reading a request's body, within the limits.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::Instant;

use super::ApiError;
use super::limits::{BytePermit, MIN_RATE, STALL};
use crate::text::without_bom;

/// Bytes that count as in flight for as long as they live.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
    permit: BytePermit,
    started: Option<Instant>,
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<Buffer> for Bytes {
    fn from(buffer: Buffer) -> Self {
        Self::from_owner(buffer)
    }
}

impl Buffer {
    /// Counts bytes that are already here among those in flight.
    pub async fn counted(bytes: Vec<u8>) -> Result<Self, ApiError> {
        let mut buffer = Self { bytes, ..Self::default() };
        buffer.permit.cover(buffer.bytes.len()).await?;
        Ok(buffer)
    }

    pub async fn extend(&mut self, data: &[u8]) -> Result<(), ApiError> {
        self.permit.cover(self.bytes.len() + data.len()).await?;
        self.started.get_or_insert_with(Instant::now);
        self.bytes.extend_from_slice(data);
        Ok(())
    }

    /// The next data of a body. Once this buffer holds a share of the budget, the client must send at [`MIN_RATE`].
    pub async fn next(&self, body: &mut Body) -> Result<Option<Bytes>, ApiError> {
        let frame = match self.started {
            None => body.frame().await,
            Some(started) => {
                let earned = Duration::from_secs((self.bytes.len() / MIN_RATE) as u64);
                let too_slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "the request's body came too slowly");
                tokio::time::timeout_at(Instant::now().min(started + earned) + STALL, body.frame())
                    .await
                    .map_err(too_slow)?
            }
        };
        let frame =
            frame.transpose().map_err(|error| ApiError::bad_request(format!("cannot read the request: {error}")))?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    /// Passes this buffer's share of the budget on to the text that was made from it, until that has been sent.
    pub fn replace(self, text: String) -> Bytes {
        Self { bytes: text.into_bytes(), ..self }.into()
    }
}

pub(super) async fn buffer(mut body: Body) -> Result<Buffer, ApiError> {
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut buffer = Buffer::default();
    buffer.permit.cover(declared).await?;
    buffer.bytes.reserve_exact(declared);
    buffer.started = Some(Instant::now());
    while let Some(data) = buffer.next(&mut body).await? {
        buffer.extend(&data).await?;
    }
    Ok(buffer)
}

pub(super) async fn read(body: Body) -> Result<Bytes, ApiError> {
    buffer(body).await.map(Bytes::from)
}

/// A body as text, without the byte-order mark of a file saved on Windows.
pub(super) fn text(bytes: &[u8]) -> Result<&str, ApiError> {
    let text =
        str::from_utf8(bytes).map_err(|error| ApiError::bad_request(format!("the request is not UTF-8: {error}")))?;
    Ok(without_bom(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_that_has_fallen_behind_is_refused() {
        let mut body = Body::from_stream(tokio_stream::pending::<std::io::Result<Bytes>>());
        let trickled = Buffer { bytes: b"{".into(), started: Some(Instant::now() - STALL), ..Buffer::default() };
        assert_eq!(trickled.next(&mut body).await.unwrap_err().status, StatusCode::REQUEST_TIMEOUT);
    }
}
