//! Starts a browser that speaks over two pipes, and so has no port.

use std::{
    io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write},
    path::Path,
    process::Command,
    sync::Arc,
    thread,
};

use clickcast_model::{Error, Result, settings::LaunchSettings};
use tokio::sync::mpsc::UnboundedReceiver;

use super::sandbox;
use crate::connection::{Connection, Listener};
use crate::process::{Fixes, Processes};

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    // On Windows the browser would start a second copy of itself, which does not get the pipes.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // Nothing reaches the network but the pages.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-edgeupdater",
    "--disable-updater-scheduler",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-crash-reporter",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-field-trial-config",
    // RenderDocument gives each document a new renderer frame, which makes every navigation slower. The omnibox popups
    // are pages that each window loads ahead of use, which takes half of the processor time of a start. On macOS a browser
    // that is killed would leave its MacAppCodeSignClone, a copy of the whole app.
    "--disable-features=RenderDocument,Translate,MediaRouter,OptimizationHints,HttpsUpgrades,\
        AutofillServerCommunication,NetworkTimeServiceQuerying,PaintHolding,Prerender2,\
        WebUIOmniboxPopup,WebUIOmniboxAimPopup,AutoDeElevate,MacAppCodeSignClone,msForceBrowserSignIn",
    // Without it, a screenshot waits for one more frame, which is a third of its time.
    "--enable-features=CDPScreenshotNewSurface",
    // Pages run at full speed whether or not they are in front, and nothing prompts.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--allow-pre-commit-input",
    "--password-store=basic",
    "--use-mock-keychain",
    // A container's /dev/shm is too small for frames.
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
    // WebGL on machines with no GPU.
    "--enable-unsafe-swiftshader",
];
const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    // Nobody could answer, and the page would wait for ever.
    "--deny-permission-prompts",
    // A page that is granted the camera or the microphone gets a test signal, never the machine's own.
    "--use-fake-device-for-media-stream",
    // Pages are told that there is a mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const FIXES: Fixes = Fixes {
    known: &[
        (
            "shared libraries",
            "Install the missing library. `clickcast install --with-deps` installs all that the browser needs.",
        ),
        (
            "$DISPLAY",
            "A window needs a display. Run under xvfb-run or without a window, or have the MCP client pass on DISPLAY and XAUTHORITY.",
        ),
        ("Socket path too long", "Set TMPDIR to a folder with a shorter path."),
    ],
    otherwise: "Check that it is Chrome, Edge or Chromium, or run `clickcast install` for one that works.",
};

pub struct Pipes {
    commands: PipeWriter,
    messages: PipeReader,
}

pub fn launch(program: &Path, settings: &LaunchSettings, scale: f64) -> Result<(Processes, Pipes)> {
    let mut processes = Processes::for_program(program, &FIXES)?;
    let mut command = processes.command(program);
    command.args(FLAGS).args(if settings.headful { &[] } else { HEADLESS_FLAGS });
    command.args(sandbox::is_off(settings).then_some("--no-sandbox"));
    command.arg(format!("--force-device-scale-factor={scale}"));
    command.arg(format!("--user-data-dir={}", processes.scratch.path().join("profile").display()));
    let ((its_commands, commands), (messages, its_messages)) =
        (io::pipe().map_err(Error::internal)?, io::pipe().map_err(Error::internal)?);
    spawn(&mut processes, command, its_commands, its_messages)?;
    Ok((processes, Pipes { commands, messages }))
}

impl Pipes {
    /// Each message ends with a zero byte.
    pub fn serve(
        self,
        connection: Arc<Connection>,
        mut outgoing: UnboundedReceiver<String>,
        listener: Arc<dyn Listener>,
    ) {
        let Self { mut commands, messages } = self;
        thread::spawn(move || {
            while let Some(mut message) = outgoing.blocking_recv() {
                message.push('\0');
                if commands.write_all(message.as_bytes()).is_err() {
                    break;
                }
            }
        });
        thread::spawn(move || {
            let (mut reader, mut message) = (BufReader::with_capacity(1 << 16, messages), Vec::new());
            while reader.read_until(0, &mut message).is_ok() && message.pop() == Some(0) {
                connection.receive(&message, &*listener);
                message.clear();
            }
            connection.lost(&*listener);
        });
    }
}

#[cfg(unix)]
fn spawn(processes: &mut Processes, mut command: Command, commands: PipeReader, messages: PipeWriter) -> Result<()> {
    use command_fds::{CommandFdExt, FdMapping};

    let mappings = vec![
        FdMapping { parent_fd: commands.into(), child_fd: 3 },
        FdMapping { parent_fd: messages.into(), child_fd: 4 },
    ];
    command.fd_mappings(mappings).map_err(Error::internal)?;
    processes.spawn(command).map(drop)
}

#[cfg(windows)]
fn spawn(processes: &mut Processes, mut command: Command, commands: PipeReader, messages: PipeWriter) -> Result<()> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let handles = [commands.as_raw_handle(), messages.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle belongs to a pipe that is open until this function returns.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(Error::internal(io::Error::last_os_error()));
        }
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize));
    processes.spawn(command).map(drop)
}
