//! What the recorder in a page says, and what can be asked of it. Its side is `js/page/record.js`.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;

use super::step::Action;
use crate::cdp::remote::{CallFunction, Evaluation, Remote};
use crate::cdp::{dom, runtime};
use crate::json;
use crate::locator::Locator;
use crate::tab::context::options::Size;
use crate::tab::recording::World;

/// A page that shows a dialog, or has hung, must not hold up the steps that follow.
const ANSWER_LIMIT: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Report {
    /// A step may follow in this frame.
    Approach,
    /// The page itself is going through its history.
    Traversal,
    /// The size of the top page, as the person acts on it.
    Size(Size),
    /// The browser did not send a form.
    InvalidForm,
    Omission(String),
    Step {
        subject: Option<Subject>,
        action: Action,
        /// How long ago it began, in milliseconds.
        age: f64,
    },
    Upload {
        subject: Subject,
        indices: Vec<u32>,
        is_by_chooser: bool,
    },
}

#[derive(Deserialize)]
pub struct Subject {
    pub locator: Locator,
    pub element: String,
    pub label: String,
    pub marks: Vec<String>,
    pub hovers: Vec<Locator>,
}

impl World {
    /// A locator for the element here that holds a frame.
    pub async fn locate_owner(&self, frame: &str) -> Option<Locator> {
        promptly(async {
            let owner = self.session.frame_owner(frame).await.ok()?;
            let object = self.session.resolve_node(owner, self.id).await.ok()?.object_id?;
            let located = self.session.send(CallFunction {
                function_declaration: "function () { return this.isConnected ? recorder.locate(this) : ''; }",
                object_id: &object,
                return_by_value: true,
                ..CallFunction::default()
            });
            self.session.post(runtime::ReleaseObjectParams::new(object));
            json::parse(located.read::<Evaluation>().await.ok()?.value().ok()?.json()).ok()
        })
        .await
    }

    pub async fn path_of_file(&self, index: u32) -> Option<String> {
        #[derive(Deserialize)]
        struct FileInfo {
            path: String,
        }
        promptly(async {
            let file = self.evaluate(&format!("recorder.chosenFile({index})")).await?.object_id?;
            let info: FileInfo = self.session.send(dom::GetFileInfoParams::new(file)).read().await.ok()?;
            Some(info.path).filter(|path| !path.is_empty())
        })
        .await
    }

    /// Has it report what is still being typed, and then listen no more.
    pub async fn stop(&self) {
        promptly(self.evaluate("recorder.stop()")).await;
    }

    async fn evaluate(&self, expression: &str) -> Option<Remote> {
        let unique_context_id = Some(self.unique_id.clone());
        let evaluate = runtime::EvaluateParams { unique_context_id, ..runtime::EvaluateParams::new(expression) };
        self.session.send(evaluate).read::<Evaluation>().await.ok()?.value().ok()
    }
}

pub async fn promptly<T>(asking: impl Future<Output = Option<T>>) -> Option<T> {
    timeout(ANSWER_LIMIT, asking).await.ok()?
}
