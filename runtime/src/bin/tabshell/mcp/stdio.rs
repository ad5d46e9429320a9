//! Standard input and output, polled on the event loop where they can be.
//!
//! Tokio's own go through a pool of blocking threads, which adds two hops to every message.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;

use tabshell::input::halves;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

enum Stream {
    Pipe(OwnedFd),
    /// What Node.js gives a child in place of a pipe.
    Socket(UnixStream),
    Other,
}

pub fn open() -> io::Result<(Input, Output)> {
    let input: Input = match classify(io::stdin())? {
        Stream::Pipe(pipe) => Box::new(pipe::Receiver::from_owned_fd(pipe)?),
        Stream::Socket(socket) => Box::new(halves::reader(socket)?),
        Stream::Other => Box::new(tokio::io::stdin()),
    };
    let output: Output = match classify(io::stdout())? {
        Stream::Pipe(pipe) => Box::new(pipe::Sender::from_owned_fd(pipe)?),
        Stream::Socket(socket) => Box::new(halves::writer(socket)?),
        Stream::Other => Box::new(tokio::io::stdout()),
    };
    Ok((input, output))
}

fn classify(stream: impl AsFd) -> io::Result<Stream> {
    let file = File::from(stream.as_fd().try_clone_to_owned()?);
    let kind = file.metadata()?.file_type();
    if kind.is_socket() {
        return Ok(Stream::Socket(OwnedFd::from(file).into()));
    }
    Ok(if kind.is_fifo() { Stream::Pipe(file.into()) } else { Stream::Other })
}
