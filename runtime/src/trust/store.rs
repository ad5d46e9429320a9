//! The file that lists the user's trusted clients.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabshell_ops::{Error, Result};

use super::{ENTRY_NAME, TrustedClient, client, refusal};
use crate::codes;
use crate::folders::Folders;
use crate::kernel::protocol::VerifiedClient;

const FORMAT: u64 = 1;

/// The clients that a user trusts. It is read afresh for each question, so a change holds in running sessions too.
#[derive(Debug, Clone)]
pub struct TrustStore {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u64,
    clients: Vec<TrustedClient>,
}

impl TrustStore {
    /// The store in the user's configuration.
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.config.clone() }
    }

    /// The clients that were added. The embedded one is not among them.
    pub fn list(&self) -> Result<Vec<TrustedClient>> {
        let text = match fs::read_to_string(self.file()) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|cause| self.unusable(cause))?,
        };
        let text = text.trim_start_matches('\u{feff}');
        let loose: serde_json::Value = serde_json::from_str(text).map_err(|cause| self.unusable(cause))?;
        if loose["version"] != FORMAT {
            let cause = format!("its format is version {}, and this tabshell reads version {FORMAT}", loose["version"]);
            return Err(self.unusable(cause));
        }
        Ok(serde_json::from_str::<Contents>(text).map_err(|cause| self.unusable(cause))?.clients)
    }

    /// Trusts the client in a plugin's folder, or an entry file, as its files are now.
    pub fn add(&self, path: &Path) -> Result<TrustedClient> {
        let added = TrustedClient::pin(path)?;
        self.update(|clients| {
            clients.retain(|client| client.entry_path() != added.entry_path());
            clients.push(added.clone());
        })?;
        Ok(added)
    }

    /// Stops trusting the clients at a folder or entry file, which need not exist any more, and returns them.
    pub fn remove(&self, path: &Path) -> Result<Vec<TrustedClient>> {
        let entry = client::find_entry(path).ok().map(|(root, entry)| root.join(entry));
        let names = [entry, path.canonicalize().ok(), std::path::absolute(path).ok()];
        let is_named = |known: Option<PathBuf>| known.is_some() && names.contains(&known);
        let removed: Vec<_> = self.update(|clients| {
            let is_meant =
                |client: &mut TrustedClient| is_named(client.entry_path()) || is_named(client.root().map(Into::into));
            clients.extract_if(.., is_meant).collect()
        })?;
        if removed.is_empty() {
            let error = codes::NO_CLIENT.error(format!("no trusted client is at {path:?}"));
            return Err(error.with_hint("See `tabshell trust list`."));
        }
        Ok(removed)
    }

    /// Verifies the client whose entry this is. `None` means an ordinary module, which gets no bridge.
    pub(crate) fn verify_entry(&self, path: &Path) -> Result<Option<VerifiedClient>> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let claims_to_be_client = path.ends_with(ENTRY_NAME) || real.ends_with(ENTRY_NAME);
        let clients = if claims_to_be_client { self.list()? } else { self.list().unwrap_or_default() };
        // An entry that has become a link is still found by its name, so that the refusal can say so.
        let is_entry = |entry: PathBuf| entry == real || entry == path;
        match clients.iter().find(|client| client.entry_path().is_some_and(is_entry)) {
            Some(client) => client.verify().map(Some),
            None if claims_to_be_client => {
                let roots: Vec<_> = clients.iter().map(|client| client.origin.to_string()).collect();
                let roots = if roots.is_empty() { "none was added".into() } else { roots.join(", ") };
                let expected = format!("the entry of a client under a trusted root ({roots})");
                Err(refusal(codes::UNTRUSTED_ORIGIN, "origin", expected, real.display()))
            }
            None => Ok(None),
        }
    }

    /// Replaces the file whole, under a lock, so that no reader sees half of it and no writer loses a change.
    fn update<T>(&self, change: impl FnOnce(&mut Vec<TrustedClient>) -> T) -> Result<T> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
            let folder = File::open(&self.folder)?;
            folder.lock().map(|()| folder)
        };
        let _lock = lock().map_err(|cause| self.unusable(cause))?;
        let mut contents = Contents { version: FORMAT, clients: self.list()? };
        let outcome = change(&mut contents.clients);
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(&contents)?)?;
            file.as_file().sync_all()?;
            file.persist(self.file())?;
            Ok(())
        };
        write().map_err(|cause| self.unusable(cause))?;
        Ok(outcome)
    }

    fn file(&self) -> PathBuf {
        self.folder.join("trust.json")
    }

    fn unusable(&self, cause: impl Display) -> Error {
        codes::TRUST_FILE.error(format!("cannot use {:?}: {cause}", self.file()))
    }
}
