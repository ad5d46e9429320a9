//! Values that scripts may type but never hold, and the one place where they are struck from what leaves.

mod keyring;
mod store;
pub(crate) mod strike;
pub(crate) mod typed;

use std::cmp::Reverse;
use std::path::Path;

use parking_lot::Mutex;
pub use store::{Secret, SecretStore};
use url::Url;

use self::strike::Needle;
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

#[derive(Default)]
struct Known {
    /// Names and values, the longest value first, since it may hold a shorter one.
    values: Vec<(String, String)>,
    /// What a person has typed into fields for secrets, the oldest first, and what they are typing now.
    typed: Vec<String>,
    half_typed: [String; 2],
    /// One for each of those, or none until something leaves.
    needles: Vec<Needle>,
}

impl Secrets {
    /// The keyring may ask a person to unlock it, so a value in there is learnt only when a script uses it.
    pub fn load(folder: &Path) -> Result<Self> {
        let secrets = Self { store: SecretStore::new(folder), known: Mutex::default() };
        for entry in secrets.store.entries()? {
            entry.value.into_iter().for_each(|value| secrets.learn(&entry.secret.name, value));
        }
        Ok(secrets)
    }

    pub fn describe(&self, name: &str) -> Result<Secret> {
        Ok(self.store.find(name)?.secret)
    }

    /// The value, which is struck from now on.
    pub async fn reveal(&self, name: &str) -> Result<String> {
        let value = match self.store.find(name)?.value {
            Some(value) => value,
            None => {
                let account = name.to_owned();
                let found = tokio::task::spawn_blocking(move || keyring::read(&account)).await.ok().flatten();
                found.ok_or_else(|| {
                    codes::KEYRING.error(format!("the keyring did not give the secret {}", quote(name)))
                })?
            }
        };
        self.learn(name, value.clone());
        Ok(value)
    }

    fn learn(&self, name: &str, value: String) {
        let mut known = self.known.lock();
        if known.values.iter().all(|(_, other)| *other != value) {
            known.values.push((name.to_owned(), value));
            known.values.sort_by_key(|(_, value)| Reverse(value.len()));
            known.needles.clear();
        }
    }

    pub fn keep_typed(&self, text: String) {
        let mut known = self.known.lock();
        if is_worth_striking(&text) && !known.typed.contains(&text) {
            known.typed.push(text);
            let surplus = known.typed.len().saturating_sub(MOST_TYPED);
            known.typed.drain(..surplus);
            known.needles.clear();
        }
    }

    fn set_half_typed(&self, texts: [String; 2]) {
        let mut known = self.known.lock();
        if known.half_typed != texts {
            known.half_typed = texts;
            known.needles.clear();
        }
    }

    /// For a reply or an event.
    pub fn strike_json(&self, json: String) -> Result<String> {
        self.strike(json, strike::from_json)
    }

    /// For our own words, which also lose the tokens of any URL in them.
    pub fn strike_words(&self, words: &str) -> String {
        let struck = self.strike(words.to_owned(), |needles, words| strike::from_text(needles, words).into_owned());
        struck.map_or_else(|error| error.message, |struck| without_tokens(&struck))
    }

    pub fn strike_error(&self, error: Error) -> Error {
        Error { message: self.strike_words(&error.message), hint: self.strike_words(&error.hint).into(), ..error }
    }

    fn strike(&self, text: String, strike: impl FnOnce(&[Needle], &str) -> String) -> Result<String> {
        let text = without_view_tokens(text);
        let mut known = self.known.lock();
        if known.needles.is_empty() {
            known.needles = known.make_needles()?;
        }
        Ok(if known.needles.is_empty() { text } else { strike(&known.needles, &text) })
    }
}

impl Known {
    fn make_needles(&self) -> Result<Vec<Needle>> {
        let mut typed: Vec<_> = self.typed.iter().chain(&self.half_typed).filter(|it| is_worth_striking(it)).collect();
        typed.sort_by_key(|text| (Reverse(text.len()), *text));
        typed.dedup();
        let stored = self.values.iter().map(|(name, value)| Needle::new(name, value));
        stored.chain(typed.iter().map(|text| Needle::for_typed(text, MASK))).collect()
    }
}

/// Less would turn up by chance, and more is no password.
fn is_worth_striking(text: &str) -> bool {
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
    pub(crate) fn check_app(&self, app: &str) -> Result<()> {
        self.apps.iter().any(|own| own == app).then_some(()).ok_or_else(|| self.is_not_for(&quote(app)))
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
