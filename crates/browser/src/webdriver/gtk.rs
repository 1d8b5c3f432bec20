//! What WebKitGTK needs around it. It has no headless mode, and takes its screen, theme and locale from the system.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

use clickcast_model::{
    Error, ErrorCode, Result,
    settings::{ContextSettings, Screen},
};

use crate::{
    process::{Processes, START_TIMEOUT},
    tracker::PageTracker,
};

/// Otherwise the toolbar keeps the window at least 447 pixels wide.
const SMALL_TOOLBAR: &str = "* { min-width: 0; min-height: 0; padding: 0; margin: 0; border: 0; font-size: 1px }";
const TOOLBAR_ROOM: u32 = 40;
const BUILT_IN_LOCALES: [&str; 2] = ["/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"];

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.map_err(|cause| Error::io("write", path, cause))
}

/// An X authority file with one secret, for any display.
fn authority() -> Result<Vec<u8>> {
    let secret = super::seal::random_bytes()?;
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", &secret];
    let counted = fields.iter().flat_map(|field| [&(field.len() as u16).to_be_bytes(), *field].concat());
    Ok([0xff, 0xff].into_iter().chain(counted).collect())
}

/// Starts an Xvfb for the browser, unless its window is wanted.
pub async fn start_display(
    mut processes: Processes,
    browser: &mut Command,
    screen: &Screen,
    headful: bool,
    tracker: &PageTracker,
) -> Result<Processes> {
    if screen.scale.fract() != 0.0 {
        return Err(Error::unsupported(format!(
            "WebKit cannot draw at a scale of {}, only at whole ones",
            screen.scale
        )));
    }
    browser.env("GDK_SCALE", screen.scale.to_string()).env_remove("GDK_DPI_SCALE");
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
    let xvfb = match which::which("Xvfb") {
        Ok(xvfb) if !headful => xvfb,
        _ if has_display => {
            if !headful {
                tracker.caveat("WebKit shows its window, because Xvfb is not installed", None);
            }
            return Ok(processes);
        }
        _ if headful => {
            let hint = "Leave out --headful, or run under xvfb-run.";
            return Err(Error::new(ErrorCode::LaunchFailed, "a window needs a display").hint(hint));
        }
        _ => {
            let hint = "Run `clickcast install webkit`, or install the package xvfb.";
            return Err(Error::new(ErrorCode::BrowserMissing, "WebKit needs a display, and found no Xvfb").hint(hint));
        }
    };
    let secret = processes.scratch.path().join("Xauthority");
    write(&secret, authority()?)?;
    let (width, height, scale) = (screen.viewport.width, screen.viewport.height + TOOLBAR_ROOM, screen.scale as u32);
    let mut command = processes.command(&xvfb);
    command.args(["-displayfd", "1", "-screen", "0", &format!("{}x{}x24", width * scale, height * scale)]);
    // That leaves only its abstract socket, which goes with it.
    command.args(["-nolisten", "tcp", "-nolisten", "unix", "-noreset", "-dpi", "96", "-auth"]).arg(&secret);
    command.stdout(Stdio::piped());
    let stdout = processes.spawn(command)?.stdout.take();
    let reading = tokio::task::spawn_blocking(|| BufReader::new(stdout?).lines().next()?.ok());
    let Ok(Ok(Some(number))) = tokio::time::timeout(START_TIMEOUT, reading).await else {
        return Err(processes.explain().await);
    };
    browser.env("DISPLAY", format!(":{number}")).env("XAUTHORITY", secret).env("GDK_BACKEND", "x11");
    // With no bus, nothing is started that could outlive us, and no desktop's settings apply.
    browser.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("NO_AT_BRIDGE", "1").env("GSETTINGS_BACKEND", "memory");
    Ok(processes)
}

pub fn configure(scratch: &Path, browser: &mut Command, settings: &ContextSettings) -> Result<()> {
    let config = scratch.join("config");
    write(&config.join("gtk-3.0/gtk.css"), SMALL_TOOLBAR)?;
    write(&config.join("gtk-4.0/gtk.css"), SMALL_TOOLBAR)?;
    browser.env("XDG_CONFIG_HOME", config);
    // The server would otherwise try to reach its browser through the system's proxy.
    browser.env("GIO_USE_PROXY_RESOLVER", "dummy");
    browser.env("GTK_THEME", if settings.dark { "Adwaita:dark" } else { "Adwaita" });
    browser.envs(settings.timezone.value().map(|name| ("TZ", name)));
    if let Some(lang) = &settings.lang {
        // WebKit needs only the name of an installed locale, so the built-in one stands in under that name.
        let (locales, name) = (scratch.join("locales"), format!("{}.UTF-8", lang.replace('-', "_")));
        let files = BUILT_IN_LOCALES.iter().map(Path::new).find(|folder| folder.exists());
        let lent =
            files.zip(fs::create_dir(&locales).ok()).and_then(|(files, ())| link(files, &locales.join(&name)).ok());
        browser.env("LC_ALL", name).envs(lent.map(|()| ("LOCPATH", locales)));
    }
    Ok(())
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub fn browser_arguments(settings: &ContextSettings, relay_port: u16) -> Vec<String> {
    let fixed = [
        "--automation",
        "--javascript-can-open-windows-automatically=true",
        "--enable-page-cache=false",
        "--enable-smooth-scrolling=false",
    ];
    let user_agent = settings.screen.user_agent.iter().map(|agent| format!("--user-agent={agent}"));
    fixed
        .map(String::from)
        .into_iter()
        .chain(user_agent)
        .chain([format!("--proxy=socks5://127.0.0.1:{relay_port}")])
        .collect()
}

/// Keeps a page that is in an endless loop from using a processor core.
pub fn freeze_busiest_page(processes: &Processes) {
    let Some(group) = processes.group_id().map(|id| id.to_string()) else { return };
    let running = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| {
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields: Vec<_> = status.split(' ').collect();
        let [id, "(WebKitWebProces)", "R", _, its_group, _, _, _, _, _, _, _, _, time, ..] = fields[..] else {
            return None;
        };
        (its_group == group).then_some((time.parse::<u64>().ok()?, id.parse().ok()?))
    });
    running.max().into_iter().for_each(|(_, id)| processes.freeze(id));
}
