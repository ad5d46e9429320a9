//! How a tab comes to be the session's: opened, claimed, opened by one of its pages, or reattached.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::Browser;
use super::Connection;
use super::lease::Lease;
use super::tabs::{Keep, Registry, Tabs, detach};
use super::user;
use crate::backend::extension::relay::Relay;
use crate::cdp::events::TargetInfo;
use crate::cdp::{CdpSession, Reply, runtime, target};
use crate::codes;
use crate::error::{Error, Result};
use crate::json;
use crate::notice::NoticeKind;
use crate::tab::attach::TabContext;
use crate::tab::context::BrowserContext;
use crate::tab::document::DOCUMENT_SCRIPT;
use crate::tab::person::Incident;
use crate::tab::{Detachment, Ending, Origin, Tab};

/// How long a page that was open before we attached may take to answer. No event tells that it is blocked.
const FIRST_ANSWER: Duration = Duration::from_secs(2);

const MOST_TABS: usize = 250;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    session_id: String,
    /// Whether Chrome had discarded the tab. Only the native host reports this, and it reloads the page.
    #[serde(default)]
    was_discarded: bool,
}

impl Tabs {
    pub async fn open(&self, browser: &Arc<Browser>, context: &BrowserContext) -> Result<Arc<Tab>> {
        let connection = browser.start().await?;
        let slot = self.reserve_slot()?;
        let warm = connection.warm_tab.lock().take_if(|_| context.created_as.is_none());
        let target_id = match warm {
            Some(tab) => {
                self.ask_for(browser, &connection.session, &tab, Origin::Opened { by: None })?.await.map(|_| tab)?
            }
            None => Self::create(browser, &connection, context).await?,
        };
        let died = crate::cdp::browser_died;
        let arrived = |registry: &Registry| {
            let ending = registry.ids.get(&target_id).and_then(|id| Some(registry.endings.get(id)?.error(*id)));
            let died = connection.session.is_closed().then(died);
            registry.by_target(&target_id).map(Ok).or(ending.or(died).map(Err))
        };
        let tab = self.registry.wait_for(arrived).await?;
        drop(slot);
        tab.ready().await?;
        context.options.check_time_zone(&tab.session).await.inspect_err(|_| drop(tab.request_close()))?;
        self.get(&tab.id.to_string())
    }

