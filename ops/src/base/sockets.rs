//! Local sockets, which only their owner's processes may use.

use std::io;
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::net::{UnixListener, UnixStream};

use crate::platform;

/// How long to wait after a failure to accept, which usually means that no descriptor is free.
const BEFORE_RETRY: Duration = Duration::from_millis(100);

/// Gives `use_address` a path to the socket at `file`.
pub fn at_socket<T>(file: &Path, use_address: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let (address, _folder) = address_of(file)?;
    use_address(address)
}

/// `None` when nobody listens there.
pub(crate) async fn connect_own(file: &Path) -> io::Result<Option<UnixStream>> {
    let (address, _folder) = address_of(file)?;
    match UnixStream::connect(address).await {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => Ok(None),
        Ok(stream) if !is_own(&stream) => Err(io::Error::other("it is another user's")),
        connected => connected.map(Some),
    }
}

/// The next connection from a process of this user's.
pub(crate) async fn accept_own(listener: &UnixListener) -> UnixStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) if is_own(&stream) => return stream,
            Ok(_) => {}
            Err(_) => tokio::time::sleep(BEFORE_RETRY).await,
        }
    }
}

/// Fails in a sandbox that lets a process make local sockets but not send on them, as Codex's does on Linux.
pub fn check_sandbox() -> crate::error::Result<()> {
    let sent = std::os::unix::net::UnixStream::pair().and_then(|(mut one, _other)| io::Write::write(&mut one, b"?"));
    match sent {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            Err(crate::codes::SANDBOXED.error(format!("a sandbox forbids this process to use local sockets: {cause}")))
        }
        _ => Ok(()),
    }
}

/// An address holds about a hundred bytes, so a longer path is reached by a short one to its folder.
fn address_of(file: &Path) -> io::Result<(PathBuf, Option<impl Send + use<>>)> {
    match file.parent().zip(file.file_name()).filter(|_| SocketAddr::from_pathname(file).is_err()) {
        Some((folder, name)) => platform::short_path(folder).map(|(short, held)| (short.join(name), Some(held))),
        None => Ok((file.to_owned(), None)),
    }
}

/// Whether the process at the other end is this user's.
fn is_own(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| peer.uid() == platform::user())
}
