//! Reading a request's body, within the limit.

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::BodyExt;

use super::{ApiError, MAX_BODY_BYTES};

pub(super) async fn read(mut body: Body) -> Result<Bytes, ApiError> {
    let declared = body.size_hint().lower();
    if declared > MAX_BODY_BYTES as u64 {
        return Err(ApiError::too_large());
    }
    let mut bytes = Vec::with_capacity(declared as usize);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| ApiError::bad_request(format!("cannot read the request: {error}")))?;
        let data = frame.data_ref().map_or(&[][..], |data| data);
        if bytes.len() + data.len() > MAX_BODY_BYTES {
            return Err(ApiError::too_large());
        }
        bytes.extend_from_slice(data);
    }
    Ok(bytes.into())
}

/// A body as text, without the byte-order mark of a file saved on Windows.
pub(super) fn text(bytes: &[u8]) -> Result<&str, ApiError> {
    let text =
        str::from_utf8(bytes).map_err(|error| ApiError::bad_request(format!("the request is not UTF-8: {error}")))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}
