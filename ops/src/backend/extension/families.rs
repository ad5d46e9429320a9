//! Where each Chromium-family browser keeps its profiles, and where it looks for native hosts.

use std::env;
use std::path::{Path, PathBuf};

const BRAVE: &str = "BraveSoftware/Brave-Browser";
const CHROME_ON_MACOS: &str = "Google/Chrome";
/// Each browser's user data folder on Linux and on macOS, below the system's folder for such things.
const FAMILIES: [(&str, &str, &str); 13] = [
    ("Chrome", "google-chrome", CHROME_ON_MACOS),
    ("Chrome Beta", "google-chrome-beta", "Google/Chrome Beta"),
    ("Chrome Dev", "google-chrome-unstable", "Google/Chrome Dev"),
    ("Chrome Canary", "google-chrome-canary", "Google/Chrome Canary"),
    ("Chromium", "chromium", "Chromium"),
    ("Edge", "microsoft-edge", "Microsoft Edge"),
    ("Edge Beta", "microsoft-edge-beta", "Microsoft Edge Beta"),
    ("Edge Dev", "microsoft-edge-dev", "Microsoft Edge Dev"),
    ("Edge Canary", "microsoft-edge-canary", "Microsoft Edge Canary"),
    ("Brave", BRAVE, BRAVE),
    ("Brave Beta", "BraveSoftware/Brave-Browser-Beta", "BraveSoftware/Brave-Browser-Beta"),
    ("Brave Nightly", "BraveSoftware/Brave-Browser-Nightly", "BraveSoftware/Brave-Browser-Nightly"),
    ("Helium", "net.imput.helium", "net.imput.helium"),
];
/// What snaps and flatpaks have in place of that folder, below the home folder.
const PACKAGES: [&str; 8] = [
    "snap/chromium/common",
    "snap/brave/current/.config",
    ".var/app/com.google.Chrome/config",
    ".var/app/com.google.ChromeDev/config",
    ".var/app/org.chromium.Chromium/config",
    ".var/app/io.github.ungoogled_software.ungoogled_chromium/config",
    ".var/app/com.microsoft.Edge/config",
    ".var/app/com.brave.Browser/config",
];

/// One browser's user data folder, which may hold several profiles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UserDataFolder {
    pub name: &'static str,
    pub user_data: PathBuf,
    /// Where its native hosts' manifests lie.
    pub hosts: PathBuf,
}

impl UserDataFolder {
    pub fn at(user_data: PathBuf) -> Self {
        Self { name: "the browser", hosts: user_data.join("NativeMessagingHosts"), user_data }
    }

    /// What to tell the user of a snap or a flatpak.
    pub fn caveat(&self) -> Option<String> {
        let below_home = self.user_data.strip_prefix(env::home_dir()?).ok()?;
        PACKAGES.iter().any(|package| below_home.starts_with(package)).then(|| {
            format!(
                "This {} is a snap or a flatpak, whose sandbox may keep it from starting tabshell. If so, turn on \
                 chrome://inspect/#remote-debugging and pass --browser {}",
                self.name,
                crate::text::shell_word(&self.user_data.to_string_lossy())
            )
        })
    }
}

/// The user data folders of the browsers that this user has run.
pub fn standard() -> Vec<UserDataFolder> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let below_home = |folder| Some(env::home_dir()?.join(folder));
    let usual = match env::consts::OS {
        "macos" => below_home("Library/Application Support"),
        _ => variable("CHROME_CONFIG_HOME").or_else(|| variable("XDG_CONFIG_HOME")).or_else(|| below_home(".config")),
    };
    let bases = usual.into_iter().chain(PACKAGES.into_iter().filter_map(below_home)).filter(|base| base.is_dir());
    bases.flat_map(|base| on_system(env::consts::OS, &base)).filter(|place| place.user_data.is_dir()).collect()
}

fn on_system(system: &str, base: &Path) -> Vec<UserDataFolder> {
    let place = |(name, linux, macos): (&'static str, &str, &str)| {
        let at = |folder| UserDataFolder { name, ..UserDataFolder::at(base.join(folder)) };
        match system {
            // On macOS, Brave reads Chrome's manifests and not its own.
            "macos" if macos.starts_with(BRAVE) => UserDataFolder { hosts: at(CHROME_ON_MACOS).hosts, ..at(macos) },
            "macos" => at(macos),
            _ => at(linux),
        }
    };
    FAMILIES.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places() {
        let find = |system, name| on_system(system, "/base".as_ref()).into_iter().find(|it| it.name == name).unwrap();
        assert_eq!(find("linux", "Edge").hosts, Path::new("/base/microsoft-edge/NativeMessagingHosts"));
        assert_eq!(find("macos", "Brave Beta").hosts, find("macos", "Chrome").hosts);
    }
}
