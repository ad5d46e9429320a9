//! What a context lets its pages use without asking.

use url::Url;

use super::contexts::ContextSession;
use crate::cdp::{Reply, browser};
use crate::error::Result;

/// The full browser gives these to every page, and the headless shell to none.
const USUAL: [&str; 6] =
    ["clipboard-write", "screen-wake-lock", "background-sync", "background-fetch", "accelerometer", "payment-handler"];

impl ContextSession {
    pub async fn grant_permissions(&self, names: Vec<String>, origin: Option<Url>) -> Result<()> {
        Reply::all_done(names.iter().map(|name| self.grant(name, origin.as_ref())).collect::<Vec<_>>()).await
    }

    pub async fn clear_permissions(&self) -> Result<()> {
        let cleared = self.session.send(browser::ResetPermissionsParams { browser_context_id: self.id.clone() });
        self.grant_usual_permissions();
        cleared.done().await
    }

    pub(super) fn grant_usual_permissions(&self) {
        for name in USUAL.into_iter().filter(|_| self.is_in_shell) {
            drop(self.grant(name, None));
        }
    }

    fn grant(&self, name: &str, origin: Option<&Url>) -> Reply {
        let permission = match name {
            "midi-sysex" => {
                browser::PermissionDescriptor { sysex: Some(true), ..browser::PermissionDescriptor::new("midi") }
            }
            _ => browser::PermissionDescriptor::new(name),
        };
        self.session.send(browser::SetPermissionParams {
            browser_context_id: self.id.clone(),
            origin: origin.map(|url| url.origin().ascii_serialization()),
            ..browser::SetPermissionParams::new(permission, browser::PermissionSetting::Granted)
        })
    }
}
