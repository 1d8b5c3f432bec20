//! A page's routes. The newest that matches a request handles it.

use std::time::Duration;

use clickcast_model::{
    Error, Result,
    action::route::{Route, header_pairs},
    traffic::{Body, Exchange, Message},
    url_pattern::UrlPattern,
};
use url::Url;

use crate::interception::{Handling, Plan, allow_origin, allow_preflight, preflight_method};

const MAX_ROUTES: usize = 200;

#[derive(Clone, Default)]
pub struct Routes {
    active: Vec<ActiveRoute>,
    /// The patterns of routes that were removed without having matched.
    unused: Vec<String>,
}

#[derive(Clone)]
pub struct ActiveRoute {
    pub route: Route,
    pattern: UrlPattern,
    /// How many requests it has handled.
    pub matched: u32,
}

impl ActiveRoute {
    fn applies(&self, sent: &Exchange, url: &Url) -> bool {
        let (route, preflight) = (&self.route, preflight_method(sent));
        let has_text = |text: &String| sent.request.text().is_some_and(|body| body.contains(text));
        route.times.is_none_or(|times| self.matched < times)
            && route
                .method
                .as_ref()
                .is_none_or(|own| own.trim().eq_ignore_ascii_case(preflight.unwrap_or(&sent.method)))
            && (preflight.is_some() || route.containing.as_ref().is_none_or(has_text))
            && self.pattern.matches(url)
    }
}

fn answer(route: &Route, sent: &Exchange) -> Handling {
    let mut answer = Message::new(Vec::new(), route.body.as_ref().map_or("", |body| &body.0));
    answer.set_header("content-type", route.body.as_ref().map_or("text/plain", |body| body.media_type()));
    answer.set_header("cache-control", "no-store");
    allow_origin(sent, &mut answer);
    let given = header_pairs(route.headers.as_ref()).unwrap_or_default();
    if sent.request.header("origin").is_some() {
        let names: Vec<_> = given.iter().map(|(name, _)| name.as_str()).collect();
        answer.set_header("access-control-expose-headers", &names.join(", "));
    }
    given.iter().for_each(|(name, _)| answer.set_header(name, ""));
    answer.headers.extend(given.into_iter().filter(|(_, value)| !value.is_empty()));
    Handling::Answer(route.status.unwrap_or(200), answer)
}

fn changed(route: &Route, sent: &Exchange, url: &Url) -> Exchange {
    let mut sent = sent.clone();
    if let Some(other) = route.request_url.as_ref().and_then(|other| url.join(other).ok()) {
        sent.url = other.into();
    }
    for (name, value) in header_pairs(route.request_headers.as_ref()).unwrap_or_default() {
        sent.request.set_header(&name, &value);
    }
    if let Some(body) = &route.request_body {
        sent.request.body = Body::Kept(body.0.as_bytes().into());
    }
    sent
}

impl Routes {
    pub fn active(&self) -> &[ActiveRoute] {
        &self.active
    }

    pub fn add(&mut self, route: &Route) -> Result<()> {
        if self.active.len() >= MAX_ROUTES {
            return Err(Error::invalid(format!("there are {MAX_ROUTES} routes already, which is the limit"))
                .hint("Remove some with `unroute`."));
        }
        let pattern = UrlPattern::of_requests("url", &route.url)?;
        self.active.push(ActiveRoute { route: route.clone(), pattern, matched: 0 });
        Ok(())
    }

    /// Removes the routes with this pattern, or all.
    pub fn remove(&mut self, url: Option<&str>) -> Result<()> {
        let is_named = |own: &mut ActiveRoute| url.is_none_or(|url| url.trim() == own.route.url.trim());
        let removed: Vec<_> = self.active.extract_if(.., is_named).collect();
        if removed.is_empty() && url.is_some() {
            return Err(Error::invalid("no route has this `url`").hint("Give it as the route has it, or leave it out."));
        }
        self.unused.extend(removed.into_iter().filter(|own| own.matched == 0).map(|own| own.route.url));
        self.unused.truncate(MAX_ROUTES);
        Ok(())
    }

    /// The patterns of the routes that have matched no request.
    pub fn unused(&self) -> Vec<String> {
        let active = self.active.iter().filter(|own| own.matched == 0).map(|own| own.route.url.clone());
        self.unused.iter().cloned().chain(active).collect()
    }

    pub(crate) fn plan(&mut self, sent: &Exchange, url: &Url) -> Option<Plan> {
        let ActiveRoute { route, matched, .. } = self.active.iter_mut().rfind(|own| own.applies(sent, url))?;
        if preflight_method(sent).is_some() {
            return (route.answers() || route.fail).then(|| allow_preflight(sent).into());
        }
        *matched += 1;
        let handling = match () {
            () if route.fail => Handling::Fail,
            () if route.answers() => answer(route, sent),
            () => Handling::Send(Some(changed(route, sent, url).into())),
        };
        let delay = Duration::from_millis(route.delay_ms.unwrap_or(0).into());
        Some(Plan { delay, is_mocked: !matches!(handling, Handling::Send(_)), ..handling.into() })
    }
}
