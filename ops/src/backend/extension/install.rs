//! Puts the extension and the native host's manifests in place, and takes them away.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::VERSION;
use super::families::{self, UserDataFolder};
use crate::codes;
use crate::error::{Error, Result};
use crate::text::shell_word;

/// The command by which the launcher runs the host. Its one argument is the installation's folder.
pub const HOST_SUBCOMMAND: &str = "native-host";
const HOST_NAME: &str = "tabshell.native_host";
/// Fixed by the key in the extension's manifest.
pub(super) const ORIGIN: &str = "chrome-extension://aiegmfpjhjkhoagkaaoaikjohifchokh/";

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("../../../js/extension/", $name)))),*] };
}
const EXTENSION_FILES: [(&str, &[u8]); 9] = embed!(
    "worker.js",
    "port.js",
    "shown-file.js",
    "popup.html",
    "popup.css",
    "popup.js",
    "cover.html",
    "icon-32.png",
    "icon-128.png"
);
const EXTENSION_MANIFEST: &str = include_str!("../../../js/extension/manifest.json");

/// What `extension install` has done. The host and sessions both read it, so they agree on where the sockets are.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    /// tabshell's own folder, which holds this record, the launcher and the unpacked extension.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The program that the launcher runs.
    pub executable: PathBuf,
    /// The private folder of local sockets.
    pub sockets: PathBuf,
    /// Files of requirements that the host enforces besides the system's.
    pub requirements: Vec<PathBuf>,
    /// The user data folders that were named at install, besides the default ones.
    user_data: Vec<PathBuf>,
}

impl Installation {
    /// An empty one where nothing has been installed, or where the record is damaged and only a new install helps.
    pub fn read(folder: &Path) -> Self {
        let text = fs::read(folder.join("extension.json")).unwrap_or_default();
        Self { folder: folder.to_owned(), ..serde_json::from_slice(&text).unwrap_or_default() }
    }

    /// Whether `install` has been run.
    pub fn exists(&self) -> bool {
        self.launcher().exists() && self.sockets.is_absolute()
    }

    /// The folder to load as an unpacked extension.
    pub fn extension(&self) -> PathBuf {
        self.folder.join("extension")
    }

    /// Registers the host in the named user data folders or, with none, for each browser found. Gives the manifests.
    pub fn install(&mut self, user_data: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let places = self.chosen_places(user_data);
        if places.is_empty() {
            return Err(no_browser());
        }
        self.user_data.retain(|known| !user_data.contains(known));
        self.user_data.extend_from_slice(user_data);
        for (name, content) in EXTENSION_FILES {
            write(&self.extension().join(name), content, 0o644)?;
        }
        let mut extension: Value = crate::json::read(EXTENSION_MANIFEST)?;
        extension["version"] = VERSION.into();
        write(&self.extension().join("manifest.json"), format!("{extension:#}\n"), 0o644)?;
        self.save()?;
        let [executable, folder] = [&self.executable, &self.folder].map(|path| shell_word(&path.to_string_lossy()));
        write(&self.launcher(), format!("#!/bin/sh\nexec {executable} {HOST_SUBCOMMAND} {folder}\n"), 0o700)?;
        let manifest = json!({
            "name": HOST_NAME,
            "description": "Connects the tabshell extension to sessions on this computer",
            "path": self.launcher().to_string_lossy(),
            "type": "stdio",
            "allowed_origins": [ORIGIN],
        });
        let register = |place: &UserDataFolder| {
            let file = manifest_in(place);
            write(&file, format!("{manifest:#}\n"), 0o644).map(|()| file)
        };
        places.iter().map(register).collect()
    }

    /// What the user should know of the browsers that `install` chooses for these folders.
    pub fn caveats(&self, user_data: &[PathBuf]) -> Vec<String> {
        self.chosen_places(user_data).iter().filter_map(UserDataFolder::caveat).collect()
    }

    /// Undoes `install`, and gives the manifests that it removed. tabshell's own files go with the last of them.
    pub fn uninstall(mut self, user_data: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut removed = Vec::new();
        for place in self.chosen_places(user_data) {
            let file = manifest_in(&place);
            if self.is_named_by(&file) {
                fs::remove_file(&file).map_err(failed("remove", &file))?;
                removed.push(file);
            }
            self.user_data.retain(|known| *known != place.user_data);
        }
        if self.places().iter().any(|place| self.is_named_by(&manifest_in(place))) {
            return self.save().map(|()| removed);
        }
        for path in [self.extension(), self.launcher(), self.folder.join("extension.json")] {
            match if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) } {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(failed("remove", &path)(cause)),
                _ => {}
            }
        }
        Ok(removed)
    }

    /// Where each host has its socket.
    pub(super) fn hosts(&self) -> PathBuf {
        self.sockets.join("browsers")
    }

    pub(super) fn places(&self) -> Vec<UserDataFolder> {
        let mut places = families::standard();
        let is_new = |folder: &&PathBuf| folder.is_dir() && !places.iter().any(|place| place.user_data == **folder);
        let named: Vec<_> = self.user_data.iter().filter(is_new).cloned().map(UserDataFolder::at).collect();
        places.extend(named);
        places
    }

    /// Whether the browser at `place` can start the host.
    pub(super) fn check(&self, place: &UserDataFolder) -> Result<()> {
        let file = manifest_in(place);
        let stale =
            |reason: String| Err(codes::HOST_STALE.error(format!("the native host's manifest {file:?} {reason}")));
        let can_run =
            |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o100 != 0);
        if !file.exists() {
            Err(codes::HOST_MISSING.error(format!("{} has no manifest for the native host: {file:?}", place.name)))
        } else if !self.is_named_by(&file) {
            stale("is damaged, or is that of another install".into())
        } else if !self.exists() || !can_run(&self.launcher()) {
            stale(format!("names {:?}, which is gone or damaged", self.launcher()))
        } else if !can_run(&self.executable) {
            stale(format!("leads to {:?}, where tabshell no longer is", self.executable))
        } else {
            Ok(())
        }
    }

    fn chosen_places(&self, user_data: &[PathBuf]) -> Vec<UserDataFolder> {
        if user_data.is_empty() { self.places() } else { user_data.iter().cloned().map(UserDataFolder::at).collect() }
    }

    fn launcher(&self) -> PathBuf {
        self.folder.join(HOST_SUBCOMMAND)
    }

    fn is_named_by(&self, manifest: &Path) -> bool {
        let text = fs::read_to_string(manifest).unwrap_or_default();
        serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).is_ok_and(|manifest| {
            manifest["path"] == *self.launcher().to_string_lossy() && manifest["allowed_origins"] == json!([ORIGIN])
        })
    }

    fn save(&self) -> Result<()> {
        write(&self.folder.join("extension.json"), crate::json::write(self)?, 0o600)
    }
}

pub(super) fn no_browser() -> Error {
    codes::NO_BROWSER.error("no profile of Chrome, Chromium, Edge, Brave or Helium was found").with_hint(
        "Install one and start it once, or name its folder: `tabshell extension install --user-data-dir DIR`.",
    )
}

fn manifest_in(place: &UserDataFolder) -> PathBuf {
    place.hosts.join(format!("{HOST_NAME}.json"))
}

/// Writes atomically, so that a running browser never reads half a file.
fn write(file: &Path, content: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    let replace = || {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        draft.write_all(content.as_ref())?;
        draft.persist(file).map(drop).map_err(io::Error::from)
    };
    replace().map_err(failed("write", file))
}

fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| codes::FILE.error(format!("cannot {verb} {path:?}: {cause}")).with_hint("Check its folder's rights.")
}
