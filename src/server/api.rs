//! The routes that compress, retrieve and describe.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query as UrlQuery, Request, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Map, Value, json};

use super::policy::Policy;
use super::principal::viewer;
use super::{ApiError, body, conversation};
use crate::blocking::spawn_if_large;
use crate::ccr::Principal;
use crate::graph::{Pipelines, Plan, Selection};
use crate::json::Tree;
use crate::ledger::Bills;
use crate::view::percent;
use crate::{Compressor, Error, Options};

type Shared = State<Arc<Compressor>>;
type Parameters = Result<UrlQuery<Map<String, Value>>, QueryRejection>;

pub(super) fn routes(compressor: &Arc<Compressor>) -> Router {
    Router::new()
        .route("/v1/compress", post(compress))
        .route("/v1/ccr/{hash}", get(retrieve_by_path))
        .route("/api/mcp/compression/ccr/retrieve", get(retrieve))
        .route("/v1/engines", get(engines))
        .route("/v1/pipelines", get(pipelines))
        .route("/v1/stats", get(stats))
        .with_state(compressor.clone())
}

async fn compress(
    State(compressor): Shared,
    Extension(principal): Extension<Principal>,
    policy: Policy,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, ApiError> {
    let options = Options { conversation: conversation::named_in(&headers), ..policy.options(principal) };
    let request = body::buffer(body).await?;
    let reply = spawn_if_large(request.bytes.len(), async move {
        let envelope = Tree::parse(body::text(&request.bytes)?).map_err(Error::from)?;
        let reply = compressor.answer(envelope.root(), options).await?;
        Ok::<_, ApiError>(request.replace(reply))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], reply.await?))
}

async fn retrieve_by_path(
    compressor: Shared,
    principal: Extension<Principal>,
    Path(hash): Path<String>,
    mut parameters: Parameters,
) -> Result<impl IntoResponse, ApiError> {
    if let Ok(UrlQuery(parameters)) = &mut parameters {
        parameters.insert("hash".into(), hash.into());
    }
    retrieve(compressor, principal, parameters).await
}

async fn retrieve(
    State(compressor): Shared,
    Extension(principal): Extension<Principal>,
    parameters: Parameters,
) -> Result<impl IntoResponse, ApiError> {
    let UrlQuery(mut parameters) = parameters.map_err(ApiError::bad_request)?;
    let hash = parameters.remove("hash").unwrap_or_default();
    let hash = hash.as_str().unwrap_or_default().parse().map_err(ApiError::bad_request)?;
    let query = crate::typed(parameters.into()).map_err(ApiError::bad_request)?;
    let text = compressor.retrieve(&principal, hash, &query).await?;
    // An original may be anyone's HTML, and no browser is to run it.
    Ok(([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], text))
}

async fn engines(State(compressor): Shared) -> Json<Value> {
    let engines = compressor.pipelines().registry.iter().map(|engine| {
        json!({
            "id": engine.name,
            "description": engine.summary,
            "stackPriority": engine.stack_priority,
            "stackable": engine.stackable,
            "options": (engine.schema)(Default::default()),
        })
    });
    Json(json!({ "engines": engines.collect::<Vec<_>>() }))
}

async fn pipelines(State(compressor): Shared, policy: Policy) -> Result<Json<Value>, ApiError> {
    let describe = |plan: &Plan| {
        let spec = &plan.spec;
        json!({ "name": plan.name, "description": spec.description, "stages": plan.public_stages(), "output": spec.output })
    };
    let default = policy.pipelines.as_deref().unwrap_or(compressor.pipelines()).default();
    let mut pipelines = vec![describe(&default.plan)];
    for name in Pipelines::built_in().filter(|name| *name != default.plan.name) {
        pipelines.push(describe(
            &Selection::Named(name.into()).plan(&compressor.pipelines().registry).map_err(Error::from)?,
        ));
    }
    Ok(Json(json!({ "default": default.plan.name, "pipelines": pipelines })))
}

async fn stats(State(compressor): Shared, request: Request) -> Json<Value> {
    let Bills { bill, principals, models } = Bills::of(&compressor.ledger().totals(viewer(&request).as_ref()));
    Json(json!({
        "requests": bill.requests,
        "originalTokens": bill.original_tokens,
        "compressedTokens": bill.original_tokens - bill.saved_tokens,
        "savingsPercent": percent(bill.saved_tokens as f64, bill.original_tokens as f64),
        "bill": bill,
        "principals": principals,
        "models": models,
    }))
}
