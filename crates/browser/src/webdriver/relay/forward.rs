//! One request, from the browser to its server and back.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use clickcast_model::timeline::EventKind;
use futures_util::{Stream, StreamExt};
use http_body_util::{BodyExt, Full, Limited, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    HeaderMap, Request, Response, StatusCode,
    body::{Bytes, Frame, Incoming},
    header::{self, HeaderName, HeaderValue},
};
use hyper_util::rt::TokioIo;
use url::Url;

use super::{Navigation, Shared, listen::Fault};
use crate::{
    guard::Outgoing,
    tracker::{Started, State, cut},
};

pub type Reply = Response<UnsyncBoxBody<Bytes, Fault>>;

/// A tour's guard reads a body before it is sent. A larger one is dropped.
const GUARDED_BODY_LIMIT: usize = 16 << 20;
const COOKIE_PLACES_KEPT: usize = 100;
const ABORTED: &str = "net::ERR_ABORTED";

pub fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn whole(status: StatusCode, html: String) -> Reply {
    let mut reply = Response::new(Full::from(html).map_err(Fault::from).boxed_unsync());
    *reply.status_mut() = status;
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    reply.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    reply
}

/// Where the request is bound. Only secure and local origins are told that, and for others it is inferred.
fn destination(headers: &HeaderMap) -> &str {
    let accept = header_text(headers, header::ACCEPT);
    match header_text(headers, "sec-fetch-dest") {
        _ if accept == "text/event-stream" => "eventsource",
        _ if headers.contains_key(header::UPGRADE) => "websocket",
        "" if headers.contains_key(header::UPGRADE_INSECURE_REQUESTS) => "document",
        "" if accept.starts_with("image/") => "image",
        "style" => "stylesheet",
        "" if accept.starts_with("text/css") => "stylesheet",
        "" | "empty" => "fetch",
        "frame" => "iframe",
        other => other,
    }
}

/// A request that the `PageTracker` is following. It ends when this is dropped.
pub struct Followed {
    pub shared: Arc<Shared>,
    pub id: String,
    pub url: Url,
    pub is_document: bool,
    navigates_tab: bool,
    is_code: bool,
    is_reported: bool,
    error: Option<String>,
}

impl Followed {
    fn new(shared: Arc<Shared>, url: Url, request: &Request<Incoming>) -> Self {
        let (destination, method) = (destination(request.headers()), request.method());
        let (id, navigates_tab) =
            (shared.requests.fetch_add(1, Ordering::Relaxed).to_string(), destination == "document");
        let is_document = navigates_tab || destination == "iframe";
        let browsers_own = request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
            || (url.path() == "/favicon.ico" && !is_document);
        let is_reported = !browsers_own && destination != "websocket";
        if destination.ends_with("worker") {
            shared.tracker.caveat("WebKit does not report what the page's workers write to the console", None);
        }
        if navigates_tab {
            shared.traffic.lock().navigation = Some((id.clone(), Navigation::Asked));
        }
        if is_reported {
            let resource = if is_document { "document" } else { destination }.to_owned();
            let frame = shared.tracker.read(State::tab_in_use).filter(|_| navigates_tab);
            shared.tracker.request_started(
                &id,
                Started { method: method.to_string(), url: cut(url.to_string()), resource, frame },
            );
        }
        // A page that gives a request up just hangs up.
        let error = (destination == "fetch").then(|| ABORTED.to_owned());
        let is_code = matches!(destination, "script" | "stylesheet");
        Self { shared, id, url, is_document, navigates_tab, is_code, is_reported, error }
    }

    pub fn navigation_is(&self, now: Navigation) {
        if let Some((_, navigation)) = self.shared.traffic.lock().navigation.as_mut().filter(|(id, _)| *id == self.id) {
            *navigation = now;
        }
    }

    /// Logs the console error that a browser would log for a failed request.
    fn log_failure(&self, why: &str) {
        if self.is_reported {
            self.shared.tracker.emit(EventKind::load_failure(why, cut(self.url.to_string())));
        }
    }

    /// The reply's body, which ends the request when it ends.
    pub fn pass_on(
        mut self,
        head: Response<()>,
        body: impl Stream<Item = reqwest::Result<Bytes>> + Send + 'static,
    ) -> Reply {
        let frames = body.map(move |chunk| {
            let followed = &mut self;
            if chunk.is_err() {
                followed.error = Some("net::ERR_CONNECTION_CLOSED".into());
            }
            chunk.map(Frame::data).map_err(Fault::from)
        });
        head.map(|()| StreamBody::new(frames).boxed_unsync())
    }
}

impl Drop for Followed {
    fn drop(&mut self) {
        let mut traffic = self.shared.traffic.lock();
        // A document that is being left gives up all its requests, which is no failure.
        let is_left = self.error.as_deref() == Some(ABORTED) && !self.is_code && traffic.is_document_coming();
        if traffic.navigation == Some((self.id.clone(), Navigation::Asked)) {
            traffic.navigation = Some((self.id.clone(), Navigation::NoDocument));
        }
        drop(traffic);
        self.shared.tracker.request_ended(&self.id, self.error.as_deref().filter(|_| !is_left), false);
    }
}

