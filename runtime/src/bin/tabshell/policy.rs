//! The `policy`, `approvals` and `secret` commands.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::Context;
use clap::Subcommand;
use serde_json::json;
use tabshell::Folders;
use tabshell::policy::{Approval, Explanation, Pattern, Permission, Secret, SecretStore, app_id, explain};

use crate::options::{SessionOptions, parse_permission};
use crate::print::{self, Format, Status};
use crate::{codes, process, terminal};

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Show each permission's answer at a URL, with the rule that gives it. Session options count
    Explain {
        /// A whole URL, such as https://example.com/
        url: String,
    },
}

#[derive(Subcommand)]
pub enum ApprovalsCommand {
    /// Show what has been approved for always
    List,
    /// Take approvals back, in running sessions too
    Revoke {
        /// The sites
        #[arg(required_unless_present_any = ["all", "app"], value_name = "PATTERN")]
        sites: Option<Pattern>,
        /// Only this permission
        #[arg(long, value_parser = parse_permission)]
        permission: Option<Permission>,
        /// A desktop application, in place of sites
        #[arg(long, value_name = "ID", conflicts_with = "sites")]
        app: Option<String>,
        /// Every site and application
        #[arg(long, conflicts_with_all = ["sites", "app"])]
        all: bool,
    },
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store the value on standard input, for scripts to type as secret("NAME")
    Set {
        /// Letters, digits, dots, dashes and underscores
        name: String,
        /// Where it may be typed
        #[arg(long, required_unless_present = "app", value_name = "PATTERN")]
        site: Vec<Pattern>,
        /// A desktop application that it may be typed into
        #[arg(long, value_name = "ID")]
        app: Vec<String>,
        /// Let scripts go on evaluating on a site once it is typed there, and so read it back
        #[arg(long)]
        allow_evaluate: bool,
    },
    /// Show each secret's name and sites, never its value
    List,
    /// Forget a secret
    Remove {
        /// The secret's name
        name: String,
    },
}

pub fn policy(
    command: PolicyCommand,
    options: &SessionOptions,
    folders: &Folders,
    format: Format,
) -> anyhow::Result<Status> {
    let PolicyCommand::Explain { url } = command;
    let (url, permissions) = explain(&options.settings()?.builder(folders), &url)?;
    let lines = permissions.iter().map(|Explanation { permission, answer, source }| {
        format!("{:<16} {:<6} {source}", permission.to_string(), answer.to_string())
    });
    Ok(print::either(format, json!({ "url": url, "permissions": permissions }), lines))
}

pub fn approvals(command: ApprovalsCommand, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let store = Approval::stored_in(&folders.config);
    let (verb, approvals) = match command {
        ApprovalsCommand::List => ("", store.read()?),
        ApprovalsCommand::Revoke { sites, permission, app, .. } => {
            let is_meant = |approval: &mut Approval| {
                sites.as_ref().is_none_or(|sites| sites.contains(&approval.site) && approval.app.is_none())
                    && app.as_deref().is_none_or(|app| approval.app == Some(app_id(app)))
                    && permission.is_none_or(|permission| permission == approval.permission)
            };
            let revoked: Vec<_> = store.update(|approvals| approvals.extract_if(.., is_meant).collect())?;
            if let Some(named) = sites.map(String::from).or(app).filter(|_| revoked.is_empty()) {
                let error = codes::WRONG_CALL.error(format!("no such approval is stored for {named}"));
                return Err(error.with_hint("See `tabshell approvals list`.").into());
            }
            ("Revoked ", revoked)
        }
    };
    if approvals.is_empty() && format == Format::Text {
        print::aside("No approval is stored.");
    }
    let lines = approvals.iter().map(|Approval { permission, site, app, .. }| {
        format!("{verb}{permission}\t{}", app.clone().unwrap_or_else(|| site.to_string()))
    });
    Ok(print::either(format, json!(approvals), lines))
}

pub fn secret(command: SecretCommand, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    let store = SecretStore::new(&folders.config);
    match command {
        SecretCommand::Set { name, site, app, allow_evaluate } => {
            let apps = app.iter().map(|app| app_id(app)).collect();
            let secret = Secret { name: name.clone(), sites: site, apps, allow_evaluate };
            let has_own_home = env::var_os("TABSHELL_HOME").is_some_and(|home| !home.is_empty());
            let is_in_keyring = store.set(secret, &read_value()?, !has_own_home)?;
            let place = if is_in_keyring { "the system's keyring".into() } else { store.file().to_string_lossy() };
            Ok(print::either(format, json!({ "name": name, "storedIn": place }), [format!("Stored {name} in {place}")]))
        }
        SecretCommand::List => {
            let secrets = store.list()?;
            if secrets.is_empty() && format == Format::Text {
                print::aside("No secret is stored.");
            }
            let lines = secrets.iter().map(|secret| {
                let (name, places) = (&secret.name, secret.places().join(" "));
                format!("{name}\t{places}{}", if secret.allow_evaluate { "\t--allow-evaluate" } else { "" })
            });
            Ok(print::either(format, json!(secrets), lines))
        }
        SecretCommand::Remove { name } => {
            store.remove(&name)?;
            Ok(print::either(format, json!({ "removed": name }), [format!("Removed {name}")]))
        }
    }
}

/// Without what an editor or `echo` puts around it.
fn read_value() -> anyhow::Result<String> {
    let text = if io::stdin().is_terminal() {
        terminal::read_unseen("Value (not shown): ").context("cannot read the value")?
    } else {
        process::read_input()?
    };
    let end = text.trim_end().len();
    let value = text[end..].find(['\r', '\n']).map_or(&*text, |at| &text[..end + at]);
    if value != value.trim() {
        print::aside("The value starts or ends with white space, which is stored with it.");
    }
    Ok(value.to_owned())
}
