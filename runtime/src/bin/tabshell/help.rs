//! What the command line says of itself: examples in `--help`, and completions for shells.

use clap::Command;
use clap_complete::Shell;

use crate::print::{self, Status};

/// A command line, ` # ` and its purpose. It is shown for each command whose words it starts with.
const EXAMPLES: &str = include_str!("examples.txt");
/// The main page has room for the first few.
const MAIN_EXAMPLES: usize = 6;

pub fn with_examples(command: Command) -> Command {
    add_examples(command, &[])
}

pub fn completions(shell: Shell, command: &Command) -> Status {
    // The generator would offer the hidden commands too.
    let mut offered = Command::new("tabshell")
        .version(env!("CARGO_PKG_VERSION"))
        .args(command.get_arguments())
        .subcommands(command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, "tabshell", &mut script);
    print::line(String::from_utf8_lossy(&script).trim_end());
    Status::Success
}

fn add_examples(command: Command, parents: &[&str]) -> Command {
    let name = command.get_name().to_owned();
    let words = [parents, &[&name]].concat();
    let examples = EXAMPLES.lines().filter_map(|line| line.rsplit_once(" # "));
    let own = examples.filter(|(example, _)| example.split(' ').take(words.len()).eq(words.iter().copied()));
    let text: String =
        own.take(MAIN_EXAMPLES).map(|(example, purpose)| format!("\n  # {purpose}\n  {example}")).collect();
    let heading = *command.get_styles().get_header();
    (command.after_help(format!("{heading}Examples:{heading:#}{text}")))
        .mut_subcommands(|subcommand| add_examples(subcommand, &words))
}
