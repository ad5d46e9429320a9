//! The MCP server.

mod elicit;
mod progress;
mod rounds;
mod stdio;
mod tools;
mod transport;

use std::time::Duration;

use anyhow::Context;
use base64::Engine;
use futures_util::FutureExt;
use futures_util::future::join;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tabshell::{CancellationToken, CellResult, Folders, Result, Session};
use tokio::sync::mpsc;

use self::rounds::{Round, Rounds, RunningCell};
use self::tools::{FolderArguments, JsArguments};
use self::transport::Lines;
use crate::codes;
use crate::options::{SessionOptions, agent_cell};
use crate::print::{self, Status};
use crate::process::Signals;

/// How long calls may go on once input has ended, as when they were piped in. Hosts soon follow with a signal.
const LAST_CALLS: Duration = Duration::from_secs(1);

pub async fn serve(options: &SessionOptions, folders: &Folders) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let streams = stdio::open().context("cannot use standard input and output")?;
    let session =
        options.settings()?.builder(folders).watchable("mcp").overwrite_files(false).guard_files(true).build()?;
    let server = Server { session: session.clone(), timeout: options.timeout, rounds: Rounds::default() };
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
        session.close().await
    };
    Ok(join(status, closing).await.0?)
}

struct Server {
    session: Session,
    timeout: Option<Duration>,
    rounds: Rounds,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabshell", env!("CARGO_PKG_VERSION")))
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
        let waiting = match self.rounds.resume(&request) {
            Ok(waiting) => waiting,
            Err(error) => return Ok(reply(error.into()).into()),
        };
        let result = match &*request.name {
            tools::JS => match self.js(request, waiting, context).await {
                Ok(Round::Asks(form)) => return Ok(form.into()),
                Ok(Round::Ended(result)) => Ok(*result),
                Err(error) => Err(error),
            },
            tools::RESET => {
                self.session.reset().await.map(|()| said("All bindings were dropped. Tabs are still open."))
            }
            tools::ADD_MODULE_FOLDER => self.add_module_folder(request).await,
            tools::TURN_ENDED => self.session.end_turn().await.map(|notices| {
                let mut result = said("The turn has ended.");
                result.notices = notices;
                result
            }),
            unknown => return Err(ErrorData::invalid_params(format!("there is no tool named {unknown:?}"), None)),
        };
        Ok(reply(result.unwrap_or_else(CellResult::from)).into())
    }
}

impl Server {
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
        JsArguments { code, timeout_ms, title }: JsArguments,
        call: &RequestContext<RoleServer>,
    ) -> RunningCell {
        let mut cell = agent_cell(code, timeout_ms.map(|limit| Duration::from_millis(limit.get())).or(self.timeout));
        let (asker, forms) = mpsc::unbounded_channel();
        cell.approver = elicit::approver(call, asker);
        cell.title = title;
        cell.request_meta = call.meta.0.0.clone();
        let session = self.session.clone();
        RunningCell { result: async move { session.run(cell).await }.boxed(), forms }
    }

    async fn add_module_folder(&self, request: CallToolRequestParams) -> Result<CellResult> {
        let FolderArguments { path } = tools::arguments(tools::ADD_MODULE_FOLDER, request.arguments)?;
        let is_new = self.session.add_module_folder(path).await?;
        Ok(said(if is_new { "The folder was added." } else { "The folder had already been added." }))
    }
}

fn said(text: &str) -> CellResult {
    let mut result = CellResult::default();
    result.output = text.into();
    result
}

/// The output or the error comes first and alone, then images, then notices.
fn reply(CellResult { output, images, failure, notices, response_meta, .. }: CellResult) -> CallToolResult {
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
