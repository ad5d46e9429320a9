//! The conversation with a view that shows one session: its state, pictures and events out, and commands in.

use std::sync::Arc;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::directory::Line;
use super::member::Member;
use super::viewer::{Command, Inputs, Viewer};
use crate::journal::{EventKind, Journal};

/// The write half of a view's connection, which several loops share. A slow view blocks only itself.
struct Sender(Mutex<SplitSink<Line, String>>);

impl Sender {
    async fn say(&self, message: &Value) -> Option<()> {
        self.0.lock().await.send(message.to_string()).await.ok()
    }
}

/// Lasts until the view has gone, or has heard the session's last event.
pub async fn converse(member: Arc<Member>, view: String, line: Line) -> Option<()> {
    let (writer, reader) = line.split();
    let (sender, viewer) = (Sender(Mutex::new(writer)), Viewer::new(member.clone(), view));
    tokio::select! {
        ended = run_commands(&viewer, reader, &sender) => ended,
        ended = tell_events(&member.session.services().journal, &sender) => ended,
        ended = tell_states(&viewer, &sender) => ended,
        ended = tell_pictures(&viewer, &sender) => ended,
    }
}

async fn run_commands(viewer: &Viewer, mut reader: SplitStream<Line>, sender: &Sender) -> Option<()> {
    let (mut inputs, mut had_control) = (Inputs::default(), viewer.has_control());
    loop {
        let line = tokio::select! {
            biased;
            () = viewer.loss_of_control(had_control) => {
                inputs.take_over.release().await;
                had_control = false;
                continue;
            }
            line = reader.next() => line,
        };
        let Some(Ok(line)) = line else { break };
        // A command that does not parse comes from a view of another version.
        let Ok(command) = serde_json::from_str::<Command>(&line) else { continue };
        if let Some(reply) = viewer.run_command(command, &mut inputs).await {
            // The next read shows whether the view has gone.
            let _ = sender.say(&reply).await;
        }
        had_control |= viewer.has_control();
    }
    inputs.take_over.release().await;
    None
}

async fn tell_states(viewer: &Viewer, sender: &Sender) -> Option<()> {
    let mut told = Value::Null;
    loop {
        let (state, change) = viewer.look().await;
        let state = json!(state);
        if state != told {
            sender.say(&state).await?;
            told = state;
        }
        change.await;
    }
}

async fn tell_pictures(viewer: &Viewer, sender: &Sender) -> Option<()> {
    let mut showing = None;
    loop {
        let (tab, picture) = viewer.next_picture(&mut showing).await;
        let (width, height, jpeg) = (picture.metadata.device_width, picture.metadata.device_height, &picture.data);
        sender.say(&json!({ "type": "picture", "tab": tab, "jpeg": jpeg, "width": width, "height": height })).await?;
    }
}

/// The view reads earlier events from the journal's file, and starts over whenever a secret is redacted from it.
async fn tell_events(journal: &Journal, sender: &Sender) -> Option<()> {
    loop {
        let mut events = journal.subscribe();
        events.begun().await;
        sender.say(&json!({ "type": "start-over" })).await?;
        loop {
            let event = events.next().await?;
            sender.say(&json!({ "type": "event", "event": event })).await?;
            if matches!(event.kind, EventKind::Action { masked: true, .. }) && journal.file().is_some() {
                break;
            }
        }
    }
}
