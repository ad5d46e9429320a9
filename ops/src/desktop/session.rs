//! One session's desktop. Nothing of it is touched until a request has passed the policy.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use super::bus::Bus;
use super::catalog::{self, Entry};
use super::codes;
use super::process::Process;
use super::request::{Action, DesktopRequest, Target};
use super::tree::{Memory, Reader};
use super::x11::Display;
use crate::error::Result;
use crate::json::write;
use crate::policy::Policy;
use crate::progress::Progress;
use crate::services::Services;
use crate::view::Refs;

#[derive(Default)]
pub struct Desktop {
    system: tokio::sync::Mutex<Option<Arc<System>>>,
    /// There is one keyboard and one pointer.
    pub(super) acting: tokio::sync::Mutex<()>,
    apps: Mutex<Apps>,
    /// One series for all applications, so that an index of one, or of an earlier run, means nothing in another.
    pub(super) refs: Mutex<Refs>,
}

/// What the system has given access to.
pub struct System {
    pub display: Display,
    pub bus: Bus,
    pub catalog: Vec<Entry>,
}

#[derive(Default)]
struct Apps {
    running: HashMap<(u32, u64), Arc<App>>,
    seen: u64,
}

/// What the session keeps of one run of an application.
#[derive(Default)]
pub struct App {
    /// What its elements' ids belong to.
    pub source: u64,
    pub memory: Mutex<Memory>,
    pub reader: Mutex<Option<Arc<Reader>>>,
    /// The window that had the focus after the last action, which keys go back to.
    pub focused_window: Mutex<Option<u32>>,
    /// The windows that the script has been told of. `None` before its first look or action.
    pub known_windows: Mutex<Option<Vec<u32>>>,
    /// When the last action ended.
    pub acted_at: Mutex<Option<Instant>>,
    /// The id of the menu entry that this session started it by.
    pub launcher: OnceLock<String>,
}

/// One request.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub desktop: &'a Desktop,
    pub system: &'a System,
    pub policy: &'a Policy,
    pub services: &'a Services,
    pub progress: &'a Progress,
}

impl Desktop {
    /// For the journal: as JSON, a query for each element that a request names by its index, to find it again.
    pub fn lasting_targets(&self, request: &DesktopRequest) -> Option<String> {
        let DesktopRequest::Act { app, target, action } = request else { return None };
        let app = self.apps.lock().running.get(&(app.process, app.started))?.clone();
        let end = if let Action::Drag(end) = action { Some(end) } else { None };
        let query_for = |index: usize| {
            let key = self.refs.lock().key(index).ok().filter(|key| key.source == app.source)?;
            app.memory.lock().query_for(key.id).cloned()
        };
        let indices =
            target.iter().chain(end).filter_map(|it| if let Target::Index(index) = it { Some(*index) } else { None });
        let queries: Vec<_> = indices.map(query_for).collect::<Option<_>>()?;
        write(&queries).ok().filter(|_| !queries.is_empty())
    }

    pub(super) async fn system(&self) -> Result<Arc<System>> {
        let mut system = self.system.lock().await;
        if let Some(connected) = &*system {
            return Ok(connected.clone());
        }
        let (display, bus) = (Display::connect().await?, Bus::connect().await?);
        let catalog = display.run(|_| Ok(catalog::installed())).await?;
        Ok(system.insert(Arc::new(System { display, bus, catalog })).clone())
    }

    /// The next request connects afresh.
    pub(super) async fn disconnect(&self) {
        *self.system.lock().await = None;
        self.apps.lock().running.values().for_each(|app| *app.reader.lock() = None);
    }

    pub(super) fn process(&self, number: u32) -> Option<Process> {
        let mut process = Process::of(number)?;
        let app = self.apps.lock().running.get(&(number, process.started)).cloned();
        process.aliases.extend(app.and_then(|app| app.launcher.get().cloned()));
        Some(process)
    }

    pub(super) fn app_of(&self, process: &Process) -> Arc<App> {
        let Apps { running, seen } = &mut *self.apps.lock();
        running.retain(|&(number, started), _| Process::is_running(number, started));
        let new = || {
            *seen += 1;
            Arc::new(App { source: *seen, ..App::default() })
        };
        running.entry((process.number, process.started)).or_insert_with(new).clone()
    }
}

impl Call<'_> {
    pub async fn check_unlocked(self) -> Result<()> {
        let System { display, bus, .. } = self.system;
        if display.run(|server| server.is_locked()).await? || bus.is_locked().await? {
            return Err(codes::LOCKED.error("the screen is locked"));
        }
        Ok(())
    }

    pub fn check_approved(self, process: &Process) -> Result<()> {
        self.policy.check_app(&process.id, &process.aliases, process.danger(&self.system.catalog))
    }

    /// Tries again, as the screen changes, for as long as what stands in the way may pass.
    pub async fn attempt<T, F: Future<Output = Result<T>>>(self, mut once: impl FnMut() -> F) -> Result<T> {
        loop {
            match once().await {
                Err(obstacle) if codes::may_pass(&obstacle) => {
                    crate::log::retry(&obstacle);
                    self.progress.set_obstacle(Some(obstacle));
                }
                answer => return answer,
            }
            self.system.display.change().await;
            self.check_unlocked().await?;
        }
    }
}
