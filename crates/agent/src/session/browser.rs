//! The agent's browser: its settings and lifetime, and the sign-in and secrets that outlive each process.

use std::{collections::HashMap, sync::Arc};

use clickcast_browser::{
    Browser, Conditions, FileRule, LoggedDetails, Login, NetworkOptions, Progress, StorageState, Traffic,
};
use clickcast_files::config;
use clickcast_media::store::{Bounds, Rolling};
use clickcast_model::{
    Error, ErrorCode, Result,
    origin_pattern::OriginPattern,
    redact::Redactor,
    secrets_file::Secrets,
    settings::{Options, Settings, Source, flag_layer},
};
use clickcast_session::session::{Session, SessionOptions};
use tokio_util::sync::CancellationToken;

use super::{ACTION_TIMEOUT, inbox::Inbox, state_file::StateFile};
use crate::access::Access;

const ROLLING: Rolling = Rolling { seconds: 600.0, bytes: 256 << 20 };

/// What the user has allowed the agent, which no tool can change.
#[derive(Default)]
pub struct Grants {
    /// With none, any origin may be reached.
    pub origins: Vec<OriginPattern>,
    pub secrets: Secrets,
}

/// How the running browser began.
#[derive(Default)]
pub struct Beginning {
    pub state: Option<StorageState>,
    /// How many requests earlier browsers had sent.
    pub requests: u64,
}

pub struct BrowserSlot {
    pub grants: Grants,
    /// These two hold what all browsers since `close` have sent and logged.
    pub traffic: Arc<Traffic>,
    pub logged: Arc<LoggedDetails>,
    pub beginning: Beginning,
    /// The routes and the throttle that earlier browsers were given, until `close`.
    conditions: Conditions,
    flags: Options,
    /// The settings that the server was started with, and goes back to on `close`.
    defaults: Settings,
    pub settings: Settings,
    /// The settings to go back to if the next browser cannot start with `settings`.
    fallback: Option<Settings>,
    session: Option<Session>,
    /// The secrets that earlier browsers learnt.
    redactor: Redactor,
    /// The origin that gets the user's headers. The first URL that is opened fixes it for all later browsers.
    header_origin: Option<url::Origin>,
    /// The HTTP sign-ins that earlier browsers were given, until `close`.
    logins: HashMap<String, Login>,
    state_file: StateFile,
    next_sign_in: Option<StorageState>,
}

pub fn file_rule(access: Arc<Access>) -> FileRule {
    Arc::new(move |path| access.check(path).is_ok())
}

impl BrowserSlot {
    pub fn new(flags: Options, settings: Settings, grants: Grants) -> Self {
        let mut redactor = Redactor::default();
        grants.secrets.0.iter().for_each(|secret| redactor.learn(&secret.value));
        Self {
            grants,
            traffic: Arc::default(),
            logged: Arc::default(),
            beginning: Beginning::default(),
            conditions: Conditions::default(),
            flags,
            state_file: StateFile::new(settings.context.state.clone(), settings.launch.cdp.is_none()),
            defaults: settings.clone(),
            settings,
            fallback: None,
            session: None,
            redactor,
            header_origin: None,
            logins: HashMap::new(),
            next_sign_in: None,
        }
    }

    /// The settings with a tool's options on top. The server's own flags step down one rank to make room.
    pub fn settings_with(&self, asked: &Options) -> Result<Settings> {
        config::resolve(&config::layers(asked, &mut Vec::new())?.with(Source::Scenario, flag_layer(&self.flags)?))
    }

    /// The session, even if its browser has crashed.
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn running(&self) -> Option<&Session> {
        self.session().filter(|session| !session.page.has_ended())
    }

    /// Says whether the agent is between two calls.
    pub fn set_idle(&self, is_idle: bool) {
        self.session().inspect(|session| session.page.set_idle(is_idle));
    }

    pub(super) fn started(&self) -> Result<&Session> {
        self.session().ok_or_else(|| Error::internal("the session did not start"))
    }

    pub fn redactor(&self) -> Redactor {
        self.session().map_or_else(|| self.redactor.clone(), |session| session.event_log.redactor.lock().clone())
    }

    pub fn redact(&self, text: &str) -> String {
        self.session().map_or_else(|| self.redactor.text(text), |session| session.event_log.redact(text))
    }

