//! The PDFs that the browser's own viewer shows. Their bodies are kept as they arrive, because a second request may get
//! another answer, as after a form or with a link that works once.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{context::Context, network::response_header, protocol::fetch, text};
use crate::driver::{MAX_PDF_BYTES, PdfFile, ShownPdf};

const BODIES_KEPT: usize = 4;

pub fn is_pdf_type(media_type: &str) -> bool {
    media_type.split(';').next().is_some_and(|essence| essence.trim().eq_ignore_ascii_case("application/pdf"))
}

impl Context {
    /// If a paused response is a PDF to be shown, keeps its body and then resumes it. False for any other.
    pub fn keep_pdf(&self, session: &str, paused: &Value) -> bool {
        let header = |name| response_header(paused, name).unwrap_or_default();
        let disposition = header("content-disposition");
        let is_wanted = self.tracker.read(|state| state.keeps_pdfs)
            && paused["responseStatusCode"] == 200
            && is_pdf_type(header("content-type"))
            && !disposition.to_lowercase().starts_with("attachment")
            && header("content-length").parse().unwrap_or(0) <= MAX_PDF_BYTES;
        let Some(context) = self.this.upgrade().filter(|_| is_wanted) else { return false };
        let name = content_disposition::parse_content_disposition(disposition).filename_full();
        let (id, loader) = (text(&paused["requestId"]).to_owned(), text(&paused["networkId"]).to_owned());
        let (reading, session) = (self.ask(session, fetch::GetResponseBodyParams::new(id.clone())), session.to_owned());
        self.runtime.spawn(async move {
            let body = reading.await.ok().filter(|body| body["base64Encoded"] == true);
            if let Some(bytes) = body.and_then(|body| BASE64_STANDARD.decode(text(&body["body"])).ok()) {
                let pdfs = &mut context.state.lock().pdfs;
                pdfs.insert(0, (loader, PdfFile { name, bytes }));
                pdfs.truncate(BODIES_KEPT);
            }
            context.send(&session, fetch::ContinueRequestParams::new(id));
        });
        true
    }

    pub fn shown_pdfs(&self, tab: &str) -> Vec<ShownPdf> {
        let state = &mut *self.state.lock();
        let mut shown: Vec<ShownPdf> = Vec::new();
        for frame in state.frames.tree(tab).unwrap_or_default() {
            let Some(id) = state.frames.get(&frame.id).ok().and_then(|entry| entry.pdf_loader.clone()) else {
                continue;
            };
            // The viewer has a frame of its own at the same URL.
            if shown.iter().all(|other| other.frame.url != frame.url) {
                let file = state.pdfs.extract_if(.., |(loader, _)| *loader == id).next().map(|(_, file)| file);
                shown.push(ShownPdf { id, frame, file });
            }
        }
        shown
    }
}
