//! What a tab remembers of its snapshots.

use std::collections::HashMap;

use super::Tab;
use crate::steps::{Pattern, Step};
use crate::tree::{Item, Node};
use crate::view::{Key, Refs, parse_ref};

/// A longer name may have been cut.
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct Memory {
    pub refs: Refs,
    pub wordings: Wordings,
    /// The last snapshot of the whole page (key `false`) and of a part (key `true`).
    pub baselines: HashMap<bool, Baseline>,
}

pub struct Baseline {
    pub subject: Key,
    pub tree: Vec<Item>,
}

/// The role and name that each ref was shown with, by which a journal can name its element in a later session.
#[derive(Default)]
pub struct Wordings(HashMap<Key, (String, String)>);

impl Wordings {
    /// Keeps each role and name that is unique in the snapshot. Skips frames, whose locators would need the frame's.
    pub fn learn(&mut self, tree: &[Item], document: u64, refs: &Refs) {
        self.0.retain(|key, _| key.source == document);
        let mut bearers: HashMap<(&str, &str), Vec<&Node>> = HashMap::new();
        let mut unvisited: Vec<_> = tree.iter().collect();
        while let Some(item) = unvisited.pop() {
            let Item::Node(node) = item else { continue };
            if node.is_control && node.source == document && (1..=LONGEST_NAME).contains(&node.name.len()) {
                bearers.entry((&node.role, &node.name)).or_default().push(node);
            }
            unvisited.extend(&node.children);
        }
        for ((role, name), nodes) in bearers {
            for key in nodes.iter().map(|node| node.key()).filter(|key| refs.has(*key)) {
                if nodes.len() == 1 && role != "generic" {
                    self.0.insert(key, (role.to_owned(), name.to_owned()));
                } else {
                    self.0.remove(&key);
                }
            }
        }
    }
}

impl Tab {
    /// A step that finds a ref's element in another session too.
    pub fn lasting_step(&self, name: &str) -> Option<Step> {
        let memory = self.view.lock();
        let (role, text) = memory.wordings.0.get(&memory.refs.key(parse_ref(name).ok()?).ok()?)?.clone();
        Some(Step::Role { role, name: Some(Pattern::Text { text, exact: true }), description: None, states: [].into() })
    }
}
