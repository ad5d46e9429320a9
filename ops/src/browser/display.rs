//! How the browser shows pages: the size of every viewport, and whether a person can see them.

use std::sync::Arc;

use super::Browser;
use crate::cdp::emulation;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::tab::Origin;
use crate::tab::context::BrowserContext;
use crate::tab::settings::{Setting, Viewport};

impl Browser {
    /// Whether the browser has windows.
    pub async fn is_visible(self: &Arc<Self>) -> Result<bool> {
        if let Some(has_windows) = self.capabilities().has_windows {
            return Ok(has_windows);
        }
        Ok(!self.version().await?.user_agent.contains("HeadlessChrome"))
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

    /// What the context's options make of a tab. The user's own stays as it is, with the size of its window.
    pub(super) fn starting_settings(&self, context: &BrowserContext, origin: Origin) -> Vec<Setting> {
        let is_ours = self.capabilities().is_exclusive || origin != Origin::Claimed;
        if is_ours { context.options.as_settings() } else { Vec::new() }
    }

    /// `None` gives each tab the size that it started with.
    pub async fn resize_tabs(&self, viewport: Option<Viewport>) -> Result<()> {
        let is_other = |setting: &Setting| !matches!(setting, Setting::Viewport(_));
        let chosen = viewport.map(Setting::Viewport);
        for context in self.contexts() {
            context.settings.lock().retain(is_other);
            context.settings.lock().extend(chosen.clone());
        }
        for tab in self.tabs.held() {
            let starting = || self.starting_settings(&tab.context, tab.origin).into_iter().find(|it| !is_other(it));
            match chosen.clone().or_else(starting) {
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
