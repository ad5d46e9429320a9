//! A script in a session of its own.

use std::fs;
use std::path::Path;

use tabshell::{Cell, Folders, Result, Session};

use crate::options::SessionOptions;
use crate::print::{self, Format, Status};
use crate::process::{self, Signals};
use crate::{codes, terminal};

pub fn file(
    path: &Path,
    args: Vec<String>,
    mut options: SessionOptions,
    folders: &Folders,
    format: Format,
) -> Result<Status> {
    let unreadable = |cause| codes::UNREADABLE.error(format!("cannot read the script {path:?}: {cause}"));
    let real = path.canonicalize().map_err(unreadable)?;
    let mut cell = Cell::new(fs::read_to_string(&real).map_err(unreadable)?);
    options.allow_read.extend(real.parent().map(Path::to_owned));
    cell.file = Some(real);
    process::block_on(script(cell, args, &options, folders, format))
}

pub fn piped_input(options: &SessionOptions, folders: &Folders, format: Format) -> Result<Status> {
    process::block_on(script(Cell::new(process::read_input()?), Vec::new(), options, folders, format))
}

async fn script(
    mut cell: Cell,
    args: Vec<String>,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> Result<Status> {
    let mut signals = Signals::listen()?;
    let session = Session::new(options.settings()?.config(folders)?)?;
    cell.is_script = true;
    cell.timeout = options.timeout;
    cell.globals.insert("args".into(), args.into());
    let (mut result, signal) = attend(&session, cell, &mut signals, format).await;
    result.notices.extend(session.close().await);
    let status = print::result(&result, format);
    Ok(signal.map_or(status, Status::Signalled))
}

/// Runs a cell for someone who is watching: output shows as it comes, and a signal cancels it.
pub async fn attend(
    session: &Session,
    mut cell: Cell,
    signals: &mut Signals,
    format: Format,
) -> (tabshell::CellResult, Option<i32>) {
    cell.approver = terminal::approver();
    let cancellation = cell.cancellation.clone();
    let on_broken_pipe = cancellation.clone();
    let mut running = std::pin::pin!(async {
        match format {
            Format::Json => session.run(cell).await,
            Format::Text => {
                session
                    .stream(cell, move |output| print::output(&output).unwrap_or_else(|_| on_broken_pipe.cancel()))
                    .await
            }
        }
    });
    tokio::select! {
        result = &mut running => (result, None),
        signal = signals.next() => {
            cancellation.cancel();
            (running.await, Some(signal))
        }
    }
}
