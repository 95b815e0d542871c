//! `/v1/stream`: a request on each line, and each answer on a line as soon as it is done.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Extension, Router};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use super::body::{self, Buffer};
use super::policy::Policy;
use super::{ApiError, MAX_BODY_BYTES};
use crate::blocking::spawn_if_large;
use crate::ccr::Principal;
use crate::json::Tree;
use crate::{Compressor, Error, Options};

/// The most lines of one stream that are read and not yet answered, and the most bytes. Past either, reading stops
/// until the client takes an answer, so it is the client's writes that wait.
const LINES_IN_FLIGHT: usize = 4_096;
const BYTES_IN_FLIGHT: usize = MAX_BODY_BYTES / 2;

type Shared = (Arc<Compressor>, CancellationToken);

pub(super) fn routes(compressor: &Arc<Compressor>, stop: &CancellationToken) -> Router {
    Router::new().route("/v1/stream", post(stream)).with_state((compressor.clone(), stop.clone()))
}

async fn stream(
    State((compressor, stop)): State<Shared>,
    Extension(principal): Extension<Principal>,
    policy: Policy,
    headers: HeaderMap,
    mut body: Body,
) -> impl IntoResponse {
    // A client that asks first is told to go on only if its body is awaited before the reply starts.
    if headers.contains_key(header::EXPECT) {
        let mut data = body.into_data_stream();
        body = Body::from_stream(tokio_stream::iter(data.next().await).chain(data));
    }
    let (answers, answered) = mpsc::channel(LINES_IN_FLIGHT);
    let session = Session {
        compressor,
        options: Options { conversation: super::conversation::named_in(&headers), ..policy.options(principal) },
        answers,
        room: Arc::new(Semaphore::new(BYTES_IN_FLIGHT)),
    };
    // On shutdown no more lines are read, and the stream ends once those in flight are answered.
    tokio::spawn(stop.run_until_cancelled_owned(async move {
        if let Err(error) = session.read(body).await {
            let _ = session.answers.send((failure("null", &error).into(), None)).await;
        }
    }));
    let answered = ReceiverStream::new(answered).map(|(answer, _room)| Ok::<_, Infallible>(answer));
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(answered))
}

struct Session {
    compressor: Arc<Compressor>,
    options: Options,
    answers: mpsc::Sender<(Bytes, Option<OwnedSemaphorePermit>)>,
    room: Arc<Semaphore>,
}

impl Session {
    /// An error here is a broken limit or connection, and ends the stream.
    async fn read(&self, mut body: Body) -> Result<(), ApiError> {
        let mut line = Buffer::default();
        while let Some(mut data) = line.next(&mut body).await? {
            while let Some(end) = memchr::memchr(b'\n', &data) {
                line.extend(&data.split_to(end + 1)).await?;
                self.start(std::mem::take(&mut line)).await;
            }
            if !data.is_empty() {
                line.extend(&data).await?;
            }
        }
        self.start(line).await;
        Ok(())
    }

    async fn start(&self, line: Buffer) {
        let bytes = line.bytes.trim_ascii().len();
        if bytes == 0 {
            return;
        }
        let Ok(place) = self.answers.clone().reserve_owned().await else { return };
        let room = self.room.clone().acquire_many_owned(bytes.min(BYTES_IN_FLIGHT) as u32).await.ok();
        let (compressor, options) = (self.compressor.clone(), self.options.clone());
        tokio::spawn(spawn_if_large(bytes, async move {
            let answer = answer(&compressor, options, &line.bytes).await;
            place.send((line.replace(answer), room));
        }));
    }
}

/// A bad line gets an error of its own, with its `id` if it has one, and the others go on.
async fn answer(compressor: &Compressor, options: Options, line: &[u8]) -> String {
    let mut id = "null".to_owned();
    let answered = async {
        let envelope = Tree::parse(body::text(line)?).map_err(Error::from)?;
        if let Some(given) = envelope.root().get("id") {
            given.raw().clone_into(&mut id);
        }
        Ok::<_, ApiError>(compressor.answer(envelope.root(), options).await? + "\n")
    };
    answered.await.unwrap_or_else(|error| failure(&id, &error))
}

fn failure(id: &str, error: &ApiError) -> String {
    format!("{{\"id\":{id},\"error\":{}}}\n", error.describe())
}
