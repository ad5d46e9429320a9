//! Gets the scripts and source maps that positions are in, as far as the policy allows.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde::Deserialize;
use url::Url;

use super::is_under_development;
use crate::cdp::{CdpSession, debugger};
use crate::page::{Driver, assets};
use crate::policy::Permission;
use crate::source::{CallSite, MapLink, Place, Script, is_library};
use crate::tab::sources::{EnabledDomain, Listed};

const MOST_SCRIPTS: usize = 400;
const LOADS_AT_ONCE: usize = 8;
const LARGEST_MAP: usize = 64 << 20;
/// Of the scripts and maps that one call holds.
const MOST_BYTES: usize = 256 << 20;

/// The scripts of some positions.
#[derive(Default)]
pub(super) struct Places {
    origins: HashMap<CallSite, Origin>,
    scripts: HashMap<Origin, Arc<Script>>,
    /// The addresses among them that scripts may not know of.
    refused: Vec<String>,
}

/// The page, the address and the script's id, which is empty for a file that the debugger does not list.
type Origin = (u64, String, String);

impl Places {
    pub fn of(&self, site: &CallSite) -> Place {
        if self.refused.contains(&site.url) {
            return Place { file: super::REFUSED_SITE.to_owned(), is_library: true, ..Place::default() };
        }
        self.within(site, site)
    }

    /// Another position in the script of one that has been asked for.
    pub fn within(&self, known: &CallSite, site: &CallSite) -> Place {
        self.script_of(known).map_or_else(|| Place::unmapped(site), |script| script.place(site))
    }

    pub fn of_stack(&self, stack: &[CallSite]) -> Vec<Place> {
        stack.iter().map(|site| self.of(site)).collect()
    }

    pub fn is_library(&self, site: &CallSite) -> bool {
        self.refused.contains(&site.url)
            || self.script_of(site).map_or_else(|| is_library(&site.url), |it| it.is_library_at(site))
    }

    pub fn add(&mut self, script: Arc<Script>) {
        self.scripts.insert((0, script.url.clone(), String::new()), script);
    }

    /// In the order in which they were compiled, and then the files that were only served.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> + Clone {
        let mut scripts: Vec<_> = self.scripts.iter().collect();
        scripts.sort_by_key(|((page, url, id), _)| (*page, id.parse().unwrap_or(u64::MAX), url));
        scripts.into_iter().map(|(_, script)| &**script)
    }

    fn script_of(&self, site: &CallSite) -> Option<&Script> {
        self.scripts.get(self.origins.get(site)?).map(|script| &**script)
    }
}

