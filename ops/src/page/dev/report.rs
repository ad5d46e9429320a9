//! `tab.dev.report()`: the findings of the present page, as text that fits a budget.

use std::fmt::Write;

use futures_util::future::OptionFuture;

use super::SCRIPT;
use super::findings::{ElementFault, Finding, Kind, Sheet, repeats_request};
use super::logs::{LogQuery, Message};
use super::vitals::Vitals;
use crate::error::Result;
use crate::json;
use crate::notice::NoticeKind;
use crate::page::Driver;
use crate::source::{CallSite, Detail, Mention, Place, Script, write_stack};
use crate::tab::console::{ENTRIES_KEPT, Level};
use crate::text::shortened;

const MOST_TOKENS: usize = 950;
const MOST_SEARCHES: usize = 10;
/// From the fullest form of a finding to the shortest: the length of its text, its frames, and those with code.
const FORMS: [(usize, usize, usize); 4] = [(700, 4, 3), (400, 3, 2), (260, 2, 1), (160, 1, 1)];

impl Driver<'_> {
    pub async fn report(&self) -> Result<String> {
        self.tab.state.lock().sources.are_in_use = true;
        self.settle_or_notify().await?;
        let mut vitals = self.measure_vitals().await?;
        let elements: Vec<ElementFault> = json::read(self.read_document(SCRIPT, "faults()").await?.get())?;
        let levels = Some(vec![Level::Warn, Level::Error]);
        let mut messages = self
            .messages(&LogQuery { levels, limit: Some(ENTRIES_KEPT), since_navigation: Some(true), filter: None })
            .await;
        let mut requests = self.request_faults();
        messages.retain(|message| !repeats_request(message, &requests));
        requests.retain(|it| elements.iter().all(|element| element.url.as_ref() != Some(&it.exchange.url)));

        let mut sites: Vec<_> = messages.iter().flat_map(Message::sites).collect();
        sites.extend(requests.iter().flat_map(|it| it.exchange.initiator.iter().cloned()).chain(vitals.sites()));
        let places = self.places(sites).await;

        let mut findings: Vec<_> = messages.iter().map(|message| Finding::of_message(message, &places)).collect();
        findings.extend(self.request_findings(&requests, &places).await);
        for fault in &elements {
            let sheet = OptionFuture::from(fault.sheet.as_ref().map(|it| self.if_page_answers(self.load_sheet(it))));
            let sheet = sheet.await.flatten().flatten();
            findings.push(self.element_finding(fault, Mention::find(&fault.mentions, sheet.iter())));
        }
        findings.extend(vitals.not_good().map(|vital| Finding::of_vital(vital, &places)));
        let mut findings = grouped(findings);
        self.search_sources(&mut findings).await;
        self.withdraw_notices(&messages, &requests);
        Ok(write_report(findings, &vitals, self.count_refused_requests()))
    }

    fn count_refused_requests(&self) -> usize {
        let network = &self.tab.state.lock().network;
        network.all().filter(|it| it.page == network.page && self.is_refused_address(&it.url)).count()
    }

    /// Gives a likely line to the findings that have none.
    async fn search_sources(&self, findings: &mut [Finding]) {
        let lacks_line = |it: &&mut Finding| !it.has_own_frame() && it.found.is_empty() && !it.mentions.is_empty();
        let lacking: Vec<_> = findings.iter_mut().filter(lacks_line).take(MOST_SEARCHES).collect();
        if lacking.is_empty() {
            return;
        }
        let places = self.places_with(self.served_sources(), true).await;
        for finding in lacking {
            finding.found = Mention::find(&finding.mentions, places.scripts());
        }
    }

    /// The report says all that they would.
    fn withdraw_notices(&self, messages: &[Message], requests: &[super::findings::RequestFault]) {
        let is_told = |notice: &mut crate::tab::failures::Unexplained| match notice.kind {
            NoticeKind::PageError => messages.iter().any(|it| {
                it.entry.text.strip_prefix("Uncaught ").is_some_and(|text| text.starts_with(&notice.subject))
            }),
            _ => requests.iter().any(|it| it.exchange.url == notice.subject),
        };
        for notice in self.tab.unexplained.lock().extract_if(.., is_told) {
            self.browser.services.outbox.withdraw(notice.kind, &notice.subject);
        }
    }

    /// The page's HTML and style sheets, which are searched like its scripts.
    fn served_sources(&self) -> Vec<CallSite> {
        let network = &self.tab.state.lock().network;
        let served = network.of_page().filter(|it| it.is_navigation || it.resource_type == "stylesheet");
        served.map(|it| CallSite { url: it.url.clone(), page: network.page, ..CallSite::default() }).collect()
    }

    async fn load_sheet(&self, Sheet { name, text }: &Sheet) -> Option<Script> {
        let page = self.tab.state.lock().network.page;
        let text = match text {
            Some(text) => text.clone(),
            None => self.served_text(page, name).await?,
        };
        self.with_map(name.clone(), text, (0, 0), None).await
    }
}

