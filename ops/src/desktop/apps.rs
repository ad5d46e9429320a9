//! Lists, finds and starts applications. None of them is asked anything, so one that hangs holds nothing up.

use std::path::PathBuf;
use std::process::Stdio;

use serde::Serialize;
use tokio::process::Command;

use super::catalog::{self, Entry};
use super::codes;
use super::driver::AppDriver;
use super::process::{Process, Status, danger_of};
use super::request::{Handle, Wanted};
use super::session::Call;
use super::x11::Window;
use crate::error::Result;
use crate::policy::app_id;
use crate::progress::Receipt;
use crate::text::quote;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AppInfo {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    display_name: Option<String>,
    is_running: bool,
    windows: Vec<WindowInfo>,
}

#[derive(Serialize)]
struct WindowInfo {
    id: u32,
    app: String,
    /// A title tells what the user is doing, so only an approved application's is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
}

impl<'a> Call<'a> {
    /// Those with a window, the front one first, and then those that can be started.
    pub async fn list_apps(self) -> Result<Vec<AppInfo>> {
        let mut apps: Vec<AppInfo> = Vec::new();
        let mut started = Vec::new();
        for (window, process) in self.open_windows().await? {
            let title = self.check_approved(&process).is_ok().then_some(window.title);
            let info = WindowInfo { id: window.id, app: process.id.clone(), title };
            if let Some(app) = apps.iter_mut().find(|app| app.id == process.id) {
                app.windows.push(info);
                continue;
            }
            let entry = self.entry_of(&process);
            started.extend(entry.map(|entry| &entry.id));
            let display_name = entry.map(|entry| entry.name.clone());
            apps.push(AppInfo { id: process.id, display_name, is_running: true, windows: vec![info] });
        }
        for Entry { id, name, .. } in self.system.catalog.iter().filter(|entry| entry.is_launchable) {
            if !started.contains(&id) {
                started.push(id);
                let display_name = Some(name.clone());
                apps.push(AppInfo { id: id.clone(), display_name, is_running: false, windows: Vec::new() });
            }
        }
        Ok(apps)
    }

    /// Of several runs of one application, that with the front window.
    pub async fn get_app(self, wanted: &Wanted) -> Result<Handle> {
        let find = || async {
            let windows = self.open_windows().await?;
            let first = |is_it: &dyn Fn(&Window, &Process) -> bool| windows.iter().position(|(it, its)| is_it(it, its));
            let place = match wanted {
                Wanted::Window(id) => first(&|window, _| window.id == *id)
                    .ok_or_else(|| codes::NO_WINDOW.error(format!("no window has the id {id}")))?,
                Wanted::Named(name) => {
                    let id = app_id(name);
                    let entries = || self.system.catalog.iter().filter(|it| it.is_launchable && it.is_called(name));
                    let found = first(&|_, process| process.ids().any(|own| *own == id));
                    let found = found.or_else(|| first(&|_, process| entries().any(|entry| process.runs(entry))));
                    found.ok_or_else(|| codes::APP_NOT_FOUND.error(format!("{} has no window open", quote(name))))?
                }
            };
            let process = &windows[place].1;
            self.check_approved(process)?;
            let window = if let Wanted::Window(id) = wanted { Some(*id) } else { None };
            Ok(Handle { id: process.id.clone(), process: process.number, started: process.started, window })
        };
        self.attempt(find).await
    }

    /// Starts an application of the user's menu, and waits for its window. It outlasts the session, as its unsaved
    /// work must.
    pub async fn launch(self, name: &str, files: &[PathBuf]) -> Result<()> {
        // It may have been installed since the session began.
        let menu = self.system.display.run(|_| Ok(catalog::installed())).await?;
        let entry = menu.iter().find(|entry| entry.is_launchable && entry.is_called(name));
        let entry = entry.ok_or_else(|| {
            let error = codes::APP_NOT_FOUND
                .error(format!("no application in the user's menu has the id or the name {}", quote(name)));
            error.with_hint("cua.listApps() has those that can be started.")
        })?;
        let cannot_start = |cause| codes::LAUNCH_FAILED.error(format!("cannot start {}: {cause}", quote(&entry.id)));
        let (policy, program) = (self.policy, entry.program.canonicalize().map_err(cannot_start)?);
        policy.check_app(&entry.id, &[], danger_of(&program, &menu))?;
        // Real paths are absolute, so none can pass for an option.
        let files = files.iter().map(|file| policy.files().readable(file)).collect::<Result<Vec<_>>>()?;

        let earlier: Vec<u32> = self.open_windows().await?.iter().map(|(window, _)| window.id).collect();
        let mut command = Command::new(&entry.program);
        command
            .args(&entry.flags)
            .args(files)
            .current_dir(policy.files().working_folder())
            .env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let receipt = |started: &std::io::Result<_>| if started.is_ok() { Receipt::Possible } else { Receipt::Nothing };
        let mut child = self.progress.send(async { command.spawn() }, receipt).await.map_err(cannot_start)?;
        let group = child.id();
        let mut check = || match child.try_wait().map_err(cannot_start)? {
            Some(status) if !status.success() => {
                Err(codes::LAUNCH_FAILED.error(format!("{} ended at once ({status})", quote(&entry.id))))
            }
            status => Ok(status.is_some()),
        };
        let has_window = |has_handed_over: Result<bool>| {
            let earlier = &earlier;
            async move {
                // An application that is running already may take the files into a window that it has.
                let has_handed_over = has_handed_over?;
                let is_its = |(window, process): &(Window, Process)| {
                    let is_child = Status::of(process.number).map(|status| status.group) == group;
                    (is_child || process.runs(entry)) && (has_handed_over || !earlier.contains(&window.id))
                };
                let lacking = || codes::NO_WINDOW.error(format!("{} has opened no window", quote(&entry.id)));
                self.open_windows().await?.into_iter().find(is_its).ok_or_else(lacking)
            }
        };
        let (_, process) = self.attempt(|| has_window(check())).await?;
        let app = self.desktop.app_of(&process);
        // A launcher's approval covers the program that it starts, unless that is one which a rule must name.
        if Status::of(process.number).map(|it| it.group) == group && process.danger(&menu).is_none() {
            app.launcher.get_or_init(|| entry.id.clone());
        }
        AppDriver::new(self, app, process, None).wait_until_idle().await
    }

    async fn open_windows(self) -> Result<Vec<(Window, Process)>> {
        let windows = self.system.display.run(|server| server.windows(None)).await?;
        let with_process = |window: Window| self.desktop.process(window.process).map(|process| (window, process));
        Ok(windows.into_iter().filter(|window| !window.is_splash).filter_map(with_process).collect())
    }

    fn entry_of(self, process: &Process) -> Option<&'a Entry> {
        self.system.catalog.iter().find(|entry| entry.is_launchable && process.runs(entry))
    }
}

impl Entry {
    fn is_called(&self, name: &str) -> bool {
        self.id == app_id(name)
            || self.name.to_lowercase() == name.to_lowercase()
            || self.program.file_name().is_some_and(|command| command == name)
    }
}
