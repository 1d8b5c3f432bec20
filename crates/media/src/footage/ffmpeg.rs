//! Finding ffmpeg, and running it on one local file.

use std::{
    env,
    ffi::OsString,
    io::{self, BufRead, BufReader, ErrorKind, PipeReader},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc,
};

use clickcast_model::{Error, ErrorCode, Result, geometry::Size};

use crate::{picture::MAX_MEGAPIXELS, worker::Worker};

const VARIABLE: &str = "CLICKCAST_FFMPEG";
/// Playlists are left out, since they name other files and addresses.
const CONTAINERS: &str = "mov,matroska,avi,mpegts,flv,ivf,ogg";
/// What ffmpeg exits with after a signal that it catches.
const INTERRUPTED: i32 = 255;

/// The command that installs ffmpeg on this system.
pub const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install ffmpeg"
} else if cfg!(windows) {
    "winget install ffmpeg"
} else {
    "sudo apt-get install ffmpeg"
};

/// `CLICKCAST_FFMPEG`, or else the name to look up on `PATH`.
pub fn program() -> OsString {
    env::var_os(VARIABLE).filter(|path| !path.is_empty()).unwrap_or_else(|| "ffmpeg".into())
}

/// A frame that passed the `showinfo` filter.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub micros: i64,
    pub size: Size,
    /// The width of a pixel over its height.
    pub pixel_aspect: f64,
    /// Whether it was decoded as 8-bit YUV 4:2:0.
    pub is_yuv420: bool,
}

impl Shown {
    /// The size at which a player shows it, with square pixels. Neither side shrinks, so no detail is lost.
    pub fn display_size(self) -> Size {
        let stretched = |side: u32, by: f64| (f64::from(side) * by.max(1.0)).round() as u32;
        let Size { width, height } = self.size;
        Size { width: stretched(width, self.pixel_aspect), height: stretched(height, self.pixel_aspect.recip()) }
    }
}

/// How a frame's levels stand for colours.
pub(super) struct Colors {
    /// As ffmpeg names them.
    pub matrix: String,
    pub transfer: String,
    pub full_range: bool,
}

/// Dropping it ends the process. If we are killed, the process ends at its next write to the closed pipe.
pub(super) struct Ffmpeg {
    child: Child,
    pub output: BufReader<PipeReader>,
    pub shown: mpsc::Receiver<Shown>,
    /// Those of the first frame.
    pub colors: mpsc::Receiver<Colors>,
    complaint: Option<Worker<Option<String>>>,
}

