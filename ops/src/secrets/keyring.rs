//! Secrets in the system's keyring. They are kept in base64, which passes through any tool unchanged.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::platform::keyring;

const SERVICE: &str = "tabshell";

/// Whether the keyring now gives the value back.
pub fn store(name: &str, value: &str) -> bool {
    keyring::store(SERVICE, name, BASE64_STANDARD.encode(value).as_bytes()) && read(name).as_deref() == Some(value)
}

pub fn read(name: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(keyring::read(SERVICE, name)?.trim_ascii()).ok()?).ok()
}

pub fn remove(name: &str) -> bool {
    keyring::remove(SERVICE, name)
}
