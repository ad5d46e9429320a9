//! The multiplexer. It knows ids, replies and events, and nothing of what they mean.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use chromiumoxide::Method;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::errors::{Refusal, browser_died, document_lost, refused};
use super::pieces::{Inbox, Pieces, SpareKeys};
use super::{CLOSED_WITH_REASON, Event, Transport, trace};
use crate::codes;
use crate::error::{Error, Result};
use crate::json::{self, Raw};
use crate::text::quote;

/// Chromium closes the connection on a message of 100 MiB.
const MESSAGE_LIMIT: usize = 96 << 20;
/// Chromium never answers a message nested 300 levels deep, nor its extension API one nested 200.
const DEEPEST_MESSAGE: usize = 180;

type OnReply = Box<dyn FnOnce(Result<Raw>) + Send>;
type Listener = Arc<dyn Fn(Event) + Send + Sync>;
type Tap = Arc<dyn Fn(&str, &RawValue) + Send + Sync>;

/// The browser itself, or one target attached within it.
#[derive(Clone)]
pub struct CdpSession {
    connection: Arc<Multiplexer>,
    /// Empty for the browser's own.
    id: Arc<str>,
}

struct Multiplexer {
    outgoing: mpsc::UnboundedSender<String>,
    routes: Mutex<Routes>,
    pieces: Inbox,
    hang_up: CancellationToken,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    pending: HashMap<u64, (Arc<str>, OnReply)>,
    listeners: HashMap<Arc<str>, Listener>,
    taps: HashMap<Arc<str>, Tap>,
    closure: Option<Closure>,
}

/// Why a connection has closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Closure {
    Unexplained,
    /// A message was not CDP.
    Garbled,
    /// The browser's server gave this reason.
    Explained(String),
}

impl Closure {
    pub fn error(&self) -> Error {
        let Self::Explained(reason) = self else { return browser_died() };
        codes::BROWSER_DIED.error(format!("the browser's server closed the connection: {}", quote(reason)))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, P> {
    id: u64,
    method: &'a str,
    params: P,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    result: Option<Raw>,
    /// Parsed separately, since its message may hold half a surrogate pair.
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(default)]
    session_id: &'a str,
}

impl CdpSession {
    /// Starts serving a transport, and returns the browser's own session.
    pub fn connect(transport: impl Transport) -> Self {
        let (sink, mut incoming) = transport.split();
        let (outgoing, mut queued) = mpsc::unbounded_channel();
        let hang_up = CancellationToken::new();
        let connection = Arc::new(Multiplexer {
            outgoing,
            routes: Mutex::default(),
            pieces: Inbox::default(),
            hang_up: hang_up.clone(),
        });
        let writing = stream::poll_fn(move |context| queued.poll_recv(context)).map(Ok).forward(sink);
        tokio::spawn(hang_up.run_until_cancelled_owned(writing));
        let root = Self { connection: connection.clone(), id: "".into() };
        tokio::spawn(async move {
            let closure = loop {
                let text = match connection.hang_up.run_until_cancelled(incoming.next()).await.flatten() {
                    Some(Ok(text)) => text,
                    Some(Err(last)) if last.kind() == CLOSED_WITH_REASON => break Closure::Explained(last.to_string()),
                    _ => break Closure::Unexplained,
                };
                trace::message("received", &text);
                if connection.pieces.take(&text) {
                    continue;
                }
                // Close rather than skip: after a missed navigation, the policy would check the wrong page.
                let Ok(message) = serde_json::from_str(&text) else { break Closure::Garbled };
                connection.receive(message);
            };
            connection.close(closure);
        });
        root
    }

    /// Closes the whole connection.
    pub fn disconnect(&self) {
        self.connection.hang_up.cancel();
    }

