//! Whose content each tab holds, and whether a script's code may be running in it.
//!
//! Code outlives the call that ran it, and spreads: a page can script any window of its origin that it opened or was
//! opened by. So a tab is free of it only from a new load, and only while no such window still has it.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;

use crate::base::tab_id::TabId;
use crate::policy::Pattern;

#[derive(Default)]
pub struct Provenance(Mutex<Tabs>);

#[derive(Default)]
struct Tabs {
    /// By the browser's id, which stays the same when a tab is released and claimed again.
    by_target: HashMap<String, Contents>,
    /// The origins on which a script's code has ever run.
    scripted: HashSet<Pattern>,
}

struct Contents {
    tab: TabId,
    /// The target at the start of its chain of openers.
    group: String,
    /// Of every frame since the tab last loaded a page.
    origins: HashSet<Pattern>,
    code: Option<Lifetime>,
    /// Whether its page may have been stored earlier: by the back-forward cache, or by a service worker.
    may_be_stored: bool,
}

/// How long a script's code stays in a tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    Page,
    /// Raw CDP can put code into every later page.
    Tab,
}

impl Provenance {
    pub fn attach(&self, target: &str, tab: TabId, opener: Option<TabId>) {
        let tabs = &mut self.0.lock().by_target;
        let group = tabs.values().find(|other| Some(other.tab) == opener).map_or(target, |opener| &opener.group);
        let new = Contents { tab, group: group.to_owned(), origins: HashSet::new(), code: None, may_be_stored: false };
        tabs.entry(target.to_owned()).or_insert(new).tab = tab;
    }

    pub fn close(&self, target: &str) {
        self.0.lock().by_target.remove(target);
    }

    /// The tab's page has been replaced by one that came from its server.
    pub fn load(&self, target: &str) {
        self.update(target, |contents| {
            contents.origins.clear();
            contents.code.take_if(|lifetime| *lifetime == Lifetime::Page);
            contents.may_be_stored = false;
            false
        });
    }

    /// One of the tab's frames shows `origin`.
    pub fn show(&self, target: &str, origin: Pattern) {
        self.update(target, |contents| contents.origins.insert(origin));
    }

    pub fn restore(&self, target: &str) {
        self.update(target, |contents| !std::mem::replace(&mut contents.may_be_stored, true));
    }

    pub fn add_code(&self, target: &str, lifetime: Lifetime) {
        self.update(target, |contents| {
            let known = contents.code;
            contents.code = known.max(Some(lifetime));
            known.is_none()
        });
    }

    pub fn code_in(&self, target: &str) -> Option<Lifetime> {
        self.0.lock().by_target.get(target)?.code
    }

    /// Whether the tab shows an origin on which a script's code has run, in whichever tab.
    pub fn shows_scripted_origin(&self, target: &str) -> bool {
        let tabs = self.0.lock();
        tabs.by_target.get(target).is_some_and(|contents| !contents.origins.is_disjoint(&tabs.scripted))
    }

    pub fn origins_of(&self, tab: TabId) -> Vec<Pattern> {
        let tabs = self.0.lock();
        tabs.by_target.values().filter(|it| it.tab == tab).flat_map(|it| it.origins.iter().cloned()).collect()
    }

    /// `change` says whether code may now reach further.
    fn update(&self, target: &str, change: impl FnOnce(&mut Contents) -> bool) {
        let mut tabs = self.0.lock();
        if tabs.by_target.get_mut(target).is_some_and(change) {
            tabs.spread_from(target);
        }
    }
}

impl Tabs {
    fn spread_from(&mut self, target: &str) {
        let Some(changed) = self.by_target.get(target) else { return };
        let has_stored_code = changed.may_be_stored && !changed.origins.is_disjoint(&self.scripted);
        let group = changed.group.clone();
        let (mut with_code, mut without): (Vec<_>, Vec<_>) = (self.by_target.iter_mut())
            .filter(|(_, contents)| contents.group == group)
            .partition(|(id, contents)| contents.code.is_some() || (has_stored_code && *id == target));
        while let Some((_, source)) = with_code.pop() {
            source.code.get_or_insert(Lifetime::Page);
            self.scripted.extend(source.origins.iter().cloned());
            with_code.extend(without.extract_if(.., |(_, other)| !other.origins.is_disjoint(&source.origins)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tab `a` has opened `b`, and `c` stands alone. Gives the tabs that have code after `steps`.
    fn with_code_after(steps: &str) -> String {
        let provenance = Provenance::default();
        for (target, id, opener) in [("a", 1, None), ("b", 2, Some(TabId(1))), ("c", 3, None)] {
            provenance.attach(target, TabId(id), opener);
        }
        for step in steps.split(", ") {
            match step.split(' ').collect::<Vec<_>>()[..] {
                [tab, "loads", site] => {
                    provenance.load(tab);
                    provenance.show(tab, site.parse().unwrap());
                }
                [tab, "restores"] => provenance.restore(tab),
                [tab, "runs"] => provenance.add_code(tab, Lifetime::Page),
                [tab, "closes"] => provenance.close(tab),
                _ => panic!("{step}"),
            }
        }
        ["a", "b", "c"].into_iter().filter(|tab| provenance.code_in(tab).is_some()).collect()
    }

    #[test]
    fn code_reaches_related_windows_of_its_origin_until_all_have_gone() {
        for (steps, expected) in [
            ("a loads x, a runs, a loads x", ""),
            ("a loads x, b loads y, c loads x, a runs", "a"),
            ("a loads x, a runs, b loads x, a loads y", "b"),
            ("a loads x, b loads x, b runs, a loads x", "ab"),
            ("a loads x, b loads x, b runs, b closes, a loads x", ""),
            ("a loads x, a runs, a loads y, c loads x, c restores", "c"),
        ] {
            assert_eq!(with_code_after(steps), expected, "{steps}");
        }
    }
}
