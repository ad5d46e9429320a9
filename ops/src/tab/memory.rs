//! What a tab remembers of the script's looks at it.

use std::collections::HashMap;

use super::document::DocumentRef;
use crate::json::Raw;
use crate::tree::Item;
use crate::view::{Key, Refs};

#[derive(Default)]
pub struct Memory {
    pub refs: Refs,
    /// The last call that timed out for want of a match, and where.
    pub missing: Option<(DocumentRef, Raw)>,
    /// The last snapshot of the whole page (key `false`) and of a part (key `true`).
    pub baselines: HashMap<bool, Baseline>,
}

pub struct Baseline {
    pub subject: Key,
    pub tree: Vec<Item>,
}
