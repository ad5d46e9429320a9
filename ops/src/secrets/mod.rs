//! Values that scripts may type but never hold, and the one place where they are redacted from what leaves.
//!
//! A value is looked for only once the session has typed it, and only in what comes from a site that may have it.

mod keyring;
pub(crate) mod redact;
mod store;
pub(crate) mod typed;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::Mutex;
pub use store::{Secret, SecretStore};
use url::Url;

use self::redact::Needle;
use crate::codes;
use crate::error::{Error, Result};
use crate::policy::{Pattern, refusal};
use crate::rights::view_address::without_view_tokens;
use crate::text::{quote, quote_url, without_tokens};

pub const MASK: &str = "***";
const MOST_TYPED: usize = 100;

/// The secrets as one session uses them.
pub struct Secrets {
    store: SecretStore,
    known: Mutex<Known>,
}

/// Where a reply or an event comes from.
pub enum Source {
    /// A tab that shows these origins. What names one of a secret's sites, as its requests do, counts as from there.
    Origins(Vec<Pattern>),
    /// The whole session, as with logs, cookies and lists of tabs.
    Anywhere,
}

#[derive(Default)]
struct Known {
    /// The longest first, since it may hold a shorter one.
    revealed: Vec<Revealed>,
    /// What a person has typed into fields for secrets, the oldest first, and what they are typing now.
    typed: Vec<String>,
    half_typed: [String; 2],
    /// One for each of those, or none until something leaves.
    typed_needles: Vec<Needle>,
    /// The marks that scripts have been given since the last notice.
    marks: BTreeSet<String>,
}

/// A stored secret that the session has typed.
struct Revealed {
    value: String,
    needle: Needle,
    /// Its own, and those that they have passed it on to.
    sites: Vec<Pattern>,
}

impl Secrets {
    pub fn new(folder: &Path) -> Self {
        Self { store: SecretStore::new(folder), known: Mutex::default() }
    }

    pub fn describe(&self, name: &str) -> Result<Secret> {
        Ok(self.store.find(name)?.secret)
    }

    /// The value, which is redacted from now on.
    pub async fn reveal(&self, name: &str) -> Result<String> {
        let entry = self.store.find(name)?;
        let value = match entry.value {
            Some(value) => value,
            None => {
                let account = name.to_owned();
                let found = tokio::task::spawn_blocking(move || keyring::read(&account)).await.ok().flatten();
                found.ok_or_else(|| {
                    codes::KEYRING.error(format!("the keyring did not give the secret {}", quote(name)))
                })?
            }
        };
        let revealed = &mut self.known.lock().revealed;
        match revealed.iter_mut().find(|known| known.value == value) {
            Some(known) => entry.secret.sites.iter().for_each(|site| known.add_site(site)),
            None => {
                let needle = Needle::for_stored(name, &value)?;
                revealed.push(Revealed { value: value.clone(), needle, sites: entry.secret.sites });
                revealed.sort_by_key(|known| Reverse(known.value.len()));
            }
        }
        Ok(value)
    }

    pub fn are_in_use(&self) -> bool {
        !self.known.lock().revealed.is_empty()
    }

    /// Takes note of what a tab that shows `origins` sends to `destination`.
    pub fn follow(&self, origins: &[Pattern], content: &str, destination: &Pattern) {
        for known in &mut self.known.lock().revealed {
            if known.is_at(origins) && known.needle.is_in(content) {
                known.add_site(destination);
            }
        }
    }

    pub fn follow_redirect(&self, from: &Pattern, destination: &Pattern) {
        for known in self.known.lock().revealed.iter_mut().filter(|known| known.is_at(std::slice::from_ref(from))) {
            known.add_site(destination);
        }
    }

    pub fn keep_typed(&self, text: String) {
        let mut known = self.known.lock();
        if is_worth_redacting(&text) && !known.typed.contains(&text) {
            known.typed.push(text);
            let surplus = known.typed.len().saturating_sub(MOST_TYPED);
            known.typed.drain(..surplus);
            known.typed_needles.clear();
        }
    }

    fn set_half_typed(&self, texts: [String; 2]) {
        let mut known = self.known.lock();
        if known.half_typed != texts {
            known.half_typed = texts;
            known.typed_needles.clear();
        }
    }

