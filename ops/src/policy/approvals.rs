//! What a person has agreed to, and the asking of them.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Weak};

use futures_util::future::{BoxFuture, OptionFuture, pending};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::settings::PolicyConfig;
use super::{Approval, Consent, Pattern, Permission, Question, SkillRights};
use crate::clock::Clock;
use crate::codes;
use crate::error::Result;
use crate::stored::StoredList;

/// Someone who can be asked. Scripts have no way to reach one.
///
/// A closure from a [`Question`] to a future of a [`Consent`] is one.
pub trait Approver: Send + Sync {
    /// Puts a question to a person. `None` if it could not be put. The future is dropped if the answer stops
    /// mattering. One session never has two questions open.
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>>;
}

impl<Ask, Answer> Approver for Ask
where
    Ask: Fn(Question) -> Answer + Send + Sync,
    Answer: Future<Output = Consent> + Send + 'static,
{
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(async move { Some(self(question.clone()).await) })
    }
}

impl fmt::Debug for dyn Approver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Approver")
    }
}

/// Keeps an approval for once alive.
pub type Pass = Arc<()>;

#[derive(Debug)]
enum EndOf {
    Call(Weak<()>),
    Cell,
    Turn,
    Session,
}

#[derive(Debug)]
pub struct Approvals {
    pub stored: StoredList<Approval>,
    /// What came with the approval of a skill. It counts wherever a stored one would.
    by_skills: Vec<Approval>,
    pub clock: Arc<Clock>,
    state: Mutex<State>,
    one_question: tokio::sync::Mutex<()>,
}

#[derive(Debug, Default)]
struct State {
    /// Whoever attends the running cell, until the token is cancelled.
    approver: Option<Arc<dyn Approver>>,
    attending: CancellationToken,
    granted: Vec<(Approval, EndOf)>,
    declined: Vec<Approval>,
}

impl Approval {
    /// The approvals for always in a user's configuration folder.
    pub fn stored_in(folder: &Path) -> StoredList<Self> {
        StoredList::new(folder.join("approvals.json"), "approvals", codes::STORED_FILE)
    }

    pub(super) fn answers(&self, wanted: &Self) -> bool {
        // An approval of one origin reaches the cookies of its host, but never the whole browser.
        let is_reached = wanted.site != Pattern::EVERY_SITE && self.site.overlaps(&wanted.site);
        // One answer about files and outside sites holds for all of them.
        let is_same = self.app == wanted.app && self.file == wanted.file && (self.site == wanted.site || is_reached);
        self.permission == wanted.permission && (is_same || self.permission == Permission::SendFiles)
    }
}

impl Approvals {
    pub fn new(config: &PolicyConfig) -> Self {
        let stored = Approval::stored_in(&config.user_folder);
        let by_skills = config.skills.iter().flat_map(SkillRights::approvals).collect();
        Self { stored, by_skills, clock: Arc::default(), state: Mutex::default(), one_question: Default::default() }
    }

    pub fn begin_cell(&self, approver: Option<Arc<dyn Approver>>) {
        self.state.lock().approver = approver;
    }

    pub fn end_cell(&self) {
        let mut state = self.state.lock();
        state.approver = None;
        std::mem::take(&mut state.attending).cancel();
        state.declined.clear();
        state.granted.retain(|(_, until)| matches!(until, EndOf::Turn | EndOf::Session));
    }

    pub fn end_turn(&self) {
        self.state.lock().granted.retain(|(_, until)| matches!(until, EndOf::Session));
    }

    /// The sites that have an approval of any kind.
    pub fn sites(&self) -> Vec<Pattern> {
        let mut approvals = self.stored.read().unwrap_or_default();
        approvals.extend(self.by_skills.clone());
        approvals.extend(self.state.lock().granted.iter().map(|(approval, _)| approval.clone()));
        approvals.into_iter().filter(|approval| approval.app.is_none()).map(|approval| approval.site).collect()
    }

