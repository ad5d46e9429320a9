//! Keeps the user's files from outside sites, for scripts that a model writes.
//!
//! Where data goes inside a script cannot be followed. So a session may read files, or use outside sites, but does
//! both only once a person has agreed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::layer::Source;
use super::refusals::unapproved;
use super::{Approval, Pattern, Permission, Question};
use crate::error::{Error, Result};

static BOTH: Source = Source::built_in("the built-in rule that keeps files from outside sites");
static CREDENTIALS: Source = Source::built_in("the built-in rule for files that hold credentials");

/// What a session has read and used so far. The sessions of the skills that it calls share it.
#[derive(Debug, Default)]
pub struct FileGuard {
    state: Mutex<State>,
    /// The files and folders that these sessions have made.
    pub(super) created: Arc<Mutex<HashSet<PathBuf>>>,
}

#[derive(Debug, Default)]
struct State {
    first_file: Option<PathBuf>,
    first_site: Option<Pattern>,
    /// Where a page opened a WebSocket by itself, before the script had run any code.
    first_socket: Option<Pattern>,
    has_run_code: bool,
    may_do_both: bool,
    may_read_all_credentials: bool,
    approved_credentials: HashSet<PathBuf>,
}

impl FileGuard {
    /// Notes that one of the user's files is about to be read, unless that needs approval.
    pub(super) fn read_file(&self, file: &Path) -> Result<()> {
        let mut state = self.state.lock();
        if let Some(site) = state.first_site.as_ref().filter(|_| !state.may_do_both) {
            return Err(both(file, site));
        }
        state.first_file.get_or_insert_with(|| file.to_owned());
        Ok(())
    }

    pub(super) fn check_credentials(&self, file: &Path) -> Result<()> {
        let state = self.state.lock();
        if state.may_read_all_credentials || state.approved_credentials.contains(file) {
            return Ok(());
        }
        let flag = Permission::Credentials.flag(&Pattern::EVERY_SITE);
        Err(unapproved(question(Permission::Credentials, file, &Pattern::EVERY_SITE), &CREDENTIALS, &flag, false))
    }

    /// Notes that an outside site is about to be used, unless that needs approval.
    pub(super) fn use_site(&self, site: Pattern) -> Result<()> {
        self.state.lock().use_site(site)
    }

    /// Notes that the script is about to run code in a page, where it could write to any socket that is open.
    pub(super) fn run_code(&self) -> Result<()> {
        let mut state = self.state.lock();
        if let Some(site) = state.first_socket.clone().filter(|_| !state.has_run_code) {
            state.use_site(site)?;
        }
        state.has_run_code = true;
        Ok(())
    }

    /// A socket cannot be held while we find out whose it is, so any is the script's once that has run code.
    pub(super) fn open_socket(&self, site: Pattern) -> Result<()> {
        let mut state = self.state.lock();
        if state.has_run_code {
            return state.use_site(site);
        }
        state.first_socket.get_or_insert(site);
        Ok(())
    }

    pub(super) fn has_run_code(&self) -> bool {
        self.state.lock().has_run_code
    }

    pub(super) fn check_site(&self, site: &Pattern) -> Result<()> {
        self.state.lock().check_site(site)
    }

    /// Whether outside sites now need approval.
    pub(super) fn is_closed(&self) -> bool {
        let state = self.state.lock();
        state.first_file.is_some() && !state.may_do_both
    }

    pub(super) fn approve(&self, approval: &Approval) {
        let mut state = self.state.lock();
        match (approval.permission, &approval.file) {
            (Permission::SendFiles, _) => state.may_do_both = true,
            (Permission::Credentials, Some(file)) => drop(state.approved_credentials.insert(file.clone())),
            (Permission::Credentials, None) => state.may_read_all_credentials = true,
            _ => {}
        }
    }
}

impl State {
    fn use_site(&mut self, site: Pattern) -> Result<()> {
        self.check_site(&site)?;
        self.first_site.get_or_insert(site);
        Ok(())
    }

    fn check_site(&self, site: &Pattern) -> Result<()> {
        self.first_file.as_ref().filter(|_| !self.may_do_both).map_or(Ok(()), |file| Err(both(file, site)))
    }
}

fn both(file: &Path, site: &Pattern) -> Error {
    let flags = format!("{} or {}", Permission::Access.flag(site), Permission::SendFiles.flag(&Pattern::EVERY_SITE));
    unapproved(question(Permission::SendFiles, file, site), &BOTH, &flags, false)
}

fn question(permission: Permission, file: &Path, site: &Pattern) -> Question {
    let approval = Approval { file: Some(file.to_owned()), ..Approval::of_site(permission, site.clone()) };
    Question { approval, step: None, may_be_stored: false, ends_with_turn: false, skill: None }
}