    pub(super) async fn start(&mut self, access: Arc<Access>, inbox: &mut Inbox) -> Result<()> {
        let opened = self.open(access, inbox).await;
        if let (Some(fallback), Err(_)) = (self.fallback.take(), &opened) {
            self.settings = fallback;
            inbox.note("the next browser has the earlier settings and sign-in, without the tabs");
        }
        self.session = Some(opened?);
        self.next_sign_in = None;
        Ok(())
    }

    async fn open(&mut self, access: Arc<Access>, inbox: &mut Inbox) -> Result<Session> {
        let state = self.next_sign_in.clone().or_else(|| self.state_file.read(inbox));
        let options = SessionOptions {
            stills: false,
            files: Some(file_rule(access)),
            network: NetworkOptions {
                traffic: Some(self.traffic.clone()),
                allowed_origins: self.grants.origins.clone(),
                ..NetworkOptions::default()
            },
            logged: Some(self.logged.clone()),
            bounds: Bounds { until: None, rolling: Some(ROLLING) },
            ..SessionOptions::new(self.settings.clone(), self.redactor.clone())
        };
        self.beginning = Beginning { state: state.clone(), requests: self.traffic.count() };
        let browser = Arc::new(Browser::start(&self.settings.launch, &self.settings.context).await?);
        let session = Session::open(browser, options, state).await.inspect_err(|error| {
            if !matches!(error.code, ErrorCode::Unsupported | ErrorCode::Usage) {
                self.state_file.protect();
            }
        })?;
        if let Some(origin) = self.header_origin.clone() {
            session.page.set_header_origin(origin);
        }
        for (origin, login) in self.logins.clone() {
            if let Err(error) = session.page.add_login(origin, login).await {
                inbox.note(error.message);
            }
        }
        if !self.conditions.lines().is_empty()
            && let Err(error) = session.page.set_conditions(self.conditions.clone()).await
        {
            inbox.note(error.message);
        }
        session.page.keep_pdfs();
        session.page.hold_dialogs(true);
        session.page.throttle_capture_when_idle(true);
        Ok(session)
    }

    pub(super) async fn stop(&mut self) {
        if let Some(session) = self.session.take() {
            self.redactor = session.event_log.redactor.lock().clone();
            self.header_origin = session.page.header_origin();
            self.logins = session.page.logins();
            self.conditions = session.page.conditions();
            session.close().await;
        }
    }

    pub(super) fn restore_defaults(&mut self) {
        self.settings = self.defaults.clone();
        self.fallback = None;
        self.logins.clear();
        (self.traffic, self.logged, self.conditions) = Default::default();
        self.next_sign_in = None;
    }

    /// Checks that a browser can start with `settings` before the old one is stopped. Gives the sign-in for it.
    pub(super) async fn prepare_switch(
        &self,
        settings: &Settings,
        inbox: &mut Inbox,
        cancel: &CancellationToken,
    ) -> Result<Option<StorageState>> {
        let mut sign_in = None;
        // An attached browser keeps its own sign-in.
        if let (Some(session), None) = (self.running(), &settings.launch.cdp) {
            match session.page.storage_state(&Progress::new(ACTION_TIMEOUT, cancel)).await {
                Err(error) if error.code == ErrorCode::Unsupported => {
                    inbox.note(format!("the sign-in is not carried over: {}", error.message));
                }
                other => sign_in = Some(other?),
            }
        }
        if settings.launch != self.settings.launch {
            Browser::start(&settings.launch, &settings.context).await?.close().await;
        }
        Ok(sign_in)
    }

    /// Sets what the next browser starts with.
    pub(super) fn switch(&mut self, settings: Settings, sign_in: Option<StorageState>) {
        self.fallback.get_or_insert(std::mem::replace(&mut self.settings, settings));
        self.next_sign_in = sign_in.or(self.next_sign_in.take());
    }

    /// Brings the `--state` file up to date, if there is one.
    pub async fn save_sign_in(&mut self) -> Result<()> {
        match self.session.as_ref().filter(|session| !session.page.has_ended()) {
            Some(session) => self.state_file.save(&session.page).await,
            None => Ok(()),
        }
    }
}
