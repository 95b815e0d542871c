//! Errors as clients see them: `{"error": {"type", "message"}}`, which is the shape that providers' SDKs read.

use axum::Json;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::Error;
use crate::json::Cause;

#[derive(Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The value of `error`.
    pub fn describe(&self) -> Value {
        let kind = self.status.canonical_reason().unwrap_or("error").to_lowercase().replace(' ', "_");
        json!({ "type": kind, "status": self.status.as_u16(), "message": self.message })
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Json(json) if json.cause == Cause::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Error::TooManyBlocks(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Json(_) | Error::Format(_) | Error::Invalid(_) | Error::Query(_) => StatusCode::BAD_REQUEST,
            Error::UnknownHash(_) => StatusCode::NOT_FOUND,
            Error::Store(_) | Error::Stopped(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({ "error": self.describe() }))).into_response();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}

pub(super) async fn no_route() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "no such route")
}

pub(super) async fn wrong_method(method: Method) -> ApiError {
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"))
}
