//! The file that lists the user's trusted clients.

use std::path::{Path, PathBuf};

use tabshell_ops::{Result, StoredList};

use super::{ENTRY_NAME, TrustedClient, client, refusal};
use crate::codes;
use crate::folders::Folders;
use crate::kernel::protocol::VerifiedClient;

/// The clients that a user trusts. It is read afresh for each question, so a change holds in running sessions too.
#[derive(Debug, Clone)]
pub struct TrustStore(StoredList<TrustedClient>);

impl TrustStore {
    /// The store in the user's configuration.
    pub fn new(folders: &Folders) -> Self {
        Self(StoredList::new(folders.config.join("trust.json"), "clients", codes::TRUST_FILE))
    }

    /// The clients that were added. The embedded one is not among them.
    pub fn list(&self) -> Result<Vec<TrustedClient>> {
        self.0.read()
    }

    /// Trusts the client in a plugin's folder, or an entry file, as its files are now.
    pub fn add(&self, path: &Path) -> Result<TrustedClient> {
        let added = TrustedClient::pin(path)?;
        self.0.update(|clients| {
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
        let removed: Vec<_> = self.0.update(|clients| {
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
}
