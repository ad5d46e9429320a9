//! Writes the debug log that `TABSHELL_LOG` asks for.

use std::fs::{File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::{env, io};

use anyhow::Context;
use tabshell::Folders;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::prelude::*;

use crate::codes;

pub fn start(folders: &Folders, has_stderr: bool) -> anyhow::Result<()> {
    let level = match &*env::var_os("TABSHELL_LOG").unwrap_or_default().to_string_lossy() {
        "" | "off" => return Ok(()),
        "info" => LevelFilter::INFO,
        "debug" => LevelFilter::DEBUG,
        "trace" => LevelFilter::TRACE,
        other => {
            let error = codes::WRONG_CALL.error(format!("TABSHELL_LOG is {other:?}, which is not a level"));
            return Err(error.with_hint("Set it to info, debug, trace or off.").into());
        }
    };
    let writer = match env::var_os("TABSHELL_LOG_FILE").filter(|file| !file.is_empty()) {
        Some(file) => BoxMakeWriter::new(open(file.into())?),
        None if has_stderr => BoxMakeWriter::new(io::stderr),
        None => {
            Folders::make_private(&folders.state)?;
            BoxMakeWriter::new(open(folders.state.join("debug.log"))?)
        }
    };
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false).log_internal_errors(false);
    // Other crates log whole messages, unredacted.
    let ours = Targets::new().with_target("tabshell", level);
    tracing_subscriber::registry().with(ours).with(lines.with_span_events(FmtSpan::NEW | FmtSpan::CLOSE)).init();
    Ok(())
}

fn open(file: PathBuf) -> anyhow::Result<File> {
    let opened = OpenOptions::new().create(true).append(true).mode(0o600).open(&file);
    opened.with_context(|| format!("cannot open the log {}", file.display()))
}