    /// Whether the question has had a yes that still holds.
    pub fn find(&self, question: &Question) -> Result<Option<Pass>> {
        let pass = |(approval, until): &(Approval, EndOf)| match until {
            _ if !approval.answers(&question.approval) => None,
            EndOf::Call(pass) => pass.upgrade(),
            _ => Some(Pass::default()),
        };
        if let Some(pass) = self.state.lock().granted.iter().find_map(pass) {
            return Ok(Some(pass));
        }
        let stored =
            if question.may_be_stored { [self.stored.read()?, self.by_skills.clone()].concat() } else { Vec::new() };
        Ok(stored.iter().any(|approval| approval.answers(&question.approval)).then(Pass::default))
    }

    /// `None` with nobody to ask. Callers that want the same thing at once share one question and its answer.
    pub async fn ask(&self, question: &Question) -> Result<Option<(Consent, Pass)>> {
        let (Some(approver), attending) = self.attendance() else { return Ok(None) };
        let _turn = self.one_question.lock().await;
        if let Some(pass) = self.find(question)? {
            return Ok(Some((Consent::Once, pass)));
        }
        if self.state.lock().declined.iter().any(|declined| declined.answers(&question.approval)) {
            return Ok(Some((Consent::No, Pass::default())));
        }
        let stopped = self.clock.stop();
        let answer = attending.run_until_cancelled(approver.ask(question)).await.flatten();
        drop(stopped);
        answer.map(|consent| Ok((consent, self.record(question, consent)?))).transpose()
    }

    /// Puts the question of a session that this one has started. The answer is that session's to keep.
    pub async fn pass_on(&self, question: &Question) -> Option<Consent> {
        let (Some(approver), attending) = self.attendance() else { return None };
        let _turn = self.one_question.lock().await;
        let _stopped = self.clock.stop();
        attending.run_until_cancelled(approver.ask(question)).await.flatten()
    }

    /// `done_elsewhere` resolves if the step is seen to be done in another way, and `is_shown` says whether the person
    /// sees it in another place. The clock stops only while somebody does see it.
    pub async fn ask_for_step(
        &self,
        words: String,
        done_elsewhere: Option<impl Future>,
        is_shown: bool,
    ) -> Option<bool> {
        let approval = Approval::of_site(Permission::Tabs, Pattern::EVERY_SITE);
        let question =
            Question { approval, skill: None, step: Some(words), may_be_stored: false, ends_with_turn: false };
        let (approver, attending) = self.attendance();
        let asked = async {
            let _turn = self.one_question.lock().await;
            let _stopped = self.clock.stop();
            match OptionFuture::from(approver.as_ref().map(|approver| approver.ask(&question))).await.flatten() {
                None if is_shown => pending().await,
                answer => answer,
            }
        };
        let either = async {
            tokio::select! {
                Some(consent) = asked => Some(consent != Consent::No),
                Some(_) = OptionFuture::from(done_elsewhere) => Some(true),
                else => None,
            }
        };
        attending.run_until_cancelled(either).await.flatten()
    }

    fn attendance(&self) -> (Option<Arc<dyn Approver>>, CancellationToken) {
        let state = self.state.lock();
        (state.approver.clone(), state.attending.clone())
    }

    fn record(&self, question: &Question, consent: Consent) -> Result<Pass> {
        let (approval, pass) = (question.approval.clone(), Pass::default());
        let until = match consent {
            Consent::No => {
                self.state.lock().declined.push(approval);
                return Ok(pass);
            }
            Consent::Always if question.may_be_stored => {
                return self.stored.update(|stored| stored.push(approval)).map(|()| pass);
            }
            Consent::Once if matches!(approval.permission, Permission::Access | Permission::Desktop) => EndOf::Cell,
            Consent::Once => EndOf::Call(Arc::downgrade(&pass)),
            _ if question.ends_with_turn => EndOf::Turn,
            _ => EndOf::Session,
        };
        self.state.lock().granted.push((approval, until));
        Ok(pass)
    }
}
