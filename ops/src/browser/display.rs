//! How the browser shows pages: the size of every viewport, and whether a person can see them.

use std::sync::Arc;

use super::Browser;
use crate::cdp::{browser, emulation};
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Origin;
use crate::tab::settings::{Setting, Viewport};

impl Browser {
    /// Whether the browser has windows.
    pub async fn is_visible(self: &Arc<Self>) -> Result<bool> {
        if let Some(has_windows) = self.capabilities().has_windows {
            return Ok(has_windows);
        }
        let version = self.connect().await?.session.send(browser::GetVersionParams::default()).await?;
        Ok(!version.get().contains("HeadlessChrome"))
    }

    /// Visibility is fixed at launch. A mismatch is only a notice, so a skill that merely prefers one can go on.
    pub async fn ask_for_visibility(self: &Arc<Self>, wanted: bool) -> Result<()> {
        let text = match (wanted, self.is_visible().await?) {
            (true, false) => "The browser is headless, so the user still cannot see it. That needs --headed.",
            (false, true) => "The browser has a window, which stays visible.",
            _ => return Ok(()),
        };
        self.services.outbox.notify(NoticeKind::Browser, "visibility", text.to_owned());
        Ok(())
    }

    /// The user's own tab keeps the size of its window.
    pub(super) fn starting_viewport(&self, origin: Origin) -> Option<Setting> {
        (self.capabilities().is_exclusive || origin != Origin::Claimed).then_some(Setting::DEFAULT_VIEWPORT)
    }

    /// `None` gives each tab the size that it started with.
    pub async fn resize_tabs(&self, viewport: Option<Viewport>) -> Result<()> {
        let is_other = |setting: &Setting| !matches!(setting, Setting::Viewport(_));
        let chosen = viewport.map(Setting::Viewport);
        self.settings.lock().retain(is_other);
        self.settings.lock().extend(chosen.clone());
        for tab in self.tabs.held() {
            match chosen.clone().or_else(|| self.starting_viewport(tab.origin)) {
                Some(viewport) => tab.configure(viewport).await?,
                None => {
                    tab.state.lock().settings.retain(is_other);
                    tab.session.send(emulation::ClearDeviceMetricsOverrideParams::default()).done().await?;
                }
            }
            tab.describe();
        }
        Ok(())
    }
}