impl Driver<'_> {
    /// The most wanted positions come first. Those that cannot be mapped in time stay as the browser gave them.
    pub(super) async fn places(&self, sites: impl IntoIterator<Item = CallSite>) -> Places {
        self.places_with(sites, false).await
    }

    /// With `all_scripts`, it also has the page's other scripts, to be searched.
    pub(super) async fn places_with(&self, sites: impl IntoIterator<Item = CallSite>, all_scripts: bool) -> Places {
        let mut places = Places::default();
        let mut sites: Vec<_> = sites.into_iter().collect();
        let addresses: std::collections::HashSet<_> = sites.iter().map(|site| site.url.clone()).collect();
        places.refused = addresses.into_iter().filter(|url| self.is_refused_address(url)).collect();
        // A package's own map is large, and its frames are folded anyway.
        sites.retain(|site| !site.url.is_empty() && !is_library(&site.url) && !places.refused.contains(&site.url));
        if all_scripts || !sites.is_empty() {
            self.if_page_answers(self.fill(&mut places, sites, all_scripts)).await;
        }
        places
    }

    async fn fill(&self, places: &mut Places, sites: Vec<CallSite>, all_scripts: bool) {
        let _turn = self.tab.dev_turn.lock().await;
        let mut debugged = Vec::new();
        let page = self.tab.state.lock().network.page;
        let is_loaded = |site: &CallSite| {
            let sources = &self.tab.state.lock().sources;
            sources.find(site).is_some_and(|it| sources.loaded(&it.script.url, &it.script.hash).is_some())
        };
        // Without an id it may be of a version that is newer than the list.
        if all_scripts || sites.iter().any(|site| site.page == page && (site.script_id.is_empty() || !is_loaded(site)))
        {
            debugged = self.list_scripts(&sites).await;
        }
        let mut wanted: Vec<(Origin, Option<Listed>)> = Vec::new();
        {
            let sources = &self.tab.state.lock().sources;
            let mut want = |page, url: &str, listed: Option<&Listed>| {
                let origin = (page, url.to_owned(), listed.map(|it| it.script.script_id.clone()).unwrap_or_default());
                if wanted.len() < MOST_SCRIPTS && wanted.iter().all(|(other, _)| *other != origin) {
                    wanted.push((origin.clone(), listed.cloned()));
                }
                origin
            };
            for site in sites {
                let origin = want(site.page, &site.url, sources.find(&site));
                places.origins.insert(site, origin);
            }
            let others = sources.of_page(page).filter(|it| all_scripts && !is_library(&it.script.url));
            for listed in others.filter(|it| !self.is_refused_address(&it.script.url)) {
                want(page, &listed.script.url, Some(listed));
            }
        }
        let loads: Vec<_> = wanted.into_iter().map(|(origin, listed)| self.load_script(origin, listed, page)).collect();
        let (mut loads, mut size) = (stream::iter(loads).buffer_unordered(LOADS_AT_ONCE), 0);
        while size < MOST_BYTES
            && let Some(loaded) = loads.next().await
        {
            size += loaded.as_ref().map_or(0, |(_, script)| script.size);
            places.scripts.extend(loaded);
        }
        drop(debugged);
    }

    /// Frames in other processes and workers are asked only for what the page itself does not have.
    async fn list_scripts(&self, sites: &[CallSite]) -> Vec<EnabledDomain> {
        let (page, listed) = self.tab.enable_for_now(&self.tab.session, "Debugger");
        let _ = listed.await;
        let others: Vec<CdpSession> = {
            let state = self.tab.state.lock();
            let is_missing = |site: &CallSite| site.page == state.network.page && state.sources.find(site).is_none();
            let others = state.sessions.iter().chain(&state.workers).filter(|it| **it != self.tab.session);
            if sites.iter().any(is_missing) { others.cloned().collect() } else { Vec::new() }
        };
        let (mut enabled, listed): (Vec<_>, Vec<_>) =
            others.iter().map(|it| self.tab.enable_for_now(it, "Debugger")).unzip();
        // A worker that is busy does not answer.
        let _ = tokio::time::timeout(super::DETAIL_TIMEOUT / 8, futures_util::future::join_all(listed)).await;
        enabled.push(page);
        enabled
    }

    async fn load_script(&self, origin: Origin, listed: Option<Listed>, page: u64) -> Option<(Origin, Arc<Script>)> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Given {
            script_source: String,
        }
        let url = origin.1.clone();
        let key = listed.as_ref().map_or_else(|| format!("page {}", origin.0), |it| it.script.hash.clone());
        let known = self.tab.state.lock().sources.loaded(&url, &key);
        if let Some(script) = known.clone().filter(|script| script.map_failure.is_none() || origin.0 != page) {
            return Some((origin, script));
        }
        let script = match listed.filter(|it| it.page == page) {
            Some(Listed { session, script, .. }) => {
                let given = session.send(debugger::GetScriptSourceParams::new(script.script_id)).read::<Given>().await;
                let Ok(Given { script_source }) = given else { return Some((origin, known?)) };
                let start = (script.start_line, script.start_column);
                self.with_map(url, script_source, start, script.source_map_url.as_deref()).await?
            }
            None => self.with_map(url.clone(), self.served_text(origin.0, &url).await?, (0, 0), None).await?,
        };
        let script = Arc::new(script);
        self.tab.state.lock().sources.keep(key, script.clone());
        Some((origin, script))
    }

    /// A document, a style sheet, or a script that has not compiled or has gone with its page.
    pub(super) async fn served_text(&self, page: u64, url: &str) -> Option<String> {
        let is_it = |it: &&crate::tab::network::Exchange| it.page == page && it.url == url && it.end.is_some();
        let exchange = self.tab.state.lock().network.all().rfind(is_it).cloned()?;
        self.tab.check_exchange(exchange.id, Permission::Evaluate).ok()?;
        if let Ok(text) = self.tab.answer_so_far(&exchange).await {
            return text;
        }
        let url = Url::parse(url).ok().filter(|_| exchange.resource_type == "script")?;
        // One that has been edited since would give other lines.
        String::from_utf8(self.fetch_unseen(&url).await.ok()?).ok().filter(|text| text.len() == exchange.received)
    }

    pub(super) async fn with_map(
        &self,
        url: String,
        text: String,
        start: (u32, u32),
        declared: Option<&str>,
    ) -> Option<Script> {
        let (json, base) = match MapLink::find(&url, &text, declared) {
            None => return self.with_unlinked_map(Script::new(url, text, start)).await,
            Some(MapLink::Inline(json)) => (Ok(json), url.clone()),
            Some(MapLink::At(address)) => (self.fetch_unseen(&address).await, address.into()),
        };
        let script = Script::new(url, text, start);
        match json {
            Ok(json) if json.len() > LARGEST_MAP => Some(script.without_map("its source map is too large")),
            Ok(json) => tokio::task::spawn_blocking(move || script.with_map(&json, &base)).await.ok(),
            Err(reason) => Some(script.without_map(reason)),
        }
    }

    /// Only a developer's own server is sent a guess.
    async fn with_unlinked_map(&self, script: Script) -> Option<Script> {
        let Some(address) = script.unlinked_map().filter(|url| is_under_development(url) && self.fetches_directly())
        else {
            return Some(script);
        };
        // A server of a single-page application answers any address with its HTML.
        match self.fetch_unseen(&address).await.ok().filter(|json| json.starts_with(b"{") && json.len() <= LARGEST_MAP)
        {
            Some(json) => tokio::task::spawn_blocking(move || script.with_map(&json, address.as_str())).await.ok(),
            None => Some(script),
        }
    }

    /// The browser's own way is not held to CORS and leaves no mark in the page, but follows redirects without telling us.
    fn fetches_directly(&self) -> bool {
        self.browser.policy.is_open() && !self.browser.policy.holds_files()
    }

    /// Fetches a file that the page itself has not asked for. Nobody is asked to approve that.
    pub(super) async fn fetch_unseen(&self, url: &Url) -> Result<Vec<u8>, &'static str> {
        const MISSING: &str = "its source map did not load";
        let policy = &self.browser.policy;
        let document =
            self.tab.state.lock().frames.get(&self.tab.main_frame).and_then(|it| it.document.clone()).ok_or(MISSING)?;
        let allowed =
            self.check_frame_by_id(&self.tab.main_frame).and_then(|()| policy.check(Permission::Access, Some(url)));
        allowed.and_then(|()| policy.check_use_of(url)).map_err(|_| "the policy refuses its source map")?;
        if url.scheme() == "file" {
            return url.to_file_path().ok().and_then(|path| policy.files().read(&path).ok()).ok_or(MISSING);
        }
        let fetched = match self.fetches_directly() {
            true => assets::load(&document, url).await,
            false => self.tab.unrecorded(url, self.fetch_as_page(&document, url, "no-cache", "error")).await,
        };
        fetched.map(|fetched| fetched.bytes).map_err(|_| MISSING)
    }
}
