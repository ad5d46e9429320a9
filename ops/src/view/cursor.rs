//! A place in a tree to go on from.

use super::refs::{Key, Refs, parse_ref};
use crate::codes;
use crate::error::Result;
use crate::text::quote;
use crate::tree::Item;

/// So many bytes of text after the start of an element. It is written `e12`, or `e12+600`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor {
    pub key: Key,
    pub offset: usize,
}

pub fn parse_cursor(text: &str, refs: &Refs) -> Result<Cursor> {
    let (element, offset) = text.split_once('+').unwrap_or((text, "0"));
    let offset = offset.parse().map_err(|_| codes::BAD_ARGUMENT.error(format!("{} is not a ref", quote(text))))?;
    Ok(Cursor { key: refs.key(parse_ref(element)?)?, offset })
}

/// All that lies at and after the cursor, without the nodes around it. `None` if its element is not in the tree.
pub fn rest_from(tree: Vec<Item>, cursor: Cursor) -> Option<Vec<Item>> {
    let mut pending: Vec<Item> = tree.into_iter().rev().collect();
    let mut to_skip = cursor.offset;
    loop {
        let Item::Node(node) = pending.pop()? else { continue };
        let is_start = node.key() == cursor.key;
        if is_start && to_skip == 0 {
            pending.push(Item::Node(node));
            break;
        }
        pending.extend(node.children.into_iter().rev());
        if is_start {
            break;
        }
    }
    while let Some(Item::Text(text)) = pending.last_mut().filter(|_| to_skip > 0) {
        if to_skip < text.len() {
            text.drain(..text.floor_char_boundary(to_skip));
            break;
        }
        to_skip -= text.len();
        pending.pop();
    }
    pending.reverse();
    Some(pending)
}
