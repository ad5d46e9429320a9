//! chromiumoxide leaves out every empty list, even one that the browser requires.

use chromiumoxide::types::{Method, MethodId};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
#[serde(transparent)]
struct Completed {
    #[serde(skip)]
    method: MethodId,
    parameters: Value,
}

impl Method for Completed {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

/// The command, with an empty list at `path` if it has nothing there.
pub fn keeping_empty_list<C: Method + Serialize>(command: &C, path: &[&str]) -> impl Method + Serialize + use<C> {
    let mut parameters = json!(command);
    let list = path.iter().fold(&mut parameters, |value, key| &mut value[key]);
    if list.is_null() {
        *list = json!([]);
    }
    Completed { method: command.identifier(), parameters }
}
