//! The two directions of a local socket. Tokio's own stream always listens for room to write, so its thread is woken
//! each time the peer reads a message, and the peer pays for that.

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncWrite, Interest, Join};
use tokio::net::unix::pipe;

/// Despite its name, it reads a socket as well.
pub type Reader = pipe::Receiver;

/// Listens for room only while there is none.
#[derive(Debug)]
pub struct Writer {
    socket: Arc<UnixStream>,
    while_full: Option<AsyncFd<Arc<UnixStream>>>,
}

/// The reading half. Needs a Tokio runtime.
pub fn reader(socket: UnixStream) -> io::Result<Reader> {
    socket.set_nonblocking(true)?;
    Reader::from_owned_fd_unchecked(socket.into())
}

/// The writing half.
pub fn writer(socket: UnixStream) -> io::Result<Writer> {
    socket.set_nonblocking(true)?;
    Ok(Writer { socket: socket.into(), while_full: None })
}

/// Both halves as one stream.
pub fn both(socket: UnixStream) -> io::Result<Join<Reader, Writer>> {
    Ok(tokio::io::join(reader(socket.try_clone()?)?, writer(socket)?))
}

impl AsyncWrite for Writer {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let Self { socket, while_full } = self.get_mut();
        loop {
            match (&**socket).write(bytes) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                written => {
                    *while_full = None;
                    return Poll::Ready(written);
                }
            }
            let watched = match while_full {
                Some(watched) => watched,
                None => {
                    // SAFETY: The `Arc` keeps the socket's one descriptor open.
                    let registered = unsafe { AsyncFd::register_with_interest(socket.clone(), Interest::WRITABLE) };
                    while_full.insert(registered?)
                }
            };
            ready!(watched.poll_write_ready(context))?.clear_ready();
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.socket.shutdown(Shutdown::Write))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn more_than_the_socket_holds_passes_each_way_at_once() {
        let (one, other) = UnixStream::pair().unwrap();
        let sent: Vec<u8> = (0..3_000_000_u32).map(|index| (index % 251) as u8).collect();
        let exchange = async |socket| {
            let ((mut reader, mut writer), mut received) = (both(socket).unwrap().into_inner(), Vec::new());
            let write = async { writer.write_all(&sent).await.and(writer.shutdown().await) };
            tokio::try_join!(write, reader.read_to_end(&mut received)).unwrap();
            assert!(received == sent);
        };
        tokio::join!(exchange(one), exchange(other));
    }

    #[tokio::test]
    async fn a_write_that_waits_fails_when_the_peer_goes() {
        let (one, other) = UnixStream::pair().unwrap();
        let (mut writer, sent) = (writer(one).unwrap(), vec![0; 3_000_000]);
        let (written, ()) = tokio::join!(biased; writer.write_all(&sent), async { drop(other) });
        assert!(written.is_err());
    }
}
