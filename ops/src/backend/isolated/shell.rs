//! Chromium's headless shell: the same engine without the windows and services, which starts with less than half the work.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::backend::BackendConfig;
use crate::platform;
use crate::policy::Policy;

const OLDEST: u32 = 141;
/// The first of Playwright's own numbers whose shell is as new as that.
const OLDEST_REVISION: u32 = 1194;
const PROGRAMS: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
/// Most of Chrome's flags mean nothing to the shell, which would ignore them in silence.
const KNOWN_ARGUMENTS: [&str; 3] = ["--no-sandbox", "--disable-dev-shm-usage", "--disable-setuid-sandbox"];

/// The shell has no preferences, so it is kept from preloading by a queue with no room in it.
pub const NO_PRELOADING: [&str; 2] = [
    "--enable-features=PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0\
     /kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
    "--disable-features=Prerender2",
];
/// Chromium may drop those flags at any time, so only versions that were seen to obey them may guard files.
const OBEY_NO_PRELOADING: RangeInclusive<u32> = 156..=156;

/// The system's own, which gets its updates, or else the newest of Playwright's or of Puppeteer's.
pub fn find() -> Option<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&search_path).filter(|folder| folder.is_absolute()).find_map(|it| program_in(&it));
    let in_home = |folder| Some(env::home_dir()?.join(folder));
    let chosen = |variable| env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let playwrights = || {
        let folder =
            chosen("PLAYWRIGHT_BROWSERS_PATH").or_else(|| Some(in_home(platform::CACHES)?.join("ms-playwright")));
        newest_in(&folder?, "chromium_headless_shell-", OLDEST_REVISION)
    };
    let puppeteers = || {
        let folder = chosen("PUPPETEER_CACHE_DIR").or_else(|| in_home(".cache/puppeteer"));
        newest_in(&folder?.join("chrome-headless-shell"), "", OLDEST)
    };
    on_path.or_else(playwrights).or_else(puppeteers)
}

/// Both keep each copy in a folder whose name ends in its version, and one below that.
fn newest_in(folder: &Path, prefix: &str, oldest: u32) -> Option<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let copies = entries(folder).filter_map(|copy| {
        let name = copy.file_name().into_string().ok().filter(|name| name.starts_with(prefix))?;
        let version = name.rsplit('-').next()?.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>()?;
        let program = entries(&copy.path()).find_map(|inner| program_in(&inner.path()))?;
        (version >= vec![oldest]).then_some((version, program))
    });
    copies.max().map(|(_, program)| program)
}

fn program_in(folder: &Path) -> Option<PathBuf> {
    PROGRAMS.iter().map(|name| folder.join(name)).find(|program| program.is_file())
}

pub fn has_its_name(executable: &Path) -> bool {
    PROGRAMS.iter().any(|name| executable.ends_with(name))
}

/// Whether a session could do with the shell all that it asks for. A profile's cookies are encrypted for the full browser.
pub fn suits(config: &BackendConfig) -> bool {
    let is_known = |argument: &String| KNOWN_ARGUMENTS.contains(&argument.as_str());
    !config.headed && config.profile.is_none() && config.arguments.iter().all(is_known)
}

/// The major version, if `product` is a shell's. The full browser calls itself `Chrome`, with or without a window.
pub fn version_in(product: &str) -> Option<u32> {
    Some(product.strip_prefix("HeadlessChrome/")?.split('.').next()?.parse().unwrap_or_default())
}

/// Why a shell that was started with these flags must not be used.
pub fn shortcoming(version: u32, flags: &[String], policy: &Policy) -> Option<String> {
    if version < OLDEST {
        Some(format!("is too old: tabshell needs {OLDEST}"))
    } else if flags.iter().any(|flag| flag.starts_with("--proxy-pac-url")) {
        Some("cannot keep the site rules behind a proxy".to_owned())
    } else if policy.guards_files() && !OBEY_NO_PRELOADING.contains(&version) {
        Some("may preload pages past the guard on your files".to_owned())
    } else {
        None
    }
}

pub fn flags(config: &BackendConfig) -> Vec<String> {
    // A process for the network costs a tenth of a start, and protects nothing unless it is sandboxed.
    let network = (!platform::SANDBOXES_NETWORK_SERVICE).then(|| "--enable-features=NetworkServiceInProcess2".into());
    // Otherwise it makes databases that are only thrown away, and writes each download to its cache as well.
    let storage = config.profile.is_none().then(|| "--incognito".into());
    network.into_iter().chain(storage).chain([language_flag()]).collect()
}

/// The shell would tell sites of no language at all.
fn language_flag() -> String {
    let names = ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|it| env::var(it).ok());
    format!("--accept-lang={}", languages_of(&names.into_iter().find(|it| !it.is_empty()).unwrap_or_default()))
}

/// From a locale such as `de_AT.UTF-8`, as the full browser lists them.
fn languages_of(locale: &str) -> String {
    let tag = locale.split(['.', '@', ':']).next().unwrap_or_default().replace('_', "-");
    let language = tag.split('-').next().unwrap_or_default();
    let is_language =
        (2..=3).contains(&language.len()) && tag.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let own = [tag.as_str(), language].into_iter().filter(|it| is_language && !["en-US", "en"].contains(it));
    let mut all: Vec<_> = own.chain(["en-US", "en"]).collect();
    all.dedup();
    all.join(",")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_locale_gives_its_languages_and_then_english() {
        for (locale, languages) in [
            ("de_AT.UTF-8", "de-AT,de,en-US,en"),
            ("fr:de", "fr,en-US,en"),
            ("en_GB@euro", "en-GB,en-US,en"),
            ("en_US.UTF-8", "en-US,en"),
            ("C.UTF-8", "en-US,en"),
            ("POSIX", "en-US,en"),
            ("", "en-US,en"),
        ] {
            assert_eq!(super::languages_of(locale), languages);
        }
    }
}
