//! Requests that the gate passes on to the program around `ops`, which has the skills and the host's functions.

use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::error::Result;

/// What only the caller of [`Ops::call`](crate::Ops::call) can answer.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HostRequest {
    /// `skills.list()`.
    ListSkills,
    /// `skills.run()`.
    RunSkill {
        /// Its name, or the path of its folder.
        skill: String,
        /// By the names in its manifest.
        input: Map<String, Value>,
    },
    /// A call of a function that a host has added.
    CallFunction {
        /// The global's name.
        name: String,
        /// Its one argument.
        input: Box<RawValue>,
    },
}

/// Answers with JSON text.
pub type Host<'a> = dyn Fn(HostRequest) -> BoxFuture<'a, Result<String>> + Sync + 'a;
