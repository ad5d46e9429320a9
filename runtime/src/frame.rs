//! Messages on a local stream: two lengths, a JSON header, and a body that passes through untouched.

use std::io::{self, Read};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

/// The most bytes that a header and its body may have together.
pub const LIMIT: usize = 256 << 20;
const PREFIX: usize = 8;
/// A frame of this size takes the buffer's memory with it, which would otherwise stay for good.
const LARGE: usize = 1 << 20;

/// One message.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame<Header> {
    /// What the message is.
    pub header: Header,
    /// Its payload, which may be empty.
    pub body: Vec<u8>,
}

/// The bytes of one message.
pub fn encode(header: &impl Serialize, body: &[u8]) -> io::Result<Vec<u8>> {
    let header = serde_json::to_vec(header)?;
    check_size(header.len(), body.len())?;
    let (header_size, body_size) = (header.len() as u32, body.len() as u32);
    Ok([&header_size.to_le_bytes()[..], &body_size.to_le_bytes(), &header, body].concat())
}

/// Waits for one whole message.
pub fn read<Header: DeserializeOwned>(stream: &mut impl Read) -> io::Result<Frame<Header>> {
    let mut prefix = [0; PREFIX];
    stream.read_exact(&mut prefix)?;
    let (header_size, body_size) = sizes(&prefix)?;
    let (mut header, mut body) = (vec![0; header_size], vec![0; body_size]);
    stream.read_exact(&mut header)?;
    stream.read_exact(&mut body)?;
    Ok(Frame { header: serde_json::from_slice(&header)?, body })
}

/// Reads messages from an asynchronous stream, through `FramedRead`.
#[derive(Debug)]
pub struct FrameDecoder<Header>(PhantomData<Header>);

impl<Header> Default for FrameDecoder<Header> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Header: DeserializeOwned> Decoder for FrameDecoder<Header> {
    type Item = Frame<Header>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        let Some(prefix) = buffer.first_chunk() else { return Ok(None) };
        let (header_size, body_size) = sizes(prefix)?;
        let size = PREFIX + header_size + body_size;
        if buffer.len() < size {
            buffer.reserve(size - buffer.len());
            return Ok(None);
        }
        let frame = buffer.split_to(size);
        if size > LARGE {
            *buffer = BytesMut::from(&buffer[..]);
            buffer.reserve(LARGE / 16);
        }
        read(&mut &frame[..]).map(Some)
    }
}

fn sizes(prefix: &[u8; PREFIX]) -> io::Result<(usize, usize)> {
    let mut prefix = &prefix[..];
    let (header_size, body_size) = (prefix.get_u32_le() as usize, prefix.get_u32_le() as usize);
    check_size(header_size, body_size)?;
    Ok((header_size, body_size))
}

pub(crate) fn check_size(header_size: usize, body_size: usize) -> io::Result<()> {
    match header_size.saturating_add(body_size) {
        ..=LIMIT => Ok(()),
        size => Err(io::Error::other(format!("a message of {size} bytes is past the limit of {} MiB", LIMIT >> 20))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_survive_any_chunking() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..tabshell_ops::fuzz_rounds(200) {
            let frames: Vec<Frame<String>> = (0..random.usize(1..6))
                .map(|_| Frame {
                    header: (0..random.usize(..20)).map(|_| random.char(..)).collect(),
                    body: (0..random.usize(..300)).map(|_| random.u8(..)).collect(),
                })
                .collect();
            let bytes: Vec<u8> = frames.iter().flat_map(|frame| encode(&frame.header, &frame.body).unwrap()).collect();
            let (mut buffer, mut decoded) = (BytesMut::new(), Vec::new());
            for chunk in bytes.chunks(random.usize(1..80)) {
                buffer.extend_from_slice(chunk);
                while let Some(frame) = FrameDecoder::default().decode(&mut buffer).unwrap() {
                    decoded.push(frame);
                }
            }
            assert_eq!(decoded, frames);
            assert!(buffer.is_empty());
        }
    }

    #[test]
    fn a_damaged_stream_gives_only_the_frames_before_the_damage_unchanged() {
        let mut random = fastrand::Rng::with_seed(2);
        let frame = encode(&["header"], b"body").unwrap();
        for _ in 0..tabshell_ops::fuzz_rounds(2000) {
            let mut bytes = frame.repeat(4);
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..16) << random.u8(..5);
            let mut buffer = BytesMut::from(&bytes[..]);
            let frames = std::iter::from_fn(|| FrameDecoder::<[String; 1]>::default().decode(&mut buffer).ok()?);
            let frames: Vec<_> = frames.collect();
            assert!(frames.len() >= at / frame.len() && frames.len() <= 4, "{bytes:?}");
            assert!(frames[..at / frame.len()].iter().all(|frame| frame.header == ["header"] && frame.body == b"body"));
        }
    }

    #[test]
    fn an_oversized_frame_is_refused_from_its_prefix() {
        let error = FrameDecoder::<String>::default().decode(&mut BytesMut::from(&[0xff; PREFIX][..])).unwrap_err();
        assert!(error.to_string().contains("past the limit"));
    }
}
