//! The protocol's methods. Their work is done on other threads, so that this one can hear a cancel.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::{At, Error, Kind, RaiseLimit, Result, text};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ResourceContents, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::job::Job;
use crate::room::Room;
use crate::settings::Settings;
use crate::wire::{Failure, Wire};
use crate::{pins, tools};

/// Each may hold as much as the limit allows, and uses every core.
const AT_ONCE: usize = 4;
/// As much as a program's main thread has, which is what the limits on nesting were made for.
const STACK: usize = 8 << 20;
const METHODS: [&str; 5] =
    ["initialize", "tools/list", "tools/call", "resources/list", "resources/read"];

type Context = RequestContext<RoleServer>;

/// Answers the requests of `input` until it ends.
pub fn serve(settings: Settings, input: File, output: File) -> Result<()> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().max_blocking_threads(AT_ONCE).thread_stack_size(STACK);
    let (runtime, failure) = (builder.build().at("the server")?, Failure::default());
    let wire = Wire::new(input, output, &failure)?;
    let result = runtime.block_on(async {
        match Server(Arc::new(settings)).serve(wire).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|it| it.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    });
    // Only cancelled work is left.
    runtime.shutdown_background();
    failure
        .take()
        .map_or_else(|| result.map_err(|it| Error::new(text::abridged(it.as_bytes(), 400))), Err)
}

struct Server(Arc<Settings>);

impl Server {
    async fn work<T: Send + 'static>(
        &self,
        context: &Context,
        work: impl FnOnce(&mut Job) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        let room = self.0.budget.map_or_else(|| Room::for_client(&client), Room::of_tokens);
        let (settings, is_cancelled) = (self.0.clone(), Arc::new(AtomicBool::new(false)));
        let flag = is_cancelled.clone();
        let task = tokio::task::spawn_blocking(move || {
            let mut job = Job::new(&settings, room, &flag);
            job.meter.check().and_then(|()| work(&mut job))
        });
        let Some(joined) = context.ct.run_until_cancelled(task).await else {
            is_cancelled.store(true, Ordering::Relaxed);
            // The SDK drops the answer to a cancelled request.
            return Err(Error::new("cancelled"));
        };
        joined.map_err(|error| Error::new(error.to_string()))?
    }
}

/// An error in words for the agent, which has no flags to give.
fn worded(error: Error) -> String {
    let words = |remedy: &dyn std::any::Any| {
        remedy.is::<RaiseLimit>().then(|| "name fewer or smaller files".into())
    };
    text::abridged(error.worded(words).to_string().as_bytes(), 2000)
}

fn protocol_error(error: Error) -> ErrorData {
    match error.kind() {
        Kind::No => ErrorData::resource_not_found(worded(error), None),
        _ => ErrorData::internal_error(worded(error), None),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let roots: Vec<String> = self.0.roots.all().iter().map(text::name).collect();
        let instructions = format!(
            "Finds and reads the parts of a project that matter to a question, in few tokens. \
             Start with pack or rank. It only reads, and only below: {}",
            roots.join(", ")
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("ctx-mcp", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(tools::Tool::listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            let cause = format!("no tool is called {}", text::excerpt(request.name.as_bytes()));
            return Err(ErrorData::invalid_params(cause, None));
        };
        let arguments = request.arguments.unwrap_or_default();
        // A failure is a result, so that the model sees it and can try again.
        let result = match self.work(&context, move |job| tool.call(job, arguments)).await {
            Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(worded(error))]),
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let after = request.and_then(|request| request.cursor);
        let list = move |job: &mut Job| match &job.settings.store {
            Some(store) => pins::list(store, after.as_deref()),
            None => Ok(ListResourcesResult::default()),
        };
        self.work(&context, list).await.map_err(protocol_error)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = move |job: &mut Job| {
            Ok(ResourceContents::text(pins::read(job, &request.uri)?, request.uri))
        };
        let contents = self.work(&context, read).await.map_err(protocol_error)?;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    /// The SDK brings a known method here too, if its parameters do not parse.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: Context,
    ) -> Result<CustomResult, ErrorData> {
        let method = text::excerpt(request.method.as_bytes());
        Err(match METHODS.contains(&&*request.method) {
            true => {
                ErrorData::invalid_params(format!("the parameters of {method} are not valid"), None)
            }
            false => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("no method is called {method}"),
                None,
            ),
        })
    }
}
