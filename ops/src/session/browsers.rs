//! The browsers of one session: the one that `--browser` names, and any other that a person has let it use.

use std::sync::Arc;

use serde::Serialize;

use super::Session;
use crate::backend::extension::discovery::{self, Greeting};
use crate::backend::{Backend, BackendConfig, BrowserChoice, Capabilities};
use crate::browser::Browser;
use crate::codes;
use crate::error::{Error, Result};
use crate::policy::Permission;
use crate::tab::Tab;
use crate::text::quote;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BrowserInfo {
    id: String,
    name: String,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile_name: Option<String>,
    /// Whether the session may use it without asking.
    in_use: bool,
}

impl Session {
    pub fn browsers(&self) -> Vec<Arc<Browser>> {
        [self.first.clone()].into_iter().chain(self.others.lock().clone()).collect()
    }

    /// The tabs that are held in any of them, the oldest first.
    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        let mut tabs: Vec<_> = self.browsers().iter().flat_map(|browser| browser.tabs.held()).collect();
        tabs.sort_by_key(|tab| tab.id.0);
        tabs
    }

    pub fn browser_at(&self, index: usize) -> Result<Arc<Browser>> {
        self.browsers().into_iter().nth(index).ok_or_else(|| unavailable(&index.to_string()))
    }

    pub fn browser_of(&self, tab: &str) -> Arc<Browser> {
        self.others.lock().iter().find(|other| other.tabs.knows(tab)).unwrap_or(&self.first).clone()
    }

    /// Those in use come first. None is started.
    pub async fn list_browsers(&self) -> Vec<BrowserInfo> {
        let mut running = discovery::running(&self.config.backend.state).await;
        let mut listed = Vec::new();
        for browser in self.browsers() {
            let fitting: Vec<_> = running.extract_if(.., |host| browser.backend.may_reach(host)).collect();
            match fitting.as_slice() {
                [] | [_] => listed.push(BrowserInfo::new(&browser.backend.config, fitting.first(), true)),
                several => running.extend_from_slice(several),
            }
        }
        let unused = |choice, host| BrowserInfo::new(&self.config_for(choice), host, false);
        listed.extend(running.iter().map(|host| unused(host.as_choice(), Some(host))));
        if !self.browsers().iter().any(|browser| browser.backend.answers_to("isolated")) {
            listed.push(unused(BrowserChoice::Isolated, None));
        }
        listed
    }

    /// The index and the id of the browser with this id, kind or family, which joins the session if it must.
    pub async fn get_browser(&self, name: &str) -> Result<(usize, String)> {
        let answer = |browser: &Browser| (browser.index(), browser.backend.config.choice.to_string());
        if let Some(browser) = self.browsers().iter().find(|browser| browser.backend.answers_to(name)) {
            return Ok(answer(browser));
        }
        let (choice, host) = match name {
            "isolated" | "iab" => (BrowserChoice::Isolated, None),
            _ => self.find_profile(name).await.map(|host| (host.as_choice(), Some(host)))?,
        };
        let is_same = |browser: &&Arc<Browser>| {
            browser.backend.config.choice == choice || host.as_ref().is_some_and(|host| browser.backend.may_reach(host))
        };
        if let Some(browser) = self.browsers().iter().find(is_same) {
            // This settles which profile `--browser chrome` means.
            *browser.backend.host.lock() = host;
            return Ok(answer(browser));
        }
        let mut others = self.others.lock();
        let config = self.config_for(choice);
        let policy = self.first.policy.beside(self.config.site_rules_for(&config)?);
        let other = self.first.beside(others.len() + 1, Backend::new(config)?, policy);
        other.policy.check_switched_on()?;
        self.first.policy.check(Permission::OtherBrowsers, None)?;
        let answer = answer(&other);
        others.push(Arc::new(other));
        Ok(answer)
    }

    fn config_for(&self, choice: BrowserChoice) -> BackendConfig {
        BackendConfig {
            choice,
            profile: None,
            borrows_logins: false,
            arguments: Vec::new(),
            headers: Vec::new(),
            ..self.config.backend.clone()
        }
    }

    async fn find_profile(&self, name: &str) -> Result<Greeting> {
        let folder = &self.config.backend.state;
        let wanted = name.strip_prefix("chrome:").or((!matches!(name, "chrome" | "extension")).then_some(name));
        if wanted == Some(name) && !discovery::running(folder).await.iter().any(|host| host.answers_to(name)) {
            return Err(unavailable(name));
        }
        discovery::connect(folder, wanted, None).await.map(|found| found.greeting).map_err(|cause| {
            if cause.is(codes::NO_SUCH_BROWSER) {
                return cause;
            }
            Error { message: format!("{}: {}", unavailable(name).message, cause.message), ..cause }
        })
    }
}

impl Greeting {
    fn as_choice(&self) -> BrowserChoice {
        BrowserChoice::Chrome(Some(self.profile.clone()))
    }
}

impl BrowserInfo {
    fn new(config: &BackendConfig, host: Option<&Greeting>, in_use: bool) -> Self {
        let Capabilities { kind, label, .. } = config.capabilities();
        let (family, profile_name) = host.map(|host| (host.family.clone(), host.profile.clone())).unzip();
        Self { id: config.choice.to_string(), name: label.to_owned(), r#type: kind, family, profile_name, in_use }
    }
}

fn unavailable(name: &str) -> Error {
    codes::NO_SUCH_BROWSER.error(format!("Browser is not available: {}", quote(name).trim_matches('"')))
}
