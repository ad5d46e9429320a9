//! The transport of `--remote-debugging-pipe`: messages that each end in a NUL.

use std::io;

use futures_util::{SinkExt, TryStreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{AnyDelimiterCodec, Framed};

use super::Transport;

const READ_BUFFER: usize = 64 * 1024;

pub fn transport(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> impl Transport {
    let framed = Framed::with_capacity(stream, AnyDelimiterCodec::new(vec![0], vec![0]), READ_BUFFER);
    SinkExt::<String>::sink_map_err(framed, io::Error::other)
        .map_ok(|message| String::from_utf8_lossy(&message).into_owned())
        .map_err(io::Error::other)
}
