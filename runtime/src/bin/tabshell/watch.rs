//! `tabshell watch`: serves the live view, and opens it for a person at a terminal.

use std::path::Path;
use std::process::Stdio;

use clap::Args;
use serde_json::json;
use tabshell::platform::{OPENER, has_display};
use tabshell::{Folders, LiveView};
use tokio::process::Command;

use crate::print::{self, Format, Status};
use crate::process::Signals;
use crate::terminal;

#[derive(Args)]
pub struct WatchArguments {
    /// A running session's name or process id, or a journal's path [default: the only session, or a list]
    #[arg(value_name = "SESSION_OR_JOURNAL")]
    subject: Option<String>,
    /// The port on 127.0.0.1, for an SSH tunnel [default: any free one]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1024..))]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub async fn watch(arguments: WatchArguments, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let mut view = LiveView::bind(folders, arguments.port.unwrap_or_default()).await?;
    match &arguments.subject {
        Some(path) if path.contains('/') || path.ends_with(".jsonl") => view.show_journal(path.as_ref())?,
        Some(name) => match view.show_session(name).await {
            Err(_) if Path::new(name).is_file() => view.show_journal(name.as_ref())?,
            shown => shown?,
        },
        None => {}
    }
    print::either(format, json!({ "url": view.url() }), [view.url()]);
    print::aside("Whoever opens this address can answer and act for you. Ctrl-C closes it.");
    if !arguments.no_open && terminal::is_attended() && has_display() {
        let mut opener = Command::new(OPENER);
        // A group of its own keeps Ctrl-C from a browser that it starts.
        opener.arg(view.one_time_url()).process_group(0).stdin(Stdio::null()).stdout(Stdio::null());
        if let Err(cause) = opener.stderr(Stdio::null()).spawn() {
            print::aside(format_args!("Open it yourself: {OPENER} did not start ({cause})."));
        }
    }
    tokio::select! {
        () = view.serve() => {}
        _ = signals.next() => {}
    }
    Ok(Status::Success)
}
