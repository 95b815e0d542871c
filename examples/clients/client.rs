//! Compresses a request over the sidecar's socket, and retrieves one row that was cut. To compress inside your own
//! process instead, see the crate's documentation.
//!
//! Usage: WRING_SOCKET=PATH cargo run --example client REQUEST.json

use anyhow::Context;
use serde_json::{Value, json};

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let file = std::env::args().nth(1).context("name a request file")?;
    let request: Value = serde_json::from_slice(&std::fs::read(file)?)?;
    #[expect(deprecated, reason = "this crate's build of reqwest wants a TLS provider, even for a Unix socket")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let sidecar = reqwest::Client::builder().unix_socket(std::env::var("WRING_SOCKET")?).build()?;

    let envelope = json!({ "body": request }).to_string();
    let reply = sidecar.post("http://localhost/v1/compress").body(envelope).send().await?.error_for_status()?;
    let reply: Value = serde_json::from_slice(&reply.bytes().await?)?;
    println!("saved {}%", reply["stats"]["savingsPercent"]);

    // reply["body"] is what you would send to the provider.
    for after in reply["body"].to_string().split("CCR retrieve hash=").skip(1) {
        let url = format!("http://localhost/v1/ccr/{}?field=id&value=7300", &after[..24]);
        println!("{}", sidecar.get(url).send().await?.error_for_status()?.text().await?);
    }
    Ok(())
}
