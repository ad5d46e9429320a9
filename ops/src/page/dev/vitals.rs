//! The Core Web Vitals. `js/page/dev/vitals.js` measures them, and their scripts are mapped here.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::SCRIPT;
use super::places::Places;
use crate::error::Result;
use crate::json;
use crate::page::Driver;
use crate::source::{CallSite, Mention};

/// One that the page has not had yet is null.
#[derive(Serialize, Deserialize)]
pub struct Vitals {
    pub(super) lcp: Option<Vital>,
    pub(super) cls: Option<Vital>,
    pub(super) inp: Option<Vital>,
    pub(super) ttfb: Option<Vital>,
    /// The longest time for which a script has kept the page from drawing.
    #[serde(rename = "longestScript", skip_serializing_if = "Option::is_none")]
    pub(super) longest_script: Option<Vital>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Vital {
    pub value: serde_json::Number,
    pub rating: String,
    #[serde(flatten)]
    pub details: Map<String, Value>,
    #[serde(default, skip_serializing)]
    pub script: Option<CallSite>,
    /// The stack of the request that came just before.
    #[serde(skip)]
    pub request: Vec<CallSite>,
    /// Of the element that is to blame.
    #[serde(default, skip_serializing)]
    pub mentions: Vec<Mention>,
}

impl Vitals {
    fn each(&mut self) -> impl Iterator<Item = &mut Vital> {
        [&mut self.lcp, &mut self.cls, &mut self.inp, &mut self.ttfb, &mut self.longest_script].into_iter().flatten()
    }

    pub(super) fn sites(&mut self) -> Vec<CallSite> {
        self.each().flat_map(|vital| vital.script.iter().chain(&vital.request).cloned()).collect()
    }

    fn name_scripts(&mut self, places: &Places) {
        for vital in self.each() {
            let place = vital.script.as_ref().map(|site| places.of(site));
            vital.details.extend(
                place.map(|place| ("script".to_owned(), format!("{}{}", place.as_frame(), place.annotation()).into())),
            );
        }
    }
}

impl Driver<'_> {
    pub async fn vitals(&self) -> Result<Vitals> {
        self.settle_or_notify().await?;
        let mut vitals = self.measure_vitals().await?;
        let places = self.places(vitals.sites()).await;
        vitals.name_scripts(&places);
        Ok(vitals)
    }

    pub(super) async fn measure_vitals(&self) -> Result<Vitals> {
        let mut vitals: Vitals = json::read(self.read_document(SCRIPT, "vitals()").await?.get())?;
        let page = self.tab.state.lock().network.page;
        for vital in vitals.each() {
            vital.script.iter_mut().for_each(|site| site.page = page);
            if let Some(url) = vital.details.get("afterRequest") {
                let network = &self.tab.state.lock().network;
                vital.request =
                    network.of_page().rfind(|it| *url == it.url).map(|it| it.initiator.to_vec()).unwrap_or_default();
            }
            for name in ["url", "afterRequest"] {
                if let Some(Value::String(url)) = vital.details.get_mut(name) {
                    *url = self.shown_address(url);
                }
            }
        }
        Ok(vitals)
    }

    pub(super) fn shown_address(&self, address: &str) -> String {
        if self.is_refused_address(address) {
            return super::REFUSED_SITE.to_owned();
        }
        // The page's own origin goes without saying.
        let origin = url::Url::parse(&self.tab.url()).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let short = address.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(address);
        crate::text::one_line(&crate::text::without_tokens(short), 160)
    }
}