impl Shared {
    /// An error closes the connection, which the page sees as a request that failed.
    pub async fn forward(self: Arc<Self>, origin: String, mut request: Request<Incoming>) -> Result<Reply, Fault> {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let url = Url::parse(&format!("{origin}{path}"))?;
        if url.query() == Some(&self.token) {
            return self.blank_page();
        }
        let upgrading = hyper::upgrade::on(&mut request);
        let mut followed = Followed::new(self.clone(), url.clone(), &request);
        let Some(outgoing) = self.prepare(&followed, request).await? else {
            followed.error = None;
            // No content leaves the page where it is.
            return if followed.is_document {
                Ok(whole(StatusCode::NO_CONTENT, String::new()))
            } else {
                Err(ABORTED.into())
            };
        };
        let repeats_form = followed.navigates_tab && !outgoing.method().is_safe() && self.traffic.lock().is_going_back;
        let sent = if repeats_form { Err("net::ERR_CACHE_MISS".into()) } else { self.send_signed_in(outgoing).await };
        let response = match sent {
            Ok(response) => response,
            Err(why) => {
                followed.error = Some(why.clone());
                if followed.is_document {
                    followed.navigation_is(Navigation::Failed(why.clone(), Instant::now()));
                    return self.error_page(&url, &why);
                }
                followed.log_failure(&why);
                return Err(why.into());
            }
        };
        let status = response.status();
        followed.error = None;
        self.tracker.request_answered(&followed.id, status.as_u16());
        if status.as_u16() >= 400 {
            // The page will not use it, which the other engines report as a failure too.
            followed.error = followed.is_code.then(|| ABORTED.into());
            let reason = status.canonical_reason().unwrap_or_default();
            followed.log_failure(&format!("the server responded with a status of {} ({reason})", status.as_u16()));
        }
        self.note_cookies(&url, response.headers(), followed.is_document);
        let mut head = Response::new(());
        (*head.status_mut(), *head.headers_mut()) = (status, response.headers().clone());
        if status == StatusCode::SWITCHING_PROTOCOLS {
            tokio::spawn(async move {
                let (mut browser, mut server) = (TokioIo::new(upgrading.await.ok()?), response.upgrade().await.ok()?);
                tokio::io::copy_bidirectional(&mut browser, &mut server).await.ok()
            });
            return Ok(followed.pass_on(head, futures_util::stream::empty()));
        }
        for name in ["connection", "keep-alive", "transfer-encoding", "alt-svc"] {
            head.headers_mut().remove(name);
        }
        if followed.is_document {
            return self.document(followed, head, response).await;
        }
        Ok(followed.pass_on(head, response.bytes_stream()))
    }

    /// None if the request must not be sent.
    async fn prepare(
        &self,
        followed: &Followed,
        request: Request<Incoming>,
    ) -> Result<Option<reqwest::Request>, Fault> {
        let (mut head, body) = request.into_parts();
        let (method, url) = (head.method.as_str(), followed.url.as_str());
        let body = if self.rules.guarded {
            let bytes = Limited::new(body, GUARDED_BODY_LIMIT).collect().await?.to_bytes();
            let navigates_tab = followed.navigates_tab;
            let outgoing = Outgoing { method, url, body: &String::from_utf8_lossy(&bytes), navigates_tab };
            let block_reason = self.rules.guard.lock().block_reason(&outgoing);
            if let Some(why) = block_reason {
                self.tracker.blocked(method, &cut(url.into()), why);
                return Ok(None);
            }
            bytes.into()
        } else {
            reqwest::Body::wrap(body)
        };
        for (name, value) in self.rules.headers_for(url) {
            head.headers.insert(HeaderName::try_from(name)?, HeaderValue::try_from(value)?);
        }
        if followed.is_document {
            // Our script can only be put into a document that comes whole and plain.
            head.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            head.headers.remove(header::IF_NONE_MATCH);
            head.headers.remove(header::IF_MODIFIED_SINCE);
        }
        let mut outgoing = reqwest::Request::new(head.method, followed.url.clone());
        (*outgoing.headers_mut(), *outgoing.body_mut()) = (head.headers, Some(body));
        Ok(Some(outgoing))
    }

    /// WebDriver gives only the cookies of the page that is open, so the pages to open are kept.
    fn note_cookies(&self, url: &Url, headers: &HeaderMap, is_document: bool) {
        let lines = headers.get_all(header::SET_COOKIE).iter().filter_map(|line| line.to_str().ok());
        let paths = lines.map(|line| {
            let attributes = line.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
            let mut paths = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("path"));
            paths.next().map(|(_, path)| path.trim()).filter(|path| path.starts_with('/')).unwrap_or(url.path())
        });
        // Cookies ignore the port. A visit to another does not wait for the page's own connections.
        let (site, mut traffic) =
            (format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default()), self.traffic.lock());
        for path in paths.chain(is_document.then_some("/")) {
            traffic.cookie_changes += 1;
            if traffic.cookie_places.len() < COOKIE_PLACES_KEPT {
                traffic.cookie_places.insert(format!("{site}{path}"));
            }
        }
    }
}
