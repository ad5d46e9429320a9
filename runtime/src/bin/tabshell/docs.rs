//! `tabshell docs`: the API manual.

use serde_json::json;
use tabshell::manual;

use crate::print::{self, Format, Status};

#[derive(clap::Args)]
pub struct DocsArguments {
    /// A topic, an interface or a member, such as file-uploads, Locator or tab.goto; without one, the guide
    topic: Option<String>,
    /// Print the whole manual
    #[arg(long, conflicts_with = "topic")]
    all: bool,
}

pub fn show(DocsArguments { topic, all }: DocsArguments, format: Format) -> anyhow::Result<Status> {
    let text = if all { manual::whole() } else { manual::page_or_guide(topic.as_deref())? };
    Ok(print::either(format, json!({ "text": text }), [text.trim_end().to_owned()]))
}
