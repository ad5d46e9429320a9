//! The line editor's thread, and its keys.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;

use anyhow::Context as _;
use rustyline::config::BellStyle;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{
    Cmd, ColorMode, CompletionType, ConditionalEventHandler, Config, Event, EventContext, EventHandler,
    ExternalPrinter, KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};
use tabshell::Session;
use tokio::sync::oneshot;

use super::assistant::{Assistant, INDENT, is_unfinished};
use super::screen::Screen;
use super::shapes::Shapes;
use super::{history, tokens};
use crate::print;

const PROMPT: &str = "> ";

type LineEditor = rustyline::Editor<Assistant, MemHistory>;
/// What an entry starts as, and where it goes once it is whole.
type Prompt = (String, oneshot::Sender<String>);

pub struct Editor {
    prompts: mpsc::Sender<Prompt>,
    asides: tokio::sync::mpsc::Sender<String>,
}

impl Editor {
    pub fn start(session: &Session, screen: Screen, history: Vec<String>) -> anyhow::Result<Self> {
        let assistant = Assistant::new(Shapes::new(session.clone()), screen);
        let mut editor =
            configure(assistant, screen).map_err(std::io::Error::other).context("cannot start the line editor")?;
        let ((prompts, asked), (asides, mut to_print)) = (mpsc::channel(), tokio::sync::mpsc::channel::<String>(1));

        let mut printer = editor.create_external_printer().ok();
        // Printing waits for the editor, which may itself be waiting for the session.
        let print = move || {
            while let Some(text) = to_print.blocking_recv() {
                match &mut printer {
                    Some(printer) => drop(printer.print(text)),
                    None => print::line(text.trim_end()),
                }
            }
        };
        thread::Builder::new().name("printer".into()).spawn(print).context("cannot start the line editor")?;
        let edit = move || {
            let edited = edit(editor, &asked, history);
            edited.unwrap_or_else(|cause| print::aside(format_args!("cannot read: {cause}")));
        };
        thread::Builder::new()
            .name("editor".into())
            .stack_size(tokens::STACK_SIZE)
            .spawn(edit)
            .context("cannot start the line editor")?;
        Ok(Self { prompts, asides })
    }

    /// Asks for one entry. The answer is an error once there will be no more.
    pub fn prompt(&self, draft: String) -> oneshot::Receiver<String> {
        let (reply, entry) = oneshot::channel();
        let _ = self.prompts.send((draft, reply));
        entry
    }

    /// Prints above the prompt. `text` is not begun until there is room for it.
    pub async fn print_above(&self, text: impl Future<Output = String>) {
        match self.asides.reserve().await {
            Ok(room) => room.send(text.await),
            Err(_) => std::future::pending().await,
        }
    }
}

fn edit(mut editor: LineEditor, asked: &mpsc::Receiver<Prompt>, history: Vec<String>) -> rustyline::Result<()> {
    history.into_iter().try_for_each(|entry| editor.add_history_entry(entry).map(drop))?;
    for (draft, reply) in asked {
        editor.helper().inspect(|assistant| assistant.shapes.forget());
        let entry = match editor.readline_with_initial(PROMPT, (&draft, "")) {
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Interrupted) => {
                print::aside("Ctrl-D or .exit ends the session.");
                String::new()
            }
            Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                print::aside("\nThat was not UTF-8, so the entry was dropped.");
                String::new()
            }
            entry => entry?,
        };
        if !entry.trim().is_empty() {
            editor.add_history_entry(entry.trim_end())?;
        }
        let _ = reply.send(entry);
    }
    Ok(())
}

fn configure(assistant: Assistant, screen: Screen) -> rustyline::Result<LineEditor> {
    let config = (Config::builder().max_history_size(history::SIZE)?)
        .completion_type(CompletionType::List)
        .bell_style(BellStyle::None)
        // The answer to this question would be mixed with what is being typed.
        .check_cursor_position(false)
        // The highlighter also tames pasted control characters, so it runs even without colour.
        .color_mode(if screen.is_capable { ColorMode::Forced } else { ColorMode::Disabled })
        .build();
    let mut editor = LineEditor::with_history(config.clone(), MemHistory::with_config(&config))?;

    editor.bind_sequence(
        KeyEvent(KeyCode::Enter, Modifiers::NONE),
        when(|it| is_unfinished(it.line()).then(|| new_line(it))),
    );
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), when(|it| Some(new_line(it))));
    let clear = |context: &EventContext| (!context.line().is_empty()).then_some(Cmd::Kill(Movement::WholeBuffer));
    editor.bind_sequence(KeyEvent::ctrl('C'), when(clear));
    for bracket in [')', ']', '}'] {
        let closing = assistant.closing.clone();
        let dedent = move |context: &EventContext| {
            let before = &context.line()[..context.pos()];
            let (_, line) = before.rsplit_once('\n')?;
            let is_indentation = line.ends_with(INDENT) && line.trim().is_empty() && !is_in_text(before);
            is_indentation.then(|| *closing.lock() = Some(bracket)).map(|()| Cmd::Complete)
        };
        editor.bind_sequence(KeyEvent::from(bracket), when(dedent));
    }
    editor.set_helper(Some(assistant));
    Ok(editor)
}

/// Indented once for each line that has left a bracket open.
fn new_line(context: &EventContext) -> Cmd {
    let before = &context.line()[..context.pos()];
    let brackets = if is_in_text(before) { Vec::new() } else { tokens::brackets(&tokens::of(before)) };
    let open = brackets.iter().filter(|(_, close)| close.is_none());
    let lines: HashSet<_> = open.map(|(start, _)| before[..*start].rfind('\n')).collect();
    Cmd::Insert(1, format!("\n{}", INDENT.repeat(lines.len())))
}

/// Whether the code ends inside a template or a comment, where spaces are content.
fn is_in_text(code: &str) -> bool {
    tokens::of(code).last().is_some_and(|token| token.range.end > code.len())
}

/// A key whose usual command is replaced whenever `choose` gives another.
fn when(choose: impl Fn(&EventContext) -> Option<Cmd> + Send + Sync + 'static) -> EventHandler {
    struct Choice<F>(F);
    impl<F: Fn(&EventContext) -> Option<Cmd> + Send + Sync> ConditionalEventHandler for Choice<F> {
        fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
            self.0(context)
        }
    }
    EventHandler::Conditional(Box::new(Choice(choose)))
}
