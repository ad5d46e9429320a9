//! The live view's server: the only part of tabshell that has a TCP port.

mod evidence;
mod export;
mod guard;
mod journals;
mod past;
mod replay;
mod routes;
mod run;
mod sessions;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use tabshell_ops::Result;
use tabshell_ops::live::{DeniedPort, Directory, ViewPorts};
use tokio::net::TcpListener;
use url::form_urlencoded;

use self::guard::Guard;
use self::journals::Journals;
pub use self::replay::Replay;
pub use self::run::{Run, RunOutcome};
use crate::codes;
use crate::folders::Folders;

/// A page on the loopback interface that shows every [watchable](crate::SessionBuilder::watchable) session of the
/// user's, in any process, and the journals of finished ones. Whoever has its address can answer for the user.
#[derive(Debug)]
pub struct LiveView {
    listener: TcpListener,
    site: Site,
    /// What the page shows first.
    fragment: String,
    _denied: DeniedPort,
}

#[derive(Debug)]
struct Site {
    guard: Guard,
    views: ViewPorts,
    sessions: Directory,
    journals: Journals,
    folders: Folders,
}

impl LiveView {
    /// Takes a port, or any free one for 0, and closes it to the scripts of every session.
    ///
    /// # Errors
    ///
    /// When the port is taken, or the folder of the sockets cannot be used.
    pub async fn bind(folders: &Folders, port: u16) -> Result<Self> {
        Folders::make_private(&folders.sockets)?;
        let failed = |cause| codes::LIVE_VIEW.error(format!("cannot serve the live view on port {port}: {cause}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let views = ViewPorts::new(&folders.sockets);
        let denied = views.deny(port).map_err(failed)?;
        let site = Site {
            guard: Guard::new(port).map_err(failed)?,
            views,
            sessions: Directory::new(&folders.sockets),
            journals: Journals::new(folders.journal()),
            folders: folders.clone(),
        };
        site.sessions.list().await;
        Ok(Self { listener, site, fragment: String::new(), _denied: denied })
    }

    /// Has the page start with the session of this name or process id, or with a list if there are several.
    ///
    /// # Errors
    ///
    /// When there is none.
    pub async fn show_session(&mut self, name: &str) -> Result<()> {
        let running = self.site.sessions.list().await;
        let named: Vec<_> = running.iter().filter(|it| it.name == name || it.pid.to_string() == name).collect();
        self.fragment = match named[..] {
            [] => {
                let names: Vec<_> = running.iter().map(|it| format!("{} (pid {})", it.name, it.pid)).collect();
                let others =
                    if names.is_empty() { "none is".into() } else { format!("these are: {}", names.join(", ")) };
                let message = format!("no journal or running session is named {name:?}. Of sessions, {others}");
                return Err(codes::NOTHING_TO_WATCH.error(message));
            }
            // The journal is for when the session has ended.
            [only] => form_urlencoded::Serializer::for_suffix("#".to_owned(), 1)
                .append_pair("session", &only.id)
                .extend_pairs(only.journal.iter().map(|name| ("journal", name)))
                .finish(),
            _ => "#all".to_owned(),
        };
        Ok(())
    }

    /// Has the page start with this journal, wherever it is kept.
    ///
    /// # Errors
    ///
    /// When the file cannot be read, or is no journal.
    pub fn show_journal(&mut self, file: &Path) -> Result<()> {
        let name = self.site.journals.add(file)?;
        self.fragment =
            form_urlencoded::Serializer::for_suffix("#".to_owned(), 1).append_pair("journal", &name).finish();
        Ok(())
    }

    /// The page's address, which holds its token.
    pub fn url(&self) -> String {
        self.site.guard.url() + &self.fragment
    }

    /// An address that leads to the page once. Use it on a command line, which other users of the machine can read.
    pub fn one_time_url(&self) -> String {
        self.site.guard.one_time_url() + &self.fragment
    }

    /// Serves the page until this future is dropped.
    pub async fn serve(self) {
        let Self { listener, site, _denied, .. } = self;
        let site = Arc::new(site);
        let _closing = site.guard.closing.clone().drop_guard();
        // It retries whatever goes wrong with a connection, and so never returns.
        let _ = axum::serve(listener, routes::router(site)).await;
    }
}
