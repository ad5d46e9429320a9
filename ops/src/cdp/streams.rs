//! Files that the browser gives piece by piece.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::{CdpSession, io};
use crate::codes;
use crate::error::Result;

/// The most that is read of any one file.
pub const LARGEST_FILE: usize = 128 << 20;
const PIECE_SIZE: i64 = 4 << 20;

/// A piece of a file, as the protocol gives one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Piece {
    #[serde(alias = "content")]
    pub data: String,
    #[serde(default)]
    pub base64_encoded: bool,
    #[serde(default)]
    pub eof: bool,
}

impl Piece {
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        if !self.base64_encoded {
            return Ok(self.data.into_bytes());
        }
        BASE64_STANDARD.decode(self.data).map_err(|cause| codes::GARBLED.error(cause.to_string()))
    }
}

impl CdpSession {
    /// `None` if it is larger than [`LARGEST_FILE`].
    pub async fn read_stream(&self, stream: String) -> Result<Option<Vec<u8>>> {
        let (mut bytes, mut has_ended) = (Vec::new(), false);
        while !has_ended && bytes.len() <= LARGEST_FILE {
            let read = io::ReadParams { size: Some(PIECE_SIZE), ..io::ReadParams::new(stream.clone()) };
            let piece: Piece = self.send(read).read().await?;
            has_ended = piece.eof;
            bytes.extend(piece.into_bytes()?);
        }
        self.post(io::CloseParams::new(stream));
        Ok(has_ended.then_some(bytes))
    }
}
