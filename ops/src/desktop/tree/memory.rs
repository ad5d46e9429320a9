//! Gives an application's elements ids that last from one read to the next.

use std::collections::{HashMap, HashSet};
use std::iter;

use atspi_common::Role;

use super::elements::{Element, Elements};
use super::layout::{mark_levels, merge_cells, sort_for_reading};
use super::reader::{Branch, Content};
use crate::desktop::request::Query;
use crate::tree::Item;

/// What is known of every element of an application that has been seen. No id is ever given to a second one.
#[derive(Default)]
pub struct Memory {
    ids: HashMap<String, u32>,
    known: Vec<Known>,
    /// The tree as it was last shown, for each window that a script keeps to.
    pub baselines: HashMap<Option<u32>, Vec<Item>>,
}

#[derive(Default)]
struct Known {
    path: String,
    parent: Option<u32>,
    /// "Show password" changes a field's role, and must not change this.
    is_secret: bool,
    query: Option<Query>,
}

impl Memory {
    pub fn learn(&mut self, windows: Vec<Branch>) -> Elements {
        let mut pending: Vec<_> = windows.into_iter().rev().map(|window| (window, None)).collect();
        let (mut elements, mut seen) = (Vec::<Element>::new(), HashSet::new());
        while let Some((Branch { data, mut children, content }, parent)) = pending.pop() {
            let mut element = Element::new(data, parent, content, &elements);
            element.id = self.id_of(identity_of(&element, &elements));
            // A menu may be listed under what opens it, and again as a window.
            if !seen.insert(element.id) {
                continue;
            }
            let known = &mut self.known[element.id as usize];
            known.path.clone_from(&element.data.object.path);
            known.parent = parent.map(|place| elements[place].id);
            known.is_secret |= element.is_secret;
            merge_cells(&mut children);
            sort_for_reading(&element.data, &mut children);
            pending.extend(children.into_iter().rev().map(|child| (child, Some(elements.len()))));
            elements.push(Element { is_secret: known.is_secret, ..element });
        }
        mark_levels(&mut elements);
        Elements::new(elements)
    }

    /// Notes how each element of a whole tree could be found in another session.
    pub fn describe(&mut self, elements: &Elements) {
        let mut alike: HashMap<_, Vec<&Element>> = HashMap::new();
        for element in elements.iter() {
            alike.entry((element.role, &element.name, elements.layer_of(element))).or_default().push(element);
        }
        for ((role, name, _), all) in alike {
            for (nth, element) in all.iter().enumerate() {
                let query =
                    Query { role: Some(role.into()), name: Some(name.clone()), nth: (all.len() > 1).then_some(nth) };
                self.known[element.id as usize].query = Some(query);
            }
        }
    }

    pub fn query_for(&self, id: u32) -> Option<&Query> {
        self.known.get(id as usize)?.query.as_ref()
    }

    /// The paths of this element, and of those that it was last seen under.
    pub fn way_to(&self, id: u32) -> HashSet<String> {
        let way = iter::successors(Some(id), |id| self.known.get(*id as usize)?.parent).take(self.known.len());
        way.filter_map(|id| Some(self.known.get(id as usize)?.path.clone())).collect()
    }

    fn id_of(&mut self, identity: String) -> u32 {
        *self.ids.entry(identity).or_insert_with(|| {
            self.known.push(Known::default());
            self.known.len() as u32 - 1
        })
    }
}

/// What an element is known by.
fn identity_of(element: &Element, earlier: &[Element]) -> String {
    let Element { data, role, name, .. } = element;
    let holder = element.parent.map(|place| &earlier[place]).filter(|holder| holder.data.offers("Table"));
    match holder {
        Some(holder) if matches!(holder.content, Content::Sheet(_)) => format!("{} {role} {name}", holder.id),
        // Qt makes a new object whenever it is asked for an item, so one is known by its place and its text.
        Some(holder) if data.position.is_some() => {
            let top = |it: &Element| it.data.area.map(|area| area.y);
            let row = earlier.iter().rev().take_while(|it| it.parent == element.parent && top(it) == top(element));
            let context = match data.role {
                Role::TableCell => row.filter(|it| it.role == "cell" && !it.name.is_empty()).last(),
                // One list shows folder after folder, which the window's title names.
                _ => earlier.iter().rfind(|it| it.is_window()),
            };
            let context = context.map(|it| it.name.trim_matches(['*', ' ']));
            format!("{} {role} {:?} {name:?} {context:?}", holder.id, data.position)
        }
        // Other lists use one object for whichever item is in that place.
        _ if element.is_item() => format!("{} {role} {name:?} {:?}", data.object, data.value),
        _ => format!("{} {role}", data.object),
    }
}
