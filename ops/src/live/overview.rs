//! The conversation that every open view has with every listing: summaries and failed rows out, and the controls in.

use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::directory::Line;
use super::listing::Group;
use super::viewer::BETWEEN_LOOKS;
use crate::policy::Consent;

/// A batch changes far faster than anybody reads.
const BETWEEN_SUMMARIES: Duration = Duration::from_millis(80);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Command {
    Pause,
    Resume,
    Stop,
    Answer { id: u64, consent: Consent },
}

pub async fn converse(group: &Group, line: Line) -> Option<()> {
    let (writer, reader) = line.split();
    tokio::select! {
        ended = tell_changes(group, writer) => ended,
        ended = run_commands(group, reader) => ended,
    }
}

async fn tell_changes(group: &Group, mut writer: SplitSink<Line, String>) -> Option<()> {
    let (mut told, mut failures_told) = (Value::Null, 0);
    loop {
        let (panel, (last_member, is_over, failures)) = (group.controls().panel(), {
            let state = group.state.lock();
            let failures = state.batch.as_ref().map(|batch| batch.failures_since(&mut failures_told));
            (state.last_member, state.is_over, failures.unwrap_or_default())
        });
        let summary = json!(group.summary().await);
        if summary != told {
            writer.send(summary.to_string()).await.ok()?;
            told = summary;
        }
        for failure in failures {
            writer
                .send(json!({ "type": "failure", "id": group.watchable.id, "row": failure }).to_string())
                .await
                .ok()?;
        }
        if is_over {
            return None;
        }
        let newcomer = async {
            group.state.wait_until(|state| state.last_member != last_member).await;
            sleep(BETWEEN_SUMMARIES).await;
        };
        tokio::select! {
            () = group.controls().panel_other_than(&panel) => {}
            () = group.state.wait_until(|state| state.is_over) => {}
            () = newcomer => {}
            () = sleep(BETWEEN_LOOKS) => {}
        }
    }
}

async fn run_commands(group: &Group, mut reader: SplitStream<Line>) -> Option<()> {
    let (controls, note) = (group.controls(), |deed| group.members().iter().for_each(|member| member.note(deed)));
    loop {
        match serde_json::from_str(&reader.next().await?.ok()?) {
            Ok(Command::Pause) => {
                note("paused the script");
                controls.pause();
            }
            Ok(Command::Resume) => {
                note("resumed the script");
                controls.resume();
            }
            Ok(Command::Stop) => controls.stop(),
            Ok(Command::Answer { id, consent }) => controls.answer(id, consent),
            // It comes from a view of another version.
            Err(_) => {}
        }
    }
}
