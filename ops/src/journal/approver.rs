//! Tells the journal of each question that an approver is asked, and of its answer.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{EventKind, Journal};
use crate::policy::{Approver, Consent, Question};

pub struct JournaledApprover {
    pub approver: Arc<dyn Approver>,
    pub journal: Arc<Journal>,
}

/// Told when it is dropped, so a withdrawn question is too.
struct Open<'a> {
    journal: &'a Journal,
    question: &'a Question,
    consent: Option<Consent>,
}

impl Approver for JournaledApprover {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Option<Consent>> {
        Box::pin(async move {
            self.journal.open(EventKind::Asked { question: question.to_string(), choices: question.choices().into() });
            let mut open = Open { journal: &self.journal, question, consent: None };
            open.consent = self.approver.ask(question).await;
            open.consent
        })
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.journal.queue.state.lock().open.retain(|(.., kind)| !matches!(kind, EventKind::Asked { .. }));
        self.journal.tell(|| EventKind::Answered { question: self.question.to_string(), consent: self.consent });
    }
}
