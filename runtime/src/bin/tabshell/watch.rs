//! `tabshell watch`: serves the live view, and opens it for a person at a terminal.

use std::path::PathBuf;
use std::process::Stdio;

use clap::Args;
use serde_json::json;
use tabshell::platform::{OPENER, has_display};
use tabshell::{Folders, LiveView};
use tokio::process::Command;

use crate::print::{self, Format, Status};
use crate::process::Signals;
use crate::{runs, terminal};

#[derive(Args)]
pub struct WatchArguments {
    /// A running session's name or process id, a journal's path, or a past run's name [default: the only session, or a
    /// list; for --export, the newest run]
    #[arg(value_name = "SESSION_OR_JOURNAL")]
    subject: Option<String>,
    /// The port on 127.0.0.1, for an SSH tunnel [default: any free one]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1024..))]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Print the past runs, each with its outcome and its journal
    #[arg(long, conflicts_with_all = ["subject", "port", "no_open", "export"])]
    list: bool,
    /// Write the run's replay as a page that opens offline (.html), or as a video (.webm)
    #[arg(long, value_name = "FILE", conflicts_with_all = ["port", "no_open"])]
    export: Option<PathBuf>,
}

pub async fn watch(arguments: WatchArguments, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    if arguments.list {
        return Ok(runs::list(folders, format));
    }
    if let Some(file) = &arguments.export {
        return runs::export(arguments.subject.as_deref(), file, folders, format).await;
    }
    let mut signals = Signals::listen()?;
    let mut view = LiveView::bind(folders, arguments.port.unwrap_or_default()).await?;
    match &arguments.subject {
        Some(path) if path.contains('/') || path.ends_with(".jsonl") => {
            view.show_journal(&runs::journal_of(Some(path), folders)?)?;
        }
        Some(name) => {
            if let Err(error) = view.show_session(name).await {
                view.show_journal(&runs::journal_of(Some(name), folders).map_err(|_| error)?)?;
            }
        }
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
