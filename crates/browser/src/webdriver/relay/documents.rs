//! What the browser is given when it asks for a document: the page with our script in it, or a page of ours.

use std::{io::Write, time::Instant};

use futures_util::{StreamExt, stream};
use hyper::{
    Response, StatusCode,
    body::Bytes,
    header::{self, HeaderValue},
};
use url::Url;

use super::{
    Navigation, Shared,
    forward::{Followed, Reply, header_text, whole},
    inject,
    listen::Fault,
};
use crate::{downloads::keep, tracker::cut, webdriver::seal::random_word};

/// A browser shows these, and downloads the rest.
const SHOWN_TYPES: &[&str] =
    &["text/html", "text/plain", "text/css", "xml", "json", "javascript", "image/", "video/", "audio/", "multipart/"];

/// The name to keep it under, if the response is a download.
fn download_name(url: &Url, head: &Response<()>) -> Option<String> {
    let disposition = head.headers().get(header::CONTENT_DISPOSITION).map_or(&[][..], HeaderValue::as_bytes);
    let disposition = String::from_utf8_lossy(disposition);
    let kind = header_text(head.headers(), header::CONTENT_TYPE).to_lowercase();
    let is_shown = kind.is_empty() || (SHOWN_TYPES.iter().any(|shown| kind.contains(shown)) && !kind.contains("vnd."));
    let is_download = head.status().is_success() && (disposition.to_lowercase().starts_with("attachment") || !is_shown);
    let name_in_url = || {
        let last = url.path().rsplit('/').next().unwrap_or_default();
        percent_encoding::percent_decode_str(last).decode_utf8_lossy().into_owned()
    };
    let named = || content_disposition::parse_content_disposition(&disposition).filename_full();
    is_download.then(|| named().unwrap_or_else(name_in_url))
}

impl Shared {
    fn script_element(&self, seed: &str, nonce: &str) -> Result<String, Fault> {
        Ok(format!(
            r#"<script data-clickcast nonce="{nonce}">{seed};{}</script>"#,
            self.seals.script(self.tracker.all_covers())?
        ))
    }

    pub fn blank_page(&self) -> Result<Reply, Fault> {
        let mut reply = whole(StatusCode::OK, "<!doctype html><link rel=icon href=data:,>".into());
        for cookie in self.traffic.lock().cookies_to_set.drain(..) {
            reply.headers_mut().append(header::SET_COOKIE, cookie.try_into()?);
        }
        Ok(reply)
    }

    pub fn error_page(&self, url: &Url, why: &str) -> Result<Reply, Fault> {
        let text = format!("Cannot reach {}: {why}", url.origin().ascii_serialization());
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        Ok(whole(StatusCode::BAD_GATEWAY, format!("<!doctype html>{}<p>{text}", self.script_element("", "")?)))
    }

    pub async fn document(
        &self,
        followed: Followed,
        mut head: Response<()>,
        mut response: reqwest::Response,
    ) -> Result<Reply, Fault> {
        if matches!(head.status(), StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) {
            return Ok(whole(StatusCode::NO_CONTENT, String::new()));
        }
        if let Some(name) = download_name(&followed.url, &head) {
            self.tracker.download_started(&followed.id, &cut(followed.url.to_string()), &name);
            followed.navigation_is(Navigation::NoDocument);
            tokio::spawn(download(followed, response, name));
            return Ok(whole(StatusCode::NO_CONTENT, String::new()));
        }
        let kind = header_text(head.headers(), header::CONTENT_TYPE).to_lowercase();
        let is_plain = matches!(header_text(head.headers(), header::CONTENT_ENCODING), "" | "identity");
        let is_html = (kind.is_empty() || kind.starts_with("text/html")) && is_plain && !head.status().is_redirection();
        let mut opening = Vec::new();
        if is_html {
            let mut place = None;
            while place.is_none() {
                let chunk = response.chunk().await?;
                opening.extend_from_slice(chunk.as_deref().unwrap_or_default());
                place = inject::place_in(&opening, chunk.is_none());
            }
            // With no type, the browser goes by how the text begins.
            let is_markup = !kind.is_empty() || opening.trim_ascii_start().starts_with(b"<");
            if let Some(place) = place.filter(|_| is_markup && !inject::is_wide(&opening, &kind)) {
                let seed = self.traffic.lock().seed.take();
                let seed = seed.filter(|seed| seed.origin == followed.url.origin().ascii_serialization());
                let seed = seed.map(|seed| seed.script).unwrap_or_default();
                let nonce = random_word()?;
                opening.splice(place..place, self.script_element(&seed, &nonce)?.into_bytes());
                head.headers_mut().remove(header::CONTENT_LENGTH);
                inject::allow_in_policies(head.headers_mut(), &nonce);
            }
        }
        followed.navigation_is(Navigation::Answered(Instant::now()));
        Ok(followed.pass_on(head, stream::iter([Ok(Bytes::from(opening))]).chain(response.bytes_stream())))
    }
}

async fn download(followed: Followed, mut response: reqwest::Response, name: String) {
    let Followed { shared, id, .. } = &followed;
    let staged = shared.downloads.staging.join(id);
    let saving = async {
        let mut file = std::fs::File::create(&staged)?;
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk)?;
        }
        let (tracker, kept) = (shared.tracker.clone(), shared.downloads.kept.clone());
        Ok::<_, Fault>(tokio::task::spawn_blocking(move || keep(&tracker, &staged, &kept, &name)).await?)
    };
    let path = saving.await.ok().flatten().map(|path| path.display().to_string());
    shared.tracker.download_ended(id, path.is_some(), path);
}
