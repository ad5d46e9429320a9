//! The transport of `--remote-debugging-port`, and of hosted browsers.

use std::future::ready;
use std::io;

use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::TokioAdapter;
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::handshake::client::generate_key;
use async_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use futures_util::{SinkExt, TryStreamExt};
use reqwest::{Client, StatusCode};
use url::Url;

use super::oversized::LARGEST_INCOMING;
use super::{CLOSED_WITH_REASON, Transport};
use crate::http::{failure, refusal};

/// `redact` takes our keys out of the server's reason for refusing or closing the connection.
pub async fn connect<Redact>(client: &Client, mut url: Url, redact: Redact) -> io::Result<impl Transport + use<Redact>>
where
    Redact: Fn(&str) -> String + Send + Sync + 'static,
{
    let scheme = url.scheme().replace("ws", "http");
    url.set_scheme(&scheme).map_err(|()| io::Error::other("it is not a WebSocket's address"))?;
    let request = (client.get(url).header("connection", "Upgrade").header("upgrade", "websocket"))
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", generate_key());
    let response = request.send().await.map_err(failure)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(refusal(response, &redact).await);
    }
    let stream = TokioAdapter::new(response.upgrade().await.map_err(failure)?);
    // A screenshot or a PDF comes as one frame.
    let sizes = WebSocketConfig::default().max_frame_size(Some(LARGEST_INCOMING));
    let sizes = sizes.max_message_size(Some(LARGEST_INCOMING));
    let socket = WebSocketStream::from_raw_socket(stream, Role::Client, Some(sizes)).await;
    Ok((socket.sink_map_err(io::Error::other).map_err(io::Error::other))
        .with(|text: String| ready(Ok(Message::text(text))))
        .try_filter_map(move |message| {
            ready(match message {
                Message::Text(text) => Ok(Some(text.to_string())),
                Message::Close(Some(frame)) if !frame.reason.is_empty() => {
                    Err(io::Error::new(CLOSED_WITH_REASON, redact(&frame.reason)))
                }
                _ => Ok(None),
            })
        }))
}
