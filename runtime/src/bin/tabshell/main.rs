//! The `tabshell` command. Each front end is a thin layer over one `Session`.

mod batch;
mod codes;
mod context;
mod docs;
mod doctor;
mod extension;
mod help;
mod lasting;
mod log;
mod mcp;
mod options;
mod policy;
mod print;
mod process;
mod record;
mod repl;
mod run;
mod runs;
mod skills;
mod terminal;
mod trust;
mod watch;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tabshell::Folders;

use self::options::SessionOptions;
use self::print::{Format, Status};

/// Drive a browser with JavaScript. With no command, starts the REPL, or runs piped input as a script.
#[derive(Parser)]
#[command(name = "tabshell", version)]
struct Arguments<Commands: Subcommand = Command> {
    #[command(subcommand)]
    command: Option<Commands>,
    #[command(flatten)]
    options: SessionOptions,
    /// Print the result as one JSON value
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run one cell in a lasting session, which starts on demand
    Eval(lasting::EvalArguments),
    /// Run a script or a skill in a session of its own
    Run(run::RunArguments),
    /// List skills, or approve one
    Skills {
        #[command(subcommand)]
        command: Option<skills::SkillsCommand>,
    },
    /// Write a skill from what you do in a browser, or from a session's journal
    Record(record::RecordArguments),
    /// Serve MCP on standard input and output
    Mcp(mcp::McpArguments),
    /// List or close lasting sessions
    Sessions {
        #[command(subcommand)]
        command: Option<lasting::SessionsCommand>,
    },
    /// See, pause, approve and take over a running session in your browser, or replay a past one
    Watch(watch::WatchArguments),
    /// Print the API manual, or one page of it
    Docs(docs::DocsArguments),
    /// Check each layer by a real round trip
    Doctor,
    /// See what the rules say
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// List or revoke what has been approved for always
    #[command(subcommand)]
    Approvals(policy::ApprovalsCommand),
    /// Manage the values that scripts may type but never hold
    #[command(subcommand)]
    Secret(policy::SecretCommand),
    /// Connect your own Chrome, for --browser chrome
    #[command(subcommand)]
    Extension(extension::ExtensionCommand),
    #[command(name = tabshell::chrome::HOST_SUBCOMMAND, hide = true)]
    NativeHost { folder: PathBuf },
    /// Manage the client modules that may hold the bridge to the browser
    #[command(subcommand)]
    Trust(trust::TrustCommand),
    /// Package the client for other hosts
    #[command(subcommand)]
    Plugin(trust::PluginCommand),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = lasting::SERVER_SUBCOMMAND, hide = true)]
    SessionServer,
}

/// To build the options and help of all the commands would take a tenth of an `eval`.
#[derive(Subcommand)]
enum OnlyEval {
    Eval(lasting::EvalArguments),
}

fn main() -> ExitCode {
    tabshell::KernelHost::serve_if_asked();
    let arguments = parse_arguments();
    let format = if arguments.json { Format::Json } else { Format::Text };
    print::finish(dispatch(arguments, format).unwrap_or_else(|error| print::wrong_call(codes::coded(error), format)))
        .into()
}

fn parse_arguments() -> Arguments {
    if let Ok(Arguments { command: Some(OnlyEval::Eval(arguments)), options, json }) = Arguments::try_parse() {
        return Arguments { command: Some(Command::Eval(arguments)), options, json };
    }
    let matches = help::with_examples(Arguments::<Command>::command()).get_matches();
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// An error here is a wrong call or configuration. A script's failure is a status.
fn dispatch(Arguments { command, options, .. }: Arguments, format: Format) -> anyhow::Result<Status> {
    let folders = Folders::from_environment()?;
    log::start(&folders, !matches!(command, Some(Command::SessionServer)))?;
    match command {
        None if io::stdin().is_terminal() => process::block_on(repl::start(options, &folders, format)),
        None => run::piped_input(&options, &folders, format),
        Some(Command::Eval(arguments)) => lasting::eval(arguments, &options, &folders, format),
        Some(Command::Run(arguments)) => run::run(arguments, options, &folders, format),
        Some(Command::Skills { command }) => skills::skills(command, &folders, format),
        Some(Command::Record(arguments)) => record::record(arguments, options, &folders, format),
        Some(Command::Mcp(arguments)) => process::block_on(mcp::serve(arguments, &options, &folders)),
        Some(Command::Sessions { command }) => lasting::sessions(command, &folders, format),
        Some(Command::Watch(arguments)) => process::block_on(watch::watch(arguments, &folders, format)),
        Some(Command::Docs(arguments)) => docs::show(arguments, format),
        Some(Command::Doctor) => process::block_on(doctor::examine(&options, &folders, format)),
        Some(Command::Policy(command)) => policy::policy(command, &options, &folders, format),
        Some(Command::Approvals(command)) => policy::approvals(command, &folders, format),
        Some(Command::Secret(command)) => policy::secret(command, &folders, format),
        Some(Command::Extension(command)) => extension::extension(&command, &folders, format),
        Some(Command::NativeHost { folder }) => process::block_on(extension::host(&folder)),
        Some(Command::Trust(command)) => trust::trust(command, &folders, format),
        Some(Command::Plugin(command)) => trust::plugin(command, format),
        Some(Command::Completions { shell }) => Ok(help::completions(shell, &Arguments::<Command>::command())),
        Some(Command::SessionServer) => process::block_on(lasting::serve(&folders)),
    }
}
