//! The entries that start with a dot.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tabshell::input::text_file;
use tabshell::repl::join_cells;
use tabshell::{Cell, CellResult, EvalError, Evaluation, Result, manual};

use super::{Repl, history};
use crate::print::{self, Status};
use crate::{codes, run, terminal};

/// Each one's name, argument and purpose.
const COMMANDS: [[&str; 3]; 10] = [
    [".help", "", "Show this"],
    [".docs", "[NAME]", "The API's guide, or its page on a topic or a member, such as tab.goto"],
    [".tabs", "[ID]", "List the tabs. With an id, make that one the current tab"],
    [".snapshot", "[TEXT]", "The current tab as short text, or the parts of it that hold TEXT"],
    [".screenshot", "[FILE]", "A picture of the current tab, shown here if the terminal can"],
    [".pick", "", "Click an element in the current tab to get its locator"],
    [".load", "FILE", "Run a file as a cell, keeping its bindings"],
    [".save", "FILE", "Write the cells that succeeded as a script for `tabshell run`"],
    [".reset", "", "Drop all bindings. Tabs stay open"],
    [".exit", "", "End the session, as Ctrl-D does"],
];
const INTRODUCTION: &str = r#"Type JavaScript or TypeScript. Bindings last, and the browser starts on first use:

  const tab = await browser.tabs.new()
  await tab.goto("https://example.com")
  await tab.playwright.getByRole("link").click()
"#;
const KEYS: &str = "
Tab completes. Up and Ctrl-R find earlier entries. Alt-Enter starts a new line. Ctrl-C stops
the cell or clears the entry. `_` is the last value, and `_error` the last error.";

/// A cell may have given `browser` another meaning.
const BROWSER: &str = r#"(await import("tabshell:browser-client")).createGlobals().browser"#;

