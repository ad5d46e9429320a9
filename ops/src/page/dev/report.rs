//! `tab.dev.report()`: the findings of the present page.

use futures_util::future::OptionFuture;

use super::SCRIPT;
use super::findings::{ElementFault, Finding, Kind, Sheet, repeats_request};
use super::logs::{LogQuery, Message};
use super::report_text::{summary, write_report};
use crate::error::Result;
use crate::json;
use crate::notice::NoticeKind;
use crate::page::Driver;
use crate::policy::Permission;
use crate::source::{Files, Mention, Script};
use crate::tab::console::{ENTRIES_KEPT, Level};

/// What Vite and webpack log once they have replaced a module.
const HOT_UPDATES: [&str; 2] = ["[vite] hot updated", "[HMR] App is up to date"];
/// In milliseconds. What happened so shortly before that message may be the new code's doing.
const HOT_UPDATE_LENGTH: f64 = 200.0;
/// What React and Vue say after an error, which adds nothing to its stack.
const ECHOES: [&str; 2] = ["An error occurred in the <", "[Vue warn]: Unhandled error"];
const MOST_SEARCHES: usize = 10;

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
        // How long a page takes to load matters little while it is broken.
        let is_broken = findings.iter().any(|finding| finding.kind <= Kind::FailedRequest);
        let slow = vitals.not_good().filter(|(name, ..)| !is_broken || ["CLS", "INP"].contains(name));
        findings.extend(slow.map(|vital| Finding::of_vital(vital, &places)));
        let mut findings = grouped(findings);
        self.mark_outdated(&mut findings);
        self.withdraw_notices(&messages, &requests);
        let summary = {
            let dropped = self.tab.state.lock().console.dropped_errors;
            summary(&vitals, self.count_refused_requests(), dropped)
        };
        if findings.is_empty() {
            return Ok(format!("No problems found. {summary}"));
        }

        let sources = self.all_sources().await;
        for finding in
            findings.iter_mut().filter(|it| it.found.is_empty() && !it.mentions.is_empty()).take(MOST_SEARCHES)
        {
            finding.found = Mention::find(&finding.mentions, sources.scripts());
        }
        let may_read = self
            .tab
            .state
            .lock()
            .frames
            .get(self.frame)
            .is_some_and(|it| it.check(&self.browser.policy, Permission::Evaluate).is_ok());
        let files = if may_read { Files::of(sources.scripts()) } else { Files::default() };
        Ok(write_report(&findings, &summary, &files))
    }

    /// A development server replaces modules within a page, so what came before may have been fixed.
    fn mark_outdated(&self, findings: &mut [Finding]) {
        let state = self.tab.state.lock();
        let update =
            state.console.entries().rfind(|entry| HOT_UPDATES.iter().any(|start| entry.text.starts_with(start)));
        let Some(updated) = update.map(|entry| entry.timestamp) else { return };
        for finding in
            findings.iter_mut().filter(|finding| finding.time.is_some_and(|time| time < updated - HOT_UPDATE_LENGTH))
        {
            finding.text.insert_str(0, "(before the last hot update) ");
        }
    }

    fn count_refused_requests(&self) -> usize {
        let network = &self.tab.state.lock().network;
        network.all().filter(|it| it.page == network.page && self.is_refused_address(&it.url)).count()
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
    if findings.iter().any(|finding| finding.kind <= Kind::Error && finding.has_own_frame()) {
        findings.retain(|finding| finding.has_own_frame() || !ECHOES.iter().any(|echo| finding.text.contains(echo)));
    }
    let mut groups: Vec<Finding> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| group.cause == finding.cause) {
            // A framework logs the error that it also throws.
            Some(group) if group.kind != finding.kind => {}
            Some(group) => (group.count, group.time) = (group.count + finding.count, finding.time),
            None => groups.push(finding),
        }
    }
    groups
}
