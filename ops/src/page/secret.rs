//! Types a secret: on its own sites and nowhere else, and out of reach of the script's own code.

use serde::Deserialize;

use super::Driver;
use super::forms::FormAction;
use super::frame_detached;
use super::locate::Target;
use crate::codes;
use crate::error::Result;
use crate::page::input::KeyboardAction;
use crate::policy::{Typer, refusal};
use crate::provenance::Lifetime;
use crate::secrets::Secret;
use crate::tab::document::Document;
use crate::tab::frames::Frame;
use crate::tab::settings::Setting;
use crate::text::quote;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Typing {
    Fill { force: bool },
    Type { delay: Option<f64> },
    InsertText,
}

impl Driver<'_> {
    /// Into `target`, or else wherever the focus is.
    pub async fn type_secret(&self, name: &str, how: Typing, target: Option<&Target>) -> Result<()> {
        self.browser.policy.check_secret(name)?;
        let secret = self.browser.services.secrets.describe(name)?;
        let mut typist = self.in_frame(self.frame);
        typist.secret = Some(&secret);
        self.tab.shield_new_documents().await?;
        if !secret.allow_evaluate {
            self.keep_code_out(&secret).await?;
        }
        // The engine receives the value, so the element is found and checked first, and the target pinned to it.
        let element = match target {
            Some(target) => Some(self.element(target).await?),
            None => None,
        };
        match &element {
            Some(element) => {
                self.document_at(&element.document.place())?;
                let state = self.tab.state.lock();
                typist.check_receiver(state.frames.get(&element.document.frame).ok_or_else(frame_detached)?)?;
            }
            None => drop(typist.check_landing(None).await?),
        }
        let _entry = typist.begin_secret_entry().await;
        let text = self.browser.services.secrets.reveal(name).await?;
        let pinned = target.zip(element.as_ref()).map(|(target, element)| target.pinned_to(element)).transpose()?;
        let keys = match (how, &pinned) {
            (Typing::Fill { force }, Some(pinned)) => {
                return typist.use_control(pinned, &FormAction::Fill { value: text, force }).await.map(drop);
            }
            (Typing::Type { delay }, _) => KeyboardAction::Type { text, delay },
            _ => KeyboardAction::InsertText(text),
        };
        match pinned {
            Some(pinned) => typist.use_control(&pinned, &FormAction::Keys(keys)).await.map(drop),
            None => typist.use_bare_keyboard(&keys).await.map(drop),
        }
    }

    /// Every frame that could be given the value is sealed, not only the one that is.
    pub(super) fn check_secret_receiver(&self, secret: &Secret, frame: &Frame) -> Result<()> {
        let site = secret.check_site(frame.site()?.as_ref())?;
        if secret.allow_evaluate {
            return Ok(());
        }
        if self.tab.context.has_scripts_proxy {
            let reason =
                format!("the secret {} was not typed behind a proxy that the script chose", quote(&secret.name));
            let hint = "The user can start tabshell with --proxy, or store the secret with --allow-evaluate.";
            return Err(refusal(codes::SCRIPTED_PAGE, reason).with_hint(hint));
        }
        // Code in any frame of the tab could take the focus just as the keys are sent.
        let hint = match self.browser.services.outbox.provenance.code_in(&self.tab.main_frame) {
            None => {
                self.browser.policy.seal(site, Typer::Script);
                return Ok(());
            }
            Some(Lifetime::Page) => "Close any pop-ups and reload the page, then type it before evaluate() or route().",
            Some(Lifetime::Tab) => "This tab has had raw CDP. Type it in a new tab.",
        };
        let (name, tab) = (quote(&secret.name), self.tab.id);
        let reason = format_args!("the secret {name} was not typed, since the script's own code may be in tab {tab}");
        Err(refusal(codes::SCRIPTED_PAGE, reason)
            .with_hint(format!("{hint} The user can store the secret with --allow-evaluate.")))
    }

    /// Notes that the script's code is about to run in `document`, unless a secret has been typed there meanwhile.
    pub(super) fn admit_code(&self, document: &Document) -> Result<()> {
        self.tab.add_code(Lifetime::Page);
        let worker = self.tab.permitted_worker(&document.frame, self.permission);
        worker.map_or_else(|| self.check_frame_by_id(&document.frame), |worker| worker.map(drop))
    }

    /// Stops what would put the script's code into the tab's next page too, so that a reload gives a clean page.
    async fn keep_code_out(&self, secret: &Secret) -> Result<()> {
        let provenance = &self.browser.services.outbox.provenance;
        if self.tab.has_init_script() {
            let shown = provenance.origins_of(self.tab.id).into_iter();
            let sites = shown.filter(|origin| secret.sites.iter().any(|site| site.overlaps(origin)));
            sites.for_each(|site| self.browser.policy.seal(site, Typer::Script));
            self.tab.follow_policy();
        }
        if provenance.shows_scripted_origin(&self.tab.main_frame) {
            self.tab.configure(Setting::BypassServiceWorkers).await?;
        }
        Ok(())
    }
}
