//! The isolated browser's command line: our flags, the policy's and the user's.

use std::path::Path;

use super::shell;
use crate::backend::Backend;
use crate::codes;
use crate::error::Result;
use crate::policy::Policy;
use crate::text::quote;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe=cbor",
    "--no-startup-window",
    // Nothing but the script's own pages may use the network, the keyring or the person's attention.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    // Some components still ask for updates, push messaging still checks in, and Google is still asked who is
    // signed in, so these get no address.
    "--component-updater=url-source=about:blank",
    "--gcm-checkin-url=about:blank",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}"#,
    "--allow-browser-signin=false",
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
    "--disable-features=Translate,MediaRouter,OptimizationHints,HttpsUpgrades,PaintHolding",
    "--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying",
    // Pages for the address bar, which would cost more processor time than all the rest of a start.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    // A new frame in both processes for each navigation, which costs a third of a small page's load.
    "--disable-features=RenderDocument",
    // The headless shell would keep the frames of all sites in one process.
    "--site-per-process",
    // A copy of the whole application, which only a slow, orderly exit would remove.
    "--disable-features=MacAppCodeSignClone",
];
const LENDER_FLAGS: [&str; 3] = [
    // A spare renderer belongs to one context, so a browser that keeps making new ones would only start and discard it.
    "--disable-features=SpareRendererForSitePerProcess",
    // A tab that comes back to a site finds the renderer that has been kept for it.
    "--process-per-site",
    // A script that is parsed as it arrives is parsed again in every row, though the renderer has it compiled.
    "--disable-features=ScriptStreaming",
];
const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    // Without a mouse of its own, the browser would tell pages that nothing can hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];
const HEADED_FLAGS: &[&str] = &["--window-size=1280,860"];

/// Of a flag that is given twice, Chromium reads only the last. These are lists, so we join them.
const LISTS: [&str; 5] = [
    "--enable-features",
    "--disable-features",
    "--enable-blink-features",
    "--disable-blink-features",
    "--blink-settings",
];
/// The starts of the names of flags that would undo the connection, the profile or the site rules.
const RESERVED: [&str; 4] = ["--remote-debugging-", "--user-data-dir", "--host-resolver-rules", "--host-rules"];

pub fn for_launch(executable: &Path, backend: &Backend, policy: &Policy) -> Result<Vec<String>> {
    let (given, policys) = (&backend.config.arguments, policy.browser_flags(backend.config.proxy()));
    given.iter().try_for_each(|flag| check(flag, &policys))?;
    let shells = if shell::has_its_name(executable) { shell::flags(&backend.config) } else { Vec::new() };
    let ours = (FLAGS.iter().chain(if backend.config.headed { HEADED_FLAGS } else { HEADLESS_FLAGS }).copied())
        .chain(LENDER_FLAGS.into_iter().filter(|_| backend.lends))
        // Chromium will not start as root with its sandbox.
        .chain((crate::platform::user() == 0).then_some("--no-sandbox"))
        // A page's deferred requests bypass any interception that began after it had loaded, and could set
        // a cookie in a context that the next session has by then.
        .chain((policy.guards_files() || backend.lends).then_some("--disable-blink-features=FetchLaterAPI"))
        .chain(shell::NO_PRELOADING.into_iter().filter(|_| policy.guards_files()))
        .chain(shells.iter().map(String::as_str));
    Ok(join_lists(ours.chain(given.iter().chain(&policys).map(String::as_str))))
}

fn check(flag: &str, policys: &[String]) -> Result<()> {
    let name = name_of(flag);
    let is_about_proxy = |name: &str| name.starts_with("--proxy-") || name == "--no-proxy-server";
    let clashes = |other: &str| other == name || (is_about_proxy(other) && is_about_proxy(name));
    let fault = if !name.starts_with("--") || name == "--" || name.contains(char::is_whitespace) {
        "is not one flag, such as --lang=de"
    } else if RESERVED.iter().any(|start| name.starts_with(start)) {
        "is one that tabshell must set itself"
    } else if policys.iter().any(|other| clashes(name_of(other))) {
        "would undo the site rules; name a proxy with --proxy"
    } else {
        return Ok(());
    };
    let error = codes::BAD_ARGUMENT.error(format!("the browser's argument {} {fault}", quote(name)));
    Err(error.with_hint("Change or leave out that --browser-arg."))
}

fn name_of(flag: &str) -> &str {
    flag.split_once('=').map_or(flag, |(name, _)| name)
}

fn join_lists<'a>(flags: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for flag in flags {
        let (name, items) = flag.split_once('=').unwrap_or((flag, ""));
        match joined.iter_mut().find(|earlier| LISTS.contains(&name) && name_of(earlier) == name) {
            Some(earlier) => earlier.extend([",", items]),
            None => joined.push(flag.to_owned()),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_flag_of_a_list_has_every_item_and_other_flags_are_untouched() {
        let mut random = fastrand::Rng::with_seed(8);
        let choices = ["--disable-features=A", "--disable-features=B,C", "--disable-features-x=D", "--lang=de", "--x"];
        for _ in 0..500 {
            let given: Vec<_> = (0..random.usize(..7)).map(|_| choices[random.usize(..choices.len())]).collect();
            let items: Vec<_> = given.iter().filter_map(|flag| flag.strip_prefix("--disable-features=")).collect();
            let joined = join_lists(given.iter().copied());
            let (lists, others): (Vec<_>, Vec<_>) = joined.iter().partition(|flag| LISTS.contains(&name_of(flag)));
            assert_eq!(others.len(), given.len() - items.len());
            let expected = (!items.is_empty()).then(|| format!("--disable-features={}", items.join(",")));
            assert_eq!(lists, Vec::from_iter(&expected));
        }
    }
}
