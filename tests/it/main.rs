//! Tests that use tokenwring as its users do: the real binary, over a real socket.

mod age;
mod api;
mod cli;
mod crash;
mod doctor;
mod explain;
mod filters;
mod formats;
mod graph;
mod harness;
mod lifecycle;
mod limits;
mod pipelines;
mod record;
mod replay;
mod replicas;
mod schema;
mod stats;
mod store;
mod stream;
