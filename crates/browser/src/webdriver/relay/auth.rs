//! HTTP sign-in. WebDriver cannot answer WebKit's own prompt, so the relay answers, and WebKit never sees a challenge.

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{
    StatusCode,
    header::{self, HeaderValue},
};

use super::Shared;
use crate::logins::{offers, origin_of, wants_password};

fn challenges(response: &reqwest::Response) -> String {
    let values = response.headers().get_all(header::WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    values.filter(|_| response.status() == StatusCode::UNAUTHORIZED).collect::<Vec<_>>().join(",")
}

impl Shared {
    /// Adds the origin's login, if it has asked for Basic sign-in. False if the request stays as it was.
    fn authorize(&self, request: &mut reqwest::Request) -> bool {
        let url = request.url().as_str();
        let is_due = self.traffic.lock().basic_origins.contains(&origin_of(url))
            && !request.headers().contains_key(header::AUTHORIZATION);
        let value = self.rules.logins.of(url).filter(|_| is_due).and_then(|(user, password)| {
            HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))).ok()
        });
        value.map(|value| request.headers_mut().insert(header::AUTHORIZATION, value)).is_some()
    }

    pub async fn send_signed_in(&self, mut request: reqwest::Request) -> Result<reqwest::Response, String> {
        self.authorize(&mut request);
        let origin = origin_of(request.url().as_str());
        // A body is a stream, which cannot be sent twice.
        let again = request.method().is_safe().then(|| {
            let mut again = reqwest::Request::new(request.method().clone(), request.url().clone());
            *again.headers_mut() = request.headers().clone();
            again
        });
        let mut response = self.upstream.send(request).await?;
        if offers(&challenges(&response), "basic") {
            self.traffic.lock().basic_origins.insert(origin.clone());
            if let Some(again) = again.and_then(|mut again| self.authorize(&mut again).then_some(again)) {
                response = self.upstream.send(again).await?;
            }
        }
        let challenges = challenges(&response);
        if wants_password(&challenges) {
            if !offers(&challenges, "basic") {
                self.tracker.caveat("WebKit cannot be signed in by HTTP Digest; use another engine", None);
            }
            self.tracker.sign_in_refused(&origin);
            response.headers_mut().remove(header::WWW_AUTHENTICATE);
        }
        Ok(response)
    }
}
