//! The host's end of native messaging: calls to the browser's extension API, their answers, and its events.

use std::collections::HashMap;
use std::io;

use futures_util::{Stream, StreamExt, TryStreamExt, future, stream};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio_util::bytes::Bytes;
use tokio_util::codec::LengthDelimitedCodec;

use crate::cdp::oversized::{self, LARGEST_INCOMING};
use crate::codes;
use crate::error::Result;
use crate::json::{self, Raw};

/// The browser closes the port on a message over 1 MiB, and quoting a part can double it.
const PART_BYTES: usize = 480 * 1024;
/// A session's commands wait in line, so one call that is never answered would hold up all the rest for good.
const ANSWER_LIMIT: std::time::Duration = std::time::Duration::from_secs(20);

/// A call's result, or the browser's error message.
pub type Answer<'a> = Result<&'a RawValue, String>;
type OnAnswer = Box<dyn FnOnce(Answer) + Send>;

pub struct Extension {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    pending: HashMap<u64, OnAnswer>,
}

#[derive(Serialize)]
struct Call<'a, A> {
    id: u64,
    call: &'a str,
    args: A,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    /// Parsed separately, since it may hold half a surrogate pair.
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    event: Option<&'a str>,
    #[serde(borrow)]
    args: Option<Vec<&'a RawValue>>,
}

/// A piece of a large message. An empty one ends it.
#[derive(Serialize, Deserialize)]
struct Part {
    part: String,
}

impl Extension {
    pub fn new(output: impl AsyncWrite + Send + 'static) -> Self {
        let (outgoing, mut queued) = mpsc::unbounded_channel();
        let frames = stream::poll_fn(move |context| queued.poll_recv(context)).flat_map(|it| stream::iter(split(it)));
        let sink = LengthDelimitedCodec::builder().native_endian().new_write(output);
        tokio::spawn(frames.map(|frame| Ok(Bytes::from(frame))).forward(sink));
        Self { outgoing, calls: Mutex::default() }
    }

    /// Handles an answer, or hands an event's name and arguments to `on_event`.
    /// After an error something has been missed, and only a new host can know the browser's state.
    pub fn receive(&self, text: &str, on_event: impl FnOnce(&str, &[&RawValue])) -> io::Result<()> {
        match serde_json::from_str(text) {
            Ok(Incoming { event: Some(event), args: Some(args), .. }) => on_event(event, &args),
            Ok(Incoming { id: Some(id), result, error, .. }) => {
                let Some(on_answer) = self.calls.lock().pending.remove(&id) else { return Ok(()) };
                let words = error.map(|error| json::parse(error.get()).unwrap_or_default());
                on_answer(words.map_or(Ok(result.unwrap_or(RawValue::NULL)), Err));
            }
            _ => return Err(io::Error::other("the extension sent a message that is neither an answer nor an event")),
        }
        Ok(())
    }

    /// Sends at once. `args` serialises as an array. The answer is handled in order with the events.
    pub fn call_then(&self, call: &str, args: impl Serialize, on_answer: impl FnOnce(Answer) + Send + 'static) {
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        if let Ok(text) = json::write(&Call { id, call, args }) {
            calls.pending.insert(id, Box::new(on_answer));
            // The writer stops only when the browser has gone, and the host with it.
            let _ = self.outgoing.send(text);
        }
    }

    /// For a call that fails only when its tab or group has gone.
    pub fn post(&self, call: &str, args: impl Serialize) {
        self.call_then(call, args, |_| {});
    }

    pub async fn call<T: DeserializeOwned>(&self, call: &str, args: impl Serialize) -> Result<T> {
        let (sender, receiver) = oneshot::channel::<Result<Raw, String>>();
        self.call_then(call, args, move |answer| drop(sender.send(answer.map(ToOwned::to_owned))));
        let answer = tokio::time::timeout(ANSWER_LIMIT, receiver).await.map_err(|_| crate::cdp::browser_silent())?;
        let answer = answer.unwrap_or_else(|_| Err("the call could not be sent".into()));
        json::read(answer.map_err(|words| codes::REFUSED.error(format!("the browser refused: {words}")))?.get())
    }
}

/// Whether Chrome's error message means that a page, or a frame in it, is closed to extensions.
pub fn is_off_limits(words: &str) -> bool {
    ["Cannot access", "Cannot attach", "cannot be scripted"].iter().any(|part| words.contains(part))
}

/// Whole messages. It ends when the extension has gone.
pub fn messages(input: impl AsyncRead) -> impl Stream<Item = io::Result<String>> {
    let mut joined = String::new();
    let frames = LengthDelimitedCodec::builder().native_endian().max_frame_length(LARGEST_INCOMING).new_read(input);
    frames.try_filter_map(move |frame| future::ready(join(&mut joined, &frame)))
}

fn join(joined: &mut String, frame: &[u8]) -> io::Result<Option<String>> {
    if !frame.starts_with(br#"{"part":"#) {
        return String::from_utf8(frame.into()).map(Some).map_err(io::Error::other);
    }
    let Part { part } = serde_json::from_slice(frame)?;
    if joined.len() <= LARGEST_INCOMING {
        joined.push_str(&part);
    }
    Ok(part.is_empty().then(|| std::mem::take(joined)).and_then(|message| match message.len() {
        ..=LARGEST_INCOMING => Some(message),
        _ => oversized::id_of(message.as_bytes())
            .map(|id| serde_json::json!({ "id": id, "error": oversized::error().message }).to_string()),
    }))
}

fn split(message: String) -> Vec<String> {
    if message.len() <= PART_BYTES {
        return vec![message];
    }
    let (mut frames, mut rest) = (Vec::new(), message.as_str());
    loop {
        let part;
        (part, rest) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
        frames.extend(json::write(&Part { part: part.to_owned() }));
        if part.is_empty() {
            return frames;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_of_any_size_arrives_whole_in_frames_that_the_browser_takes() {
        let mut random = fastrand::Rng::with_seed(8);
        for piece in ["a", "\"", "\\", "я", "😀\n"] {
            let message = json::write(&[piece.repeat(random.usize(PART_BYTES / 2..PART_BYTES * 2))]).unwrap();
            let (frames, mut joined) = (split(message.clone()), String::new());
            assert!(frames.iter().all(|frame| frame.len() <= 1 << 20));
            let whole: Vec<_> = frames.iter().filter_map(|it| join(&mut joined, it.as_bytes()).unwrap()).collect();
            assert!(whole == [message]);
        }
    }
}
