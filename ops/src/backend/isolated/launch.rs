//! Starts an isolated Chromium on a throwaway profile, and ends it.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use chromiumoxide::detection::{DetectionOptions, default_executable};
use command_fds::{CommandFdExt, FdMapping};
use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::backend::Backend;
use crate::backend::BackendConfig;
use crate::cdp::{Transport, pipe};
use crate::codes;
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::scratch::Scratch;
use crate::text::quote;

const LOG: &str = "stderr.log";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    // Nothing but the script's own pages may use the network, the keyring or the person's attention.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-quic",
    "--metrics-recording-only",
    "--password-store=basic",
    "--use-mock-keychain",
    // Every tab behaves as if it were in front, and does what its page asks at once.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--allow-pre-commit-input",
    "--force-color-profile=srgb",
    "--enable-features=WebMCP,CDPScreenshotNewSurface",
];
/// The last three are pages for the address bar, which would cost more processor time than all the rest of a start.
const DISABLED_FEATURES: &str = "--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,PaintHolding,\
    AutofillServerCommunication,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup";
/// A spare renderer belongs to one context, so a browser that keeps making new ones would only start and discard it.
const NO_SPARE_RENDERER: &str = ",SpareRendererForSitePerProcess";
/// A throwaway profile has nothing to fill in or to save for later, yet would examine every field that is typed in.
const THROWAWAY_PREFERENCES: &str = r#"{
    "autofill": { "profile_enabled": false, "credit_card_enabled": false },
    "credentials_enable_service": false,
    "browser": { "enable_spellchecking": false }
}"#;
const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    // Without a mouse of its own, the browser would tell pages that nothing can hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];
const HEADED_FLAGS: &[&str] = &["--window-size=1280,860"];

/// A running browser. Dropping it ends the browser and removes its profile. If this process is killed instead, the
/// browser sees its pipe close and exits by itself.
pub struct Process {
    child: Child,
    profile: TempDir,
}

impl Process {
    pub fn launch(backend: &Backend, policy: &Policy, scratch: &Scratch) -> Result<(Self, impl Transport + use<>)> {
        let executable = executable(&backend.config)?;
        spawn(&executable, backend, policy, scratch).map_err(|cause| {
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

    /// For a browser that exited before it answered. Quotes the end of its stderr.
    pub fn launch_failure(&self) -> Error {
        let log = fs::read(self.profile().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let last_lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).rev().take(2).map(quote).collect();
        let words: String = last_lines.iter().rev().map(|line| format!("\n  {line}")).collect();
        codes::LAUNCH_FAILED.error(format!("the browser exited as it started{words}"))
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

fn executable(config: &BackendConfig) -> Result<PathBuf> {
    match &config.chrome {
        Some(path) => Ok(path.clone()),
        None => default_executable(DetectionOptions::default())
            .map_err(|_| codes::NO_BROWSER.error("no Chrome, Chromium or Edge was found on this machine")),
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
    backend: &Backend,
    policy: &Policy,
    scratch: &Scratch,
) -> io::Result<(Process, impl Transport + use<>)> {
    use std::os::unix::process::CommandExt;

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
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let transport = pipe::transport(tokio::net::UnixStream::from_std(ours)?);
    let theirs = OwnedFd::from(theirs);
    let pipes =
        vec![FdMapping { parent_fd: theirs.try_clone()?, child_fd: 3 }, FdMapping { parent_fd: theirs, child_fd: 4 }];
    let search_path =
        (!backend.config.headed).then(|| crate::platform::path_without_applications(&profile.path().join("bin")));
    let is_root = crate::platform::user() == 0;
    let child = Command::new(executable)
        .args(FLAGS)
        .arg([DISABLED_FEATURES, if backend.lends { NO_SPARE_RENDERER } else { "" }].concat())
        .args(if backend.config.headed { HEADED_FLAGS } else { HEADLESS_FLAGS })
        // Chromium will not start as root with its sandbox.
        .args(is_root.then_some("--no-sandbox"))
        .args(policy.browser_flags(backend.config.proxy()))
        // A page's deferred requests bypass any interception that began after it had loaded.
        .args(policy.guards_files().then_some("--disable-blink-features=FetchLaterAPI"))
        .arg(format!("--user-data-dir={}", user_data.display()))
        .envs(search_path.transpose()?.flatten().map(|path| ("PATH", path)))
        .envs(crate::platform::utf8_locale())
        .env("TMPDIR", std::env::temp_dir().canonicalize().unwrap_or_else(|_| profile.path().to_owned()))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(profile.path().join(LOG))?)
        // A group of its own shields it from Ctrl-C, and lets one signal end all its processes.
        .process_group(0)
        .fd_mappings(pipes)
        .map_err(io::Error::other)?
        .spawn()?;
    Ok((Process { child, profile }, transport))
}