    pub fn shares_connection_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.connection, &other.connection)
    }

    pub fn child(&self, id: &str) -> Self {
        Self { connection: self.connection.clone(), id: id.into() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_closed(&self) -> bool {
        self.connection.routes.lock().closure.is_some()
    }

    pub fn closure(&self) -> Option<Closure> {
        self.connection.routes.lock().closure.clone()
    }

    /// The listener runs on the reading task, so an event's effects are in place before any later reply is seen.
    pub fn listen(&self, listener: impl Fn(Event) + Send + Sync + 'static) {
        self.connection.routes.lock().listeners.insert(self.id.clone(), Arc::new(listener));
    }

    /// Passes every raw event, as method and parameters, to `tap` before the listener gets it.
    pub fn tap(&self, tap: impl Fn(&str, &RawValue) + Send + Sync + 'static) {
        self.connection.routes.lock().taps.insert(self.id.clone(), Arc::new(tap));
    }

    /// For one call whose reply may have long texts.
    pub fn expect_pieces(&self, spare_keys: &SpareKeys) -> Pieces {
        self.connection.pieces.open(spare_keys)
    }

    /// Sends at once, whether or not the reply is ever awaited. Several commands can therefore be in flight.
    pub fn send(&self, command: impl Method + Serialize) -> Reply {
        let (sender, receiver) = oneshot::channel();
        self.send_then(command, move |reply| drop(sender.send(reply)));
        Reply(receiver)
    }

    /// Sends a command whose reply does not matter.
    pub fn post(&self, command: impl Method + Serialize) {
        self.send_then(command, drop);
    }

    /// Sends a command whose reply must be handled in order with the events.
    pub fn send_then(&self, command: impl Method + Serialize, on_reply: impl FnOnce(Result<Raw>) + Send + 'static) {
        let mut routes = self.connection.routes.lock();
        routes.last_id += 1;
        let id = routes.last_id;
        let method = command.identifier();
        let refusal = match json::write(&Outgoing { id, method: &method, params: command, session_id: &self.id }) {
            _ if let Some(closure) = &routes.closure => closure.error(),
            Err(error) => error,
            Ok(text) if text.len() > MESSAGE_LIMIT => codes::TOO_LARGE.error(format!(
                "the call needs {} MiB, and the limit is {} MiB",
                text.len() >> 20,
                MESSAGE_LIMIT >> 20
            )),
            Ok(text) if json::is_deeper_than(DEEPEST_MESSAGE, &text) => codes::TOO_LARGE
                .error(format!("the call nests past the limit of {DEEPEST_MESSAGE} levels of JSON"))
                .with_hint("Nest it less: a.or(b).or(c) is flat, and a.or(b.or(c)) is not."),
            Ok(text) => {
                trace::message("sent", &text);
                routes.pending.insert(id, (self.id.clone(), Box::new(on_reply)));
                // The writer stops only with the transport, and the reader then fails whatever is pending.
                let _ = self.connection.outgoing.send(text);
                return;
            }
        };
        drop(routes);
        on_reply(Err(refusal));
    }

    /// Stops listening to a session that has detached, and fails the commands that it will never answer.
    pub fn forget(&self) {
        let mut routes = self.connection.routes.lock();
        let listener = (routes.listeners.remove(&self.id), routes.taps.remove(&self.id));
        drop((routes, listener));
        self.fail_unanswered(&document_lost());
    }

    /// Fails this session's pending commands. Their callbacks may run any code, so the caller must hold no lock.
    pub fn fail_unanswered(&self, error: &Error) {
        self.connection.fail_where(error, |session| *session == *self.id);
    }
}

impl PartialEq for CdpSession {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Multiplexer {
    fn receive(&self, message: Incoming) {
        if let Some(id) = message.id {
            let Some((_, on_reply)) = self.routes.lock().pending.remove(&id) else { return };
            on_reply(message.result.ok_or_else(|| refused(Refusal::read(message.error))));
        } else if message.error.is_some() {
            // The error has no id, so fail every pending command: the unreadable one would never be answered.
            let words = Refusal::read(message.error).message;
            self.fail_where(&codes::GARBLED.error(format!("the browser could not read a command: {words}")), |_| true);
        } else if let Some(method) = message.method {
            let tap = self.routes.lock().taps.get(message.session_id).cloned();
            tap.zip(message.params).into_iter().for_each(|(tap, params)| tap(method, params));
            let Some(event) = Event::parse(method, message.params) else { return };
            let Some(listener) = self.routes.lock().listeners.get(message.session_id).cloned() else { return };
            listener(event);
        }
    }

    fn fail_where(&self, error: &Error, is_failed: impl Fn(&str) -> bool) {
        let failed: Vec<_> = self.routes.lock().pending.extract_if(|_, (session, _)| is_failed(session)).collect();
        for (_, (_, on_reply)) in failed {
            on_reply(Err(error.clone()));
        }
    }

    fn close(&self, closure: Closure) {
        self.hang_up.cancel();
        let closed = Routes { closure: Some(closure.clone()), ..Routes::default() };
        let routes = std::mem::replace(&mut *self.routes.lock(), closed);
        if let Some(listener) = routes.listeners.get("") {
            listener(Event::Disconnected);
        }
        for (_, on_reply) in routes.pending.into_values() {
            on_reply(Err(closure.error()));
        }
    }
}

/// The answer to a command that has already been sent.
#[must_use = "use `post` for a command whose reply does not matter"]
pub struct Reply(oneshot::Receiver<Result<Raw>>);

impl Reply {
    pub async fn read<T: DeserializeOwned>(self) -> Result<T> {
        json::read(self.await?.get())
    }

    pub async fn done(self) -> Result<()> {
        self.await.map(drop)
    }

    pub async fn all_done(replies: impl IntoIterator<Item = Self>) -> Result<()> {
        futures_util::future::try_join_all(replies).await.map(drop)
    }
}

impl Future for Reply {
    type Output = Result<Raw>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Poll::Ready(ready!(Pin::new(&mut self.0).poll(context)).unwrap_or_else(|_| Err(browser_died())))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::SinkExt;

    use super::*;
    use crate::cdp::{page, pipe};

    fn connect() -> (CdpSession, Pin<Box<impl Transport>>) {
        let (ours, theirs) = tokio::io::duplex(64);
        (CdpSession::connect(pipe::transport(ours)), Box::pin(pipe::transport(theirs)))
    }

    #[tokio::test]
    async fn replies_find_their_commands_in_any_order() {
        let (session, mut browser) = connect();
        let replies = [(); 2].map(|()| session.send(page::EnableParams::default()));
        for message in [r#"{"id":2,"result":2}"#, r#"{"id":9,"result":9}"#, r#"{"id":1,"result":1}"#] {
            browser.send(message.to_owned()).await.unwrap();
        }
        for (reply, expected) in replies.into_iter().zip([1, 2]) {
            assert_eq!(reply.read::<u8>().await.unwrap(), expected);
        }
    }

    #[tokio::test]
    async fn no_command_is_left_waiting_by_a_message_that_cannot_be_read() {
        for (message, code, closes) in [
            ("{not json", codes::BROWSER_DIED, true),
            (r#"{"error":{"message":"JSON: invalid token"}}"#, codes::GARBLED, false),
            (r#"{"id":1,"error":{"message":"half of \ud83d"}}"#, codes::REFUSED, false),
        ] {
            let (session, mut browser) = connect();
            let pending = session.send(page::EnableParams::default());
            browser.send(message.to_owned()).await.unwrap();
            assert!(pending.await.unwrap_err().is(code), "{message}");
            assert_eq!(session.closure(), closes.then_some(Closure::Garbled));
        }
    }

    #[tokio::test]
    async fn a_disconnect_fails_pending_and_later_commands() {
        let (session, browser) = connect();
        let pending = session.child("a").send(page::EnableParams::default());
        drop(browser);
        assert!(pending.await.unwrap_err().is(codes::BROWSER_DIED));
        assert!(session.send(page::EnableParams::default()).await.unwrap_err().is(codes::BROWSER_DIED));
    }
}
