//! Where each Chromium-family browser keeps its profiles, and where it looks for native hosts.

use std::env;
use std::path::{Path, PathBuf};

struct Family {
    name: &'static str,
    /// Its user data folder, below the system's folder for such things.
    linux: &'static str,
    macos: &'static str,
    windows: &'static str,
    /// Below `HKCU\Software`.
    registry: &'static str,
}

const fn family(name: &'static str, [linux, macos, windows]: [&'static str; 3], registry: &'static str) -> Family {
    Family { name, linux, macos, windows, registry }
}

const BRAVE: &str = "BraveSoftware/Brave-Browser";
const FAMILIES: [Family; 5] = [
    family("Chrome", ["google-chrome", "Google/Chrome", "Google/Chrome/User Data"], r"Google\Chrome"),
    family("Chromium", ["chromium", "Chromium", "Chromium/User Data"], "Chromium"),
    family("Edge", ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data"], r"Microsoft\Edge"),
    family("Brave", [BRAVE, BRAVE, "BraveSoftware/Brave-Browser/User Data"], r"Google\Chrome"),
    family("Helium", ["net.imput.helium", "net.imput.helium", "imput/Helium/User Data"], "Chromium"),
];

/// One browser's user data folder, which may hold several profiles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UserDataFolder {
    pub name: &'static str,
    pub user_data: PathBuf,
    /// Where its native hosts' manifests lie.
    pub hosts: PathBuf,
    /// On Windows, the key below which a manifest must also be named.
    pub registry_key: Option<String>,
}

impl UserDataFolder {
    pub fn at(user_data: PathBuf) -> Self {
        Self { name: "the browser", hosts: user_data.join("NativeMessagingHosts"), user_data, registry_key: None }
    }
}

/// The user data folders of the browsers that this user has run.
pub fn standard() -> Vec<UserDataFolder> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let below_home = |folder| Some(env::home_dir()?.join(folder));
    let base = match env::consts::OS {
        "macos" => below_home("Library/Application Support"),
        "windows" => variable("LOCALAPPDATA"),
        _ => variable("CHROME_CONFIG_HOME").or_else(|| variable("XDG_CONFIG_HOME")).or_else(|| below_home(".config")),
    };
    let places = base.map(|base| on_system(env::consts::OS, &base)).unwrap_or_default();
    places.into_iter().filter(|place| place.user_data.is_dir()).collect()
}

fn on_system(system: &str, base: &Path) -> Vec<UserDataFolder> {
    let place = |family: &Family| {
        let at = |folder| UserDataFolder { name: family.name, ..UserDataFolder::at(base.join(folder)) };
        let key = format!(r"HKCU\Software\{}\NativeMessagingHosts", family.registry);
        match system {
            // On macOS, Brave reads Chrome's manifests and not its own.
            "macos" if family.macos == BRAVE => UserDataFolder { hosts: at(FAMILIES[0].macos).hosts, ..at(BRAVE) },
            "macos" => at(family.macos),
            "windows" => UserDataFolder { registry_key: Some(key), ..at(family.windows) },
            _ => at(family.linux),
        }
    };
    FAMILIES.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places() {
        let find = |system, name| on_system(system, "/base".as_ref()).into_iter().find(|it| it.name == name).unwrap();
        assert_eq!(find("linux", "Edge").hosts, Path::new("/base/microsoft-edge/NativeMessagingHosts"));
        assert_eq!(find("macos", "Brave").hosts, find("macos", "Chrome").hosts);
        assert_eq!(find("macos", "Helium").registry_key, None);
        assert_eq!(find("windows", "Edge").registry_key.unwrap(), r"HKCU\Software\Microsoft\Edge\NativeMessagingHosts");
    }
}
