//! The running sidecar if there is one, and otherwise the same work done in this process, on the same store.

use anyhow::{Context, bail};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::{Method, Request, header};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;

use crate::Compressor;
use crate::ccr::{Hash, Principal, Query};
use crate::json::Tree;
use crate::ledger::ConversationId;
use crate::server::{CONVERSATION_HEADER, PRINCIPAL_HEADER};
use crate::settings::Settings;

pub struct Sidecar {
    principal: Principal,
    conversation: Option<ConversationId>,
    way: Way,
}

enum Way {
    Socket(SendRequest<Full<Bytes>>),
    Here(Box<Compressor>),
}

impl Sidecar {
    pub async fn open(settings: &Settings) -> anyhow::Result<Self> {
        let stream =
            if settings.needs_own_engines() { None } else { UnixStream::connect(settings.socket()?).await.ok() };
        let way = match stream {
            Some(stream) => Way::Socket(speak_http(stream).await?),
            None => Way::Here(Box::new(settings.compressor()?)),
        };
        Ok(Self { principal: settings.principal.clone(), conversation: None, way })
    }

    /// Enters what it compresses in the ledger under this conversation.
    pub fn in_conversation(self, id: Option<&str>) -> Self {
        Self { conversation: id.map(ConversationId::new), ..self }
    }

    /// The reply of `/v1/compress` to an envelope.
    pub async fn compress(&mut self, envelope: String) -> anyhow::Result<String> {
        match &mut self.way {
            Way::Here(compressor) => {
                let (principal, conversation) = (self.principal.clone(), self.conversation.clone());
                let options = crate::Options { principal, conversation, ..Default::default() };
                Ok(compressor.answer(Tree::parse(&envelope)?.root(), options).await?)
            }
            Way::Socket(sender) => {
                let named = self.conversation.iter().map(|id| (CONVERSATION_HEADER, id.as_str()));
                let headers: Vec<_> = named.chain([(PRINCIPAL_HEADER, &*self.principal)]).collect();
                exchange(sender, &headers, Method::POST, "/v1/compress", envelope).await
            }
        }
    }

    pub async fn retrieve(&mut self, hash: Hash, query: &Query) -> anyhow::Result<String> {
        match &mut self.way {
            Way::Here(compressor) => Ok(compressor.retrieve(&self.principal, hash, query).await?),
            Way::Socket(sender) => {
                let headers = [(PRINCIPAL_HEADER, &*self.principal)];
                exchange(sender, &headers, Method::GET, &retrieval_route(hash, query)?, String::new()).await
            }
        }
    }
}

pub fn retrieval_route(hash: Hash, query: &Query) -> anyhow::Result<String> {
    Ok(format!("/v1/ccr/{hash}?{}", serde_urlencoded::to_string(query)?))
}

pub async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> anyhow::Result<SendRequest<Full<Bytes>>> {
    let (sender, connection) = handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

pub async fn exchange(
    sender: &mut SendRequest<Full<Bytes>>,
    headers: &[(&str, &str)],
    method: Method,
    route: &str,
    body: String,
) -> anyhow::Result<String> {
    let request = Request::builder().method(method).uri(route).header(header::HOST, "localhost");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    sender.ready().await.context("the sidecar has gone")?;
    let response = sender.send_request(request.body(body.into())?).await.context("the sidecar did not answer")?;
    let status = response.status();
    let reply = String::from_utf8(response.into_body().collect().await?.to_bytes().into())?;
    if !status.is_success() {
        let error: serde_json::Value = serde_json::from_str(&reply).unwrap_or_default();
        bail!(
            "{}",
            error["error"]["message"].as_str().map_or_else(|| format!("the sidecar answered {status}"), Into::into)
        );
    }
    Ok(reply)
}