impl Ffmpeg {
    /// `path` is absolute. `before` holds options for the input, and `after` those for the output.
    pub fn start(before: &[&str], path: &Path, after: &[&str]) -> Result<Self> {
        let mut input = OsString::from("file:");
        input.push(path);
        let (output, sink) = channel().map_err(Error::internal)?;
        let mut child = Command::new(program())
            .args(["-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-copyts"])
            .args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS])
            .args(["-max_pixels", &(MAX_MEGAPIXELS * 1_000_000).to_string()])
            .args(before)
            .arg("-i")
            .arg(input)
            .args(["-map", "0:V:0"])
            .args(after)
            .arg("pipe:1")
            .env("AV_LOG_FORCE_NOCOLOR", "1")
            .env_remove("FFREPORT")
            .stdin(Stdio::null())
            .stdout(sink)
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| missing(&cause))?;
        let log = child.stderr.take().ok_or_else(|| Error::internal("ffmpeg has no log"))?;
        let (tell, shown) = mpsc::channel();
        let (tell_colors, colors) = mpsc::sync_channel(1);
        let mut ffmpeg = Self { child, output: BufReader::new(output), shown, colors, complaint: None };
        // The log quotes the file's name, whose further lines could pass for ffmpeg's own.
        let name = format!("{}':", path.display());
        ffmpeg.complaint = Some(Worker::spawn("ffmpeg log", move || {
            let mut complaint = None;
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                if name.lines().any(|part| part == line.trim_end_matches('\r')) {
                    continue;
                }
                if let Some(frame) = parse_shown(&line) {
                    tell.send(frame).ok();
                } else if let Some(colors) = parse_colors(&line) {
                    tell_colors.try_send(colors).ok();
                } else if let Some((_, text)) = line.split_once("[error] ").or_else(|| line.split_once("[fatal] ")) {
                    complaint.get_or_insert_with(|| text.chars().filter(|c| !c.is_control()).take(200).collect());
                }
            }
            Ok(complaint)
        })?);
        Ok(ffmpeg)
    }

    /// For when its output has ended. That of a process which was killed would pass for a short or damaged video.
    pub fn check_not_killed(&mut self) -> Result<()> {
        let status = self.child.wait().map_err(Error::internal)?;
        if status.code().is_some_and(|code| code != INTERRUPTED) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Io, format!("ffmpeg crashed or was killed while it read the video ({status})"))
            .hint("Try again. If it goes on, check that the machine has memory to spare."))
    }

    /// Ends the process, and gives the first error that it reported.
    pub fn complaint(mut self) -> Option<String> {
        self.child.kill().ok();
        self.complaint.take()?.join().ok()?
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Our end of ffmpeg's output, and its own. A socket moves frames for less than a pipe, and has room for whole ones.
#[cfg(target_os = "linux")]
fn channel() -> io::Result<(PipeReader, Stdio)> {
    use std::os::fd::{AsRawFd, OwnedFd};
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    let room: libc::c_int = 1 << 20;
    let (value, len) = ((&raw const room).cast(), size_of_val(&room) as libc::socklen_t);
    // SAFETY: the descriptor is open, and `value` points to `len` bytes. If it is refused, the socket stays as it was.
    unsafe { libc::setsockopt(theirs.as_raw_fd(), libc::SOL_SOCKET, libc::SO_SNDBUF, value, len) };
    Ok((OwnedFd::from(ours).into(), OwnedFd::from(theirs).into()))
}

#[cfg(not(target_os = "linux"))]
fn channel() -> io::Result<(PipeReader, Stdio)> {
    io::pipe().map(|(ours, theirs)| (ours, theirs.into()))
}

fn missing(cause: &io::Error) -> Error {
    let program = program();
    let message = if program == "ffmpeg" && cause.kind() == ErrorKind::NotFound {
        "reading video needs ffmpeg, which is not on PATH".into()
    } else {
        format!("cannot run ffmpeg as {}: {cause}", program.display())
    };
    Error::new(ErrorCode::Io, message).hint(format!("Install it with `{INSTALL}`, or set {VARIABLE} to its path."))
}

fn parse_shown(line: &str) -> Option<Shown> {
    let fields = line.strip_prefix("[Parsed_showinfo")?.split_once(" n:")?.1;
    let field = |name| fields.split_once(name)?.1.split_whitespace().next();
    let (width, height) = field(" s:")?.split_once('x')?;
    let size = Size { width: width.parse().ok()?, height: height.parse().ok()? };
    let is_yuv420 = matches!(field(" fmt:"), Some("yuv420p" | "yuvj420p"));
    let ratio = |(width, height): (&str, &str)| Some(width.parse::<f64>().ok()? / height.parse::<f64>().ok()?);
    // A ratio of 0 means that none was recorded.
    let pixel_aspect = field(" sar:").and_then(|sar| ratio(sar.split_once('/')?)).filter(|ratio| ratio.is_normal());
    let micros = field(" pts:")?.parse().unwrap_or(i64::MIN / 2);
    Some(Shown { micros, size, pixel_aspect: pixel_aspect.unwrap_or(1.0), is_yuv420 })
}

fn parse_colors(line: &str) -> Option<Colors> {
    let fields = line.strip_prefix("[Parsed_showinfo")?;
    let field = |name| fields.split_once(name)?.1.split_whitespace().next();
    let (matrix, transfer) = (field(" color_space:")?.into(), field(" color_trc:")?.into());
    Some(Colors { matrix, transfer, full_range: field(" color_range:")? == "pc" })
}
