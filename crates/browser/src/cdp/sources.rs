//! Gets scripts and their source maps through the browser, with the page's cookies and proxy.

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use url::Url;

use super::{
    context::Context,
    protocol::{io, network, page},
    text,
};
use crate::source_maps::{MAX_SOURCE_BYTES, SourceLoader};

impl Context {
    async fn read_stream(&self, session: &str, handle: io::StreamHandle) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() <= MAX_SOURCE_BYTES {
            let part = self.ask(session, io::ReadParams::new(handle.clone())).await.ok()?;
            let data = text(&part["data"]);
            bytes.extend(if part["base64Encoded"] == true { BASE64_STANDARD.decode(data).ok()? } else { data.into() });
            if part["eof"] == true {
                return Some(bytes);
            }
        }
        None
    }
}

#[async_trait]
impl SourceLoader for Context {
    async fn source(&self, url: &Url) -> Option<String> {
        let options = &self.rules.network;
        let kept = options.traffic.as_ref().and_then(|traffic| traffic.text_of(url.as_str()));
        let kept = kept.or_else(|| options.replay.as_ref()?.text_of(url.as_str()));
        let tab = self.tracker.read(|state| state.tab_in_use())?;
        let frames = self.state.lock().frames.tree(&tab).ok()?;
        // Asking for a page again might do something.
        let is_page = frames.iter().any(|frame| frame.url.split('#').next() == Some(url.as_str()));
        if kept.is_some() || is_page || options.no_own_requests || self.rules.guarded || !options.allows(url) {
            return kept;
        }
        let session = self.session_of(&tab).ok()?;
        let load = network::LoadNetworkResourceParams {
            frame_id: Some(page::FrameId::new(tab)),
            url: url.to_string(),
            options: network::LoadNetworkResourceOptions::new(false, true),
        };
        let loaded = self.ask(&session, load).await.ok()?;
        let handle = io::StreamHandle::from(loaded["resource"]["stream"].as_str()?.to_owned());
        let bytes = self.read_stream(&session, handle.clone()).await;
        self.send(&session, io::CloseParams::new(handle));
        String::from_utf8(bytes?).ok()
    }
}
