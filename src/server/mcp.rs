//! The MCP server, whose one tool is `ccrRetrieve`.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::response::IntoResponse;
use axum::routing::{any, post};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::{ApiError, body};
use crate::Compressor;
use crate::ccr::store::Batch;
use crate::ccr::{Hash, Original, Principal, Query};

pub const TOOL: &str = "ccrRetrieve";
pub const PROBE_ROUTE: &str = "/mcp/probe";

/// The tool's definition is part of every request, so a change to it costs each open conversation its cache.
static DEFINITION: LazyLock<Tool> = LazyLock::new(|| {
    let description = "Returns the original of a tool result that was shortened. Give the hash from its marker, and \
                       a query to get only the part that you need.";
    let mut properties = JsonObject::new();
    properties.insert("hash".into(), json!({ "type": "string", "description": "The 24 hex digits after hash=" }));
    for (name, schema) in schemars::schema_for!(Query).as_value()["properties"].as_object().into_iter().flatten() {
        // schemars writes an optional type as `["string", "null"]`. Gemini refuses such a list, so keep the first.
        properties.insert(name.clone(), json!({ "type": schema["type"][0], "description": schema["description"] }));
    }
    let schema = json!({ "type": "object", "properties": properties, "required": ["hash"] });
    // Claude Code would otherwise hide the tool until the model searches for it.
    let meta = JsonObject::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]);
    Tool::new(TOOL, description, rmcp::model::object(schema))
        .with_annotations(ToolAnnotations::new().read_only(true).idempotent(true).open_world(false))
        .with_meta(meta.into())
});

/// Where the server gets originals from: the store itself, or for `wring mcp` a sidecar.
pub trait Originals: Send + Sync + 'static {
    fn retrieve(&self, hash: Hash, query: &Query) -> impl Future<Output = anyhow::Result<String>> + Send;

    /// Counts a call that failed before it reached a store, which counts the others.
    fn count_failure(&self);
}

pub struct Mcp<O>(pub O);

impl<O: Originals> Mcp<O> {
    async fn retrieve(&self, arguments: JsonObject) -> anyhow::Result<Vec<ContentBlock>> {
        let (hash, query) = read_call(arguments).inspect_err(|_| self.0.count_failure())?;
        let text = self.0.retrieve(hash, &Query { page: query.page.or(Some(1)), ..query }).await?;
        // The `[page 1 of 3…]` note goes in a separate text part, so that the first parts add up to the original.
        let note = text.rfind("\n[page ").filter(|&at| text.ends_with(']') && !text[at + 1..].contains('\n'));
        let (page, note) = text.split_at(note.unwrap_or(text.len()));
        // Providers refuse an empty text.
        let parts = [if text.is_empty() { "[empty]" } else { page }, note];
        Ok(parts.into_iter().filter(|part| !part.is_empty()).map(ContentBlock::text).collect())
    }
}

fn read_call(mut arguments: JsonObject) -> anyhow::Result<(Hash, Query)> {
    // Clients add arguments of their own.
    arguments.retain(|name, _| DEFINITION.input_schema["properties"].get(name).is_some());
    let hash = arguments.remove("hash").unwrap_or_default().as_str().unwrap_or_default().parse()?;
    Ok((hash, crate::typed(arguments.into()).map_err(anyhow::Error::msg)?))
}

impl<O: Originals> ServerHandler for Mcp<O> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tokenwring", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![DEFINITION.clone()])
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != TOOL {
            return Err(ErrorData::invalid_params(format!("the only tool is {TOOL}"), None));
        }
        // A fault goes to the model as a result, so that it can correct its call.
        Ok(match self.retrieve(request.arguments.unwrap_or_default()).await {
            Ok(content) => CallToolResult::success(content).into(),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]).into(),
        })
    }
}

impl Originals for (Arc<Compressor>, Principal) {
    async fn retrieve(&self, hash: Hash, query: &Query) -> anyhow::Result<String> {
        Ok(self.0.retrieve(&self.1, hash, query).await?)
    }

    fn count_failure(&self) {
        self.0.ledger().failed_retrieval(&self.1);
    }
}

pub(super) fn routes(compressor: &Arc<Compressor>) -> Router {
    Router::new().route("/mcp", any(answer)).route(PROBE_ROUTE, post(probe)).with_state(compressor.clone())
}

/// Stores a one-word original for the caller, and gives its hash. `wring doctor` then tries to retrieve it as a client
/// would. A real cut would show as a saving in `wring stats`.
async fn probe(
    State(compressor): State<Arc<Compressor>>,
    axum::Extension(principal): axum::Extension<Principal>,
) -> Result<String, ApiError> {
    // The time keeps an earlier probe, which may be in another store, from answering for this one.
    let original = Original::new(&principal, jiff::Timestamp::now().as_millisecond().to_string().into());
    let hash = original.hash.into_probe();
    let batch = Batch { principal, originals: vec![Original { hash, ..original }], ..Batch::default() };
    compressor.ccr().commit(batch).await.map_err(crate::Error::from)?;
    Ok(hash.to_string())
}

/// There are no sessions, so any replica can answer any request, as the principal who sent it.
async fn answer(
    State(compressor): State<Arc<Compressor>>,
    axum::Extension(principal): axum::Extension<Principal>,
    request: Request,
) -> Result<impl IntoResponse, ApiError> {
    let (parts, body) = request.into_parts();
    let request = Request::from_parts(parts, axum::body::Body::from(body::read(body).await?));
    // The listener has checked the key and the origin, and a sidecar may go by any host name.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let server = move || Ok(Mcp((compressor.clone(), principal.clone())));
    Ok(StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config).handle(request).await)
}
