//! The functions and modules that a host adds for its scripts.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tabshell_ops::{Error, Result, explain_without_position};
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::codes;
use crate::kernel::protocol::HOST_SCHEME;

/// Why a host's function failed. A script gets its message, with those of its sources, and a boxed [`Error`] whole.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// The cell that called a host's function. See [`function_with_caller`](crate::SessionBuilder::function_with_caller).
#[derive(Debug, Clone)]
pub struct Caller {
    pub(super) cell: Option<u32>,
    pub(super) request_meta: Option<Arc<Map<String, Value>>>,
}

impl Caller {
    /// The cell's number, as in the session's events. A timer or a promise keeps the cell that made it, even after
    /// that cell has ended. A listener of the browser's events has none.
    pub fn cell(&self) -> Option<u32> {
        self.cell
    }

    /// The cell's [`request_meta`](crate::Cell::request_meta) as the host gave it, while that cell is running.
    pub fn request_meta(&self) -> Option<&Map<String, Value>> {
        self.request_meta.as_deref()
    }
}

/// Takes and returns JSON text.
type Function = dyn Fn(Caller, &str) -> Result<BoxFuture<'static, Result<String>>> + Send + Sync;

#[derive(Clone, Default)]
pub struct Additions {
    functions: BTreeMap<String, Arc<Function>>,
    modules: BTreeMap<String, Arc<str>>,
}

impl Additions {
    pub fn add_function<Input: DeserializeOwned, Output: Serialize, Answer>(
        &mut self,
        name: &str,
        function: impl Fn(Caller, Input) -> Answer + Send + Sync + 'static,
    ) -> Result<()>
    where
        Answer: Future<Output = Result<Output, HostError>> + Send + 'static,
    {
        let is_callable =
            oxc::syntax::identifier::is_identifier_name(name) && !oxc::syntax::keyword::is_reserved_keyword(name);
        check_name("function", name, is_callable, self.functions.contains_key(name))?;
        let own_name: Arc<str> = name.into();
        let through_json = move |caller, input: &str| {
            let name = own_name.clone();
            let input = serde_json::from_str(input).map_err(|cause| {
                codes::HOST_ARGUMENT.error(format!("{name}: wrong argument: {}", explain_without_position(&cause)))
            })?;
            let answer = function(caller, input);
            Ok(Box::pin(async move {
                let output = answer.await.map_err(|cause| failure(&name, cause))?;
                serde_json::to_string(&output).map_err(|cause| failure(&name, cause.into()))
            }) as BoxFuture<_>)
        };
        self.functions.insert(name.to_owned(), Arc::new(through_json));
        Ok(())
    }

    /// The name must be like a package's, so that it can stand for no file, URL or built-in module.
    pub fn add_module(&mut self, name: &str, source: String) -> Result<()> {
        let is_bare = name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '@')
            && name.chars().all(|character| character.is_ascii_alphanumeric() || "@/._-".contains(character));
        check_name("module", name, is_bare, self.modules.contains_key(name))?;
        self.modules.insert(name.to_owned(), source.trim_start_matches('\u{feff}').into());
        Ok(())
    }

    pub fn function_names(&self) -> Vec<String> {
        self.functions.keys().cloned().collect()
    }

    /// The URL and the source of the module that a specifier names.
    pub fn module(&self, specifier: &str) -> Option<(Url, &str)> {
        let source = self.modules.get(specifier)?;
        Some((Url::parse(&format!("{HOST_SCHEME}:{specifier}")).ok()?, source))
    }

    /// Calls a function. Dropping the future cancels the call.
    pub async fn call(&self, name: String, input: Box<RawValue>, caller: Caller) -> Result<String> {
        let unknown = || codes::HOST_ARGUMENT.error("the host has no such function");
        let function = self.functions.get(&name).ok_or_else(unknown)?.clone();
        // On the session's own task, a function that blocks would hold up its cell's deadline too.
        let task = AbortOnDropHandle::new(tokio::spawn(async move { function(caller, input.get())?.await }));
        task.await.unwrap_or_else(|cause| Err(panicked(&name, cause)))
    }
}

impl fmt::Debug for Additions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.functions.keys()).entries(self.modules.keys()).finish()
    }
}

fn check_name(kind: &str, name: &str, is_valid: bool, is_taken: bool) -> Result<()> {
    match (is_valid, is_taken) {
        (false, _) => Err(codes::BAD_SETTING.error(format!("{name:?} cannot be the name of a {kind}"))),
        (_, true) => Err(codes::BAD_SETTING.error(format!("the {kind} {name:?} was added twice"))),
        _ => Ok(()),
    }
}

fn failure(name: &str, cause: HostError) -> Error {
    cause.downcast().map_or_else(
        |cause| {
            let outermost: &dyn std::error::Error = &*cause;
            let causes = std::iter::successors(Some(outermost), |cause| cause.source());
            let messages: Vec<_> = causes.map(ToString::to_string).collect();
            codes::HOST_FUNCTION.error(format!("{name}: {}", messages.join(": ")))
        },
        |own| *own,
    )
}

fn panicked(name: &str, cause: JoinError) -> Error {
    let payload = cause.try_into_panic().unwrap_or_else(|_| Box::new("its runtime is ending"));
    let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    codes::HOST_PANIC.error(format!("{name} panicked: {}", message.unwrap_or("it gave no message")))
}
