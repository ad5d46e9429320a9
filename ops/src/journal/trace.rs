//! What a traced session keeps of its pages' requests and logs, which a page can make at any rate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Journal;
use super::event::{EventKind, Picture};
use super::queue::{Record, Waiting};

/// Between one action and the next. A page that never stops would otherwise push the script's own lines out.
const MOST_PER_ACTION: usize = 1000;

#[derive(Default)]
pub struct Activity {
    pub since_action: usize,
    /// How many actions are typing.
    typists: usize,
    /// What has come meanwhile.
    held: Vec<EventKind>,
    typing: Secrecy,
}

/// Whether what began at some moment may hold a secret. While text is being typed, that is not known yet.
#[derive(Debug, Clone, Default)]
pub struct Secrecy(Arc<AtomicBool>);

impl Secrecy {
    pub fn secret() -> Self {
        Self(Arc::new(true.into()))
    }

    pub fn is_secret(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Journal {
    /// Whether it keeps a picture of each action, and pages' requests and logs.
    pub(crate) fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    pub(crate) fn picture(&self, picture: Picture) {
        self.record(EventKind::Picture(picture));
    }

    /// Records a page's request or log.
    pub(crate) fn page_activity(&self, event: EventKind) {
        let waiting = &mut *self.queue.state.lock();
        waiting.activity.since_action += 1;
        if waiting.activity.since_action.max(waiting.activity.held.len()) > MOST_PER_ACTION {
            waiting.note_dropped();
        } else if waiting.activity.typists > 0 {
            waiting.activity.held.push(event);
        } else {
            self.queue.add_to(waiting, Record::Ready(event));
        }
    }

    /// A page may log or send a password key by key, and no part of one could be redacted. So its activity is held
    /// back until the field is known to be an ordinary one.
    pub(crate) fn begin_typing(&self) {
        self.queue.state.lock().activity.typists += 1;
    }

    /// For a request that begins now, and may end after the typing has.
    pub(crate) fn secrecy_of_typing(&self) -> Option<Secrecy> {
        let activity = &self.queue.state.lock().activity;
        (activity.typists > 0).then(|| activity.typing.clone())
    }

    pub(crate) fn end_typing(&self, was_secret: bool) {
        let waiting: &mut Waiting = &mut self.queue.state.lock();
        waiting.activity.typists -= 1;
        if was_secret {
            waiting.activity.held.clear();
            waiting.activity.typing.0.store(true, Ordering::Relaxed);
        }
        if waiting.activity.typists == 0 {
            waiting.activity.typing = Secrecy::default();
            for event in std::mem::take(&mut waiting.activity.held) {
                self.queue.add_to(waiting, Record::Ready(event));
            }
        }
    }
}