fn grouped(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.kind);
    let mut groups: Vec<Finding> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| group.cause == finding.cause) {
            // A framework logs the error that it also throws.
            Some(group) => group.count += if group.kind == finding.kind { finding.count } else { 0 },
            None => groups.push(finding),
        }
    }
    groups
}

fn write_report(findings: Vec<Finding>, vitals: &Vitals, refused: usize) -> String {
    let measured: Vec<_> = vitals.named().map(|(name, vital, unit)| format!("{name} {}{unit}", vital.value)).collect();
    let left_out = (refused > 0).then(|| format!(". Requests that the policy keeps out of this report: {refused}"));
    let measured = measured.join(", ") + &left_out.unwrap_or_default();
    if findings.is_empty() {
        return format!("No problems found. {measured}");
    }
    let write = |count: usize, form| {
        let mut text = format!("{} problem{}:", findings.len(), if findings.len() == 1 { "" } else { "s" });
        findings[..count].iter().for_each(|finding| write_finding(&mut text, finding, form));
        if count < findings.len() {
            let _ = write!(
                text,
                "\n… {} more: see tab.dev.logs() and tab.dev.network({{ failed: true }})",
                findings.len() - count
            );
        }
        format!("{text}\nVitals: {measured}")
    };
    let most = findings.len().min(MOST_TOKENS / 10);
    let forms =
        FORMS.into_iter().map(|form| (most, form)).chain((0..most).rev().map(|count| (count, FORMS[FORMS.len() - 1])));
    forms.map(|(count, form)| write(count, form)).find(|text| estimate_tokens(text) <= MOST_TOKENS).unwrap_or_default()
}

fn write_finding(text: &mut String, finding: &Finding, (length, frames, lines_of_code): (usize, usize, usize)) {
    let times = if finding.count > 1 { format!("({}×) ", finding.count) } else { String::new() };
    let _ = write!(text, "\n- {times}{}", shortened(&finding.text, length));
    // A line of a library tells little, least of all where the sources have been searched.
    let stack: &[Place] = if finding.has_own_frame() || (finding.found.is_empty() && finding.kind < Kind::Warning) {
        &finding.stack
    } else {
        &[]
    };
    write_stack(text, stack, "  ", Detail { frames, lines_of_code, counts_folded: false });
    for place in finding.found.iter().take(frames) {
        let _ = write!(text, "\n  see {place}{}", place.annotation());
    }
}

/// On the high side: a word is a token for every five letters, and anything else is one for each byte or two.
fn estimate_tokens(text: &str) -> usize {
    let class =
        |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_digit(), byte.is_ascii_punctuation(), *byte == b' ');
    let runs = text.as_bytes().chunk_by(|one, other| class(one) == class(other));
    let cost = |run: &[u8]| match run[0] {
        b' ' => usize::from(run.len() > 1),
        b'a'..=b'z' => run.len().div_ceil(5),
        _ => run.len().div_ceil(2),
    };
    runs.map(cost).sum()
}
