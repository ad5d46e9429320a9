//! Checks each layer by a real round trip through a session.

use std::io::Write;

use serde::Serialize;
use serde_json::json;
use tabshell::trust::{TrustStore, TrustedClient};
use tabshell::{BrowserChoice, Failure, Folders, Result, Session};

use crate::options::{SessionOptions, Settings, agent_cell};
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
          if (product?.slice('Chrome/'.length) < 141) throw new Error(`${product} is too old: tabshell needs 141`);
          const isShell = await tab.playwright.evaluate(() => !globalThis.chrome && !navigator.pdfViewerEnabled);
          `opened a tab in ${product ?? 'a browser'}${isShell ? ', the headless shell' : ''}`",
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

/// A browser in a sandbox of its own may see other folders than we do. It is not tried among the user's own downloads.
const FILES_TRIP: &str =
    "const fs = await import('node:fs'), page = tab.playwright, sent = `${nodeRepl.tmpDir}/sent.txt`;
    fs.writeFileSync(sent, 'whole');
    await page.setContent('<input type=file> <a download=back.txt>Get</a>');
    await page.setInputFiles('input', sent);
    const uploaded = await page.$eval('input', async ({ files: [file] }) => {
      const text = await file.text().catch(() => '');
      document.querySelector('a').href = URL.createObjectURL(new Blob([text]));
      return text;
    });
    if (uploaded !== 'whole') throw new Error('an uploaded file did not reach the page');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')]);
    if (fs.readFileSync(await download.path(), 'utf8') !== 'whole') throw new Error('a download did not arrive whole');
    'uploaded a file and downloaded it again'";
const FILES_HINT: &str =
    "The browser may have a temporary folder of its own. Set TABSHELL_HOME to a folder that both it and you can write.";
const SHELL_SAVES: &str = "Chromium's headless shell would start with less than half the work, and is used wherever it \
    will do. Install the package chromium-headless-shell, or run `npx playwright install --only-shell chromium`";
const NO_SANDBOX: &str = "Chromium runs without its sandbox, so a page that breaks out of it has your rights";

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

/// What is worth knowing, and fails nothing.
#[derive(Default)]
struct Notes {
    sandbox: Option<String>,
    shell: Option<&'static str>,
    desktop: Option<Check>,
    chrome: Option<Check>,
}

impl Check {
    fn new(name: &'static str, outcome: Result<String, impl Into<Failure>>) -> Self {
        match outcome.map_err(Into::into) {
            Ok(detail) => Self { name, ok: true, detail, error: None },
            Err(Failure { mut error, .. }) => {
                // What comes before the reason is for scripts to match on.
                if let Some((_, reason)) = error.message.split_once(" Reason: ") {
                    error.message = reason.to_owned();
                }
                let failure = Failure::from(error);
                Self { name, ok: false, detail: failure.to_string(), error: Some(failure) }
            }
        }
    }
}

pub async fn examine(options: &SessionOptions, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    if let Err(error) = tabshell::platform::check_sandbox() {
        return Ok(report(&[Check::new("sockets", Err(error))], Notes::default(), folders, format));
    }
    let mut signals = Signals::listen()?;
    let mut checks = vec![Check::new("sockets", lasting::check_sockets(folders)), Check::new("trust", trust(folders))];
    let confinement = tabshell::examine_kernel().await;
    checks.push(Check::new("confined", confinement.map(|found| found.to_string())));
    checks.push(Check::new("journal", journal(folders)));
    let settings = options.settings()?;
    let is_relayed = settings.browser.as_ref().is_some_and(BrowserChoice::is_relayed);
    let is_isolated = settings.browser.as_ref().is_none_or(BrowserChoice::is_isolated);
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
                    round_trips(&session, options, is_isolated, &mut checks).await;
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
    let sandbox = missing_sandbox(&settings).filter(|_| is_isolated);
    let is_full_browser = |check: &Check| check.name == "browser" && check.ok && !check.detail.contains("shell");
    let shell = (is_isolated && !settings.headed && checks.iter().any(is_full_browser)).then_some(SHELL_SAVES);
    Ok(report(&checks, Notes { sandbox, shell, desktop, chrome: aside }, folders, format))
}

fn missing_sandbox(settings: &Settings) -> Option<String> {
    let is_asked_for = settings.browser_args.iter().any(|flag| flag == "--no-sandbox");
    let as_root =
        (tabshell::platform::user() == 0).then(|| format!("as root, {NO_SANDBOX}. Run tabshell as another user"));
    as_root.or_else(|| is_asked_for.then(|| format!("with --no-sandbox, {NO_SANDBOX}")))
}

fn report(
    checks: &[Check],
    Notes { sandbox, shell, desktop, chrome }: Notes,
    folders: &Folders,
    format: Format,
) -> Status {
    let ok = checks.iter().all(|check| check.ok);
    let line = |failure: &str, Check { name, ok, detail, .. }: &Check| {
        format!("{:<4} {name:<8} {}", if *ok { "ok" } else { failure }, detail.replace('\n', "\n              "))
    };
    let notes = desktop.iter().chain(&chrome).map(|check| line("note", check));
    let notes = shell.iter().map(|words| format!("note shell    {words}")).chain(notes);
    let notes = sandbox.iter().map(|words| format!("note sandbox  {words}")).chain(notes);
    let lines = checks.iter().map(|check| line("FAIL", check)).chain(notes);
    let sockets = folders.sockets.to_string_lossy();
    print::either(
        format,
        json!({ "ok": ok, "sockets": sockets, "checks": checks, "chrome": chrome, "desktop": desktop, "sandbox": sandbox, "shell": shell }),
        lines,
    );
    if ok { Status::Success } else { Status::Failed }
}

/// Stops at the first failure, since each layer stands on the one before.
async fn round_trips(session: &Session, options: &SessionOptions, is_isolated: bool, checks: &mut Vec<Check>) {
    for (name, code) in ROUND_TRIPS.into_iter().chain(is_isolated.then_some(("files", FILES_TRIP))) {
        checks.push(round_trip(session, options, name, code).await);
        if checks.last().is_some_and(|check| !check.ok) {
            break;
        }
    }
}

async fn round_trip(session: &Session, options: &SessionOptions, name: &'static str, code: &str) -> Check {
    let result = session.run(agent_cell(code.into(), options.timeout)).await;
    let outcome = match result.failure {
        Some(Failure { error, .. }) if name == "files" => Err(error.with_hint(FILES_HINT)),
        Some(Failure { error, .. }) if name == "browser" && error.code == "thrown" => {
            Err(codes::CHECK_FAILED.error(error.message).with_hint("Update the browser."))
        }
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