    /// For a reply or an event.
    pub fn redact_json(&self, json: String, source: impl FnOnce() -> Source) -> Result<String> {
        let json = without_view_tokens(json);
        let source = if self.are_in_use() { source() } else { Source::Anywhere };
        let mut known = self.known.lock();
        let needles = known.needles(&source, &json)?;
        let Some(redacted) = (!needles.is_empty()).then(|| redact::from_json(&needles, &json)).flatten() else {
            return Ok(json);
        };
        let marks = needles.iter().map(Needle::mark).filter(|mark| redacted.contains(mark));
        let marks: Vec<_> = marks.map(str::to_owned).collect();
        known.marks.extend(marks);
        Ok(redacted)
    }

    /// For our own words, which also lose the tokens of any URL in them.
    pub fn redact_text(&self, words: &str) -> String {
        let words = without_view_tokens(words.to_owned());
        match self.known.lock().needles(&Source::Anywhere, &words) {
            Ok(needles) => without_tokens(&redact::from_text(&needles, &words)),
            Err(error) => error.message,
        }
    }

    pub fn redact_error(&self, error: Error) -> Error {
        Error { message: self.redact_text(&error.message), hint: self.redact_text(&error.hint).into(), ..error }
    }

    /// Tells of the masking that has been done since this was last called.
    pub fn take_notice(&self) -> Option<String> {
        let marks = Vec::from_iter(std::mem::take(&mut self.known.lock().marks)).join(" and ");
        (!marks.is_empty()).then(|| format!("A typed secret was masked as {marks}. Bytes and files are not changed."))
    }
}

impl Known {
    /// Those that apply to `text`.
    fn needles(&mut self, source: &Source, text: &str) -> Result<Vec<Needle>> {
        if self.typed_needles.is_empty() {
            let mut typed: Vec<_> =
                self.typed.iter().chain(&self.half_typed).filter(|it| is_worth_redacting(it)).collect();
            typed.sort_by_key(|text| (Reverse(text.len()), *text));
            typed.dedup();
            self.typed_needles = typed.iter().map(|text| Needle::for_typed(text, MASK)).collect::<Result<_>>()?;
        }
        let applies = |known: &&Revealed| match source {
            Source::Anywhere => true,
            Source::Origins(origins) => known.is_at(origins) || known.sites.iter().any(|site| site.is_named_in(text)),
        };
        Ok(self
            .revealed
            .iter()
            .filter(applies)
            .map(|known| &known.needle)
            .chain(&self.typed_needles)
            .cloned()
            .collect())
    }
}

impl Revealed {
    fn is_at(&self, origins: &[Pattern]) -> bool {
        self.sites.iter().any(|site| origins.iter().any(|origin| site.overlaps(origin)))
    }

    fn add_site(&mut self, site: &Pattern) {
        if !self.sites.iter().any(|known| known.contains(site)) {
            self.sites.push(site.clone());
        }
    }
}

/// Less would turn up by chance, and more is no password.
fn is_worth_redacting(text: &str) -> bool {
    (3..=1000).contains(&text.trim().chars().count())
}

impl Secret {
    /// The origin of the page at `url`, if the secret may be typed there.
    pub(crate) fn check_site(&self, url: Option<&Url>) -> Result<Pattern> {
        let site = url.and_then(Pattern::origin_of).filter(|site| self.sites.iter().any(|own| own.overlaps(site)));
        site.ok_or_else(|| {
            let page = url.map_or_else(|| "a page that did not load".to_owned(), |url| quote_url(url.as_str()));
            self.is_not_for(&page)
        })
    }

    #[cfg(feature = "desktop")]
    pub(crate) fn check_app(&self, app: &str, aliases: &[String]) -> Result<()> {
        self.apps
            .iter()
            .any(|own| own == app || aliases.contains(own))
            .then_some(())
            .ok_or_else(|| self.is_not_for(&quote(app)))
    }

    /// Its sites, and then its applications.
    pub fn places(&self) -> Vec<String> {
        self.sites.iter().map(Pattern::to_string).chain(self.apps.iter().cloned()).collect()
    }

    fn is_not_for(&self, place: &str) -> Error {
        let (name, places) = (quote(&self.name), self.places().join(", "));
        refusal(codes::WRONG_SITE, format_args!("the secret {name} is for {places}, and not for {place}"))
    }
}
