//! The text of a PDF. Any site can send one, so it is parsed in a confined process of its own.

mod glyphs;
mod lines;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

/// The argument with which a program runs [`serve_pdf_text`].
pub const PDF_SUBCOMMAND: &str = "pdf-text";
/// The pages that are not reached within these limits are left unread.
const READING_TIME: Duration = Duration::from_secs(10);
const LONGEST_TEXT: usize = 16 << 20;
const MOST_PAGES: usize = 20_000;
/// For a reader that is caught in one page.
const READER_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, Serialize, Deserialize)]
pub enum Page {
    Paragraphs(Vec<String>),
    Damaged,
    Unread,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Unreadable {
    Locked,
    Damaged,
    TooComplex,
    NoReader,
}

pub type Text = Result<Vec<Page>, Unreadable>;

/// Has `executable` read the file. Dropping the future ends that process.
pub async fn text_of(file: &[u8], executable: Option<&Path>) -> Text {
    let mut command = Command::new(executable.ok_or(Unreadable::NoReader)?);
    command.arg0(crate::base::PROGRAM).arg(PDF_SUBCOMMAND).env_clear().kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut reader = command.spawn().map_err(|_| Unreadable::NoReader)?;
    let (mut input, output) = reader.stdin.take().zip(reader.stdout.take()).ok_or(Unreadable::NoReader)?;
    let exchange = async move {
        input.write_all(file).await.ok()?;
        drop(input);
        let mut answer = Vec::new();
        output.take(4 * LONGEST_TEXT as u64).read_to_end(&mut answer).await.ok()?;
        serde_json::from_slice(&answer).ok()
    };
    timeout(READER_TIMEOUT, exchange).await.ok().flatten().unwrap_or(Err(Unreadable::TooComplex))
}

/// Reads a PDF from the standard input, and writes its text to the standard output.
pub fn serve_pdf_text() -> io::Result<()> {
    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    let mut output = io::stdout().lock();
    output.write_all(&serde_json::to_vec(&parse(file))?)?;
    output.flush()
}

fn parse(file: Vec<u8>) -> Text {
    let pdf = Pdf::new(file).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => Unreadable::Locked,
        LoadPdfError::Invalid => Unreadable::Damaged,
    })?;
    if pdf.pages().len() > MOST_PAGES {
        return Err(Unreadable::TooComplex);
    }
    let (start, cache, mut length) = (Instant::now(), InterpreterCache::new(), 0);
    let mut pages = Vec::new();
    for page in pdf.pages().iter() {
        if start.elapsed() > READING_TIME || length > LONGEST_TEXT {
            pages.push(Page::Unread);
            continue;
        }
        let paragraphs = catch_unwind(AssertUnwindSafe(|| lines::paragraphs_of(&glyphs::of_page(page, &cache))));
        length += paragraphs.iter().flatten().map(String::len).sum::<usize>();
        pages.push(paragraphs.map_or(Page::Damaged, Page::Paragraphs));
    }
    Ok(pages)
}
