//! What the desktop and the user's browser both ask of an X server. The calls block.

mod activations;
mod focus;

use std::time::{Duration, Instant};

pub use activations::Takers;
pub use focus::{FocusKeeper, HeldKeys, Moment};
use x11rb::CURRENT_TIME;
use x11rb::errors::ReplyError;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, GetPropertyReply};
use x11rb::rust_connection::RustConnection;

/// In units of four bytes.
const LONGEST_PROPERTY: u32 = 4096;
/// Tells the window manager that the user asks, so that it does not guard the focus.
pub const AS_PAGER: u32 = 2;
/// The details of a `_NET_ACTIVE_WINDOW` request.
pub const ACTIVATION: [u32; 5] = [AS_PAGER, CURRENT_TIME, 0, 0, 0];

pub trait Windows {
    fn property(&self, window: u32, name: u32) -> Result<GetPropertyReply, ReplyError>;

    fn numbers(&self, window: u32, name: u32) -> Result<Vec<u32>, ReplyError> {
        Ok(self.property(window, name)?.value32().into_iter().flatten().collect())
    }

    /// The process at the other end of the socket that made it. A window's own `_NET_WM_PID` could say anything.
    fn owner_of(&self, window: u32) -> Result<Option<u32>, ReplyError>;

    fn ask_manager(&self, root: u32, window: u32, request: u32, details: [u32; 5]) -> Result<(), ReplyError>;

    /// Subscribes to the raw event of each key and button that is pressed, whichever window gets it.
    fn listen_to_presses(&self, root: u32) -> Result<(), ReplyError>;
}

impl Windows for RustConnection {
    fn property(&self, window: u32, name: u32) -> Result<GetPropertyReply, ReplyError> {
        self.get_property(false, window, name, AtomEnum::ANY, 0, LONGEST_PROPERTY)?.reply()
    }

    fn owner_of(&self, window: u32) -> Result<Option<u32>, ReplyError> {
        // Zero would ask about every client.
        if window == x11rb::NONE {
            return Ok(None);
        }
        let wanted = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let ids = self.res_query_client_ids(&[wanted])?.reply()?.ids;
        Ok(ids.first().and_then(|id| id.value.first()).copied())
    }

    fn ask_manager(&self, root: u32, window: u32, request: u32, details: [u32; 5]) -> Result<(), ReplyError> {
        let message = ClientMessageEvent::new(32, window, request, details);
        let audience = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.send_event(false, root, audience, message)?.check()
    }

    fn listen_to_presses(&self, root: u32) -> Result<(), ReplyError> {
        self.xinput_xi_query_version(2, 2)?.reply()?;
        let mask = vec![XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_BUTTON_PRESS];
        self.xinput_xi_select_events(root, &[xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask }])?
            .check()
    }
}

fn is_within(length: Duration, since: Option<Instant>) -> bool {
    since.is_some_and(|since| since.elapsed() < length)
}
