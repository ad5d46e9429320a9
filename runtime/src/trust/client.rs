//! One trusted client: how it is pinned, and how it is checked against its pins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};
use tabshell_ops::Result;

use super::{ENTRY_NAME, client_import, embedded, refusal, sha256};
use crate::codes;
use crate::kernel::protocol::VerifiedClient;
use crate::kernel::syntax;

const LARGEST_FILE: u64 = 16 << 20;

/// A client module that may hold the bridge, for as long as its files stay as they were.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrustedClient {
    /// Where its files are.
    pub origin: Origin,
    /// The file that scripts import, below the origin.
    pub entry: PathBuf,
    /// The SHA-256 of each file of its graph, by its path below the origin.
    pub files: BTreeMap<PathBuf, String>,
}

/// Where a client's files are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// In this binary.
    Embedded,
    /// Below this real path.
    Folder(PathBuf),
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded => formatter.write_str("embedded"),
            Self::Folder(root) => root.display().fmt(formatter),
        }
    }
}

impl TrustedClient {
    /// Checks that the files are still as they were pinned.
    pub fn check(&self) -> Result<()> {
        self.verify().map(drop)
    }

    /// Hashes the graph of the client in a plugin's folder, or of an entry file.
    pub(super) fn pin(path: &Path) -> Result<Self> {
        let (root, entry) = find_entry(path)?;
        let mut client = Self { origin: Origin::Folder(root), entry: entry.clone(), files: BTreeMap::new() };
        let mut unread = vec![entry];
        while let Some(file) = unread.pop() {
            if client.files.contains_key(&file) {
                continue;
            }
            let unusable = |cause: String| codes::NO_CLIENT.error(format!("cannot pin {file:?} in {path:?}: {cause}"));
            let bytes = client.read(&file)?.map_err(|cause| unusable(cause.to_string()))?;
            let imports = syntax::static_imports(&String::from_utf8_lossy(&bytes));
            for specifier in imports.map_err(|fault| unusable(fault.error().message))? {
                unread.extend(client_import(&file, &specifier)?);
            }
            client.files.insert(file, sha256(&bytes));
        }
        Ok(client)
    }

    /// Reads each file once and hashes it. Those same bytes are what the kernel then runs.
    pub(crate) fn verify(&self) -> Result<VerifiedClient> {
        let mut files = BTreeMap::new();
        for (file, pinned) in &self.files {
            let mismatch = |found: String| {
                let expected = format!("SHA-256 {pinned} for {} in {}", file.display(), self.origin);
                refusal(codes::HASH_MISMATCH, "hash", expected, found)
            };
            let bytes = self.read(file)?.map_err(|cause| mismatch(format!("no readable file: {cause}")))?;
            let found = sha256(&bytes);
            if found != *pinned {
                return Err(mismatch(format!("SHA-256 {found}")));
            }
            files.insert(file.clone(), String::from_utf8_lossy(&bytes).into_owned());
        }
        Ok(VerifiedClient { identity: sha256(format!("{self:?}").as_bytes()), entry: self.entry.clone(), files })
    }

    pub(super) fn root(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Embedded => None,
            Origin::Folder(root) => Some(root),
        }
    }

    pub(super) fn entry_path(&self) -> Option<PathBuf> {
        Some(self.root()?.join(&self.entry))
    }

    /// The outer error is a refusal of the file's origin, and the inner one a failure to read it.
    fn read(&self, file: &Path) -> Result<io::Result<Vec<u8>>> {
        let Some(root) = self.root() else { return Ok(embedded::read(file)) };
        let real = root.join(file).canonicalize();
        if let Some(outside) = real.as_ref().ok().filter(|real| !real.starts_with(root)) {
            let expected = format!("{} to be a real file under {}", file.display(), root.display());
            let found = format!("a symlink out of that root, to {}", outside.display());
            return Err(refusal(codes::LEAVES_ROOT, "origin", expected, found));
        }
        Ok(real.and_then(|real| match fs::metadata(&real)? {
            found if found.is_file() && found.len() <= LARGEST_FILE => fs::read(real),
            _ => Err(io::Error::other(format!("not a plain file of at most {} MiB", LARGEST_FILE >> 20))),
        }))
    }
}

/// The real root, and the entry below it. The root of an entry in `scripts/` is the plugin's folder.
pub(super) fn find_entry(path: &Path) -> Result<(PathBuf, PathBuf)> {
    let real = path.canonicalize().map_err(|cause| codes::NO_CLIENT.error(format!("cannot find {path:?}: {cause}")))?;
    let entry = if real.is_dir() {
        let candidates = [real.join("scripts").join(ENTRY_NAME), real.join(ENTRY_NAME)];
        candidates.into_iter().find(|entry| entry.exists())
    } else {
        Some(real)
    };
    let found = entry.and_then(|entry| {
        let folder = entry.parent()?;
        let root = if folder.ends_with("scripts") { folder.parent()? } else { folder };
        Some((root.to_owned(), entry.strip_prefix(root).ok()?.to_owned()))
    });
    found.ok_or_else(|| codes::NO_CLIENT.error(format!("{path:?} holds no scripts/{ENTRY_NAME}")))
}
