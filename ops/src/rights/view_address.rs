//! How every session knows the live view's address, to keep scripts from it, and whether a view is open.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use url::Url;

/// Every token starts so. A session can therefore redact one without ever having been told it.
pub const TOKEN_START: &str = "tabshell-view-";
/// How many hexadecimal digits follow a token's start.
const KEY_LENGTH: usize = 32;
/// The file on which each open page holds a shared lock.
const ATTENDED: &str = "attended";

/// The ports on which live views are served. Each is a file that its server keeps locked.
#[derive(Debug, Clone)]
pub struct ViewPorts(PathBuf);

/// Keeps a port denied to every session, until it is dropped or its process dies.
#[derive(Debug)]
pub struct DeniedPort {
    path: PathBuf,
    _lock: File,
}

impl ViewPorts {
    /// Those that are noted in the private folder of sockets.
    pub fn new(sockets: &Path) -> Self {
        Self(sockets.join("views"))
    }

    /// For a port that the caller has bound.
    pub fn deny(&self, port: u16) -> io::Result<DeniedPort> {
        fs::create_dir_all(&self.0)?;
        let path = self.0.join(port.to_string());
        let lock = File::create(&path)?;
        lock.lock()?;
        Ok(DeniedPort { path, _lock: lock })
    }

    /// Tells every session that a person has a view open, for as long as the file is kept.
    pub fn attend(&self) -> io::Result<File> {
        fs::create_dir_all(&self.0)?;
        let lock = File::create(self.0.join(ATTENDED))?;
        lock.lock_shared().map(|()| lock)
    }

    /// Whether any view is open. It may not have found a new session yet.
    pub(crate) fn is_attended(&self) -> bool {
        let file = File::open(self.0.join(ATTENDED));
        file.is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn contains(&self, port: u16) -> bool {
        let file = File::open(self.0.join(port.to_string()));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn all(&self) -> Vec<u16> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let ports = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ports.filter(|port| self.contains(*port)).collect()
    }

    /// The host does not matter, since any name can be made to lead to this machine.
    pub(crate) fn is_view(&self, url: &Url) -> bool {
        has_token(url) || url.port().is_some_and(|port| self.contains(port))
    }
}

impl Drop for DeniedPort {
    fn drop(&mut self) {
        // A file that stays behind is not locked, and denies nothing.
        let _ = fs::remove_file(&self.path);
    }
}

/// True also of a view that keeps its files in another `TABSHELL_HOME`.
fn has_token(url: &Url) -> bool {
    url.path().strip_prefix('/').and_then(|path| path.strip_prefix(TOKEN_START)).is_some_and(starts_with_key)
}

pub fn without_view_tokens(text: String) -> String {
    if !text.contains(TOKEN_START) {
        return text;
    }
    let mut parts = text.split(TOKEN_START);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        let (mask, rest) = if starts_with_key(part) { ("***", &part[KEY_LENGTH..]) } else { ("", part) };
        done + TOKEN_START + mask + rest
    })
}

fn starts_with_key(text: &str) -> bool {
    text.as_bytes().get(..KEY_LENGTH).is_some_and(|key| key.iter().all(u8::is_ascii_hexdigit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_redacted_from_any_text_and_nothing_else_is() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let (mut text, mut expected) = (String::new(), String::new());
            for _ in 0..random.usize(..8) {
                let token = format!("{TOKEN_START}{:032x}", random.u128(..));
                let other = *random.choice(&["/", "語", "tabshell-view-er", "tabshell-view-12é", "\""]).unwrap();
                let (piece, shown) = if random.bool() { (&*token, "tabshell-view-***") } else { (other, other) };
                (text, expected) = (text + piece, expected + shown);
            }
            assert_eq!(without_view_tokens(text), expected);
        }
    }

    #[test]
    fn a_port_is_denied_only_while_its_server_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let ports = ViewPorts::new(folder.path());
        let denied = ports.deny(4000).unwrap();
        fs::write(folder.path().join("views/4001"), "").unwrap();
        assert_eq!(ports.all(), [4000]);
        for host in ["127.0.0.2", "0.0.0.0", "[::1]", "[::]", "any.test"] {
            assert!(ports.is_view(&format!("http://{host}:04000/").parse().unwrap()), "{host}");
        }
        drop(denied);
        assert!(!ports.contains(4000));
    }
}
