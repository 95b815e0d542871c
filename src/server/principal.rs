//! Who is asking, on the Unix socket. The socket's mode decides who may connect, so a caller names itself.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;

use super::ApiError;
use crate::ccr::Principal;

pub const PRINCIPAL_HEADER: &str = "x-wring-principal";

/// Marks a request on the socket that names no principal.
#[derive(Clone)]
struct Operator;

/// Whose figures a request may see. `None` is everyone's: for the operator, and on the listener for metrics.
pub(super) fn viewer(request: &Request) -> Option<Principal> {
    request.extensions().get::<Principal>().filter(|_| request.extensions().get::<Operator>().is_none()).cloned()
}

/// Puts the request's [`Principal`] in its extensions.
pub(super) async fn from_header(mut request: Request, next: Next) -> Result<Response, ApiError> {
    let principal = match request.headers_mut().remove(PRINCIPAL_HEADER) {
        Some(name) => String::from_utf8_lossy(name.as_bytes()).parse(),
        None => {
            request.extensions_mut().insert(Operator);
            Ok(Principal::default())
        }
    };
    request
        .extensions_mut()
        .insert(principal.map_err(|error| ApiError::bad_request(format!("X-Wring-Principal: {error}")))?);
    Ok(next.run(request).await)
}
