//! `/v1/stream`: a request on each line, and each answer on a line as soon as it is done.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Extension, Router};
use futures_util::TryStreamExt;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;

use super::{ApiError, MAX_BODY_BYTES, body};
use crate::ccr::Principal;
use crate::json::Document;
use crate::{Compressor, Error};

/// The most lines of one stream that are read and not yet answered, and the most bytes. Past either, reading stops
/// until the client takes an answer, so it is the client's writes that wait.
const LINES_IN_FLIGHT: usize = 256;
const BYTES_IN_FLIGHT: usize = MAX_BODY_BYTES;

type Shared = (Arc<Compressor>, CancellationToken);

pub(super) fn routes(compressor: &Arc<Compressor>, stop: &CancellationToken) -> Router {
    Router::new().route("/v1/stream", post(stream)).with_state((compressor.clone(), stop.clone()))
}

async fn stream(
    State((compressor, stop)): State<Shared>,
    Extension(principal): Extension<Principal>,
    body: Body,
) -> impl IntoResponse {
    let reader = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    let mut lines =
        FramedRead::new(reader, AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_BODY_BYTES));
    let (answers, answered) = mpsc::channel(LINES_IN_FLIGHT);
    let room = Arc::new(Semaphore::new(BYTES_IN_FLIGHT));
    // A client that sent `Expect: 100-continue` is told to go on only if the body is asked for before the reply starts.
    let mut first = futures_util::FutureExt::now_or_never(lines.next());
    let read = async move {
        while let Some(line) = match first.take() {
            Some(line) => line,
            None => lines.next().await,
        } {
            if line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()) {
                continue;
            }
            let bytes = line.as_ref().map_or(0, Bytes::len);
            let (Ok(slot), Ok(held)) =
                (answers.clone().reserve_owned().await, room.clone().acquire_many_owned(bytes as u32).await)
            else {
                return;
            };
            let (compressor, principal) = (compressor.clone(), principal.clone());
            let work = async move { answer(&compressor, principal, line).await + "\n" };
            tokio::spawn(async move { slot.send((crate::aside(bytes, work).await, held)) });
        }
    };
    // On shutdown no more lines are read, and the stream ends once those in flight are answered.
    tokio::spawn(stop.run_until_cancelled_owned(read));
    let answered = ReceiverStream::new(answered).map(|(answer, _held)| Ok::<_, Infallible>(answer));
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(answered))
}

/// A bad line gets an error of its own, with its `id` if it has one, and the others go on.
async fn answer(compressor: &Compressor, principal: Principal, line: Result<Bytes, AnyDelimiterCodecError>) -> String {
    let mut id = "null".to_owned();
    let answered = async {
        let line = line.map_err(|error| match error {
            AnyDelimiterCodecError::MaxChunkLengthExceeded => ApiError::too_large(),
            AnyDelimiterCodecError::Io(error) => ApiError::bad_request(format!("cannot read the stream: {error}")),
        })?;
        let envelope = Document::parse(body::text(&line)?).map_err(Error::from)?;
        if let Some(given) = envelope.root().get("id") {
            given.raw().clone_into(&mut id);
        }
        Ok::<_, ApiError>(compressor.answer(envelope.root(), principal).await?)
    };
    answered.await.unwrap_or_else(|error| format!(r#"{{"id":{id},"error":{}}}"#, error.describe()))
}
