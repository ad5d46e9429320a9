//! Takes a request through the desktop's gates to whoever carries it out.

use super::codes;
use super::driver::AppDriver;
use super::process::Process;
use super::request::{DesktopRequest, Handle};
use super::session::{Call, Desktop};
use crate::error::Result;
use crate::json::write;
use crate::policy::Policy;
use crate::progress::Progress;
use crate::services::Services;
use crate::text::quote;

impl Desktop {
    pub async fn answer(
        &self,
        policy: &Policy,
        services: &Services,
        request: DesktopRequest,
        progress: &Progress,
    ) -> Result<String> {
        policy.check_desktop()?;
        progress.set_obstacle(Some(codes::NO_DISPLAY.error("the display or a message bus has not answered")));
        let system = self.system().await?;
        let answer = Call { desktop: self, system: &system, policy, services, progress }.carry_out(request).await;
        if answer.as_ref().is_err_and(|error| error.is(codes::NO_DISPLAY) || error.is(codes::NO_BUS)) {
            self.disconnect().await;
        }
        answer
    }
}

impl<'a> Call<'a> {
    async fn carry_out(self, request: DesktopRequest) -> Result<String> {
        self.check_unlocked().await?;
        match request {
            DesktopRequest::ListApps => write(&self.list_apps().await?),
            DesktopRequest::GetApp(wanted) => write(&self.get_app(&wanted).await?),
            DesktopRequest::Launch { app, files } => write(&self.launch(&app, &files).await?),
            DesktopRequest::State { app, options } => {
                let driver = self.driver(&app)?;
                write(&driver.supervise(driver.state(&options)).await?)
            }
            DesktopRequest::Screenshot { app, path } => {
                let driver = self.driver(&app)?;
                write(&driver.supervise(driver.screenshot(path.as_deref())).await?)
            }
            DesktopRequest::Table { app, target, range } => {
                let driver = self.driver(&app)?;
                write(&driver.supervise(driver.table(&target, range.as_deref())).await?)
            }
            DesktopRequest::Act { app, target, action } => {
                let driver = self.driver(&app)?;
                self.progress.set_obstacle(Some(codes::INPUT_TAKEN.error("an earlier action has not finished")));
                let _turn = self.desktop.acting.lock().await;
                self.progress.set_obstacle(None);
                let _holding = self.system.display.holding();
                write(&driver.supervise(driver.act(target.as_ref(), &action)).await?)
            }
        }
    }

    fn driver(self, handle: &Handle) -> Result<AppDriver<'a>> {
        let is_same = |process: &Process| process.started == handle.started;
        let process = self.desktop.process(handle.process).filter(is_same);
        let process = process.ok_or_else(|| codes::APP_CLOSED.error(format!("{} has closed", quote(&handle.id))))?;
        self.check_approved(&process)?;
        Ok(AppDriver::new(self, self.desktop.app_of(&process), process, handle.window))
    }
}
