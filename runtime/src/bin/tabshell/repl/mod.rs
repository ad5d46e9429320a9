//! The interactive REPL. Lines are edited on a thread, so that listeners and timers run while a person types.

mod assistant;
mod commands;
mod cursor;
mod editor;
mod highlight;
mod history;
mod pictures;
mod screen;
mod shapes;
mod tokens;

use std::collections::HashSet;
use std::mem;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tabshell::{Cell, CellResult, Folders, Output, Session};

use self::editor::Editor;
use self::history::History;
use self::screen::Screen;
use crate::options::SessionOptions;
use crate::print::{self, Format, Status};
use crate::process::Signals;
use crate::{run, terminal};

struct Repl {
    session: Session,
    options: SessionOptions,
    format: Format,
    screen: Screen,
    signals: Signals,
    /// Set when the REPL is to end.
    status: Option<Status>,
    /// Whether Ctrl-C stopped the last entry.
    was_stopped: bool,
    /// What the next entry starts as.
    draft: String,
    /// The cells since the last reset, for `.save`.
    cells: Vec<(String, CellResult)>,
    /// The files that commands have written, and so may replace.
    written: HashSet<PathBuf>,
}

pub async fn start(mut options: SessionOptions, folders: &Folders, format: Format) -> anyhow::Result<Status> {
    options.headed |= tabshell::platform::has_display();
    let signals = Signals::listen()?;
    let session = options.settings()?.builder(folders).watchable("repl").build()?;
    let _terminal = terminal::Mode::remember();
    let screen = Screen::detect();
    let mut history = History::at(folders.state.join("history"));
    let mut entries = history.entries();
    let mut editor = Editor::start(&session, screen, entries.clone())?;
    print::aside(concat!("tabshell ", env!("CARGO_PKG_VERSION"), ". Type .help for help, and Tab to complete."));

    let (was_stopped, draft, cells, written) = Default::default();
    let mut repl = Repl { session, options, format, screen, signals, status: None, was_stopped, draft, cells, written };
    let status = loop {
        let entry = match repl.next_entry(&editor).await {
            ControlFlow::Continue(entry) if entry.trim().is_empty() => continue,
            ControlFlow::Continue(entry) => entry,
            ControlFlow::Break(status) => break status,
        };
        if commands::is_command(&entry) {
            repl.obey(entry.trim()).await;
        } else {
            repl.evaluate(entry.clone()).await;
        }
        history.keep(&entry, &repl.session).await;
        entries.push(entry.trim_end().to_owned());
        // Ctrl-C makes the terminal drop what was typed ahead. What the editor has already read must not run either.
        if mem::take(&mut repl.was_stopped) {
            editor = Editor::start(&repl.session, screen, entries.clone())?;
        }
        if let Some(status) = repl.status {
            break status;
        }
    };
    print::notices(&repl.session.close().await);
    Ok(status)
}

impl Repl {
    async fn next_entry(&mut self, editor: &Editor) -> ControlFlow<Status, String> {
        if self.screen.is_capable {
            terminal::hold_typing();
        }
        let mut entry = editor.prompt(mem::take(&mut self.draft) + &terminal::take_interrupted_typing());
        loop {
            tokio::select! {
                biased;
                () = editor.print_above(async { self.screen.overheard(&self.session.between_cells().await) }) => {}
                entry = &mut entry => return entry.map_or(ControlFlow::Break(Status::Success), ControlFlow::Continue),
                signal = self.signals.next() => if signal != libc::SIGINT {
                    self.screen.leave_prompt();
                    return ControlFlow::Break(Status::Signalled(signal));
                },
            }
        }
    }

    async fn evaluate(&mut self, code: String) {
        let mut cell = Cell::new(&code);
        cell.is_interactive = true;
        let mut result = self.run(cell).await;
        self.report(&result);
        (result.output, result.images) = Default::default();
        self.cells.push((code, result));
    }

    /// As text, all but the cell's value is shown as it comes. That is left in the result.
    async fn run(&mut self, mut cell: Cell) -> CellResult {
        #[derive(Default)]
        struct Shown {
            value: String,
            is_mid_line: bool,
        }
        let (shown, screen) = (Arc::new(Mutex::new(Shown::default())), self.screen);
        let so_far = shown.clone();
        let show = move |output: &Output| {
            let mut so_far = so_far.lock();
            match output {
                Output::Value(text) => so_far.value += text,
                Output::Image(image) => screen.picture(image, mem::take(&mut so_far.is_mid_line)),
                Output::Text(text) | Output::Diagnostic(text) => {
                    so_far.is_mid_line = !text.ends_with('\n');
                    return print::output(output);
                }
            }
            Ok(())
        };
        cell.timeout = self.options.timeout;
        let (mut result, signal) = run::attend(&self.session, cell, &mut self.signals, self.format, show).await;
        let Shown { value, is_mid_line } = mem::take(&mut *shown.lock());
        // The prompt wipes its line, so nothing may be left there.
        if is_mid_line {
            print::aside("");
        }
        self.heed(signal);
        if !value.is_empty() {
            (result.output, result.shows_value) = (value, true);
        }
        result
    }

    /// Ctrl-C stops only the cell, and any other signal the REPL too.
    fn heed(&mut self, signal: Option<i32>) {
        self.was_stopped |= signal == Some(libc::SIGINT);
        self.status = signal.filter(|signal| *signal != libc::SIGINT).map(Status::Signalled);
    }

    fn report(&self, result: &CellResult) {
        if self.format == Format::Json {
            print::result(result, self.format);
            return;
        }
        if result.shows_value {
            self.screen.value(&result.output);
        }
        self.screen.asides(result);
    }
}
