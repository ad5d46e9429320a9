//! `tabshell extension`, and the native host that it installs.

use std::path::{self, Path, PathBuf};

use anyhow::Context;
use clap::{Args, Subcommand};
use serde_json::json;
use tabshell::chrome::{Installation, serve_host};
use tabshell::{Folders, Result};

use crate::print::{self, Format, Status};
use crate::process;

#[derive(Subcommand)]
pub enum ExtensionCommand {
    /// Unpack the extension, and register its native host with each Chromium-family browser found
    Install(Browsers),
    /// Take both away again
    Uninstall(Browsers),
}

#[derive(Args)]
pub struct Browsers {
    /// Only for the browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    user_data_dir: Vec<PathBuf>,
}

pub fn extension(command: &ExtensionCommand, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let (ExtensionCommand::Install(browsers) | ExtensionCommand::Uninstall(browsers)) = command;
    let user_data = browsers.user_data_dir.iter().map(path::absolute).collect::<Result<Vec<_>, _>>();
    let user_data = user_data.context("cannot find --user-data-dir")?;
    let mut installation = Installation::read(&folders.state);
    let extension = installation.extension();
    let (verb, manifests, next_step) = if let ExtensionCommand::Install(_) = command {
        installation.executable = process::lasting_executable()?;
        installation.sockets.clone_from(&folders.sockets);
        installation.requirements = tabshell::policy::requirements();
        let next_step = format!(
            "At chrome://extensions, turn on Developer mode, press \"Load unpacked\" and choose\n  {}\n\
             If it is loaded already, press its reload button. Then run: tabshell doctor --browser chrome",
            extension.display()
        );
        (
            "Wrote",
            installation.install(&user_data)?,
            [installation.caveats(&user_data), vec![next_step]].concat().join("\n"),
        )
    } else {
        ("Removed", installation.uninstall(&user_data)?, "Remove the extension itself at chrome://extensions.".into())
    };
    let manifests: Vec<_> = manifests.iter().map(|manifest| manifest.to_string_lossy()).collect();
    let lines = manifests.iter().map(|manifest| format!("{verb} {manifest}")).chain([next_step]);
    print::either(format, json!({ "extension": extension.to_string_lossy(), "manifests": manifests }), lines);
    Ok(Status::Success)
}

/// `folder` is the installation's.
pub async fn host(folder: &Path) -> anyhow::Result<Status> {
    let installation = Installation::read(folder);
    Folders::make_private(&installation.sockets)?;
    serve_host(installation).await.context("cannot serve the browser")?;
    Ok(Status::Success)
}
