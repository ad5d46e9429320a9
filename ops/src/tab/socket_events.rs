//! Tells the client of the WebSockets that a page opens while the script listens, and of their frames.

use serde::Serialize;
use url::Url;

use super::{State, Tab};
use crate::cdp::CdpSession;
use crate::cdp::events::SocketFrame;
use crate::json::Bytes;
use crate::notice::NoticeKind;
use crate::outbox::Topic;
use crate::policy::Permission;

const TEXT_FRAME: u8 = 1;
const BINARY_FRAME: u8 = 2;

/// A socket that the client has been told of.
pub struct Socket {
    id: String,
    session: CdpSession,
    url: Url,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Payload {
    Text(String),
    Binary(Bytes),
}

impl Tab {
    pub(super) fn socket_opened(&self, state: &mut State, session: &CdpSession, id: String, address: &str) {
        state.has_had_socket = true;
        let Some(url) =
            self.outbox.has_subscriber(self.id, Topic::WebSocket).then(|| Url::parse(address).ok()).flatten()
        else {
            return;
        };
        let socket = Socket { id, session: session.clone(), url };
        if self.socket_permits(state, &socket, Permission::Access) {
            self.outbox.emit(self.id, Topic::WebSocket, (&socket.id, address));
            state.sockets.push(socket);
        }
    }

    /// Frames are bodies, and need the permission that bodies need.
    pub(super) fn socket_carried(&self, state: &State, id: &str, frame: SocketFrame, is_sent: bool) {
        let Some(socket) = state.sockets.iter().find(|socket| socket.id == id) else { return };
        // A page may send what a person types key by key, and no part of a secret could be redacted from that.
        if state.person.views_in_control > 0 {
            return;
        }
        if !self.socket_permits(state, socket, Permission::Evaluate) {
            let text =
                format!("Tab {}: a WebSocket's frames are not shown: they need the evaluate permission.", self.id);
            return self.outbox.notify(NoticeKind::Policy, "socket frames", text);
        }
        let payload = match frame.opcode {
            TEXT_FRAME => Payload::Text(frame.payload_data),
            BINARY_FRAME => Payload::Binary(Bytes { base64: frame.payload_data }),
            _ => return,
        };
        self.outbox.emit(self.id, Topic::SocketFrame, (id, is_sent, payload));
    }

    pub(super) fn socket_failed(&self, state: &State, id: &str, message: &str) {
        if state.sockets.iter().any(|socket| socket.id == id) {
            self.outbox.emit(self.id, Topic::SocketError, (id, message));
        }
    }

    /// `has_closed` is given each socket's id and session.
    pub(super) fn sockets_closed(&self, state: &mut State, has_closed: impl Fn(&str, &CdpSession) -> bool) {
        for socket in state.sockets.extract_if(.., |socket| has_closed(&socket.id, &socket.session)) {
            self.outbox.emit(self.id, Topic::SocketClosed, socket.id);
        }
    }

    fn socket_permits(&self, state: &State, socket: &Socket, permission: Permission) -> bool {
        self.policy.check(permission, Some(&socket.url)).is_ok()
            && self.context_permits(state, &socket.session, None, permission)
    }
}
