//! Text as people save it: in UTF-8, or in UTF-16 with its mark, as Windows tools write it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most bytes of a cell, a script, a manifest or a file of rules.
pub const LARGEST_SOURCE: usize = 16 << 20;

/// The text of a file that a person wrote.
pub fn read(path: &Path) -> io::Result<String> {
    read_from(File::open(path)?, LARGEST_SOURCE)
}

/// Stops reading past `limit` bytes, so an endless input is refused too.
pub fn read_from(input: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    if input.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        return Err(io::Error::other(format!("it is past the limit of {} MiB", limit >> 20)));
    }
    decode(&bytes)
}

/// The text without its mark.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, ..) => {
            let line =
                1 + text.chars().take_while(|it| *it != char::REPLACEMENT_CHARACTER).filter(|it| *it == '\n').count();
            Err(io::Error::other(format!(
                "it is not text in UTF-8; save it as that (line {line} is in another encoding)"
            )))
        }
    }
}
