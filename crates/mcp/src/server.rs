//! The protocol's methods. Their work is done on other threads, so that this one can hear a cancel.

// The protocol's newest version deprecates roots, but clients still announce them.
#![allow(deprecated)]

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base::{At, Error, Kind, RaiseLimit, Result, text};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, InputRequest, InputRequiredResult,
    ListResourcesResult, ListRootsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ResourceContents,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::job::{Job, Settings, redacted};
use crate::roots::Roots;
use crate::wire::{Failure, Wire};
use crate::{pins, tools};

/// Each may hold as much as the limit allows, and uses every core.
const AT_ONCE: usize = 4;
/// As much as a program's main thread has, which is what the limits on nesting were made for.
const STACK: usize = 8 << 20;
/// How long a client may take to list its roots.
const PATIENCE: Duration = Duration::from_secs(5);
const METHODS: [&str; 5] =
    ["initialize", "tools/list", "tools/call", "resources/list", "resources/read"];

type Context = RequestContext<RoleServer>;

/// Answers the requests of `input` until it ends.
pub fn serve(settings: Settings, input: File, output: File) -> Result<()> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().max_blocking_threads(AT_ONCE).thread_stack_size(STACK);
    let (runtime, failure) = (builder.build().at("the server")?, Failure::default());
    let wire = Wire::new(input, output, &failure)?;
    let roots = settings.roots.clone().map_or_else(|| Roots::new(&[]), Ok)?;
    let server = Server { settings: Arc::new(settings), roots, announced: Mutex::default() };
    let result = runtime.block_on(async {
        match server.serve(wire).await {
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

struct Server {
    settings: Arc<Settings>,
    /// The user's, which may be none.
    roots: Roots,
    /// The URIs that the client has last listed.
    announced: Mutex<Vec<String>>,
}

impl Server {
    /// The client is asked each time, since an agent may have moved. `None` means that it must be
    /// asked by the call's answer, as the protocol has it from 2026-07-28.
    async fn roots(&self, call: &CallToolRequestParams, context: &Context) -> Option<Roots> {
        if self.settings.roots.is_some() {
            return Some(self.roots.clone());
        }
        let listed: Option<ListRootsResult> = match &call.input_responses {
            _ if context.client_capabilities().is_none_or(|it| it.roots.is_none()) => None,
            _ if context.protocol_version().is_none_or(|it| it.has_initialize()) => {
                let asked = tokio::time::timeout(PATIENCE, context.peer.list_roots());
                asked.await.ok().and_then(Result::ok)
            }
            Some(responses) => {
                responses.get("roots").and_then(|it| serde_json::from_value(it.clone()).ok())
            }
            None => return None,
        };
        let mut announced = self.announced.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listed) = listed {
            *announced = listed.roots.into_iter().map(|root| root.uri).collect();
        }
        Some(self.roots.announced(&announced))
    }

    async fn work<T: Send + 'static>(
        &self,
        roots: Roots,
        context: &Context,
        work: impl FnOnce(&mut Job) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let client = context.client_info().map(|client| client.name).unwrap_or_default();
        let (settings, is_cancelled) = (self.settings.clone(), Arc::new(AtomicBool::new(false)));
        let flag = is_cancelled.clone();
        let task = tokio::task::spawn_blocking(move || {
            let mut job = Job::new(&settings, &roots, &client, &flag);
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
    text::abridged(redacted(error.worded(words).to_string().as_bytes()).as_bytes(), 2000)
}

fn protocol_error(error: Error) -> ErrorData {
    match error.kind() {
        Kind::No => ErrorData::resource_not_found(worded(error), None),
        _ => ErrorData::internal_error(worded(error), None),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let instructions = "Finds and reads the parts of a project that matter to a question, in few \
            tokens. Start with pack or rank. It only reads, and only below the root that each answer names.";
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
        let Some(roots) = self.roots(&request, &context).await else {
            let asked = [("roots".into(), InputRequest::ListRoots(Default::default()))];
            return Ok(CallToolResponse::InputRequired(InputRequiredResult::from_input_requests(
                asked.into(),
            )));
        };
        let (arguments, footer) =
            (request.arguments.unwrap_or_default(), roots.footer().unwrap_or_default());
        // A failure is a result, so that the model sees it and can try again.
        let result = match self
            .work(roots, &context, move |job| {
                job.roots.enter(job.settings.move_to, || (tool.call)(job, arguments))
            })
            .await
        {
            Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(worded(error) + &footer)]),
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let after = request.and_then(|request| request.cursor);
        let list = move |job: &mut Job| match &job.settings.pins {
            Some(store) => {
                job.roots.enter_alone(job.settings.move_to, || pins::list(store, after.as_deref()))
            }
            None => Ok(ListResourcesResult::default()),
        };
        self.work(self.roots.clone(), &context, list).await.map_err(protocol_error)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = move |job: &mut Job| {
            Ok(ResourceContents::text(
                job.roots.enter_alone(job.settings.move_to, || pins::read(job, &request.uri))?,
                request.uri,
            ))
        };
        let contents =
            self.work(self.roots.clone(), &context, read).await.map_err(protocol_error)?;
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
