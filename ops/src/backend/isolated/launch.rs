//! Starts an isolated Chromium on a throwaway profile, and ends it.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, io};

use command_fds::{CommandFdExt, FdMapping};
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::failure;
use crate::backend::{Backend, BackendConfig};
use crate::cdp::{Transport, cbor_pipe};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::scratch::Scratch;
use crate::{codes, halves, platform};

const LOG: &str = "stderr.log";

/// A throwaway profile has nothing to fill in or to save for later, yet would examine every field that is typed in.
const THROWAWAY_PREFERENCES: &str = r#"{
    "autofill": { "profile_enabled": false, "credit_card_enabled": false },
    "credentials_enable_service": false,
    "browser": { "enable_spellchecking": false }
}"#;

/// A running browser. Dropping it ends the browser and removes its profile. If this process is killed instead, the
/// browser sees its pipe close and exits by itself.
pub struct Process {
    child: Child,
    profile: TempDir,
    /// Holds the profile of a browser that cannot see the session's own scratch folder.
    _in_package: Option<Scratch>,
}

impl Process {
    pub fn launch(
        executable: &Path,
        flags: &[String],
        backend: &Backend,
        policy: &Policy,
        scratch: &Scratch,
    ) -> Result<(Self, impl Transport + use<>)> {
        spawn(executable, flags, backend, policy, scratch).map_err(|cause| {
            let code = if cause.kind() == io::ErrorKind::NotFound { codes::NO_BROWSER } else { codes::LAUNCH_FAILED };
            code.error(format!("cannot start the browser {executable:?}: {cause}"))
        })
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }

    /// Resolves once the browser has exited, leaving it to be reaped when this is dropped.
    pub fn exit(&self) -> impl Future + use<> {
        let id = self.child.id();
        // SAFETY: All zeroes is a valid `siginfo_t`, and the pointer is to that live value.
        tokio::task::spawn_blocking(move || unsafe {
            libc::waitid(libc::P_PID, id, &mut std::mem::zeroed(), libc::WEXITED | libc::WNOWAIT)
        })
    }

    /// For a browser that exited before it answered.
    pub fn launch_failure(&self, config: &BackendConfig) -> Error {
        if config.headed && !platform::has_display() {
            return failure::no_display();
        }
        failure::explain(&String::from_utf8_lossy(&fs::read(self.profile().join(LOG)).unwrap_or_default()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: `killpg` touches no memory. The child is not reaped yet, so the group's id is still its own.
        unsafe { libc::killpg(self.child.id().cast_signed(), libc::SIGKILL) };
        let _ = self.child.wait();
        // The browser keeps one socket in a folder of its own, which only a slow, orderly exit would remove.
        if let Ok(socket) = fs::read_link(self.profile().join("SingletonSocket")) {
            let _ = fs::remove_file(&socket);
            let _ = fs::remove_file(socket.with_file_name("SingletonCookie"));
            let _ = socket.parent().map(fs::remove_dir);
        }
    }
}

/// Speculation rules and early name lookups bypass all interception, and only a preference turns them off.
fn set_preloading(user_data: &Path, is_on: bool) -> io::Result<()> {
    const KEY: &str = "network_prediction_options";
    const NEVER: u8 = 2;
    let (folder, file) = (user_data.join("Default"), user_data.join("Default/Preferences"));
    let stored = fs::read(&file).ok().and_then(|text| serde_json::from_slice(&text).ok());
    let mut preferences: Map<String, Value> = stored.unwrap_or_default();
    let net = preferences.entry("net").or_insert_with(|| Map::new().into());
    let Some(net) = net.as_object_mut() else { return Ok(()) };
    let has_changed =
        if is_on { net.remove(KEY).is_some() } else { net.insert(KEY.into(), NEVER.into()) != Some(NEVER.into()) };
    if has_changed {
        fs::create_dir_all(&folder)?;
        let new = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&new, serde_json::to_vec(&preferences)?)?;
        new.persist(file)?;
    }
    Ok(())
}

fn spawn(
    executable: &Path,
    flags: &[String],
    backend: &Backend,
    policy: &Policy,
    scratch: &Scratch,
) -> io::Result<(Process, impl Transport + use<>)> {
    use std::os::unix::process::CommandExt;

    let package_folder = platform::package_folder(executable);
    let in_package = package_folder.map(|folder| Scratch::create(&folder.join("tabshell-scratch"))).transpose()?;
    let scratch = in_package.as_ref().unwrap_or(scratch);
    let profile = tempfile::Builder::new().prefix("profile-").tempdir_in(scratch.restored()?)?;
    let user_data = match &backend.profile {
        Some(lasting) => lasting.user_data(),
        None => {
            fs::create_dir(profile.path().join("Default"))?;
            fs::write(profile.path().join("Default/Preferences"), THROWAWAY_PREFERENCES)?;
            profile.path().to_owned()
        }
    };
    set_preloading(&user_data, !policy.guards_files())?;
    // On one socket, each of our reads would wake the browser's thread that waits for a command.
    let ((commands, its_input), (replies, its_output)) = (UnixStream::pair()?, UnixStream::pair()?);
    let transport = cbor_pipe::transport(tokio::io::join(halves::reader(replies)?, halves::writer(commands)?));
    let pipes = [(its_input, 3), (its_output, 4)].map(|(end, child_fd)| FdMapping { parent_fd: end.into(), child_fd });
    let search_path =
        (!backend.config.headed).then(|| platform::path_without_applications(&profile.path().join("bin")));
    let temporary_folder = if in_package.is_some() { Ok("/tmp".into()) } else { env::temp_dir().canonicalize() };
    let child = Command::new(executable)
        .args(flags)
        .arg(format!("--user-data-dir={}", user_data.display()))
        .envs(search_path.transpose()?.flatten().map(|path| ("PATH", path)))
        .envs(platform::utf8_locale())
        .env("TMPDIR", temporary_folder.unwrap_or_else(|_| profile.path().to_owned()))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(profile.path().join(LOG))?)
        // A group of its own shields it from Ctrl-C, and lets one signal end all its processes.
        .process_group(0)
        .fd_mappings(pipes.into())
        .map_err(io::Error::other)?
        .spawn()?;
    Ok((Process { child, profile, _in_package: in_package }, transport))
}
