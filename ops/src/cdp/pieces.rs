//! Long texts that `js/page/pieces.js` sends ahead of a reply. Pieces pass through the browser's processes side by
//! side, in memory that is used again, whereas one large message is copied afresh by each in turn.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::oversized::{self, LARGEST_INCOMING};
use crate::codes;
use crate::error::Result;
use crate::json::Raw;

/// The name of the function that takes the pieces, or the start of it.
pub const BINDING: &str = "tabshellPiece";
const KEY_LENGTH: usize = 16;

/// The texts of the calls that are under way, by each call's key.
#[derive(Clone, Default)]
pub(super) struct Inbox(Arc<Mutex<HashMap<String, Texts>>>);

/// The keys of the answered calls to one world. The renderer compiles each argument that it has not met before, so they
/// are used again, but only there: a page that has learnt one must not reach another's reply.
#[derive(Clone, Default)]
pub struct SpareKeys(Arc<Mutex<Vec<String>>>);

/// Each is the inside of a JSON string, so that half a surrogate pair passes too.
#[derive(Default)]
struct Texts {
    whole: VecDeque<String>,
    begun: String,
    size: usize,
}

/// Takes the pieces for one call, until it is dropped.
pub struct Pieces {
    inbox: Inbox,
    key: String,
    spare_keys: SpareKeys,
}

/// A word that no page can guess.
pub fn random_key() -> String {
    format!("{:0KEY_LENGTH$x}", RandomState::new().hash_one(()))
}

impl Inbox {
    pub(super) fn open(&self, spare_keys: &SpareKeys) -> Pieces {
        let key = spare_keys.0.lock().pop().unwrap_or_else(random_key);
        self.0.lock().insert(key.clone(), Texts::default());
        Pieces { inbox: self.clone(), key, spare_keys: spare_keys.clone() }
    }

    /// Says whether the message is a piece. Nothing else may see one, since a secret can lie across two.
    pub(super) fn take(&self, message: &str) -> bool {
        #[derive(Deserialize)]
        struct Event<'a> {
            method: &'a str,
            params: Call<'a>,
        }
        #[derive(Deserialize)]
        struct Call<'a> {
            name: &'a str,
            #[serde(borrow)]
            payload: &'a RawValue,
        }
        let event = message.contains(BINDING).then(|| serde_json::from_str::<Event>(message).ok()).flatten();
        let call = event.filter(|event| event.method == "Runtime.bindingCalled").map(|event| event.params);
        let Some(call) = call.filter(|call| call.name.starts_with(BINDING)) else { return false };
        let payload = call.payload.get().strip_prefix('"').and_then(|payload| payload.strip_suffix('"'));
        if let Some((key, piece)) = payload.and_then(|payload| payload.split_at_checked(KEY_LENGTH))
            && let Some(texts) = self.0.lock().get_mut(key)
        {
            texts.add(piece);
        }
        true
    }
}

impl Texts {
    /// An empty piece ends a text.
    fn add(&mut self, piece: &str) {
        self.size = self.size.saturating_add(piece.len().max(size_of::<String>()));
        match piece {
            _ if self.size > LARGEST_INCOMING => *self = Self { size: self.size, ..Self::default() },
            "" => self.whole.push_back(std::mem::take(&mut self.begun)),
            _ => self.begun.push_str(piece),
        }
    }
}

impl Pieces {
    /// The page begins each piece with it, and puts it in its reply in place of each text.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The reply's JSON, with the texts in their places.
    pub fn restore(mut self, reply: Option<Raw>) -> Result<String> {
        let reply = reply.map_or_else(|| "null".to_owned(), |reply| Box::<str>::from(reply).into());
        let Texts { mut whole, size, .. } = self.inbox.0.lock().remove(&self.key).unwrap_or_default();
        if size > LARGEST_INCOMING {
            return Err(oversized::error());
        }
        let stand_in = format!("\"{}\"", self.key);
        self.spare_keys.0.lock().push(std::mem::take(&mut self.key));
        let Some((before, after)) = reply.split_once(&stand_in) else { return Ok(reply) };
        let mut restored = String::with_capacity(reply.len() + size);
        restored.push_str(before);
        for between in after.split(&stand_in) {
            let text = whole.pop_front().ok_or_else(|| codes::GARBLED.error("a part of the page's reply was lost"))?;
            restored.extend(["\"", &text, "\"", between]);
        }
        Ok(restored)
    }
}

impl Drop for Pieces {
    fn drop(&mut self) {
        self.inbox.0.lock().remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    fn send(inbox: &Inbox, name: &str, key: &str, piece: &str) -> bool {
        let params = json!({ "name": name, "payload": format!("{key}{piece}") });
        inbox.take(&json!({ "method": "Runtime.bindingCalled", "params": params }).to_string())
    }

    #[test]
    fn each_call_gets_its_own_texts_however_their_pieces_mix() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..crate::fuzz_rounds(200) {
            let inbox = Inbox::default();
            let mut calls = [(); 2].map(|()| (inbox.open(&SpareKeys::default()), vec![String::new()]));
            for _ in 0..random.usize(..30) {
                let (pieces, texts) = &mut calls[random.usize(..2)];
                let piece = random.choice(["", "a", "\"", "\\", "\n😀"]).unwrap();
                assert!(send(&inbox, BINDING, pieces.key(), piece) && send(&inbox, BINDING, &random_key(), piece));
                assert!(!send(&inbox, "another", pieces.key(), piece));
                texts.last_mut().unwrap().push_str(piece);
                texts.extend(piece.is_empty().then(String::new));
            }
            for (pieces, mut texts) in calls {
                texts.pop();
                let reply = to_raw_value(&vec![pieces.key(); texts.len()]).ok();
                assert_eq!(pieces.restore(reply).unwrap(), json!(texts).to_string());
            }
            assert!(inbox.0.lock().is_empty());
        }
    }

    #[test]
    fn a_key_is_used_again_only_once_its_call_is_answered() {
        let (inbox, spare_keys) = (Inbox::default(), SpareKeys::default());
        for is_answered in [true, false] {
            let pieces = inbox.open(&spare_keys);
            let key = pieces.key().to_owned();
            if is_answered {
                pieces.restore(None).unwrap();
            }
            assert_eq!(inbox.open(&spare_keys).key() == key, is_answered);
        }
    }

    #[test]
    fn a_text_that_has_not_ended_is_an_error() {
        let inbox = Inbox::default();
        let pieces = inbox.open(&SpareKeys::default());
        send(&inbox, BINDING, pieces.key(), "a");
        let reply = to_raw_value(pieces.key()).ok();
        assert!(pieces.restore(reply).unwrap_err().is(codes::GARBLED));
    }
}
