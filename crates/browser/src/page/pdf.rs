//! Saves the PDFs that the browser shows in its own viewer, where nothing can read them.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use clickcast_model::{Error, Result};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{ActionContext, Page, api};
use crate::{
    Progress,
    downloads::write_into,
    driver::{MAX_PDF_BYTES, PdfFile},
    frame::Frame,
};

#[derive(Debug, Clone)]
pub struct Pdf {
    /// It is the tab's own document, and not embedded in one.
    pub fills_tab: bool,
    /// It has not been given before.
    pub is_new: bool,
    pub path: Result<PathBuf>,
}

fn file_name(given: Option<String>, url: &str) -> String {
    let in_url = || {
        let last = Url::parse(url).ok()?.path_segments()?.next_back()?.to_owned();
        Some(percent_decode_str(&last).decode_utf8_lossy().into_owned())
    };
    let name = given.or_else(in_url).filter(|name| !name.is_empty()).unwrap_or_else(|| "document".into());
    if name.to_lowercase().ends_with(".pdf") { name } else { format!("{name}.pdf") }
}

impl Page {
    /// From now on PDFs are kept as they arrive, so that `save_pdfs` need not request them again.
    pub fn keep_pdfs(&self) {
        self.tracker.update(|state| state.keeps_pdfs = true);
    }

    /// The PDFs that the tab in use shows. Each is written into `folder` once.
    pub async fn save_pdfs(&self, folder: &Path, progress: &Progress) -> Vec<Pdf> {
        let (context, mut pdfs) = (self.context(progress), Vec::new());
        for shown in context.tab().map(|tab| self.driver.pdfs(&tab)).unwrap_or_default() {
            let saved = self.saved_pdfs.lock().get(&shown.id).cloned();
            let is_new = saved.is_none();
            let path = match saved {
                Some(path) => path,
                None => context.save_pdf(&shown.frame, shown.file, folder).await,
            };
            self.saved_pdfs.lock().insert(shown.id, path.clone());
            pdfs.push(Pdf { fills_tab: shown.frame.parent.is_none(), is_new, path });
        }
        pdfs
    }
}

impl ActionContext<'_> {
    async fn save_pdf(self, frame: &Frame, file: Option<PdfFile>, folder: &Path) -> Result<PathBuf> {
        if let Some(path) = Url::parse(&frame.url).ok().filter(|url| url.scheme() == "file") {
            return path.to_file_path().map_err(|()| Error::invalid("its file is on another machine"));
        }
        let PdfFile { name, bytes } = match file {
            Some(file) => file,
            None => PdfFile { name: None, bytes: self.read_pdf(frame).await? },
        };
        write_into(&*bytes, folder, &file_name(name, &frame.url)).map_err(|cause| Error::io("write in", folder, cause))
    }

    async fn read_pdf(self, frame: &Frame) -> Result<Vec<u8>> {
        let read = self.call(&frame.id, api::readPdf(MAX_PDF_BYTES)).await?;
        let encoded = read.ok_or_else(|| Error::invalid("its URL no longer gives it, or it is over 100 MB"))?;
        BASE64_STANDARD.decode(encoded).map_err(Error::internal)
    }
}
