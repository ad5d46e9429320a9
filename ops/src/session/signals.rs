//! Lets a script's `AbortSignal` stop a request that is under way.

use std::collections::HashMap;
use std::sync::OnceLock;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// The requests that can be aborted, by the ids that the client gave them.
#[derive(Default)]
pub struct Signals(Mutex<HashMap<String, CancellationToken>>);

/// One request's signal. It cannot fire until it has an id.
pub struct Signal<'a> {
    all: &'a Signals,
    id: OnceLock<String>,
    token: CancellationToken,
}

impl Signals {
    pub fn open(&self) -> Signal<'_> {
        Signal { all: self, id: OnceLock::new(), token: CancellationToken::new() }
    }

    /// Does nothing for a request that has ended.
    pub fn abort(&self, id: &str) {
        if let Some(token) = self.0.lock().get(id) {
            token.cancel();
        }
    }
}

impl Signal<'_> {
    pub fn set_id(&self, id: &str) {
        self.all.0.lock().insert(self.id.get_or_init(|| id.to_owned()).clone(), self.token.clone());
    }

    pub async fn aborted(&self) {
        self.token.cancelled().await;
    }
}

impl Drop for Signal<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.get() {
            self.all.0.lock().remove(id);
        }
    }
}
