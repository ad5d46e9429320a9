//! The MCP server.

mod elicit;
mod gemini;
mod pictures;
mod progress;
mod project;
mod roots;
mod rounds;
mod stdio;
mod tools;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use base64::Engine;
use clap::Args;
use futures_util::FutureExt;
use futures_util::future::join;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tabshell::{CancellationToken, CellResult, Folders, Notice, Result};
use tokio::sync::mpsc;

use self::project::Project;
use self::rounds::{Round, Rounds, RunningCell};
use self::tools::{FolderArguments, JsArguments};
use self::transport::Lines;
use crate::codes;
use crate::options::{SessionOptions, agent_cell};
use crate::print::{self, Status};
use crate::process::Signals;

/// How long calls may go on once input has ended, as when they were piped in. Hosts soon follow with a signal.
const LAST_CALLS: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct McpArguments {
    /// The working folder [default: the host's first root, or else where the server starts]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
}

pub async fn serve(
    McpArguments { cwd }: McpArguments,
    options: &SessionOptions,
    folders: &Folders,
) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let streams = stdio::open().context("cannot use standard input and output")?;
    let settings = options.settings()?;
    let builder = settings.builder(folders).watchable("mcp").overwrite_files(false).guard_files(true);
    let is_chosen = cwd.is_some();
    let project = Arc::new(Project::open(builder, cwd.unwrap_or(settings.working_folder), is_chosen)?);
    let server = Server { project: project.clone(), timeout: options.timeout, rounds: Rounds::default() };
    let (input_ended, served) = (CancellationToken::new(), CancellationToken::new());
    let serving = async {
        match server.serve(Lines::new(streams, input_ended.clone())).await {
            Ok(service) => drop(service.waiting().await),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(cause) => {
                let error = codes::WRONG_CALL.error(format!("the MCP handshake failed: {cause}"));
                return Err(error.with_hint("Start `tabshell mcp` from an MCP host."));
            }
        }
        Ok(Status::Success)
    };
    let status = async {
        let _when_done = served.drop_guard_ref();
        tokio::select! {
            status = serving => status,
            signal = signals.next() => Ok(Status::Signalled(signal)),
        }
    };
    // Closing the session answers the calls that are still under way.
    let closing = async {
        served.run_until_cancelled(input_ended.cancelled().then(|()| tokio::time::sleep(LAST_CALLS))).await;
        project.session().close().await
    };
    Ok(join(status, closing).await.0?)
}

struct Server {
    project: Arc<Project>,
    timeout: Option<Duration>,
    rounds: Rounds,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabshell", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.md").trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, is_gemini) = (request.name.clone(), gemini::is_host(&context));
        let result = match self.answer(request, context).await {
            Ok(Some(Round::Asks(question))) => return Ok(question.into()),
            Ok(Some(Round::Ended(result))) => reply(*result).await,
            Ok(None) => return Err(ErrorData::invalid_params(format!("there is no tool named {name:?}"), None)),
            Err(error) => reply(error.into()).await,
        };
        Ok(if is_gemini { gemini::adapt(result) } else { result }.into())
    }
}

impl Server {
    /// `None` for a tool that does not exist.
    async fn answer(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<Option<Round>> {
        let roots = roots::take_answer(&mut request)?;
        if [tools::JS, tools::ADD_MODULE_FOLDER].contains(&&*request.name)
            && let Some(question) = self.project.settle(roots, &context).await?
        {
            return Ok(Some(Round::Asks(question)));
        }
        let (waiting, session) = (self.rounds.resume(&request)?, self.project.session());
        let result = match &*request.name {
            tools::JS => return self.js(request, waiting, context).await.map(Some),
            tools::RESET => session.reset().await.map(|()| said("All bindings were dropped. Tabs are still open."))?,
            tools::ADD_MODULE_FOLDER => self.add_module_folder(request).await?,
            tools::TURN_ENDED => hook_output(&session.end_turn().await?),
            _ => return Ok(None),
        };
        Ok(Some(Round::Ended(result.into())))
    }

    async fn js(
        &self,
        request: CallToolRequestParams,
        waiting: Option<RunningCell>,
        context: RequestContext<RoleServer>,
    ) -> Result<Round> {
        let arguments: JsArguments = tools::arguments(tools::JS, request.arguments)?;
        let title = arguments.title.clone();
        let cell = waiting.unwrap_or_else(|| self.start(arguments, &context));
        // A host drops the reply to a call that it cancelled. Dropping the future keeps its notices for the next.
        tokio::select! {
            biased;
            round = context.ct.run_until_cancelled(self.rounds.play(cell)) => {
                Ok(round.unwrap_or_else(|| Round::Ended(Box::default())))
            }
            never = progress::report(&context, title) => match never {},
        }
    }

    fn start(
        &self,
        JsArguments { code, timeout_ms, title, .. }: JsArguments,
        call: &RequestContext<RoleServer>,
    ) -> RunningCell {
        let mut cell = agent_cell(code, timeout_ms.map(|limit| Duration::from_millis(limit.get())).or(self.timeout));
        let (asker, forms) = mpsc::unbounded_channel();
        cell.approver = elicit::approver(call, asker);
        cell.title = title;
        cell.request_meta = call.meta.0.0.clone();
        let session = self.project.session();
        RunningCell { result: async move { session.run(cell).await }.boxed(), forms }
    }

    async fn add_module_folder(&self, request: CallToolRequestParams) -> Result<CellResult> {
        let FolderArguments { path } = tools::arguments(tools::ADD_MODULE_FOLDER, request.arguments)?;
        let is_new = self.project.session().add_module_folder(path).await?;
        Ok(said(if is_new { "The folder was added." } else { "The folder had already been added." }))
    }
}

fn said(text: &str) -> CellResult {
    let mut result = CellResult::default();
    result.output = text.into();
    result
}

/// Hosts read the result of a hook as JSON, and show its `systemMessage` to the user.
fn hook_output(notices: &[Notice]) -> CellResult {
    let lines: Vec<_> = notices.iter().map(|notice| format!("tabshell: {}", notice.text)).collect();
    said(&if lines.is_empty() { json!({}) } else { json!({ "systemMessage": lines.join("\n") }) }.to_string())
}

/// The output or the error comes first and alone, then images, then notices.
async fn reply(mut result: CellResult) -> CallToolResult {
    pictures::fit(&mut result).await;
    let CellResult { output, images, failure, notices, response_meta, .. } = result;
    let text = match &failure {
        Some(failure) if output.is_empty() => failure.to_string(),
        Some(failure) => format!("{failure}\n\nOutput so far:\n{output}"),
        None => output,
    };
    let mut content = vec![ContentBlock::text(text)];
    content.extend(images.iter().map(|image| {
        let data = base64::engine::general_purpose::STANDARD.encode(&image.bytes);
        ContentBlock::image(data, format!("image/{}", image.format))
    }));
    if !notices.is_empty() {
        content.push(ContentBlock::text(notices.iter().map(print::notice_line).collect::<Vec<_>>().join("\n")));
    }
    let mut reply = if failure.is_some() { CallToolResult::error(content) } else { CallToolResult::success(content) };
    reply.meta = (!response_meta.is_empty()).then_some(MetaObject(response_meta));
    reply
}
