//! A page's routes and throttling, and the traffic that it keeps.

use std::time::Duration;

use clickcast_model::{
    Error, ErrorCode, Result,
    action::route::{Route, Throttle},
    origin_pattern::listed,
    text::{count, cut},
};
use tokio::time::Instant;
use url::Url;

use super::{ActionContext, Page, api};
use crate::{Progress, routes::Routes};

/// How long a step waits for bodies that the page ignores, and for the browser to hand them over.
const BODY_TIMEOUT: Duration = Duration::from_millis(200);
const BODY_POLL: Duration = Duration::from_millis(3);
const MAX_MISSES_NAMED: usize = 3;

/// The routes and the throttle in force.
#[derive(Clone, Default)]
pub struct Conditions {
    routes: Routes,
    throttle: Throttle,
}

impl Conditions {
    /// A line for each, and none if the network is as it comes.
    pub fn lines(&self) -> Vec<String> {
        let routes = self.routes.active().iter().map(|own| {
            let limit = own.route.times.map(|times| format!(" of {times}")).unwrap_or_default();
            format!("route {} (matched {}{limit})", own.route.describe(), own.matched)
        });
        let Throttle { network, cpu } = self.throttle;
        let network = (network != Default::default()).then(|| format!("network: {network}"));
        let cpu = cpu.filter(|&slowdown| slowdown > 1.0).map(|slowdown| format!("processor: {slowdown} times slower"));
        routes.chain(network).chain(cpu).collect()
    }
}

impl Page {
    /// Says which step runs next, for the traffic that is kept or replayed.
    pub fn note_step(&self, index: usize) {
        self.rules.step.send_replace(index);
    }

    /// Has the page read the bodies that it has ignored since the last step.
    pub async fn collect_bodies(&self, progress: &Progress) {
        self.context(progress).collect_bodies().await;
    }

    pub fn conditions(&self) -> Conditions {
        Conditions { routes: self.rules.routes.lock().clone(), throttle: *self.rules.throttle.lock() }
    }

    pub async fn set_conditions(&self, conditions: Conditions) -> Result<()> {
        let before = self.replace_conditions(conditions);
        self.driver.use_conditions().await.inspect_err(|_| drop(self.replace_conditions(before)))
    }

    fn replace_conditions(&self, Conditions { routes, throttle }: Conditions) -> Conditions {
        let routes = std::mem::replace(&mut *self.rules.routes.lock(), routes);
        Conditions { routes, throttle: std::mem::replace(&mut *self.rules.throttle.lock(), throttle) }
    }

    /// The routes that matched nothing, and the requests that a HAR file had no answer to.
    pub fn network_warnings(&self) -> Vec<String> {
        let unused = self.rules.routes.lock().unused();
        let mut warnings: Vec<_> = unused.iter().map(|url| format!("the route for {url} matched no request")).collect();
        let missed = self.rules.network.replay.as_ref().map(|replay| replay.log().missed).unwrap_or_default();
        if !missed.is_empty() {
            // Without their queries, in which a cut could halve a secret.
            let name = |own: &clickcast_model::traffic::Exchange| {
                format!("{} {}", own.method, cut(own.url.split('?').next().unwrap_or_default(), 200))
            };
            let names: Vec<_> = missed.iter().take(MAX_MISSES_NAMED).map(name).collect();
            warnings.push(format!(
                "the HAR file had no answer to {}: {}",
                count(missed.len(), "request"),
                names.join(", ")
            ));
        }
        warnings
    }
}

impl ActionContext<'_> {
    async fn change_conditions(self, change: impl FnOnce(&mut Conditions) -> Result<()>) -> Result<()> {
        let mut conditions = self.page.conditions();
        change(&mut conditions)?;
        self.page.set_conditions(conditions).await
    }

    pub async fn route(self, route: &Route) -> Result<()> {
        self.change_conditions(|conditions| conditions.routes.add(route)).await
    }

    pub async fn unroute(self, url: Option<&str>) -> Result<()> {
        self.change_conditions(|conditions| conditions.routes.remove(url)).await
    }

    pub async fn throttle(self, throttle: Throttle) -> Result<()> {
        self.change_conditions(|conditions| {
            conditions.throttle = throttle;
            Ok(())
        })
        .await
    }

    pub(super) fn allowed_origins_hint(self) -> Option<String> {
        let allowed = &self.page.rules.network.allowed_origins;
        (!allowed.is_empty()).then(|| format!("The user's --allow-origin names only: {}.", listed(allowed)))
    }

    pub fn check_origin(self, url: &Url) -> Result<()> {
        if self.page.rules.network.allows(url) {
            return Ok(());
        }
        let message = format!("{} is not an allowed origin", url.origin().ascii_serialization());
        Err(Error { hint: self.allowed_origins_hint(), ..Error::new(ErrorCode::NavigationError, message) })
    }

    /// The browser gives a body only once the page has read it, so the page is made to read those that it ignores.
    pub async fn collect_bodies(self) {
        let Some(traffic) = &self.page.tracker.traffic else { return };
        let (unread, deadline) = (traffic.take_unread(), Instant::now() + BODY_TIMEOUT);
        if unread.is_empty() {
            return;
        }
        traffic.wait_for_answers(BODY_TIMEOUT).await;
        if traffic.has_bodies(&unread) {
            return;
        }
        let asking = async { self.call_each(&self.frames().await?, api::readIgnoredBodies()).await };
        let is_reading = asking.await.is_ok_and(|frames| frames.iter().any(|(_, any)| *any));
        while is_reading && !traffic.has_bodies(&unread) && Instant::now() < deadline {
            tokio::time::sleep(BODY_POLL).await;
        }
    }
}
