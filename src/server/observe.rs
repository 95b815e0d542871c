//! Health and metrics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::principal::viewer;
use crate::{Compressor, telemetry};

pub(super) fn routes(compressor: &Arc<Compressor>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(compressor.clone())
}

async fn health() -> impl IntoResponse {
    Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))
}

/// A store that only refuses writes leaves the sidecar ready, since every request is still answered. One that
/// fails open is ready too: an orchestrator would otherwise take it out of service.
async fn readiness(State(compressor): State<Arc<Compressor>>) -> impl IntoResponse {
    let Some(error) = compressor.ccr().trouble().await else {
        return (StatusCode::OK, Json(json!({ "status": "ok", "store": "ok" })));
    };
    let (code, status) = match error.fault.is_readable() || compressor.fails_open() {
        true => (StatusCode::OK, "degraded"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    };
    (code, Json(json!({ "status": status, "store": error.fault.name(), "message": error.message })))
}

async fn metrics(State(compressor): State<Arc<Compressor>>, request: Request) -> impl IntoResponse {
    let dollars = compressor.ledger().prometheus(viewer(&request).as_ref());
    if let Ok(usage) = compressor.ccr().usage().await {
        telemetry::store_usage(usage.originals, usage.bytes);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], telemetry::install().render() + &dollars)
}

/// Counts and times a request by its route's pattern, since a path may hold anything.
pub(super) async fn measure(request: Request, next: Next) -> Response {
    let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
    let response = next.run(request).await;
    telemetry::request(
        route.as_ref().map_or("other", MatchedPath::as_str),
        response.status().as_u16(),
        started.elapsed(),
    );
    response
}

/// Folds samples into their histograms, which otherwise grow until someone scrapes.
pub(super) async fn upkeep() {
    loop {
        tokio::time::sleep(Duration::from_secs(5)).await;
        telemetry::install().run_upkeep();
    }
}
