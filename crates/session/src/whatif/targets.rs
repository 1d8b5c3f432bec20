//! Which of a flow's requests get faults. Those that differ only by an id or by typed text count as one.

use std::collections::BTreeSet;

use clickcast_browser::{is_id, is_long_poll, without_ids};
use clickcast_model::{
    action::Action,
    patterns,
    text::{cut, plain},
    traffic::{Exchange, without_items},
    whatif::Fault,
};
use clickcast_report::whatif::RequestTraits;
use url::Url;

use super::rerun::{Control, Runner};

/// A request that more steps send is a poll, and is tried only in the first.
const MAX_STEPS_TRIED: usize = 3;
/// Shorter typed text is in a body by chance.
const MIN_INPUT_LEN: usize = 3;

patterns! {
    TELEMETRY = r"(?i)analytics|telemetry|sentry|[/._-](track(ing)?|metrics|beacon|collect|rum|ping|heartbeat|stats|logs?|vitals)\b";
    /// Code and pictures that a script fetches are no data.
    FILE_TYPE = r"^(image|font|audio|video)/|script|css$|wasm$";
}

pub struct Target {
    /// As in `POST /graphql Cart`. It is redacted.
    pub name: String,
    /// For a route: its path, with `*` for what varies, and its query if another request has the same path.
    pub pattern: String,
    /// Their positions among the kept exchanges. The first is the one that the control asked for.
    pub requests: Vec<usize>,
    /// The index of the step in which the control sent it.
    pub step: usize,
    /// An earlier step sent it too.
    pub is_repeat: bool,
    pub faults: Vec<Fault>,
    pub traits: RequestTraits,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    method: String,
    origin: String,
    path: String,
    operation: Option<String>,
    query: String,
}

pub fn is_data(exchange: &Exchange) -> bool {
    exchange.is_scripted()
        && !exchange.is_channel()
        && !FILE_TYPE.is_match(&exchange.response.media_type())
        // One that fails even in the real run, as a check for a sign-in does, has no good outcome to differ from.
        && exchange.status.is_some_and(|status| status < 400 || exchange.is_write())
}

fn kind_of(exchange: &Exchange, typed: &[String]) -> Option<Kind> {
    let url = Url::parse(&exchange.url).ok().filter(|_| is_data(exchange))?;
    let parameter = |(name, value): (std::borrow::Cow<str>, std::borrow::Cow<str>)| {
        let varies = is_id(&value) || (!value.is_empty() && typed.iter().any(|text| text.starts_with(&*value)));
        match () {
            () if value.is_empty() && is_id(&name) => "*".into(),
            () if value.is_empty() => format!("{name}*"),
            () => format!("{name}={}", if varies { "**" } else { &value }),
        }
    };
    Some(Kind {
        method: exchange.method.clone(),
        origin: url.origin().ascii_serialization(),
        path: without_ids(url.path()),
        operation: exchange.operation().map(|operation| operation.name),
        query: url.query_pairs().map(parameter).collect::<Vec<_>>().join("&"),
    })
}

fn faults_for(exchange: &Exchange) -> Vec<Fault> {
    let applies = |fault: &Fault| match fault {
        Fault::Slow => true,
        _ if exchange.status.is_some_and(|status| status >= 400) => false,
        Fault::Empty => exchange.response.json().and_then(without_items).is_some(),
        _ => true,
    };
    Fault::ALL.into_iter().filter(applies).collect()
}

fn typed_texts(runner: &Runner) -> Vec<String> {
    let actions = runner.flow.steps.iter().map(|(_, step)| &step.action);
    actions
        .filter_map(|action| if let Action::Type(typing) = action { Some(typing.text.clone()) } else { None })
        .collect()
}

fn carries(exchange: &Exchange, typed: &[String]) -> bool {
    let body = exchange.request.text().unwrap_or_default();
    let encoded = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    typed
        .iter()
        .filter(|text| text.len() >= MIN_INPUT_LEN)
        .any(|text| body.contains(text) || body.contains(&encoded(text)))
}

