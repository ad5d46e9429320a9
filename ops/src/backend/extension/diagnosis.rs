//! Why no native host answers: the first broken layer, from the browser inwards.

use std::fs;

use super::families::UserDataFolder;
use super::install::{Installation, no_browser};
use crate::codes;
use crate::error::Error;

pub fn explain_absence(installation: &Installation) -> Error {
    let places = installation.places();
    let running: Vec<_> = places.iter().filter(|place| is_running(place)).collect();
    let is_ready = |place: &UserDataFolder| installation.check(place).is_ok();
    if let Some(place) = running.iter().find(|place| is_ready(place)) {
        let message =
            format!("{} is running on {:?}, but the extension has not connected", place.name, place.user_data);
        return codes::NO_EXTENSION.error(message).with_hint(format!(
            "At chrome://extensions, turn on Developer mode, and load {:?} with \"Load unpacked\". \
             If it is there already, turn it on and read its popup.{}",
            installation.extension(),
            place.caveat().map(|caveat| format!(" {caveat}")).unwrap_or_default()
        ));
    }
    let suspects = if running.is_empty() { places.iter().collect() } else { running };
    if let Some(place) = suspects.iter().find(|place| is_ready(place)) {
        return codes::NOT_RUNNING.error(format!("{} is not running on {:?}", place.name, place.user_data));
    }
    let faults = suspects.iter().filter_map(|place| installation.check(place).err());
    faults.min_by_key(|fault| fault.is(codes::HOST_MISSING)).unwrap_or_else(no_browser)
}

/// A running browser keeps a `SingletonLock` symlink whose target ends in its process id.
fn is_running(place: &UserDataFolder) -> bool {
    let lock = fs::read_link(place.user_data.join("SingletonLock")).unwrap_or_default();
    lock.to_string_lossy().rsplit('-').next().and_then(|process| process.parse().ok()).is_some_and(is_alive)
}

pub fn is_alive(process: u32) -> bool {
    // SAFETY: Signal 0 is never delivered, and `kill` touches no memory.
    i32::try_from(process).is_ok_and(|process| process > 0 && unsafe { libc::kill(process, 0) } == 0)
}
