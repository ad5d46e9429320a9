//! Messages that each end in one byte. One that is too long costs only itself, and is never held whole.

use std::io::{self, BufRead};

use tokio_util::bytes::{Buf, Bytes, BytesMut};
use tokio_util::codec::Decoder;

/// How much is kept of each end of an oversized message, which is where its id is.
const END_LENGTH: usize = 256;
/// A message of this size takes the buffer's memory with it, which would otherwise stay for good.
const LARGE: usize = 1 << 20;

/// Reads such messages, through `FramedRead`.
#[derive(Debug)]
pub struct Delimited {
    delimiter: u8,
    limit: usize,
    searched: usize,
    /// Of the message that is being skipped.
    head: Option<Bytes>,
}

/// One message, without its delimiter.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece {
    /// It is within the limit.
    Whole(Bytes),
    /// Only its ends were kept.
    Oversized {
        /// Its first bytes.
        head: Bytes,
        /// Its last bytes.
        tail: Bytes,
    },
}

impl Delimited {
    /// For messages of at most `limit` bytes.
    pub fn new(delimiter: u8, limit: usize) -> Self {
        Self { delimiter, limit: limit.max(END_LENGTH), searched: 0, head: None }
    }

    fn take(&mut self, buffer: &mut BytesMut, length: usize) -> Piece {
        self.searched = 0;
        let message = buffer.split_to(length).freeze();
        let head = self.head.take().or_else(|| (length > self.limit).then(|| message.slice(..END_LENGTH)));
        match head {
            Some(head) => Piece::Oversized { head, tail: message.slice(length - END_LENGTH..) },
            None => Piece::Whole(message),
        }
    }
}

impl Decoder for Delimited {
    type Item = Piece;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Piece>> {
        let skipped = (&buffer[self.searched..]).skip_until(self.delimiter)?;
        let end = self.searched + skipped;
        if skipped > 0 && buffer[end - 1] == self.delimiter {
            let piece = self.take(buffer, end - 1);
            buffer.advance(1);
            if end > LARGE {
                let mut fresh = BytesMut::with_capacity(LARGE / 16);
                fresh.extend_from_slice(buffer);
                *buffer = fresh;
            }
            return Ok(Some(piece));
        }
        if end > self.limit {
            self.head.get_or_insert_with(|| Bytes::copy_from_slice(&buffer[..END_LENGTH]));
            *buffer = BytesMut::from(&buffer[end - END_LENGTH..]);
        }
        self.searched = buffer.len();
        Ok(None)
    }

    /// The last message needs no delimiter.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Piece>> {
        Ok(self.decode(buffer)?.or_else(|| (!buffer.is_empty()).then(|| self.take(buffer, buffer.len()))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_chunking_gives_each_message_or_its_ends_in_bounded_memory() {
        const LIMIT: usize = 600;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..crate::fuzz_rounds(300) {
            let mut message = || {
                let lengths = [0, 1, LIMIT, LIMIT + 1, random.usize(..5 * LIMIT)];
                (0..random.choice(lengths).unwrap()).map(|_| random.u8(1..)).collect::<Bytes>()
            };
            let messages = [message(), message(), message(), message()];
            let mut bytes = messages.join(&0);
            bytes.extend((messages[3].is_empty() || random.bool()).then_some(0));
            let (mut decoder, mut buffer, mut found) = (Delimited::new(0, LIMIT), BytesMut::new(), Vec::new());
            for chunk in bytes.chunks(1 << random.usize(..13)) {
                buffer.extend_from_slice(chunk);
                found.extend(std::iter::from_fn(|| decoder.decode(&mut buffer).unwrap()));
                assert!(buffer.len() <= LIMIT);
            }
            found.extend(std::iter::from_fn(|| decoder.decode_eof(&mut buffer).unwrap()));
            let expected = messages.map(|message| match message.len() {
                ..=LIMIT => Piece::Whole(message),
                size => {
                    Piece::Oversized { head: message.slice(..END_LENGTH), tail: message.slice(size - END_LENGTH..) }
                }
            });
            assert_eq!(found, expected);
        }
    }
}
