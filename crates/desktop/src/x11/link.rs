//! A connection to an X server, with a timeout and a stop flag on every wait.

use std::{
    io::{self, IoSlice},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use clickcast_model::{Error, ErrorCode, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::{
    connection::{Connection, RequestConnection},
    errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError},
    protocol::{
        ErrorKind,
        composite::{self, ConnectionExt as _},
        damage::{self, ConnectionExt as _},
        shm::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, Window},
    },
    reexports::x11rb_protocol::{
        parse_display::{ConnectAddress, parse_display},
        xauth::get_auth,
    },
    rust_connection::{DefaultStream, PollMode, RustConnection, Stream},
    utils::RawFdContainer,
};

const TIMEOUT: Duration = Duration::from_secs(5);
const STOP_POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

x11rb::atom_manager! {
    pub Atoms: AtomsCookie { WM_STATE, _NET_WM_NAME, }
}

pub type X11Result<T> = Result<T, Trouble>;

/// Why a request to the X server failed.
#[derive(Debug)]
pub enum Trouble {
    Refused(ErrorKind),
    Broken(ConnectionError),
    Ours(Error),
}

impl Trouble {
    pub fn is_window_gone(&self) -> bool {
        matches!(self, Self::Refused(ErrorKind::Window | ErrorKind::Drawable))
    }
}

impl From<ConnectionError> for Trouble {
    fn from(cause: ConnectionError) -> Self {
        Self::Broken(cause)
    }
}

impl From<ReplyError> for Trouble {
    fn from(cause: ReplyError) -> Self {
        ReplyOrIdError::from(cause).into()
    }
}

impl From<ReplyOrIdError> for Trouble {
    fn from(cause: ReplyOrIdError) -> Self {
        match cause {
            ReplyOrIdError::X11Error(error) => Self::Refused(error.error_kind),
            ReplyOrIdError::ConnectionError(cause) => Self::Broken(cause),
            ReplyOrIdError::IdsExhausted => Self::Ours(Error::internal(cause)),
        }
    }
}

/// Turns an X11 error reply into `None`, since other programs' windows can close at any moment.
pub fn unless_refused<T>(answer: Result<T, impl Into<Trouble>>) -> X11Result<Option<T>> {
    match answer.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(Trouble::Refused(_)) => Ok(None),
        Err(other) => Err(other),
    }
}

pub struct XConnection {
    pub x: RustConnection<Socket>,
    pub display: String,
    pub root: Window,
    pub atoms: Atoms,
    screen: usize,
    is_local: bool,
}