    /// Gives the new tab's target.
    async fn create(browser: &Arc<Browser>, connection: &Connection, context: &BrowserContext) -> Result<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let is_exclusive = browser.capabilities().is_exclusive;
        let background = (!is_exclusive).then_some(true);
        let create = target::CreateTargetParams {
            background,
            browser_context_id: connection.to(context).id,
            ..target::CreateTargetParams::new("about:blank")
        };
        let (owner, session) = (Arc::downgrade(browser), connection.session.clone());
        let (sender, receiver) = oneshot::channel();
        // On the reading task, so that a session which is ending still comes to hold the tab.
        connection.session.send_then(create, move |reply| {
            let asked = reply.and_then(|reply| json::read(reply.get())).and_then(|Created { target_id }| {
                let ask = |it: Arc<Browser>| it.tabs.ask_for(&it, &session, &target_id, Origin::Opened { by: None });
                let attaching = owner.upgrade().filter(|it| !it.capabilities().auto_attaches).map(ask).transpose()?;
                Ok((target_id, attaching))
            });
            tokio::spawn(async move {
                let attached = async {
                    let (target_id, attaching) = asked?;
                    Reply::all_done(attaching).await.map(|()| target_id)
                };
                // The call has been dropped meanwhile.
                if let Err(Ok(unwanted)) = sender.send(attached.await) {
                    session.post(target::CloseTargetParams::new(unwanted));
                }
            });
        });
        receiver.await.map_err(|_| crate::cdp::browser_died())?
    }

    pub async fn claim(&self, browser: &Browser, connection: &Connection, id: &str) -> Result<Arc<Tab>> {
        let _attaching = self.attaching.lock().await;
        let absent = match self.get(id) {
            Ok(tab) => return Ok(tab),
            Err(absent) => absent,
        };
        let target = self
            .registry
            .lock()
            .ids
            .iter()
            .find(|(_, known)| known.to_string() == id)
            .map(|(target, _)| target.clone());
        let target = target.ok_or(absent)?;
        let page = connection.pages().await?.into_iter().find(|page| page.target_id == target);
        let view = page.filter(|page| browser.policy.is_live_view(&page.url));
        view.and_then(|view| browser.policy.denial_of(&view.url)).map_or(Ok(()), Err)?;
        let _slot = self.reserve_slot()?;
        self.take_over(browser, connection, &target, Origin::Claimed).await?;
        self.get(id)
    }

    /// Attaches again to a tab from which the browser detached us. Any other tab is returned as it is.
    pub async fn reattach(&self, browser: &Arc<Browser>, tab: Arc<Tab>) -> Result<Arc<Tab>> {
        if !tab.is_detached() {
            return Ok(tab);
        }
        let connection = browser.connect().await?;
        let _attaching = self.attaching.lock().await;
        let id = tab.id.to_string();
        if self.peek(&id)?.is_detached() {
            let attached = self.take_over(browser, &connection, &tab.main_frame, tab.origin).await;
            if attached.as_ref().is_err_and(|error| error.is(codes::TAB_CLOSED)) {
                self.end_where(Ending::Closed, |other| other.id == tab.id);
            }
            let was_calling = tab.state.lock().ending.is_some_and(Ending::is_interruption);
            attached?.state.lock().input.may_be_prompting = was_calling || tab.state.lock().input.may_be_prompting;
        }
        self.peek(&id)
    }

    async fn take_over(
        &self,
        browser: &Browser,
        connection: &Connection,
        target: &str,
        origin: Origin,
    ) -> Result<Arc<Tab>> {
        let id = self.registry.lock().id_of(target);
        let was_held = self.registry.lock().by_target(target).is_some();
        let closed = || Ending::Closed.error(id);
        let attachment = self.ask_for(browser, &connection.session, target, origin)?.read::<Attachment>().await;
        let attachment = attachment.map_err(|error| {
            self.give_up(target);
            if has_closed(&error) { closed() } else { error }
        })?;
        let tab = self.held().into_iter().find(|tab| tab.session.id() == attachment.session_id).ok_or_else(closed)?;
        let notify = |text: &str| browser.services.outbox.notify(NoticeKind::Browser, id, format!("Tab {id} {text}"));
        if attachment.was_discarded {
            notify("had been discarded or had crashed, so it was loaded again. What was typed there may be gone.");
            tab.ready().await?;
        } else if let Ok(ready) = timeout(FIRST_ANSWER, tab.ready()).await {
            ready?;
        } else if !was_held {
            connection.session.post(detach(&tab.session));
            self.end_where(Ending::Unanswering, |other| other.id == id);
            return Err(Ending::Unanswering.error(id));
        }
        if tab.state.lock().health.is_crashed {
            notify("has crashed. tab.reload() loads it again.");
        }
        Ok(tab)
    }

    /// Counts a tab that is being opened or claimed against the limit, until the result is dropped.
    fn reserve_slot(&self) -> Result<Arc<()>> {
        let slot = self.slots.clone();
        let on_their_way = Arc::strong_count(&slot) - 1;
        if self.registry.lock().held.len() + on_their_way > MOST_TABS {
            return Err(codes::TOO_MANY_TABS.error(format!("the session holds the limit of {MOST_TABS} tabs")));
        }
        Ok(slot)
    }

    /// Takes the tab's lease, and asks to be attached to it.
    fn ask_for(&self, browser: &Browser, root: &CdpSession, target: &str, origin: Origin) -> Result<Reply> {
        let mut registry = self.registry.lock();
        if !browser.capabilities().is_exclusive && !registry.leases.contains_key(target) {
            let folder = &browser.backend.config.sockets;
            let lease = Lease::take(folder, target)
                .map_err(|cause| codes::SOCKET_UNREACHABLE.error(format!("cannot use {folder:?}: {cause}")))?;
            let id = registry.id_of(target);
            let lease = lease.ok_or_else(|| codes::TAB_HELD.error(format!("tab {id} is held by another session")))?;
            registry.leases.insert(target.to_owned(), lease);
        }
        registry.origins.insert(target.to_owned(), origin);
        drop(registry);
        let attach = target::AttachToTargetParams::new(target.to_owned());
        Ok(root.send(target::AttachToTargetParams { flatten: Some(true), ..attach }))
    }

    fn give_up(&self, target: &str) {
        self.registry.update(|registry| {
            if registry.by_target(target).is_none() {
                registry.leases.remove(target);
            }
        });
    }

    /// The tab, if it is the session's or is about to be.
    pub(super) async fn once_attached(&self, target: &str) -> Option<Arc<Tab>> {
        let arrived = |registry: &Registry| {
            let tab = registry.by_target(target);
            (tab.is_some() || !registry.leases.contains_key(target)).then_some(tab)
        };
        self.registry.wait_for(arrived).await
    }

    /// In a browser that others use, a new tab is ours only if one of our pages opened it, and not for the user.
    /// Returns that opener.
    pub(super) fn created(&self, browser: &Arc<Browser>, root: &CdpSession, target: &TargetInfo) -> Option<Arc<Tab>> {
        let opener = target.opener_id.as_ref().and_then(|opener| self.registry.lock().by_target(opener));
        let is_new = !self.registry.lock().origins.contains_key(&target.target_id);
        if is_new && opener.as_ref().is_some_and(|opener| opener.opens_for_user()) {
            browser.tell_host(Relay::Disown(target.target_id.clone()));
            return None;
        }
        // The user may have opened it, so one that there is no room for is not closed.
        let opener = opener.filter(|_| is_new && self.admits_popup(browser, target, "left alone"))?;
        let attaching = self.ask_for(browser, root, &target.target_id, Origin::Opened { by: Some(opener.id) }).ok()?;
        let (browser, root, target) = (Arc::downgrade(browser), root.clone(), target.clone());
        tokio::spawn(async move {
            if attaching.await.is_err_and(|error| has_closed(&error))
                && let Some(browser) = browser.upgrade()
            {
                // With a session that leads nowhere, it is announced and ended like one that closed a moment later.
                browser.tabs.attached(&browser, &root, root.child(&target.target_id), &target);
                browser.tabs.destroyed(&target.target_id);
            }
        });
        Some(opener)
    }

    pub(super) fn destroyed(&self, target: &str) {
        self.end_where(Ending::Closed, |tab| tab.main_frame == target);
        self.give_up(target);
        self.closed.note_gone(target);
    }

    /// False, with a notice of its `fate`, for a new pop-up of ours that there is no room for.
    fn admits_popup(&self, browser: &Browser, target: &TargetInfo, fate: &str) -> bool {
        let registry = self.registry.lock();
        let is_extra = registry.held.len() >= MOST_TABS && !registry.ids.contains_key(&target.target_id);
        let opener = target.opener_id.as_ref().filter(|_| is_extra).and_then(|opener| registry.by_target(opener));
        drop(registry);
        let Some(opener) = opener.map(|tab| tab.id) else { return true };
        let text = format!("A pop-up of tab {opener} was {fate}: the session holds the limit of {MOST_TABS} tabs.");
        browser.services.outbox.notify(NoticeKind::Cut, "tabs", text);
        false
    }

    /// Takes in a tab that the browser has attached us to, or lets go of it if it is none of ours.
    pub(super) fn attached(&self, browser: &Arc<Browser>, root: &CdpSession, session: CdpSession, target: &TargetInfo) {
        let auto_attaches = browser.capabilities().auto_attaches;
        if auto_attaches && !self.admits_popup(browser, target, "closed") {
            // The opener is blocked until its pop-up runs.
            session.post(runtime::RunIfWaitingForDebuggerParams::default());
            return root.post(target::CloseTargetParams::new(target.target_id.clone()));
        }
        let context = browser.context_of(target);
        let taken = self.registry.update(|registry| {
            if let Some(former) = &target.replaces {
                registry.rename(former, &target.target_id);
            }
            let before = registry.by_target(&target.target_id);
            let asked_for = registry.origins.get(&target.target_id).copied();
            let origin = asked_for.or_else(|| registry.origin_of_unasked(target).filter(|_| auto_attaches));
            let origin = origin.filter(|_| before.as_ref().is_none_or(|tab| tab.is_detached()))?;
            let settings = match &before {
                Some(before) => before.state.lock().settings.clone(),
                None => {
                    let mut settings = browser.starting_settings(&context, origin);
                    context.settings.lock().iter().for_each(|setting| drop(setting.clone().add_to(&mut settings)));
                    settings
                }
            };
            if let Some(Ending::Detached(Detachment::OffLimits)) = before.as_ref().and_then(|it| it.state.lock().ending)
            {
                // Set-up focuses the tab. A focused field could then reopen the extension frame that detached us.
                session.post(runtime::EvaluateParams::new(format!("{DOCUMENT_SCRIPT}.blurUnlessFocused()")));
            }
            let id = registry.id_of(&target.target_id);
            registry.endings.remove(&id);
            let (incidents, received) = mpsc::unbounded_channel();
            let tab = Tab::attach(
                browser.tab_context(context, incidents),
                id,
                origin,
                root,
                session.clone(),
                target,
                settings,
            );
            tokio::spawn(user::follow(Arc::downgrade(browser), id, received));
            if let Some(before) = &before {
                tab.state.lock().person.carry_on_from(&before.state.lock().person);
                tab.state.lock().set_up.is_announced = true;
                // Keep the old refs, so that no ref number is reused.
                std::mem::swap(&mut *tab.view.lock(), &mut before.view.lock());
            }
            if let Some(opener) = tab.opener().and_then(|opener| registry.by_id(opener)).filter(|_| before.is_none()) {
                let is_effect = tab.inherit_from(&opener, !auto_attaches);
                // The user may have opened it, and be working there when the session ends.
                if (!is_effect || opener.opens_for_user()) && !auto_attaches && tab.state.lock().person.owns_tab {
                    registry.marks.entry(id).or_insert(Keep::Handoff);
                }
                if !auto_attaches {
                    opener.follow_popup(tab.clone());
                }
            }
            match registry.held.iter_mut().find(|tab| tab.id == id) {
                Some(before) => *before = tab.clone(),
                // First in the list: a tab that opens by itself never becomes the selected one.
                None => registry.held.insert(0, tab.clone()),
            }
            Some(tab)
        });
        match taken {
            Some(tab) => self.tell_fate(browser, &tab),
            None => {
                session.post(runtime::RunIfWaitingForDebuggerParams::default());
                root.post(detach(&session));
            }
        }
    }
}

