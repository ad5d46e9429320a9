//! Relays between one page and the running sessions, unread.

use std::collections::HashMap;
use std::fs::File;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tabshell_ops::live::Opening;
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep};

use super::Site;

/// No event tells of a new socket in a folder.
const BETWEEN_LISTS: Duration = Duration::from_millis(200);
/// How long a page that has closed still counts as open, so that reloading it changes nothing.
const RETURN_GRACE: Duration = Duration::from_secs(5);
/// A tunnel may die without a word, and questions would then wait for nobody.
const BETWEEN_PINGS: Duration = Duration::from_secs(10);
const PONG_TIMEOUT: Duration = Duration::from_secs(60);
const BACKLOG: usize = 64;

#[derive(Deserialize)]
struct Addressed {
    session: String,
    command: Value,
}

/// Tells the page of every session until it has gone. Meanwhile each session counts it as somebody to ask.
pub async fn follow_all(site: &Site, page: WebSocket) {
    // Without it the page still shows everything, and only a question with nobody else to ask is refused.
    let _attending: Option<File> = site.views.attend().ok();
    relay_overviews(site, page).await;
    sleep(RETURN_GRACE).await;
}

async fn relay_overviews(site: &Site, mut page: WebSocket) -> Option<()> {
    let listed = site.sessions.list().await;
    page.send(Message::text(json!({ "type": "list", "sessions": listed }).to_string())).await.ok()?;
    let (to_page, mut news) = mpsc::channel(BACKLOG);
    let (mut sessions, mut followers) = (HashMap::new(), FuturesUnordered::new());
    let mut unfollowed: Vec<_> = listed.into_iter().map(|session| session.id).collect();
    let (mut lists, mut pings, mut last_heard) = (interval(BETWEEN_LISTS), interval(BETWEEN_PINGS), Instant::now());
    lists.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        for id in unfollowed.drain(..) {
            let (to_session, commands) = mpsc::channel(BACKLOG);
            sessions.insert(id.clone(), to_session);
            followers.push(follow(site, id, commands, to_page.clone()));
        }
        tokio::select! {
            Some(text) = news.recv() => page.send(Message::text(text)).await.ok()?,
            Some(id) = followers.next() => drop(sessions.remove(&id)),
            _ = lists.tick() => unfollowed.extend(site.sessions.ids().into_iter().filter(|id| !sessions.contains_key(id))),
            _ = pings.tick() => {
                (last_heard.elapsed() < PONG_TIMEOUT).then_some(())?;
                page.send(Message::Ping(Default::default())).await.ok()?;
            }
            heard = page.recv() => {
                last_heard = Instant::now();
                if let Message::Text(text) = heard?.ok()?
                    && let Ok(Addressed { session, command }) = serde_json::from_str(&text)
                    && let Some(to_session) = sessions.get(&session)
                {
                    // It is full only if the session's process has been stopped.
                    let _ = to_session.try_send(command.to_string());
                }
            }
        }
    }
}

/// Gives the id back once the session has gone, or if it does not answer.
async fn follow(
    site: &Site,
    id: String,
    mut commands: mpsc::Receiver<String>,
    to_page: mpsc::Sender<String>,
) -> String {
    let relay = async {
        let (_, mut line) = site.sessions.reach(&id).await?;
        Opening::Overview.send(&mut line).await?;
        loop {
            tokio::select! {
                heard = line.next() => to_page.send(heard?.ok()?).await.ok()?,
                // The last news may be still to be read.
                Some(command) = commands.recv() => drop(line.send(command).await),
            }
        }
    };
    let _: Option<()> = relay.await;
    // The page may have gone too.
    let _ = to_page.send(json!({ "type": "gone", "id": id }).to_string()).await;
    id
}

/// Passes on what the page and one session say, until either has gone.
pub async fn visit(site: &Site, id: &str, opening: Opening, page: WebSocket) -> Option<()> {
    let (_, mut line) = site.sessions.reach(id).await?;
    opening.send(&mut line).await?;
    let ((mut to_session, mut from_session), (mut to_page, mut from_page)) = (line.split(), page.split());
    let commands = async {
        loop {
            if let Message::Text(command) = from_page.next().await?.ok()? {
                // The last events may be still to be read.
                let _ = to_session.send(command.to_string()).await;
            }
        }
    };
    let news = async {
        while let Some(Ok(message)) = from_session.next().await {
            to_page.send(Message::text(message)).await.ok()?;
        }
        to_page.close().await.ok()
    };
    tokio::select! {
        ended = commands => ended,
        ended = news => ended,
    }
}
