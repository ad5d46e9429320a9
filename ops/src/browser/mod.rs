//! One running browser: its connection, and what concerns all its tabs at once.

pub mod cookies;
pub mod downloads;
mod launch;
pub mod tabs;

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OnceCell;

use crate::Shared;
use crate::cdp::events::{RequestPaused, TargetInfo};
use crate::cdp::{Event, Reply, Session, browser, fetch, network, target};
use crate::codes;
use crate::error::Result;
use crate::notice::NoticeKind;
use crate::policy::{Permission, parse_url};
use crate::tab::{Ending, attach};

pub struct Browser {
    pub session: Session,
    guarding_files: OnceCell<()>,
    process: Mutex<Option<launch::Process>>,
}

impl Browser {
    pub async fn launch(shared: &Arc<Shared>) -> Result<Self> {
        let (process, transport) = launch::Process::launch(&shared.config, shared.scratch.path())?;
        let session = Session::connect(transport);
        let incoming = process.profile().join("incoming");
        let listener =
            Listener { shared: Arc::downgrade(shared), session: session.clone(), incoming: incoming.clone() };
        session.listen(move |event| listener.hear(event));
        // Each new tab waits for us, so that not even a pop-up's first script goes unseen.
        let set_up = [
            session.send(attach::auto_attach(&["page"])),
            session.send(browser::SetDownloadBehaviorParams {
                download_path: Some(incoming.to_string_lossy().into_owned()),
                events_enabled: Some(true),
                ..browser::SetDownloadBehaviorParams::new(browser::SetDownloadBehaviorBehavior::AllowAndName)
            }),
        ];
        match Reply::all_done(set_up).await {
            Err(error) if error.is(codes::BROWSER_DIED) => Err(process.launch_failure()),
            ready => {
                ready.map(|()| Self { session, guarding_files: OnceCell::new(), process: Mutex::new(Some(process)) })
            }
        }
    }

    /// Returns when its process has gone.
    pub fn end(&self) {
        self.process.lock().take();
    }

    /// Every tab, without touching any.
    pub async fn pages(&self) -> Result<Vec<TargetInfo>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Targets {
            target_infos: Vec<TargetInfo>,
        }
        let targets: Targets = self.session.send(target::GetTargetsParams::default()).read().await?;
        Ok(targets.target_infos.into_iter().filter(|target| target.r#type == "page").collect())
    }

    /// From now on, puts each file that a page loads to the policy. Web pages cannot load files, so this waits for
    /// the first `file:` page: watching slows every request a little.
    pub async fn guard_files(&self) -> Result<()> {
        let files = fetch::RequestPattern { url_pattern: Some("file:*".into()), ..Default::default() };
        let enable = fetch::EnableParams { patterns: Some(vec![files]), ..Default::default() };
        self.guarding_files.get_or_try_init(|| self.session.send(enable).done()).await.copied()
    }
}

struct Listener {
    shared: std::sync::Weak<Shared>,
    session: Session,
    /// Where the browser writes downloads until they are whole.
    incoming: PathBuf,
}

impl Listener {
    fn hear(&self, event: Event) {
        let Some(shared) = self.shared.upgrade() else { return };
        match event {
            Event::Attached { session_id, target_info } => {
                shared.tabs.attached(&shared, &self.session, self.session.child(&session_id), &target_info);
            }
            Event::Detached { session_id } => {
                shared.tabs.end_where(Ending::Closed, |tab| tab.session.id() == session_id)
            }
            Event::Disconnected => shared.tabs.end_where(Ending::BrowserDied, |_| true),
            Event::DownloadBegan { frame_id, guid, url, suggested_filename } => {
                shared.downloads.began(&shared, &self.session, &frame_id, guid, &url, &suggested_filename);
            }
            Event::DownloadProgressed { guid, state } => {
                shared.downloads.progressed(&shared, &self.incoming, &guid, &state)
            }
            Event::RequestPaused(paused) => self.judge_file(&shared, *paused),
            _ => {}
        }
        if self.session.is_closed() {
            shared.downloads.abandon();
        }
    }

    fn judge_file(&self, shared: &Shared, paused: RequestPaused) {
        match parse_url(&paused.request.url).and_then(|url| shared.policy.check(Permission::Access, Some(&url))) {
            Ok(()) => self.session.post(fetch::ContinueRequestParams::new(paused.request_id)),
            Err(refusal) => {
                shared.outbox.notify(NoticeKind::FailedRequest, &paused.request.url, refusal.message);
                self.session
                    .post(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::BlockedByClient));
            }
        }
    }
}
