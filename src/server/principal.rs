//! Who is asking, on the Unix socket. The socket's mode decides who may connect, so a caller names itself.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;

use super::ApiError;
use crate::ccr::Principal;

pub const PRINCIPAL_HEADER: &str = "x-wring-principal";

/// Puts the request's [`Principal`] in its extensions.
pub(super) async fn from_header(mut request: Request, next: Next) -> Result<Response, ApiError> {
    let principal = match request.headers_mut().remove(PRINCIPAL_HEADER) {
        Some(name) => String::from_utf8_lossy(name.as_bytes()).parse(),
        None => Ok(Principal::default()),
    };
    request
        .extensions_mut()
        .insert(principal.map_err(|error| ApiError::bad_request(format!("X-Wring-Principal: {error}")))?);
    Ok(next.run(request).await)
}
