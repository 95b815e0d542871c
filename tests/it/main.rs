//! Tests that use tokenwring as its users do: the real binary, over a real socket.

mod age;
mod api;
mod cli;
mod crash;
mod doctor;
mod explain;
mod files;
mod filters;
mod formats;
mod graph;
mod harness;
mod hook;
mod lifecycle;
mod limits;
mod mcp;
mod pipelines;
mod proxy;
mod record;
mod replay;
mod replicas;
mod schema;
mod stats;
mod store;
mod stream;
mod tcp;
mod wrap;
