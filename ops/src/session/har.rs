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
use crate::policy::{Files, Permission, Policy};

/// A few bytes can unpack to gigabytes.
const LARGEST_CONTENT: u64 = 128 << 20;

/// Each file's name and content.
pub fn read_zip(files: &Files, path: &Path) -> Result<Vec<(String, Bytes)>> {
    unpack(files.read(path)?).map_err(|cause| codes::FILE.error(format!("cannot unpack {path:?}: {cause}")))
}

/// Leaves out where a redirect to a refused site leads and, unless it `keeps_credentials`, cookies and such headers.
pub fn screened(text: &str, policy: &Policy, keeps_credentials: bool) -> Result<String> {
    let is_refused = |value: &Value| {
        let url = value.as_str().and_then(|it| url::Url::parse(it).ok()).filter(url::Url::is_special);
        url.is_some_and(|url| policy.check(Permission::Access, Some(&url)).is_err())
    };
    let mut har: Value = json::read(text)?;
    for entry in har.pointer_mut("/log/entries").and_then(Value::as_array_mut).into_iter().flatten() {
        let redirect = entry.pointer_mut("/response/redirectURL").filter(|url| is_refused(url));
        let hides_location = redirect.map(|url| *url = "".into()).is_some();
        for list in ["/request/cookies", "/response/cookies", "/request/headers", "/response/headers"] {
            let is_kept = |item: &Value| {
                let name = item["name"].as_str().unwrap_or_default();
                let is_credential = list.ends_with("cookies") || is_secret_header(name);
                let is_withheld =
                    is_refused(&item["value"]) || (hides_location && name.eq_ignore_ascii_case("location"));
                (keeps_credentials || !is_credential) && !is_withheld
            };
            if let Some(items) = entry.pointer_mut(list).and_then(Value::as_array_mut) {
                items.retain(is_kept);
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