impl XConnection {
    pub fn open(display: &str) -> Result<Self> {
        let unreachable = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorCode::Io, format!("cannot reach the X display {display:?}: {cause}"))
                .hint("Check DISPLAY, and that its server runs.")
        };
        let parsed = parse_display(Some(display)).map_err(|cause| unreachable(&cause))?;
        let address = parsed.connect_instruction().next().ok_or_else(|| unreachable(&"it names no address"))?;
        let (stream, (family, peer)) = DefaultStream::connect(&address).map_err(|cause| unreachable(&cause))?;
        let (scheme, cookie) = get_auth(family, &peer, parsed.display).ok().flatten().unwrap_or_default();
        let socket = Socket { stream, stop: Arc::default(), outwaits: AtomicBool::new(false) };
        let screen = usize::from(parsed.screen);
        let x = RustConnection::connect_to_stream_with_auth_info(socket, screen, scheme, cookie).map_err(|cause| {
            let reason = match &cause {
                ConnectError::SetupFailed(refusal) => &refusal.reason,
                ConnectError::SetupAuthenticate(refusal) => &refusal.reason,
                _ => return unreachable(&cause),
            };
            let reason = String::from_utf8_lossy(reason);
            Error::new(ErrorCode::Io, format!("the X display {display:?} refused permission: {:?}", reason.trim()))
                .hint("Run as the desktop's user, with XAUTHORITY naming its cookie file.")
        })?;
        let atoms = Atoms::new(&x).map_err(ReplyError::from).and_then(AtomsCookie::reply);
        Ok(Self {
            atoms: atoms.map_err(|cause| unreachable(&cause))?,
            root: x.setup().roots[screen].root,
            display: display.into(),
            screen,
            is_local: matches!(address, ConnectAddress::Socket(_)),
            x,
        })
    }

    pub fn require_extensions(&self) -> Result<()> {
        let agree = || -> X11Result<bool> {
            if !self.has(composite::X11_EXTENSION_NAME)? || !self.has(damage::X11_EXTENSION_NAME)? {
                return Ok(false);
            }
            self.x.composite_query_version(0, 4)?.reply()?;
            self.x.damage_query_version(1, 1)?.reply()?;
            Ok(true)
        };
        if agree().map_err(|cause| self.failure(cause))? {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the X display {:?} lacks the Composite or Damage extension, so other windows could show in a recording",
            self.display
        ))
        .hint("Start its server with +extension Composite +extension DAMAGE."))
    }

    pub fn can_share_memory(&self) -> X11Result<bool> {
        if !self.is_local || !self.has(shm::X11_EXTENSION_NAME)? {
            return Ok(false);
        }
        let version = self.x.shm_query_version()?.reply()?;
        Ok((version.major_version, version.minor_version) >= (1, 2))
    }

    pub fn has_compositor(&self) -> X11Result<bool> {
        let selection = self.x.intern_atom(false, format!("_NET_WM_CM_S{}", self.screen).as_bytes())?.reply()?.atom;
        Ok(self.x.get_selection_owner(selection)?.reply()?.owner != x11rb::NONE)
    }

    fn has(&self, extension: &'static str) -> X11Result<bool> {
        Ok(self.x.extension_information(extension)?.is_some())
    }

    /// The flag that, once set, aborts any wait for the server.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.x.stream().stop)
    }

    pub fn is_stopped(&self) -> bool {
        self.x.stream().stop.load(Ordering::Relaxed)
    }

    /// Disables the timeout: a hung server is then waited for until the stop flag is set.
    pub fn disable_timeout(&self) {
        self.x.stream().outwaits.store(true, Ordering::Relaxed);
    }

    pub fn failure(&self, trouble: Trouble) -> Error {
        let what = match trouble {
            Trouble::Ours(error) => return error,
            Trouble::Refused(ErrorKind::Access) => "refused permission".into(),
            Trouble::Refused(kind) => format!("refused a request ({kind:?})"),
            Trouble::Broken(ConnectionError::IoError(cause)) if cause.kind() == io::ErrorKind::TimedOut => {
                "does not answer".into()
            }
            Trouble::Broken(_) => "has gone".into(),
        };
        Error::new(ErrorCode::Io, format!("the X display {:?} {what}", self.display))
    }
}

pub struct Socket {
    stream: DefaultStream,
    stop: Arc<AtomicBool>,
    outwaits: AtomicBool,
}

impl Stream for Socket {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        let began = Instant::now();
        loop {
            match poll(&mut [PollFd::new(&self.stream, flags)], Some(&STOP_POLL_INTERVAL)) {
                Ok(0) | Err(rustix::io::Errno::INTR) => {}
                other => return Ok(other.map(drop)?),
            }
            let has_waited_enough = !self.outwaits.load(Ordering::Relaxed) && began.elapsed() > TIMEOUT;
            if has_waited_enough || self.stop.load(Ordering::Relaxed) {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "it does not answer"));
            }
        }
    }

    fn read(&self, bytes: &mut [u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.read(bytes, files)
    }

    fn write(&self, bytes: &[u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.write(bytes, files)
    }

    fn write_vectored(&self, parts: &[IoSlice<'_>], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.write_vectored(parts, files)
    }
}
