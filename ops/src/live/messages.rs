//! A person points at an element and adds a few words, which go into the session's next reply.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::member::Member;
use crate::codes;
use crate::error::Result;
use crate::page::Driver;
use crate::page::pointing::{Aim, Picked};
use crate::progress::Progress;
use crate::tab::Tab;
use crate::text::{quote, quote_url};

const PAGE_TIMEOUT: Duration = Duration::from_secs(5);
/// In characters.
const LONGEST_WORDS: usize = 2000;
const MOST_WAITING: usize = 10;

/// What a person has said about an element.
#[derive(Debug)]
pub struct Message {
    /// Their words, and the element's ref and locator.
    pub text: String,
    /// The element and what is around it, as a PNG.
    pub picture: Option<Vec<u8>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PointingCommand {
    /// Asks what is under the pointer.
    Hover(Aim),
    /// Takes the element as it is now, since the page may change while the person writes.
    Pick(Aim),
    Send(String),
}

/// What one view has picked, and the words for where it was.
#[derive(Default)]
pub struct Pointing(Option<(Picked, String)>);

impl Pointing {
    /// Gives the reply for the view.
    pub async fn run(&mut self, member: &Member, tab: &str, command: PointingCommand) -> Value {
        let secrets = &member.session.services().secrets;
        let (step, done) = match command {
            PointingCommand::Hover(aim) => ("hover", hover(member, tab, aim).await),
            PointingCommand::Pick(aim) => ("pick", self.pick(member, tab, aim).await),
            PointingCommand::Send(words) => ("send", self.send(member, &words).map(|()| Value::Null)),
        };
        let problem = done.as_ref().err().map(|error| secrets.redact_text(&error.message));
        json!({ "type": "pointed", "step": step, "element": done.ok(), "problem": problem })
    }

    async fn pick(&mut self, member: &Member, tab: &str, aim: Aim) -> Result<Value> {
        self.0 = None;
        let (tab, progress) = (tab_of(member, tab)?, Progress::default());
        let browser = member.session.browser_of(&tab.id.to_string());
        let picked = in_time(Driver::for_person(&browser, &tab, &progress).pick_at(aim)).await?;
        let reply = json!(picked.outline);
        self.0 = Some((picked, format!("tab {} at {}", tab.id, quote_url(&tab.url()))));
        Ok(reply)
    }

    fn send(&mut self, member: &Member, words: &str) -> Result<()> {
        if member.status().messages >= MOST_WAITING {
            return Err(codes::TOO_LARGE.error(format!("{MOST_WAITING} messages are waiting for a reply already")));
        }
        if words.chars().count() > LONGEST_WORDS {
            return Err(codes::TOO_LARGE.error(format!("a message holds at most {LONGEST_WORDS} characters")));
        }
        let (Picked { outline, r#ref, locator, picture }, place) =
            self.0.take().ok_or_else(|| codes::BAD_ARGUMENT.error("no element has been picked"))?;
        let (element, words) = (format!("{} {}", outline.kind, quote(&outline.name)), words.trim());
        let said = if words.is_empty() { String::new() } else { format!(" and said {words:?}") };
        member.note(&format!("pointed at {element}{said}"));
        let locator = locator.map(|code| format!(" or {code}")).unwrap_or_default();
        let text = format!(
            "The user pointed at an element in the live view{said}. It is {element} in {place}: \
            tab.ref(\"e{ref}\"){locator}."
        );
        let text = member.session.services().secrets.redact_text(&text);
        member.state.update(|state| state.messages.push(Message { text, picture }));
        Ok(())
    }
}

async fn hover(member: &Member, tab: &str, aim: Aim) -> Result<Value> {
    let (browser, tab, progress) = (member.session.browser_of(tab), tab_of(member, tab)?, Progress::default());
    Ok(json!(in_time(Driver::for_person(&browser, &tab, &progress).outline_at(aim)).await?))
}

fn tab_of(member: &Member, id: &str) -> Result<Arc<Tab>> {
    member.tab(id).ok_or_else(|| codes::BAD_ARGUMENT.error("the tab has closed"))
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(PAGE_TIMEOUT, work).await.unwrap_or_else(|_| Err(codes::TIMEOUT.error("the page has not answered")))
}
