//! Hands each event to the context that it belongs to, and lets go of the tabs that are not ours.

use std::sync::{Arc, Weak};

use clickcast_model::{Error, Result};
use parking_lot::Mutex;
use serde_json::{Value, value::RawValue};

use super::{
    context::Context,
    protocol::{RESUME, Request, browser::BrowserContextId, detach, target},
    text,
};
use crate::connection::{BROWSER, Connection, Listener, parse};

pub struct Router {
    pub connection: Arc<Connection>,
    contexts: Mutex<Vec<Weak<Context>>>,
    /// A tab that we create is announced before we are told its id, so new tabs wait here meanwhile.
    waiting: Mutex<Option<Vec<Attached>>>,
    creating: tokio::sync::Mutex<()>,
}

/// A tab, frame or worker, with the session through which it is reached.
#[derive(Debug, Clone)]
pub struct Attached {
    pub session: String,
    pub target: String,
    pub kind: String,
    pub info: Value,
}

impl Attached {
    pub fn from(params: &Value) -> Self {
        let info = &params["targetInfo"];
        let (target, kind) = (text(&info["targetId"]).into(), text(&info["type"]).into());
        Self { session: text(&params["sessionId"]).into(), target, kind, info: info.clone() }
    }
}

impl Router {
    pub fn new(connection: Arc<Connection>) -> Self {
        Self { connection, contexts: Mutex::default(), waiting: Mutex::default(), creating: Default::default() }
    }

    pub fn add(&self, context: &Arc<Context>) {
        let mut contexts = self.contexts.lock();
        contexts.retain(|context| context.strong_count() > 0);
        contexts.push(Arc::downgrade(context));
    }

    fn contexts(&self) -> Vec<Arc<Context>> {
        self.contexts.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// A blank tab, paused and not yet part of any context.
    pub async fn create_tab(&self, browser_context_id: Option<BrowserContextId>) -> Result<Attached> {
        let blank = target::CreateTargetParams::new("about:blank");
        self.claim_tab(target::CreateTargetParams { browser_context_id, ..blank }.into()).await
    }

    pub async fn attach_tab(&self, id: &str) -> Result<Attached> {
        self.claim_tab(target::AttachToTargetParams { target_id: id.to_owned().into(), flatten: Some(true) }.into())
            .await
    }

    async fn claim_tab(&self, request: Request) -> Result<Attached> {
        let _turn = self.creating.lock().await;
        self.waiting.lock().get_or_insert_default();
        let created = self.connection.ask(BROWSER, request).await;
        let waiting = self.waiting.lock().take().unwrap_or_default();
        let is_ours = |tab: &Attached| {
            created
                .as_ref()
                .is_ok_and(|created| created["targetId"] == tab.target || created["sessionId"] == tab.session)
        };
        let (mut ours, others): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_ours);
        others.into_iter().for_each(|tab| self.place(tab));
        created?;
        ours.pop().ok_or_else(|| Error::internal("the browser did not announce the tab that it made"))
    }

    fn place(&self, attached: Attached) {
        match self.contexts().iter().find(|context| context.claims(&attached)) {
            Some(context) if attached.kind == "page" => drop(context.adopt_tab(&attached, true)),
            Some(context) => context.adopt_worker(&attached),
            None => {
                self.connection.notify(&attached.session, RESUME);
                self.connection.notify(BROWSER, detach(&attached.session));
            }
        }
    }
}

impl Listener for Router {
    fn event(&self, session: &str, method: &str, params: &RawValue) {
        if session != BROWSER {
            if let Some(context) =
                self.contexts().iter().find(|context| context.state.lock().sessions.contains_key(session))
            {
                context.event(session, method, params);
            }
        } else if method == "Target.attachedToTarget" {
            let attached = Attached::from(&parse(params));
            if let Some(waiting) = self.waiting.lock().as_mut().filter(|_| attached.kind == "page") {
                return waiting.push(attached);
            }
            self.place(attached);
        } else {
            if method == "Target.detachedFromTarget" {
                self.connection.fail_session(text(&parse(params)["sessionId"]), &crate::connection::gone());
            }
            self.contexts().iter().for_each(|context| context.event(BROWSER, method, params));
        }
    }

    fn disconnected(&self, why: &Error) {
        self.contexts().iter().for_each(|context| context.tracker.browser_died(why));
    }
}
