//! The files of a HAR: its JSON and the bodies that it names, in a folder or a zip file.

use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::codes;
use crate::error::Result;
use crate::journal::wording::is_secret_header;
use crate::json::{self, Bytes};
use crate::policy::Files;

/// A few bytes can unpack to gigabytes.
const LARGEST_CONTENT: u64 = 128 << 20;

/// Each file's name and content.
pub fn read_zip(files: &Files, path: &Path) -> Result<Vec<(String, Bytes)>> {
    unpack(files.read(path)?).map_err(|cause| codes::FILE.error(format!("cannot unpack {path:?}: {cause}")))
}

/// Leaves out cookies, and the headers that hold credentials. A replay needs neither.
pub fn without_credentials(text: &str) -> Result<String> {
    let mut har: Value = json::read(text)?;
    for entry in har.pointer_mut("/log/entries").and_then(Value::as_array_mut).into_iter().flatten() {
        for list in ["/request/cookies", "/response/cookies", "/request/headers", "/response/headers"] {
            if let Some(items) = entry.pointer_mut(list).and_then(Value::as_array_mut) {
                items.retain(|item| list.ends_with("headers") && !item["name"].as_str().is_some_and(is_secret_header));
            }
        }
    }
    Ok(format!("{har:#}"))
}

pub fn write(files: &Files, path: &Path, text: &str, bodies: Vec<(String, Bytes)>) -> Result<PathBuf> {
    let decode = |(name, body): (String, Bytes)| Some((name, BASE64_STANDARD.decode(body.base64).ok()?));
    let bodies: Option<Vec<_>> = bodies.into_iter().map(decode).collect();
    let bodies = bodies.ok_or_else(|| codes::BAD_ARGUMENT.error("a body is not base64"))?;
    if path.extension().is_some_and(|extension| extension == "zip") {
        let zip = pack(text, &bodies).map_err(|cause| codes::FILE.error(format!("cannot pack {path:?}: {cause}")))?;
        return files.write(path, &zip);
    }
    for (name, body) in bodies {
        files.write(&path.with_file_name(name), &body)?;
    }
    files.write(path, text.as_bytes())
}

fn unpack(zip: Vec<u8>) -> io::Result<Vec<(String, Bytes)>> {
    let (mut archive, mut room) = (ZipArchive::new(Cursor::new(zip))?, LARGEST_CONTENT);
    let count = archive.len();
    let read = |index| {
        let (file, mut content) = (archive.by_index(index)?, Vec::new());
        let name = file.name().to_owned();
        let size = file.take(room + 1).read_to_end(&mut content)?;
        let too_large = || io::Error::other(format!("it holds more than {} MiB", LARGEST_CONTENT >> 20));
        room = room.checked_sub(size as u64).ok_or_else(too_large)?;
        Ok((name, Bytes::new(content)))
    };
    (0..count).map(read).collect()
}

fn pack(text: &str, bodies: &[(String, Vec<u8>)]) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let bodies = bodies.iter().map(|(name, body)| (name.as_str(), body.as_slice()));
    for (name, content) in [("har.har", text.as_bytes())].into_iter().chain(bodies) {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}