/// `.5` is a number.
pub fn is_command(entry: &str) -> bool {
    entry.trim_start().strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

pub fn is_being_typed(entry: &str) -> bool {
    entry == "." || is_command(entry)
}

pub fn completions(typed: &str) -> Vec<String> {
    COMMANDS.iter().filter(|[name, ..]| name.starts_with(typed)).map(|[name, ..]| (*name).to_owned()).collect()
}

pub fn usage_of(entry: &str) -> Option<String> {
    let mut meant = COMMANDS.iter().filter(|[name, ..]| name.starts_with(parts(entry).0));
    let [name, argument, purpose] = meant.next().filter(|_| meant.next().is_none())?;
    Some(format!("{}: {purpose}", [*name, *argument].join(" ").trim_end()))
}

pub fn takes_file(entry: &str) -> bool {
    let takes = |[name, argument, _]: &[&str; 3]| entry.starts_with(&format!("{name} ")) && argument.contains("FILE");
    COMMANDS.iter().any(takes)
}

fn parts(entry: &str) -> (&str, &str) {
    entry.trim().split_once(char::is_whitespace).map_or((entry.trim(), ""), |(name, rest)| (name, rest.trim()))
}

impl Repl {
    pub(super) async fn obey(&mut self, entry: &str) {
        if let Err(error) = self.try_command(entry).await {
            self.report(&error.into());
        }
    }

    async fn try_command(&mut self, entry: &str) -> Result<()> {
        match parts(entry) {
            (".help", "") => print::aside(help()),
            (".docs", name) | (".help", name) => {
                print::aside(manual::page_or_guide(Some(name).filter(|name| !name.is_empty()))?.trim_end());
            }
            (".tabs", id) => self.list_tabs(id).await?,
            (".snapshot", text) => {
                let options = if text.is_empty() { json!({}) } else { json!({ "find": text }) };
                self.require_tab().await?;
                print::line(self.with_tab::<String>(".snapshot", &format!("tab.snapshot({options})")).await?.value);
            }
            (".screenshot", file) => self.screenshot(file).await?,
            (".pick", "") => self.pick().await?,
            (".load", file) if !file.is_empty() => {
                let path = path_of(file);
                let unreadable = |cause| codes::UNREADABLE.error(format!("cannot read {path:?}: {cause}"));
                self.evaluate(text_file::read(&path).map_err(unreadable)?).await;
            }
            (".save", file) if !file.is_empty() => self.save(&path_of(file)).await?,
            (".reset", "") => {
                self.session.reset().await?;
                self.cells.clear();
                print::aside("All bindings are gone. Tabs are still open.");
            }
            (".exit", "") => self.status = Some(Status::Success),
            (name, _) => {
                let usage = usage_of(name).unwrap_or_else(|| "Type .help for the commands.".to_owned());
                return Err(codes::WRONG_CALL.error(format!("{entry:?} is not a command")).with_hint(usage));
            }
        }
        Ok(())
    }

    async fn list_tabs(&mut self, id: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Listed {
            id: String,
            title: String,
            url: String,
        }
        let choose = if id.is_empty() { String::new() } else { format!("await tabs.get({}); ", json!(id)) };
        let code =
            format!("const {{ tabs }} = {BROWSER}; {choose}return [(await tabs.selected())?.id, await tabs.list()]");
        let (current, tabs): (Option<String>, Vec<Listed>) = self.run_own(".tabs", &code).await?.value;
        if tabs.is_empty() {
            print::aside("No tab is open. To open one: const tab = await browser.tabs.new()");
        }
        for Listed { id, title, url } in tabs {
            print::line(format_args!(
                "{} {id}  {title:?}  {url}",
                if current.as_ref() == Some(&id) { '*' } else { ' ' }
            ));
        }
        Ok(())
    }

    async fn screenshot(&mut self, file: &str) -> Result<()> {
        let path = Some(path_of(file)).filter(|_| !file.is_empty());
        let kind =
            match path.as_deref().and_then(Path::extension).map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
                Some("jpg" | "jpeg") => "jpeg",
                Some("webp") => "webp",
                _ => "png",
            };
        self.require_tab().await?;
        let code = format!(r#"nodeRepl.emitImage(tab.screenshot({{ type: "{kind}" }}))"#);
        let image = self.with_tab::<()>(".screenshot", &code).await?.images.pop();
        match (image, path) {
            (Some(image), Some(path)) => {
                self.write_file(&path, &image.bytes)?;
                print::aside(format_args!("image: {}", path.display()));
            }
            (Some(image), None) => self.screen.picture(&image, false),
            (None, _) => {}
        }
        Ok(())
    }

    async fn pick(&mut self) -> Result<()> {
        self.require_tab().await?;
        print::aside("Click an element in the current tab. The page will not get the click. Ctrl-C gives up.");
        if !self.options.headed && self.options.browser.as_deref().is_none_or(|browser| browser == "isolated") {
            print::aside("This browser has no window. Start tabshell where there is a display, or with --browser.");
        }
        self.draft = self.with_tab(".pick", "tab.playwright._pick()").await?.value;
        print::line(&self.draft);
        Ok(())
    }

    async fn save(&mut self, path: &Path) -> Result<()> {
        let working_folder = env::current_dir().context("cannot find the working folder").map_err(codes::coded)?;
        let is_elsewhere =
            working_folder.join(path).parent().and_then(|it| it.canonicalize().ok()).as_ref() != Some(&working_folder);
        let script = join_cells(&self.cells, is_elsewhere.then_some(&working_folder));
        if script.is_empty() {
            return Err(codes::WRONG_CALL.error("no cell has succeeded yet").with_hint("Run some code first."));
        }
        self.write_file(path, script.as_bytes())?;
        print::aside(format_args!("Saved. To run it: tabshell run {}", path.display()));
        if self.session.find_secrets(vec![script]).await.is_some_and(|found| found.contains(&true)) {
            print::aside(
                r#"It seems to hold a credential. Store that with `tabshell secret set`, and use secret("name")."#,
            );
        }
        Ok(())
    }

    fn write_file(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut write = || {
            let whole = path::absolute(path)?;
            let is_new = !self.written.contains(&whole);
            let mut options = OpenOptions::new();
            options.write(true).create(true).truncate(true).create_new(is_new);
            let mut file = history::open_private(&mut options, path)?;
            self.written.insert(whole);
            file.write_all(bytes)
        };
        write().map_err(|cause: io::Error| {
            let hint = match cause.kind() {
                io::ErrorKind::AlreadyExists => "Name another, or remove it. Only this REPL's own files are replaced.",
                _ => "Name a file in a folder that you can write to.",
            };
            codes::WRONG_CALL.error(format!("cannot write {path:?}: {cause}")).with_hint(hint)
        })
    }

    async fn require_tab(&mut self) -> Result<()> {
        let is_open = self.run_own(".tabs", &format!("return !!(await {BROWSER}.tabs.selected())")).await?.value;
        let hint = "Open one: const tab = await browser.tabs.new()";
        if is_open { Ok(()) } else { Err(codes::WRONG_CALL.error("no tab is open").with_hint(hint)) }
    }

    /// `expression` finds the current tab in `tab`.
    async fn with_tab<T: DeserializeOwned>(&mut self, title: &str, expression: &str) -> Result<Evaluation<T>> {
        self.run_own(title, &format!("const tab = await {BROWSER}.tabs.selected(); return await {expression}")).await
    }

    /// Runs a command's code, which binds nothing and is not saved. Its images are left to the caller.
    async fn run_own<T: DeserializeOwned>(&mut self, title: &str, code: &str) -> Result<Evaluation<T>> {
        let mut cell = Cell::new(format!("{{ {code} }}"));
        (cell.title, cell.timeout, cell.approver) =
            (Some(title.to_owned()), self.options.timeout, terminal::approver());
        let cancellation = cell.cancellation.clone();
        let (ended, signal) = run::cancel_on_signal(self.session.eval(cell), &cancellation, &mut self.signals).await;
        self.heed(signal);
        match ended {
            Ok(evaluation) => {
                self.show_meanwhile(&evaluation);
                Ok(evaluation)
            }
            Err(EvalError::Failed { failure, output }) => {
                self.show_meanwhile(&output);
                Err(failure.error)
            }
            Err(other) => Err(codes::SYSTEM.error(format!("{title} failed: {other}")).with_hint("Try .reset.")),
        }
    }

    /// What timers and listeners printed while a command ran, and its notices.
    fn show_meanwhile<T>(&self, Evaluation { text, notices, .. }: &Evaluation<T>) {
        text.lines().for_each(print::line);
        let mut aside = CellResult::default();
        aside.notices.clone_from(notices);
        self.screen.asides(&aside);
    }
}

fn help() -> String {
    let line = |[name, argument, purpose]: &[&str; 3]| format!("{:<20}{purpose}\n", format!("{name} {argument}"));
    format!("{INTRODUCTION}\n{}{KEYS}", COMMANDS.iter().map(line).collect::<String>())
}

/// A file's name as a shell would take it: in quotes or with escaped spaces, and with `~` for the home folder.
fn path_of(text: &str) -> PathBuf {
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote).map(|it| it.trim_end_matches(quote)));
    let text = unquoted.map_or_else(|| rustyline::completion::unescape(text, Some('\\')), Into::into);
    text.strip_prefix("~/").zip(env::home_dir()).map_or_else(|| PathBuf::from(&*text), |(rest, home)| home.join(rest))
}