/// Whether that is why the browser has refused to attach. Only its message tells.
fn has_closed(refusal: &Error) -> bool {
    refusal.is(codes::TAB_CLOSED) || ["No target", "No tab"].iter().any(|words| refusal.message.contains(words))
}

impl Browser {
    fn tab_context(&self, context: Arc<BrowserContext>, incidents: mpsc::UnboundedSender<Incident>) -> TabContext {
        TabContext {
            context,
            incidents,
            capabilities: self.capabilities(),
            policy: self.policy.clone(),
            services: self.services.clone(),
            visits: self.visits.clone(),
            is_guarded: self.guards_tabs(),
            holds_popups: self.holds_popups(),
        }
    }
}

impl Registry {
    /// The isolated browser attaches us to every new tab. One that starts at a `chrome:` page was opened by a person.
    fn origin_of_unasked(&self, target: &TargetInfo) -> Option<Origin> {
        match &target.opener_id {
            Some(opener) => self.by_target(opener).map(|opener| Origin::Opened { by: Some(opener.id) }),
            None => (!target.url.starts_with("chrome:")).then_some(Origin::Opened { by: None }),
        }
    }

    /// The browser gives a tab a new id when it discards it.
    fn rename(&mut self, former: &str, target: &str) {
        fn move_entry<T>(map: &mut std::collections::HashMap<String, T>, former: &str, target: &str) {
            let entry = map.remove(former).map(|value| (target.to_owned(), value));
            map.extend(entry);
        }
        move_entry(&mut self.ids, former, target);
        move_entry(&mut self.origins, former, target);
        move_entry(&mut self.leases, former, target);
    }
}
