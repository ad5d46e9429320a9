//! A command by its name, for those that the generated types lack.

use chromiumoxide::types::{Method, MethodId};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// Its method, and its parameters.
pub struct Untyped(pub String, pub Value);

impl Serialize for Untyped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}

impl Method for Untyped {
    fn identifier(&self) -> MethodId {
        self.0.clone().into()
    }
}
