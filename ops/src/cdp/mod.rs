//! The Chrome DevTools Protocol: one multiplexer over any transport.

mod cbor;
pub mod cbor_pipe;
mod connection;
mod empty_list;
mod errors;
pub mod events;
mod nodes;
pub mod oversized;
pub mod pieces;
pub mod pipe;
pub mod remote;
mod round_trip;
pub mod streams;
pub mod targets;
mod trace;
mod untyped;
pub mod websocket;

pub use chromiumoxide::cdp::browser_protocol::{
    browser, dom, emulation, fetch, input, inspector, io, log, network, overlay, page, security, storage, system_info,
    target, web_authn,
};
pub use chromiumoxide::cdp::js_protocol::{debugger, heap_profiler, runtime};
pub use connection::{CdpSession, Closure, Reply};
pub use empty_list::keeping_empty_list;
pub use errors::{browser_died, browser_silent, document_gone};
pub use events::Event;
use futures_util::{Sink, Stream};
pub use untyped::Untyped;

/// The kind of a transport's last error when its text is the peer's own reason for closing.
const CLOSED_WITH_REASON: std::io::ErrorKind = std::io::ErrorKind::ConnectionAborted;

/// Carries whole protocol messages to a browser and back. Its stream ends when the browser has gone.
pub trait Transport:
    Sink<String, Error = std::io::Error> + Stream<Item = std::io::Result<String>> + Send + 'static
{
}

impl<T: Sink<String, Error = std::io::Error> + Stream<Item = std::io::Result<String>> + Send + 'static> Transport
    for T
{
}
