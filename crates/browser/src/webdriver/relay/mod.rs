//! A proxy between WebKit and the network. WebDriver reports no request and runs no script before a page's own, so
//! this is where requests are seen, given their headers and stopped, and where documents get our script.

mod auth;
mod documents;
mod forward;
mod inject;
mod listen;
mod upstream;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, atomic::AtomicU64},
    time::{Duration, Instant},
};

use clickcast_model::{Error, Result, settings::ContextSettings};
use parking_lot::{Mutex, MutexGuard};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::seal::{Seals, random_word};
use crate::{rules::Rules, tracker::PageTracker};

/// A document that has been answered and has not appeared after this long went to no tab.
const DOCUMENT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Relay {
    pub port: u16,
    shared: Arc<Shared>,
    _listening: AbortOnDropHandle<()>,
}

struct Shared {
    tracker: Arc<PageTracker>,
    rules: Arc<Rules>,
    upstream: upstream::Upstream,
    tls: tokio_rustls::TlsAcceptor,
    /// Marks the blank pages that stand in for an origin.
    token: String,
    seals: Seals,
    downloads: Downloads,
    requests: AtomicU64,
    traffic: Mutex<Traffic>,
}

#[derive(Clone)]
pub struct Downloads {
    pub staging: PathBuf,
    pub kept: PathBuf,
}

/// What the relay and the driver tell each other.
#[derive(Default)]
pub struct Traffic {
    /// The newest request for a tab's document, and how far it has got.
    navigation: Option<(String, Navigation)>,
    /// WebKit would send a form again without asking.
    pub is_going_back: bool,
    /// The origins that have asked for HTTP Basic sign-in.
    basic_origins: BTreeSet<String>,
    /// URLs at which cookies may have been set.
    pub cookie_places: BTreeSet<String>,
    /// Counts the times that they may have been.
    pub cookie_changes: u64,
    /// The `Set-Cookie` headers of the next blank page.
    pub cookies_to_set: Vec<String>,
    /// An origin, and a script for the next document if it is of that origin.
    pub seed: Option<crate::storage::Seed>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Navigation {
    Asked,
    Answered(Instant),
    /// No server answered, and a page of ours says why.
    Failed(String, Instant),
    /// It was a download, had no content or was stopped, so the old document stays.
    NoDocument,
}

impl Traffic {
    pub fn navigation(&self) -> Option<&Navigation> {
        self.navigation.as_ref().map(|(_, navigation)| navigation)
    }

    pub fn forget_navigation(&mut self) {
        self.navigation = None;
    }

    /// How a document that has just appeared came. It may have asked for the next one already.
    pub fn take_arrival(&mut self) -> Option<Navigation> {
        self.is_going_back = false;
        self.navigation.take_if(|(_, navigation)| *navigation != Navigation::Asked).map(|(_, navigation)| navigation)
    }

    pub fn is_document_coming(&self) -> bool {
        match self.navigation() {
            Some(Navigation::Asked) => true,
            Some(Navigation::Answered(at) | Navigation::Failed(_, at)) => at.elapsed() < DOCUMENT_TIMEOUT,
            Some(Navigation::NoDocument) | None => false,
        }
    }
}

impl Relay {
    pub async fn start(
        settings: &ContextSettings,
        tracker: &Arc<PageTracker>,
        rules: &Arc<Rules>,
        downloads: Downloads,
        seals: Seals,
    ) -> Result<Self> {
        let listener = TcpListener::bind(("127.0.0.1", 0)).await.map_err(Error::internal)?;
        let port = listener.local_addr().map_err(Error::internal)?.port();
        let shared = Arc::new(Shared {
            tracker: tracker.clone(),
            rules: rules.clone(),
            upstream: upstream::Upstream::new(settings),
            tls: listen::tls_acceptor().map_err(Error::internal)?,
            token: random_word()?,
            seals,
            downloads,
            requests: AtomicU64::new(0),
            traffic: Mutex::default(),
        });
        let listening = AbortOnDropHandle::new(tokio::spawn(listen::accept_all(listener, shared.clone())));
        Ok(Self { port, shared, _listening: listening })
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.shared.traffic.lock()
    }

    /// The URL of an empty page at `place`, for which no request leaves the machine.
    pub fn blank_page(&self, place: &str) -> String {
        format!("{place}?{}", self.shared.token)
    }
}
