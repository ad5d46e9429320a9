//! The codecs behind `node:zlib`.

use std::cell::RefCell;
use std::ffi::CStr;

use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderStateStruct};
use brotli::writer::StandardAlloc;
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};
use deno_core::{GarbageCollected, v8};
use serde::Deserialize;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

/// What zlib adds to the window's bits to mean gzip, and to mean gzip or zlib as the header says.
const GZIP: u8 = 16;
const EITHER: u8 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Container {
    Raw,
    Zlib,
    Gzip,
    Either,
    Brotli,
}

/// Named as zlib's options are in Node.js.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    container: Container,
    compresses: bool,
    level: i32,
    window_bits: u8,
    mem_level: i32,
    strategy: i32,
}

pub struct Codec(RefCell<Option<Engine>>);

enum Engine {
    Deflate(Deflate),
    /// With the dictionary that a header may ask for.
    Inflate(Inflate, Vec<u8>),
    Encode(Box<BrotliEncoderStateStruct<StandardAlloc>>),
    Decode(Box<BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>>),
}

pub struct Step {
    pub read: usize,
    pub written: usize,
    pub has_ended: bool,
}

// SAFETY: It holds no value of V8's, so there is nothing to trace.
unsafe impl GarbageCollected for Codec {
    fn trace(&self, _: &mut v8::cppgc::Visitor) {}

    fn get_name(&self) -> &'static CStr {
        c"Codec"
    }
}

impl Codec {
    /// With a setting out of range it is closed from the start, since zlib-rs would panic.
    pub fn new(settings: &Settings, dictionary: &[u8]) -> Self {
        Self(RefCell::new(Engine::new(settings, dictionary)))
    }

    pub fn close(&self) {
        self.0.take();
    }

    /// Goes on until the input is used up or the output is full. `flush` is one of zlib's constants.
    pub fn run(&self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Step, &'static str> {
        let flush = DeflateFlush::try_from(flush).map_err(|_| "invalid flush mode")?;
        match self.0.borrow_mut().as_mut().ok_or("zlib binding closed")? {
            Engine::Deflate(deflate) => {
                let before = (deflate.total_in(), deflate.total_out());
                let status = deflate.compress(input, output, flush).map_err(|cause| cause.as_str())?;
                Ok(Step::between(before, (deflate.total_in(), deflate.total_out()), status))
            }
            Engine::Inflate(inflate, dictionary) => {
                let before = (inflate.total_in(), inflate.total_out());
                let status = match inflate.decompress(input, output, InflateFlush::NoFlush) {
                    Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => return Err("Missing dictionary"),
                    Err(InflateError::NeedDict { .. }) => {
                        inflate.set_dictionary(dictionary).map(|_| Status::Ok).map_err(|_| "Bad dictionary")?
                    }
                    done => done.map_err(|cause| inflate.error_message().unwrap_or(cause.as_str()))?,
                };
                Ok(Step::between(before, (inflate.total_in(), inflate.total_out()), status))
            }
            Engine::Encode(encoder) => {
                let operation = match flush {
                    DeflateFlush::NoFlush => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
                    DeflateFlush::Finish => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
                    _ => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
                };
                let (mut left, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
                let is_done = encoder.compress_stream(
                    operation,
                    &mut left,
                    input,
                    &mut read,
                    &mut room,
                    output,
                    &mut written,
                    &mut None,
                    &mut |_, _, _, _| (),
                );
                is_done.then(|| Step { read, written, has_ended: encoder.is_finished() }).ok_or("Compression failed")
            }
            Engine::Decode(decoder) => {
                let (mut left, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
                match BrotliDecompressStream(
                    &mut left,
                    &mut read,
                    input,
                    &mut room,
                    &mut written,
                    output,
                    &mut 0,
                    decoder,
                ) {
                    BrotliResult::ResultFailure => Err("Decompression failed"),
                    result => Ok(Step { read, written, has_ended: matches!(result, BrotliResult::ResultSuccess) }),
                }
            }
        }
    }
}

impl Engine {
    fn new(settings: &Settings, dictionary: &[u8]) -> Option<Self> {
        let &Settings { container, compresses, level, window_bits, mem_level, strategy } = settings;
        if container == Container::Brotli {
            if !compresses {
                let allocator = StandardAlloc::default();
                return Some(Self::Decode(Box::new(BrotliState::new_strict(allocator, allocator, allocator))));
            }
            let mut encoder = BrotliEncoderStateStruct::new(StandardAlloc::default());
            (encoder.params.quality, encoder.params.lgwin) = (level.clamp(0, 11), window_bits.clamp(10, 24).into());
            return Some(Self::Encode(Box::new(encoder)));
        }
        if !(-1..=9).contains(&level) || !(9..=15).contains(&window_bits) || !(1..=9).contains(&mem_level) {
            return None;
        }
        let window_bits = match container {
            Container::Gzip => window_bits + GZIP,
            Container::Either if compresses => return None,
            Container::Either => window_bits + EITHER,
            _ => window_bits,
        };
        let is_raw = container == Container::Raw;
        if !compresses {
            let mut inflate = Inflate::new(!is_raw, window_bits);
            if is_raw && !dictionary.is_empty() {
                inflate.set_dictionary(dictionary).ok()?;
            }
            return Some(Self::Inflate(inflate, dictionary.to_vec()));
        }
        let window_bits = if is_raw { -i32::from(window_bits) } else { window_bits.into() };
        let strategy = Strategy::try_from(strategy).ok()?;
        let mut deflate =
            Deflate::new_with_config(DeflateConfig { level, window_bits, mem_level, strategy, ..Default::default() });
        if container != Container::Gzip && !dictionary.is_empty() {
            deflate.set_dictionary(dictionary).ok()?;
        }
        Some(Self::Deflate(deflate))
    }
}

impl Step {
    /// From the totals that were read and written before and after.
    fn between(before: (u64, u64), after: (u64, u64), status: Status) -> Self {
        let (read, written) = ((after.0 - before.0) as usize, (after.1 - before.1) as usize);
        Self { read, written, has_ended: status == Status::StreamEnd }
    }
}
