//! The transport between a session and the native host: messages of JSON that each end in a NUL.

use std::future::ready;
use std::io;

use futures_util::TryStreamExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder, Framed};

use super::Transport;
use super::oversized::{self, LARGEST_INCOMING};
use crate::base::delimited::{Delimited, Piece};

const READ_BUFFER: usize = 64 * 1024;

pub fn transport(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> impl Transport {
    Framed::with_capacity(stream, Codec(Delimited::new(0, LARGEST_INCOMING)), READ_BUFFER).try_filter_map(|piece| {
        ready(match piece {
            Piece::Whole(message) => String::from_utf8(message.into()).map(Some).map_err(io::Error::other),
            Piece::Oversized { head, .. } => Ok(oversized::reply_in_place_of(&head)),
        })
    })
}

struct Codec(Delimited);

impl Decoder for Codec {
    type Item = Piece;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Piece>> {
        self.0.decode(buffer)
    }
}

impl Encoder<String> for Codec {
    type Error = io::Error;

    fn encode(&mut self, message: String, buffer: &mut BytesMut) -> io::Result<()> {
        if buffer.is_empty() {
            *buffer = Bytes::from(message).into();
        } else {
            buffer.extend_from_slice(message.as_bytes());
        }
        buffer.extend_from_slice(&[0]);
        Ok(())
    }
}
