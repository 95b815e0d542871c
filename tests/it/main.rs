//! Tests that use tokenwring as its users do: the real binary, over a real socket.

mod age;
mod api;
mod cli;
mod crash;
mod filters;
mod formats;
mod graph;
mod harness;
mod lifecycle;
mod limits;
mod pipelines;
mod record;
mod replicas;
mod store;
mod stream;
