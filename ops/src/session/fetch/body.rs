//! A response's body, decoded as it arrives.

use std::io::{self, Write};
use std::time::Duration;

use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use reqwest::{Response, header};
use url::Url;

use super::{failed, text_of};
use crate::error::Result;
use crate::http;

pub const ENCODINGS: &str = "gzip, deflate, br";
/// The most that is held at once. A body that is read as a stream may be any length.
const LARGEST_BODY: usize = 32 << 20;
/// A body that ends this soon, and this small, comes with its head, which frees its connection even if nobody reads it.
const PROMPT: (Duration, usize) = (Duration::from_millis(50), 1 << 20);

pub struct Body {
    pub url: Url,
    response: Response,
    /// The server's `Content-Encoding`, until the first bytes come.
    encoding: Option<String>,
    decoder: Decoder,
    has_ended: bool,
}

enum Decoder {
    Plain(Decoded),
    Gzip(MultiGzDecoder<Decoded>),
    Zlib(ZlibDecoder<Decoded>),
    Deflate(DeflateDecoder<Decoded>),
    Brotli(Box<brotli::DecompressorWriter<Decoded>>),
}

/// What the script has yet to take. It is bounded here, since a few bytes can decode to gigabytes.
#[derive(Default)]
struct Decoded(Vec<u8>);

impl Write for Decoded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST_BODY {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Decoder {
    fn new(encoding: &str, first_bytes: &[u8]) -> Self {
        let decoded = Decoded::default();
        match encoding {
            "gzip" | "x-gzip" => Self::Gzip(MultiGzDecoder::new(decoded)),
            // Some servers leave out zlib's header.
            "deflate" if first_bytes.first().is_some_and(|byte| byte & 0xf == 8) => {
                Self::Zlib(ZlibDecoder::new(decoded))
            }
            "deflate" => Self::Deflate(DeflateDecoder::new(decoded)),
            "br" => Self::Brotli(Box::new(brotli::DecompressorWriter::new(decoded, 0))),
            _ => Self::Plain(decoded),
        }
    }

    fn input(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(decoded) => decoded,
            Self::Gzip(decoder) => decoder,
            Self::Zlib(decoder) => decoder,
            Self::Deflate(decoder) => decoder,
            Self::Brotli(decoder) => decoder,
        }
    }

    fn output(&mut self) -> &mut Vec<u8> {
        match self {
            Self::Plain(decoded) => &mut decoded.0,
            Self::Gzip(decoder) => &mut decoder.get_mut().0,
            Self::Zlib(decoder) => &mut decoder.get_mut().0,
            Self::Deflate(decoder) => &mut decoder.get_mut().0,
            Self::Brotli(decoder) => &mut decoder.get_mut().0,
        }
    }

    /// Fails for a body that was cut short, where its format can tell.
    fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(_) => Ok(()),
            Self::Gzip(decoder) => decoder.try_finish(),
            Self::Zlib(decoder) => decoder.try_finish(),
            Self::Deflate(decoder) => decoder.try_finish(),
            Self::Brotli(decoder) => decoder.close(),
        }
    }
}

impl Body {
    pub fn new(response: Response, url: Url) -> Self {
        let encoding = response.headers().get(header::CONTENT_ENCODING).map(|it| text_of(it).to_ascii_lowercase());
        Self { url, response, encoding, decoder: Decoder::Plain(Decoded::default()), has_ended: false }
    }

    pub async fn whole(&mut self) -> Result<Vec<u8>> {
        self.gather(usize::MAX).await.map(|()| std::mem::take(self.decoder.output()))
    }

    pub async fn whole_if_prompt(&mut self) -> Result<Option<Vec<u8>>> {
        tokio::time::timeout(PROMPT.0, self.gather(PROMPT.1)).await.unwrap_or(Ok(()))?;
        Ok(self.has_ended.then(|| std::mem::take(self.decoder.output())))
    }

    /// `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>> {
        self.gather(1).await?;
        Ok(Some(std::mem::take(self.decoder.output())).filter(|bytes| !bytes.is_empty()))
    }

    /// Decodes until it holds `enough` bytes, or the body ends.
    async fn gather(&mut self, enough: usize) -> Result<()> {
        while !self.has_ended && self.decoder.output().len() < enough {
            let chunk = self.response.chunk().await.map_err(|cause| failed(&self.url, http::failure(cause)))?;
            self.decode(chunk.as_deref()).map_err(|cause| match cause.kind() {
                io::ErrorKind::FileTooLarge => {
                    failed(&self.url, format!("its body is larger than {} MiB", LARGEST_BODY >> 20))
                        .with_hint("Read fetch's response.body as a stream, ask for a Range, or download it in a tab.")
                }
                _ => failed(&self.url, format!("its body cannot be decompressed: {cause}")),
            })?;
        }
        Ok(())
    }

    fn decode(&mut self, chunk: Option<&[u8]>) -> io::Result<()> {
        let Some(chunk) = chunk else {
            self.has_ended = true;
            return self.decoder.finish();
        };
        if let Some(encoding) = self.encoding.take() {
            self.decoder = Decoder::new(&encoding, chunk);
        }
        self.decoder.input().write_all(chunk)?;
        self.decoder.input().flush()
    }
}
