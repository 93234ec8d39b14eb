//! HTTP for `object_store`, with a limit on silence. Its own limits are on a request's whole time,
//! which either cuts off a slow upload or waits minutes for a dead server.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base::{Error, Event, Result, Watcher};
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpResponseBody, HttpService,
};
use reqwest::header::{IF_MATCH, IF_NONE_MATCH};
use reqwest::{Certificate, StatusCode, Url};
use tokio::time::{Instant, timeout};

use super::refusal::{Refusal, code_in, word};
use crate::layout::LARGEST_OBJECT;

#[derive(Clone, Debug)]
pub struct Transport {
    client: reqwest::Client,
    stall: Duration,
    watcher: Watcher,
}

/// When a byte of one request last moved.
#[derive(Clone)]
struct Pulse(Arc<Mutex<Instant>>, Watcher);

impl Pulse {
    fn beat(&self, bytes: usize) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        self.1.tell(Event::Progress(bytes));
    }

    fn silence(&self) -> Duration {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }
}

/// The innermost cause. The outer ones name the URL, which may hold a token.
fn cause_of(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let words = causes.last().map(ToString::to_string).unwrap_or_default();
    words.split(" (os error").next().unwrap_or_default().into()
}

impl Transport {
    /// `roots` are trusted beside the system's. With `None`, nothing is sent by TLS.
    pub fn new(
        roots: Option<Vec<Certificate>>,
        stall: Duration,
        watcher: &Watcher,
    ) -> Result<Self> {
        // This fails only if the process has chosen a provider already, which will do as well.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange; aws-lc is a far larger build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::Client::builder()
            .user_agent(concat!("ctxpipe/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .http1_only();
        let builder = match roots {
            Some(roots) => builder.tls_certs_merge(roots),
            None => builder.tls_certs_only([]),
        };
        let client = builder.build().map_err(|error| Error::at("TLS", cause_of(error)))?;
        Ok(Self { client, stall, watcher: watcher.clone() })
    }

    async fn watch(&self, request: HttpRequest) -> Result<HttpResponse, Refusal> {
        let server = request.uri().authority().map(ToString::to_string).unwrap_or_default();
        let pulse = Pulse(Arc::new(Mutex::new(Instant::now())), self.watcher.clone());
        let mut exchange = std::pin::pin!(self.exchange(request, &server, &pulse));
        while let Some(left) = self.stall.checked_sub(pulse.silence()) {
            if let Ok(outcome) = timeout(left, &mut exchange).await {
                return outcome;
            }
        }
        Err(Refusal::Stalled { server: server.clone(), after: self.stall })
    }

    async fn exchange(
        &self,
        request: HttpRequest,
        server: &str,
        pulse: &Pulse,
    ) -> Result<HttpResponse, Refusal> {
        let broken = |cause: String| Refusal::Broken { server: server.into(), cause };
        let (head, body) = request.into_parts();
        let is_conditional =
            [IF_MATCH, IF_NONE_MATCH].iter().any(|it| head.headers.contains_key(it));
        let is_write = head.method == reqwest::Method::PUT;
        let url = Url::parse(&head.uri.to_string()).map_err(|error| broken(error.to_string()))?;
        let mut request = reqwest::Request::new(head.method, url);
        *request.headers_mut() = head.headers;
        *request.body_mut() = Some(match body.as_bytes() {
            Some(bytes) => bytes.clone().into(),
            None => {
                let (pieces, pulse) = (HttpResponseBody::new(body).bytes_stream(), pulse.clone());
                reqwest::Body::wrap_stream(
                    pieces.inspect(move |piece| pulse.beat(piece.as_ref().map_or(0, Bytes::len))),
                )
            }
        });
        let mut answer = self.client.execute(request).await.map_err(cause_of).map_err(broken)?;
        pulse.beat(0);
        let expected = answer.content_length().unwrap_or(0);
        let mut body = Vec::with_capacity(expected.min(LARGEST_OBJECT as u64) as usize);
        while let Some(piece) = answer.chunk().await.map_err(cause_of).map_err(broken)? {
            if body.len() + piece.len() > LARGEST_OBJECT {
                return Err(Refusal::TooLarge);
            }
            pulse.beat(piece.len());
            body.extend_from_slice(&piece);
        }
        let mut status = answer.status();
        if !status.is_success() {
            let code = code_in(&std::mem::take(&mut body));
            match status.as_u16() {
                501 if is_conditional => return Err(Refusal::NoConditions),
                429 if is_write => return Err(Refusal::TooSoon { server: server.into() }),
                // `object_store` gives each of these an error of its own.
                304 | 404 | 409 | 412 if code != "NoSuchBucket" => {}
                // The object is shorter than its index says.
                416 => status = StatusCode::NOT_FOUND,
                status => {
                    let region = answer.headers().get("x-amz-bucket-region");
                    let region = region.and_then(|it| word(it.to_str().ok()?));
                    return Err(Refusal::Answered { server: server.into(), status, code, region });
                }
            }
        }
        let mut response = HttpResponse::new(Bytes::from(body).into());
        *response.status_mut() = status;
        *response.headers_mut() = std::mem::take(answer.headers_mut());
        Ok(response)
    }
}

impl HttpService for Transport {
    // What `#[async_trait]` makes of `async fn call`.
    fn call<'a, 'f>(
        &'a self,
        request: HttpRequest,
    ) -> BoxFuture<'f, Result<HttpResponse, HttpError>>
    where
        'a: 'f,
        Self: 'f,
    {
        Box::pin(async move { Ok(self.watch(request).await?) })
    }
}

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}
