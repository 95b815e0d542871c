//! Starting an actor on a thread of its own, behind a bounded channel.

use actix::{Actor, AsyncContext, Context, StreamHandler, System};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};

/// Engines recurse over nested JSON and HTML.
const STACK_BYTES: usize = 8 << 20;

/// Starts an actor, and gives the sending end of its channel. `read` turns the channel into what the actor handles:
/// single messages, or groups of them.
///
/// Actix's own mailbox is never used, since `do_send` ignores its bound. When `capacity` messages wait, senders wait
/// too. The thread ends once every sender is dropped and the channel is empty; if it cannot start, the channel is closed.
pub(crate) fn spawn<A, M, S>(name: &str, capacity: usize, actor: A, read: fn(ReceiverStream<M>) -> S) -> mpsc::Sender<M>
where
    A: Actor<Context = Context<A>> + StreamHandler<S::Item> + Send,
    M: Send + 'static,
    S: Stream + 'static,
{
    let (sender, receiver) = mpsc::channel(capacity);
    let run = move || {
        let runtime =
            || tokio::runtime::Builder::new_current_thread().enable_time().build().expect("it has no I/O to fail on");
        System::with_tokio_rt(runtime).block_on(async {
            // The stream owns `alive`, and the actor drops the stream when it stops.
            let (alive, stopped) = oneshot::channel::<()>();
            let messages = read(ReceiverStream::new(receiver)).map(move |message| {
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
    if let Err(error) = std::thread::Builder::new().name(format!("wring-{name}")).stack_size(STACK_BYTES).spawn(run) {
        tracing::error!("cannot start a thread for `{name}`: {error}");
    }
    sender
}
