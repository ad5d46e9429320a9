//! The events that wait for one listener, who may be slow.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use super::event::Event;
use crate::watched::Watched;

/// The bytes of events that wait for one listener.
const BACKLOG: usize = 16 << 20;

/// A subscription to a session's events. Dropping it ends the subscription.
#[derive(Debug)]
pub struct Events {
    inbox: Arc<Watched<Inbox>>,
    _presence: Arc<()>,
}

/// The journal's end of a subscription, which ends when this is dropped.
pub struct Listener(Weak<Watched<Inbox>>);

#[derive(Debug, Default)]
struct Inbox {
    events: VecDeque<Event>,
    weight: usize,
    lost: usize,
    has_begun: bool,
    has_ended: bool,
}

impl Events {
    /// `presence` is held for as long as anybody listens here.
    pub(super) fn new(presence: Arc<()>) -> (Self, Listener) {
        let inbox = Arc::default();
        let listener = Listener(Arc::downgrade(&inbox));
        (Self { inbox, _presence: presence }, listener)
    }

    /// Resolves once the journal's file has all that came before this subscription.
    pub(crate) async fn begun(&self) {
        self.inbox.wait_until(|inbox| inbox.has_begun || inbox.has_ended).await;
    }

    /// Waits for the next event, and gives `None` after the session's last. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Option<Event> {
        self.inbox.wait_until(|inbox| inbox.has_ended || !inbox.events.is_empty()).await;
        let mut inbox = self.inbox.lock();
        match std::mem::take(&mut inbox.lost) {
            0 => inbox.pop(),
            lost => inbox.events.front().map(|next| next.gap_before(lost)),
        }
    }
}

/// A subscription that has ended.
impl Default for Events {
    fn default() -> Self {
        Self::new(Arc::default()).0
    }
}

impl Listener {
    /// Never waits. The oldest events give way, since the newest say how things stand.
    pub fn tell(&self, event: &Event) {
        let Some(inbox) = self.0.upgrade() else { return };
        inbox.update(|inbox| {
            inbox.weight += event.kind.weight();
            while inbox.weight > BACKLOG && inbox.pop().is_some() {
                inbox.lost += 1;
            }
            inbox.events.push_back(event.clone());
        });
    }

    pub fn begin(&self) {
        self.0.upgrade().inspect(|inbox| inbox.update(|inbox| inbox.has_begun = true));
    }

    pub fn is_there(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.upgrade().inspect(|inbox| inbox.update(|inbox| inbox.has_ended = true));
    }
}

impl Inbox {
    fn pop(&mut self) -> Option<Event> {
        self.events.pop_front().inspect(|event| self.weight -= event.kind.weight())
    }
}

#[cfg(test)]
mod tests {
    use super::super::event::{EventKind, Stream};
    use super::*;

    #[tokio::test]
    async fn a_slow_listener_is_told_how_much_it_lost_and_hears_the_newest() {
        let (mut events, listener) = Events::new(Arc::default());
        for cell in 0..1000 {
            let kind = EventKind::Output { stream: Stream::Text, text: "x".repeat(60_000) };
            listener.tell(&Event { kind, time: String::new(), cell });
        }
        drop(listener);
        let EventKind::Gap { entries } = events.next().await.unwrap().kind else { panic!("no gap came first") };
        for cell in entries..1000 {
            assert_eq!(events.next().await.unwrap().cell as usize, cell);
        }
        assert_eq!(events.next().await, None);
    }
}
