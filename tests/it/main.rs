//! Tests that use tokenwring as its users do: the real binary, over a real socket.

mod api;
mod harness;
