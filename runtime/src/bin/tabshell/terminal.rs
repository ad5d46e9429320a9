//! Asks the person at the terminal for an approval or a secret.

use std::io::{self, IsTerminal, Write};
use std::mem;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tabshell::{Approver, Consent, Question};

#[derive(Debug)]
struct Terminal;

/// Only when both the question and the answer would use a terminal. An agent's shell may share a person's
/// controlling terminal, but not those streams, and nobody would see a question there.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn approver() -> Option<Arc<dyn Approver>> {
    is_attended().then(|| Arc::new(Terminal) as _)
}

impl Approver for Terminal {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(async move {
            // Dropping this future closes one end, which frees the thread and leaves the terminal to the REPL.
            let (_waiting, withdrawal) = UnixStream::pair().ok()?;
            let question = question.clone();
            tokio::task::spawn_blocking(move || ask(&question, withdrawal.as_fd())).await.ok()?
        })
    }
}

/// Blocks until the person answers, or until there is something to read on `withdrawal`.
pub fn ask(question: &Question, withdrawal: BorrowedFd) -> Option<Consent> {
    let word = |choice: &Consent| match choice {
        Consent::Once if question.step.is_some() => "done".to_owned(),
        _ => choice.to_string(),
    };
    let choices: Vec<_> = question.choices().iter().map(|choice| (word(choice), *choice)).collect();
    let menu: Vec<_> = choices.iter().map(|(word, _)| format!("[{}]{}", &word[..1], &word[1..])).collect();
    // What was typed before the question showed is no answer to it.
    // SAFETY: The call takes no pointers.
    unsafe { libc::tcflush(libc::STDIN_FILENO, libc::TCIFLUSH) };
    loop {
        write!(io::stderr(), "\ntabshell: {question}\n{}: ", menu.join(", ")).ok()?;
        let Some(line) = read_line(withdrawal) else {
            writeln!(io::stderr()).ok()?;
            return None;
        };
        let line = line.trim().to_lowercase();
        let line = if ["y", "yes"].contains(&line.as_str()) { &choices[1].0 } else { &line };
        // An empty line means the first choice, which is no.
        if let Some((_, choice)) = choices.iter().find(|(word, _)| word.starts_with(line)) {
            return Some(*choice);
        }
    }
}

fn read_line(withdrawal: BorrowedFd) -> Option<String> {
    let mut watched =
        [libc::STDIN_FILENO, withdrawal.as_raw_fd()].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    // SAFETY: The pointer and the count are those of a live array.
    while unsafe { libc::poll(watched.as_mut_ptr(), 2, -1) } < 0 {
        (io::Error::last_os_error().kind() == io::ErrorKind::Interrupted).then_some(())?;
    }
    let mut line = String::new();
    (watched[1].revents == 0 && io::stdin().read_line(&mut line).is_ok()).then_some(line)
}

/// Reads a line that the terminal does not show.
pub fn read_unseen(prompt: &str) -> io::Result<String> {
    let mode = Mode::remember()?;
    // Dropping a mode applies it.
    drop(Mode(libc::termios { c_lflag: (mode.0.c_lflag & !libc::ECHO) | libc::ECHONL, ..mode.0 }));
    write!(io::stderr(), "{prompt}")?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    Ok(line)
}

/// Puts the terminal back as it was, even when a signal ends the REPL while its editor has it in raw mode.
pub struct Mode(libc::termios);

impl Mode {
    pub fn remember() -> io::Result<Self> {
        // SAFETY: All zeroes is a valid `termios`, and the pointer is to that live value.
        unsafe {
            let mut mode = mem::zeroed();
            if libc::tcgetattr(libc::STDIN_FILENO, &mut mode) == 0 {
                Ok(Self(mode))
            } else {
                Err(io::Error::last_os_error())
            }
        }
    }
}

impl Drop for Mode {
    fn drop(&mut self) {
        // SAFETY: The pointer is to a live `termios`.
        unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, &self.0) };
    }
}
