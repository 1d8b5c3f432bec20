//! Starts a WebDriver server and, through it, a browser.

use std::path::Path;

use clickcast_model::{Error, Result, settings::ContextSettings, timeline::BlindSpot};
use serde_json::json;

use super::{
    gtk,
    relay::{Downloads, Relay},
    seal::Seals,
    session::{Refused, Session},
};
use crate::{
    PageOptions,
    driver::ContextParts,
    process::{Fixes, Processes, START_TIMEOUT},
    repeatable::Repeatable,
};

const FIXES: Fixes = Fixes {
    known: &[
        ("Remote Automation", "Run `safaridriver --enable` once."),
        ("already paired", "Safari takes one session at a time. End the other, and leave out --workers."),
        ("cannot open display", "Check DISPLAY, or unset it and leave out --headful."),
    ],
    otherwise: "Check that it is WebKitWebDriver or safaridriver, or run `clickcast install webkit`.",
};

pub struct Launched {
    pub processes: Processes,
    pub session: Session,
    /// None for Safari.
    pub relay: Option<Relay>,
    pub downloads: Downloads,
    pub seals: Seals,
    pub version: String,
}

/// The first setting that only a browser behind our relay, on a screen of our own, can be given.
fn unsupported_by_safari(options: &PageOptions) -> Option<&'static str> {
    let ContextSettings { screen, dark, lang, lang_is_default, proxy, headers, .. } = &options.settings;
    let asked = [
        (*dark, "be set to dark mode"),
        (lang.is_some() && !lang_is_default, "be given a language"),
        (screen.user_agent.is_some(), "be given a user agent"),
        (proxy.is_some(), "be given a proxy"),
        (!headers.is_empty(), "send extra headers"),
        (options.state.is_some(), "load a saved sign-in"),
        (options.guarded, "be kept from changing data, which a tour needs"),
    ];
    asked.into_iter().find_map(|(is_asked, what)| is_asked.then_some(what))
}

pub async fn launch(program: &Path, headful: bool, parts: ContextParts<'_>) -> Result<Launched> {
    let ContextParts { options, tracker, rules } = parts;
    let settings = &options.settings;
    if settings.screen.mobile || settings.screen.touch {
        let hint = "Use the engine chromium for a device, or give just a viewport.";
        return Err(Error::unsupported("WebKit cannot emulate a phone, a tablet or touch").hint(hint));
    }
    let mut processes = Processes::for_program(program, &FIXES)?;
    let downloads = Downloads { staging: processes.scratch.path().into(), kept: options.downloads.clone() };
    let mut command = processes.command(program);
    let mut capabilities = json!({
        "pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore", "timeouts": { "script": null },
        "acceptInsecureCerts": settings.insecure,
    });
    let (mut relay, seals) = (None, Seals::new(&Repeatable::new(settings))?);
    if program.file_name().is_some_and(|name| name == "safaridriver") {
        if let Some(what) = unsupported_by_safari(options) {
            return Err(Error::unsupported(format!("Safari cannot {what}")));
        }
        let unseen = "Safari reports no requests or HTTP statuses, so a goto cannot fail by its status";
        tracker.caveat(unseen, Some(BlindSpot::Requests));
        if settings.timezone.value().is_some() {
            tracker.caveat("Safari cannot be given a timezone", None);
        }
        if settings.now.value().is_some() || settings.seed.value().is_some() {
            tracker.caveat("in Safari, `now` and `seed` apply only after a page's first scripts have run", None);
        }
    } else {
        let port = relay.insert(Relay::start(settings, tracker, rules, downloads.clone(), seals.clone()).await?).port;
        processes = gtk::start_display(processes, &mut command, &settings.screen, headful, tracker).await?;
        gtk::configure(processes.scratch.path(), &mut command, settings)?;
        capabilities["acceptInsecureCerts"] = true.into();
        // An overlay scrollbar takes clicks meant for the page, and fades in and out of screenshots.
        let options = json!({ "args": gtk::browser_arguments(settings, port), "useOverlayScrollbars": false });
        capabilities["webkitgtk:browserOptions"] = options;
    }

    // The server cannot be told to pick a port and say which.
    let port = std::net::TcpListener::bind(("127.0.0.1", 0)).and_then(|free| free.local_addr());
    let port = port.map_err(Error::internal)?.port();
    command.arg(format!("--port={port}"));
    processes.spawn(command)?;
    let mut session = Session::at(port)?;
    let server = session.clone();
    let (processes, _) = processes
        .until_ready(move || {
            let server = server.clone();
            async move { server.get("/status").await.ok() }
        })
        .await?;
    let browser = match tokio::time::timeout(START_TIMEOUT, session.begin(capabilities)).await {
        Ok(Ok(browser)) => browser,
        Ok(Err(Refused::Other(said))) => {
            return Err(processes.failure(program, &format!("{said}\n{}", processes.stderr_tail())));
        }
        _ => return Err(processes.explain().await),
    };
    let product = if relay.is_some() { "WebKitGTK" } else { "Safari" };
    let version = format!("{product}/{}", browser["browserVersion"].as_str().unwrap_or_default());
    Ok(Launched { processes, session, relay, downloads, seals, version })
}
