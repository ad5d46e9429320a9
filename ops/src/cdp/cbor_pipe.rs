//! The transport of `--remote-debugging-pipe=cbor`. The browser converts to and from JSON several times as slowly as
//! we do, on the thread that all its tabs wait for.

use std::io::{self, ErrorKind, Write};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::bytes::{Buf, Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder, Framed};

use super::oversized::{self, LARGEST_INCOMING};
use super::{Transport, cbor};

const READ_BUFFER: usize = 64 << 10;
/// How much is read of an oversized message, which begins with its id.
const HEAD_SIZE: usize = 64;
/// A message of this size takes the buffer's memory with it, which would otherwise stay for good.
const LARGE: usize = 1 << 20;

pub fn transport(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> impl Transport {
    Framed::with_capacity(stream, Codec { limit: LARGEST_INCOMING, to_skip: 0 }, READ_BUFFER)
}

struct Codec {
    /// For a message in either encoding.
    limit: usize,
    /// What has yet to arrive of an oversized message.
    to_skip: usize,
}

impl Codec {
    fn skip(&mut self, buffer: &mut BytesMut) {
        let size = self.to_skip.min(buffer.len());
        self.to_skip -= size;
        buffer.advance(size);
        if size > LARGE {
            *buffer = BytesMut::from(&buffer[..]);
            buffer.reserve(READ_BUFFER);
        }
    }
}

impl Decoder for Codec {
    type Item = String;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<String>> {
        self.skip(buffer);
        while let Some(size) = cbor::message_size(buffer)? {
            let wanted = if size > self.limit { HEAD_SIZE } else { size };
            let Some(message) = buffer.get(..wanted) else {
                buffer.reserve(wanted - buffer.len());
                break;
            };
            let mut json = Bounded { bytes: Vec::with_capacity(wanted + wanted / 4), limit: self.limit };
            let converted = cbor::to_json(message, &mut json);
            self.to_skip = size;
            self.skip(buffer);
            match converted {
                Ok(()) => return String::from_utf8(json.bytes).map(Some).map_err(io::Error::other),
                Err(cause) if size <= self.limit && cause.kind() != ErrorKind::FileTooLarge => return Err(cause),
                Err(_) if let Some(reply) = oversized::reply_in_place_of(&json.bytes) => return Ok(Some(reply)),
                Err(_) => {}
            }
        }
        Ok(None)
    }
}

impl Encoder<String> for Codec {
    type Error = io::Error;

    fn encode(&mut self, message: String, buffer: &mut BytesMut) -> io::Result<()> {
        let message = cbor::from_json(&message).ok_or(ErrorKind::InvalidInput)?;
        if buffer.is_empty() {
            *buffer = Bytes::from(message).into();
        } else {
            buffer.extend_from_slice(&message);
        }
        Ok(())
    }
}

/// Escapes can make a text six times as long.
struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_chunking_gives_each_message_and_an_oversized_one_costs_only_itself() {
        const LIMIT: usize = 600;
        let reply = |id: u8, text: String| json!({ "id": id, "result": text }).to_string();
        let refusal = |id: u8| oversized::reply_in_place_of(reply(id, String::new()).as_bytes()).unwrap();
        let event = json!({ "method": "a", "params": "a".repeat(LIMIT) }).to_string();
        let (small, last) = (reply(1, "é".repeat(LIMIT / 3)), reply(4, String::new()));
        let sent = [&small, &reply(2, "a".repeat(5 * LIMIT)), &event, &reply(3, "\0".repeat(LIMIT / 2)), &last];
        let bytes = sent.map(|message| cbor::from_json(message).unwrap()).concat();
        for size in (1..80).chain([LIMIT, bytes.len()]) {
            let (mut codec, mut buffer, mut found) = (Codec { limit: LIMIT, to_skip: 0 }, BytesMut::new(), Vec::new());
            for chunk in bytes.chunks(size) {
                buffer.extend_from_slice(chunk);
                found.extend(std::iter::from_fn(|| codec.decode(&mut buffer).unwrap()));
                assert!(buffer.len() <= LIMIT);
            }
            assert_eq!(found, [small.clone(), refusal(2), refusal(3), last.clone()]);
        }
    }
}
