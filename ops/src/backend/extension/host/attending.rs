//! Serves one connected session: sends the greeting, and relays its commands to tabs and their replies back.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use super::client::{Client, Command, Debuggee};
use super::extension::{Answer, is_off_limits};
use super::{Host, TabNumber, arguments};
use crate::backend::extension::discovery::Greeting;
use crate::cdp::pipe;
use crate::error::Result;
use crate::policy::{Permission, Requirements};
use crate::x11::FocusKeeper;
use crate::{halves, json};

impl Host {
    pub(super) async fn attend(self: Arc<Self>, socket: UnixStream, greeting: Greeting) {
        let Ok(socket) = socket.into_std().and_then(halves::both) else { return };
        let (sink, mut incoming) = pipe::transport(socket).split();
        let (outgoing, mut unsent) = mpsc::unbounded_channel();
        tokio::spawn(stream::poll_fn(move |context| unsent.poll_recv(context)).map(Ok).forward(sink));
        let requirements = Requirements::load(&self.installation.requirements, &self.installation.folder);
        let refusal = requirements.as_ref().err().cloned().or(self.state.lock().check_not_stopped().err());
        let greeting = Greeting { refusal, ..greeting };
        let _ = json::write(&greeting).map(|text| outgoing.send(text));
        let Ok(requirements) = requirements else { return };
        let client = Arc::new(Client::new(outgoing, requirements));
        // Commands for the browser take several calls each, and must not overtake one another.
        let (queue, mut queued) = mpsc::unbounded_channel();
        let read = async {
            let queue = queue;
            while let Some(Ok(text)) = incoming.next().await {
                match serde_json::from_str::<Command>(&text) {
                    Ok(command) if command.session_id.is_some() => self.forward(&client, &command),
                    Ok(command) => drop(queue.send(command)),
                    Err(_) => break,
                }
            }
            Ok(())
        };
        let answer = async {
            while let Some(command) = queued.recv().await {
                if !self.state.lock().clients.contains(&client) {
                    self.admit(&client).await?;
                }
                self.answer(&client, command).await;
            }
            Ok(())
        };
        // A client that cannot be admitted is hung up on, so that it does not wait for answers.
        let _: Result<_> = tokio::try_join!(read, answer);
        self.dismiss(&client).await;
    }

    /// Called on a client's first command, since one that only reads the greeting is not a session.
    async fn admit(&self, client: &Arc<Client>) -> Result<()> {
        if self.state.lock().focus_keeper.is_none() {
            let keeper = FocusKeeper::start(std::os::unix::process::parent_id()).await;
            self.state.lock().focus_keeper = keeper.map(Arc::new);
        }
        {
            let mut state = self.state.lock();
            let is_free = |number: &usize| state.clients.iter().all(|other| other.state.lock().number != *number);
            client.state.lock().number = (0..=state.clients.len()).find(is_free).unwrap_or_default();
            state.clients.push(client.clone());
            self.publish(&mut state);
        }
        self.raise_rules().await
    }

    fn forward(self: &Arc<Self>, client: &Arc<Client>, command: &Command) {
        if command.method.contains("Cookie")
            && let Err(refusal) = client.requirements.check(Permission::Cookies, None)
        {
            return client.reply(command.id, Err::<(), _>(refusal));
        }
        let session = command.session_id.as_deref().unwrap_or_default();
        let debuggee = || {
            let state = self.state.lock();
            let tab_id = *state.sessions.get(session)?;
            let hold = state.holds.get(&tab_id).filter(|hold| hold.client == *client && hold.is_attached)?;
            Some(Debuggee { tab_id, session_id: (hold.session != session).then(|| session.to_owned()) })
        };
        let Some(debuggee) = debuggee() else { return client.refuse(command.id, "Session with given id not found.") };
        if self.takes_detour(client, debuggee.tab_id, command) {
            return;
        }
        let as_text =
            (command.method == "Runtime.callFunctionOn").then(|| arguments::as_text(&command.params)).flatten();
        let params = as_text.as_ref().unwrap_or(&command.params);
        let (host, client, id, tab) = (self.clone(), client.clone(), command.id, debuggee.tab_id);
        self.extension.call_then("debugger.sendCommand", (debuggee, &command.method, params), move |answer| {
            host.pass_back(&client, id, tab, answer);
        });
    }

    pub(super) fn pass_back(self: &Arc<Self>, client: &Client, id: u64, tab: TabNumber, answer: Answer) {
        const DETACHING: [&str; 3] = ["Detached while handling", "Debugger is not attached", "No tab with given id"];
        #[derive(Deserialize)]
        struct Refusal {
            message: String,
        }
        let words = match answer {
            Ok(result) if result.get() == RawValue::NULL.get() => return client.reply(id, Ok(json!({}))),
            Ok(result) => return client.reply(id, Ok(result)),
            Err(words) => words,
        };
        if let Ok(Refusal { message }) = json::parse(&words) {
            client.refuse(id, &message);
        } else if is_off_limits(&words) {
            self.detached(tab);
        } else if !DETACHING.iter().any(|start| words.starts_with(start)) {
            // For a `DETACHING` error, the detach event follows and fails the command with the right cause.
            client.refuse(id, &words);
        }
    }
}
