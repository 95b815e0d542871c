//! Starting an actor on a thread of its own, behind a bounded channel.

use actix::{Actor, AsyncContext, Context, StreamHandler, System};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

/// Engines recurse over nested JSON and HTML.
const STACK_BYTES: usize = 8 << 20;

/// The actor's own mailbox is never used, since `do_send` ignores its bound. When `capacity` messages wait, senders
/// wait too. The thread ends once every sender is dropped and the channel is empty; if it cannot start, the channel is
/// closed.
pub(crate) fn spawn<A, M>(name: &str, capacity: usize, actor: A) -> mpsc::Sender<M>
where
    A: Actor<Context = Context<A>> + StreamHandler<M> + Send,
    M: Send + 'static,
{
    let (sender, receiver) = mpsc::channel(capacity);
    let run = move || {
        let runtime = || tokio::runtime::Builder::new_current_thread().build().expect("it has no I/O to fail on");
        System::with_tokio_rt(runtime).block_on(async {
            // The stream owns `alive`, and the actor drops the stream when it stops.
            let (alive, stopped) = oneshot::channel::<()>();
            let messages = ReceiverStream::new(receiver).map(move |message| {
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
