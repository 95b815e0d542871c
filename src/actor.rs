//! Starting an actor on a thread of its own, behind a bounded channel.

use actix::{Actor, AsyncContext, Context, StreamHandler, System};
use tokio::sync::oneshot;
use tokio_stream::{Stream, StreamExt};

/// Engines recurse over nested JSON and HTML.
const STACK_BYTES: usize = 8 << 20;

/// Starts an actor that handles `messages`, which come from a bounded channel. Says whether its thread started.
///
/// Actix's own mailbox is never used, since `do_send` ignores its bound. The thread ends once every sender is dropped and
/// the channel is empty.
pub(crate) fn spawn<A, S>(name: &str, actor: A, messages: S) -> bool
where
    A: Actor<Context = Context<A>> + StreamHandler<S::Item> + Send,
    S: Stream + Send + 'static,
{
    let run = move || {
        let runtime =
            || tokio::runtime::Builder::new_current_thread().enable_time().build().expect("it has no I/O to fail on");
        System::with_tokio_rt(runtime).block_on(async {
            // The stream owns `alive`, and the actor drops the stream when it stops.
            let (alive, stopped) = oneshot::channel::<()>();
            let messages = messages.map(move |message| {
                let _owned = &alive;
                message
            });
            A::create(|context| {
                context.add_stream(messages);
                actor
            });
            let _ = stopped.await;
        });
    };
    let thread = std::thread::Builder::new().name(format!("wring-{name}")).stack_size(STACK_BYTES).spawn(run);
    thread.inspect_err(|error| tracing::error!("cannot start a thread for `{name}`: {error}")).is_ok()
}
