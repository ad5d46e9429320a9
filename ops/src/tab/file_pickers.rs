//! No command answers a File System Access picker, so the page is made to open an ordinary file chooser in its place.

use super::Tab;
use super::settings::Setting;
use crate::cdp::{CdpSession, Reply, page};

const CONVERT: &str = concat!(include_str!(concat!(env!("OUT_DIR"), "/file-pickers.js")), ".convertFilePickers()");

pub(super) fn install(session: &CdpSession) -> Reply {
    let add = page::AddScriptToEvaluateOnNewDocumentParams::new(CONVERT);
    session.send(page::AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..add })
}

impl Tab {
    /// The script stays, but acts only while choosers are intercepted.
    pub(super) fn convert_file_pickers(&self) {
        let is_new = Setting::FilePickers.add_to(&mut self.state.lock().settings).is_none();
        if is_new {
            drop(self.on_each_session(&|session| Some(install(session))));
        }
    }
}
