//! Checks each layer by a real round trip through a session.

use std::io::Write;

use serde::Serialize;
use serde_json::json;
use tabshell::trust::{TrustStore, TrustedClient};
use tabshell::{BrowserChoice, Failure, Folders, Result, Session};

use crate::options::{SessionOptions, agent_cell};
use crate::print::{self, Format, Status};
use crate::process::Signals;
use crate::{codes, lasting};
use anyhow::Context;

/// Each layer's name and cell. A cell that does not throw has passed, and its value says what it saw.
const ROUND_TRIPS: [(&str, &str); 4] = [
    ("kernel", "await new Promise((resolve) => setTimeout(resolve)); 'ran a cell'"),
    (
        "bridge",
        "await import('tabshell:browser-client');
         const refusal = await import('tabshell:bridge').catch((error) => error);
         if (refusal.layer !== 'trust') throw new Error('a cell was given the bridge');
         'held by the verified client, and refused to a cell'",
    ),
    (
        "browser",
        r"const tab = await browser.tabs.new();
          const product = await tab.playwright.evaluate(() => /Chrome\/\d+/.exec(navigator.userAgent)?.[0]);
          `opened a tab in ${product ?? 'a browser'}`",
    ),
    (
        "page",
        "await tab.playwright.evaluate(() => {
           const button = document.body.appendChild(document.createElement('button'));
           button.textContent = 'Check';
           button.onclick = (event) => (document.title = `trusted: ${event.isTrusted}`);
         });
         await tab.playwright.getByRole('button', { name: 'Check' }).click();
         if ((await tab.title()) !== 'trusted: true') throw new Error('the click did not reach the page');
         'found a button by its role and clicked it'",
    ),
];

const DESKTOP_TRIP: &str = "const windows = await cua.listWindows({ emit: false });
    `reached the display and the accessibility bus; the screen is unlocked; windows: ${windows.length}`";
/// A session that has no use for the desktop is sound without it.
const DESKTOP_UNUSED: [&str; 3] = ["no-desktop", "desktop-off", "switched-off"];

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
    error: Option<Failure>,
}

impl Check {
    fn new(name: &'static str, outcome: Result<String, impl Into<Failure>>) -> Self {
        match outcome.map_err(Into::into) {
            Ok(detail) => Self { name, ok: true, detail, error: None },
            Err(Failure { error, .. }) => {
                let failure = Failure::from(error);
                Self { name, ok: false, detail: failure.to_string(), error: Some(failure) }
            }
        }
    }
}

pub async fn examine(options: &SessionOptions, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let mut checks = vec![Check::new("sockets", lasting::check_sockets(folders)), Check::new("trust", trust(folders))];
    let confinement = tabshell::examine_kernel().await;
    checks.push(Check::new("confined", confinement.map(|found| found.to_string())));
    checks.push(Check::new("journal", journal(folders)));
    let settings = options.settings()?;
    let is_relayed = settings.browser.as_ref().is_some_and(BrowserChoice::is_relayed);
    let chrome = Check::new("chrome", tabshell::chrome::examine(&folders.state).await);
    // A session that does not use the user's Chrome is sound without it.
    let (mut aside, is_broken) = (None, is_relayed && !chrome.ok);
    if is_relayed {
        checks.push(chrome);
    } else {
        aside = Some(chrome);
    }
    let mut desktop = None;
    match settings.builder(folders).journal(false).build() {
        Ok(_) if is_broken => {}
        Ok(session) => {
            let signal = tokio::select! {
                () = async {
                    round_trips(&session, options, &mut checks).await;
                    desktop = Some(round_trip(&session, options, "desktop", DESKTOP_TRIP).await);
                } => None,
                signal = signals.next() => Some(signal),
            };
            session.close().await;
            if let Some(signal) = signal {
                return Ok(Status::Signalled(signal));
            }
        }
        Err(error) => checks.push(Check::new("session", Err(error))),
    }
    let is_unused = |failure: &Failure| DESKTOP_UNUSED.contains(&&*failure.error.code);
    checks.extend(desktop.take_if(|check| !check.error.as_ref().is_some_and(is_unused)));
    let ok = checks.iter().all(|check| check.ok);
    let line = |failure: &str, Check { name, ok, detail, .. }: &Check| {
        format!("{:<4} {name:<8} {}", if *ok { "ok" } else { failure }, detail.replace('\n', "\n              "))
    };
    let notes = desktop.iter().chain(&aside).map(|check| line("note", check));
    let lines = checks.iter().map(|check| line("FAIL", check)).chain(notes);
    let sockets = folders.sockets.to_string_lossy();
    print::either(
        format,
        json!({ "ok": ok, "sockets": sockets, "checks": checks, "chrome": aside, "desktop": desktop }),
        lines,
    );
    Ok(if ok { Status::Success } else { Status::Failed })
}

/// Stops at the first failure, since each layer stands on the one before.
async fn round_trips(session: &Session, options: &SessionOptions, checks: &mut Vec<Check>) {
    for (name, code) in ROUND_TRIPS {
        checks.push(round_trip(session, options, name, code).await);
        if checks.last().is_some_and(|check| !check.ok) {
            break;
        }
    }
}

async fn round_trip(session: &Session, options: &SessionOptions, name: &'static str, code: &str) -> Check {
    let result = session.run(agent_cell(code.into(), options.timeout)).await;
    let outcome = match result.failure {
        Some(Failure { error, .. }) if error.code == "thrown" => Err(codes::CHECK_FAILED.error(error.message)),
        Some(Failure { error, .. }) => Err(error),
        None => Ok(result.output),
    };
    Check::new(name, outcome)
}

fn journal(folders: &Folders) -> Result<String> {
    let folder = folders.journal();
    Folders::make_private(&folder)?;
    let written = tempfile::tempfile_in(&folder).and_then(|mut file| file.write_all(b"{}"));
    written.with_context(|| format!("cannot write in {folder:?}")).map_err(crate::codes::coded)?;
    Ok(format!("kept in {}", folder.display()))
}

fn trust(folders: &Folders) -> Result<String> {
    let added = TrustStore::new(folders).list()?;
    added.iter().chain([&TrustedClient::embedded()]).try_for_each(TrustedClient::check)?;
    Ok(format!("the embedded client and {} added match their hashes", added.len()))
}