/// In the order in which the control sent them.
pub fn find(runner: &Runner, control: &Control) -> Vec<Target> {
    let (exchanges, typed) = (&runner.kept.exchanges, typed_texts(runner));
    let kinds: Vec<_> = exchanges.iter().map(|exchange| kind_of(exchange, &typed)).collect();
    let is_followed = |step: usize| runner.position_of(step) < control.steps.len();
    let served = control.log.served.iter().filter(|(at, step)| !is_long_poll(&exchanges[*at]) && is_followed(*step));
    let served: Vec<_> = served.filter_map(|&(at, step)| Some((kinds[at].as_ref()?, at, step))).collect();
    let own_origin = exchanges.iter().rfind(|own| own.resource == "document").and_then(|own| Url::parse(&own.url).ok());
    let own_origin = own_origin.map(|url| url.origin().ascii_serialization());

    let (mut targets, mut seen) = (Vec::new(), BTreeSet::new());
    for &(kind, at, step) in &served {
        let steps: BTreeSet<_> = served.iter().filter(|other| other.0 == kind).map(|other| other.2).collect();
        let (exchange, action) = (&exchanges[at], &runner.chunks[runner.position_of(step)][0].1.action);
        let follows_press =
            matches!(action, Action::Click(_) | Action::Dblclick(_) | Action::Press(_) | Action::Select(_));
        let is_repeat = steps.first() != Some(&step);
        // A redirect's target is tried in its place.
        let is_redirect =
            exchange.response.header("location").is_some() && exchange.status.is_some_and(|code| code >= 300);
        if (is_repeat && (steps.len() > MAX_STEPS_TRIED || !follows_press))
            || (is_redirect && !exchange.is_write())
            || !seen.insert((kind, step))
        {
            continue;
        }
        let has_twin = served
            .iter()
            .any(|other| other.0.query != kind.query && Kind { query: kind.query.clone(), ..other.0.clone() } == *kind);
        let origin = if own_origin.as_ref() == Some(&kind.origin) { "" } else { &kind.origin };
        let query = if has_twin && !kind.query.is_empty() { format!("?{}", kind.query) } else { String::new() };
        let pattern = format!("{origin}{}{query}", kind.path);
        let operation = kind.operation.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        let name = runner.flow.redactor.text(&format!("{} {}{operation}", kind.method, pattern.replace("**", "*")));
        let is_alone = steps.len() == 1 && served.iter().all(|other| other.2 != step || other.0 == kind);
        let others = (0..exchanges.len()).filter(|&other| other != at && kinds[other].as_ref() == Some(kind));
        targets.push(Target {
            name: plain(&cut(&name, 100)),
            pattern,
            requests: [at].into_iter().chain(others).collect(),
            step,
            is_repeat,
            faults: faults_for(exchange),
            traits: RequestTraits {
                is_write: exchange.is_write(),
                is_steps_purpose: exchange.method != "POST" || is_alone,
                carries_input: carries(exchange, &typed),
                may_be_telemetry: TELEMETRY.is_match(&format!("{}{}", kind.origin, kind.path)),
                follows_press,
            },
        });
    }
    targets
}

/// The data requests of the real run that no target stands for. A route is how a user leaves one out.
pub fn left_out<'a>(runner: &'a Runner, targets: &[Target]) -> Vec<&'a Exchange> {
    let first_step = runner.flow.steps.first().map_or(0, |(index, _)| *index);
    let is_tried = |at: usize| targets.iter().any(|target| target.requests.contains(&at));
    let is_redirect = |own: &Exchange| own.status.is_some_and(|status| (300..304).contains(&status));
    let exchanges = runner.kept.exchanges.iter().enumerate();
    let wanted =
        exchanges.filter(|(at, own)| is_data(own) && own.steps[0] >= first_step && !is_redirect(own) && !is_tried(*at));
    wanted.map(|(_, exchange)| exchange).filter(|own| !own.is_mocked).collect()
}
