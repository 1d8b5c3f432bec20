//! The programs that make up one browser. They end together, and when we do, however we end.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use clickcast_model::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use self::system::Group;
use crate::{TempFolder, locate::snap_name};

const LINES_KEPT: usize = 12;
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
pub const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Hints for a browser that would not start.
pub struct Fixes {
    /// Text to look for in its stderr, and the hint for each.
    pub known: &'static [(&'static str, &'static str)],
    pub otherwise: &'static str,
}

pub struct Processes {
    group: Group,
    members: Vec<Member>,
    fixes: &'static Fixes,
    pub scratch: TempFolder,
}

struct Member {
    program: PathBuf,
    child: Child,
    /// The end of what it wrote to stderr.
    stderr_lines: Arc<Mutex<VecDeque<String>>>,
    stderr_reader: thread::JoinHandle<()>,
}

impl Processes {
    pub fn for_program(program: &Path, fixes: &'static Fixes) -> Result<Self> {
        // A snap has a /tmp of its own, where it would not find its profile and we would not find its downloads.
        let scratch = match snap_name(program).zip(dirs::home_dir()) {
            Some((snap, home)) => {
                let shared = home.join("snap").join(snap).join("common");
                let made = std::fs::create_dir_all(&shared).and_then(|()| TempFolder::within(&shared));
                made.map_err(|cause| Error::io("make a temporary folder in", &shared, cause))?
            }
            None => TempFolder::new()?,
        };
        let group = Group::new()
            .map_err(|cause| Error::new(ErrorCode::LaunchFailed, format!("cannot start a process: {cause}")))?;
        Ok(Self { group, members: Vec::new(), fixes, scratch })
    }

    /// Whatever the program leaves in its temporary folder goes when ours does. A snap keeps its own, since ours is
    /// too deep for a socket's path.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        if snap_name(program).is_none() {
            command.env("TMPDIR", self.scratch.path());
        }
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    pub fn spawn(&mut self, mut command: Command) -> Result<&mut Child> {
        let program = PathBuf::from(command.get_program());
        let spawned = self.group.spawn(command.stderr(Stdio::piped()));
        let mut child = spawned.map_err(|cause| self.failure(&program, &cause.to_string()))?;
        let stderr_lines = Arc::<Mutex<VecDeque<String>>>::default();
        let (stderr, kept) = (child.stderr.take(), stderr_lines.clone());
        let stderr_reader = thread::spawn(move || stderr.into_iter().for_each(|stderr| keep_last_lines(stderr, &kept)));
        let position = self.members.len();
        self.members.push(Member { program, child, stderr_lines, stderr_reader });
        Ok(&mut self.members[position].child)
    }

    /// Waits for a sign that the newest program is ready, and says why if none comes.
    pub async fn until_ready<T, Sign: Future<Output = Option<T>>>(
        mut self,
        sign: impl Fn() -> Sign,
    ) -> Result<(Self, T)> {
        let began = Instant::now();
        while began.elapsed() < START_TIMEOUT && !self.has_ended() {
            if let Ok(Some(found)) = tokio::time::timeout(START_TIMEOUT, sign()).await {
                return Ok((self, found));
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(self.explain().await)
    }

    /// The id of the process group, on a system that has them.
    pub fn group_id(&self) -> Option<u32> {
        self.group.id()
    }

    /// Stops one of the processes that the programs started, until they all end.
    pub fn freeze(&self, id: u32) {
        self.group.freeze(id);
    }

    /// Whether any of the programs has exited.
    pub fn has_ended(&mut self) -> bool {
        self.members.iter_mut().any(|member| !matches!(member.child.try_wait(), Ok(None)))
    }

    /// Waits briefly for programs that were asked to exit, then kills them.
    pub async fn finish(self) {
        tokio::task::spawn_blocking(move || self.wait_for_stderr_close()).await.ok();
    }

    pub async fn kill(self) {
        tokio::task::spawn_blocking(move || drop(self)).await.ok();
    }

    /// Why the newest program never answered.
    pub async fn explain(mut self) -> Error {
        let explaining = tokio::task::spawn_blocking(move || {
            self.wait_for_stderr_close();
            self.group.kill();
            let stderr_lines = self.stderr_tail();
            let Some(mut member) = self.members.pop() else { return Error::internal("no program was started") };
            let status = member.child.wait().map(|status| format!("it ended with {status}")).unwrap_or_default();
            self.failure(&member.program, &[status, stderr_lines].join("\n"))
        });
        explaining.await.unwrap_or_else(Error::internal)
    }

    /// A browser's helper processes share its stderr, and write to its profile until they end.
    fn wait_for_stderr_close(&self) {
        let began = Instant::now();
        while self.members.iter().any(|member| !member.stderr_reader.is_finished()) && began.elapsed() < EXIT_TIMEOUT {
            thread::sleep(Duration::from_millis(4));
        }
    }

    /// The end of what the newest program wrote to stderr.
    pub fn stderr_tail(&self) -> String {
        self.members.last().map(|member| Vec::from(member.stderr_lines.lock().clone()).join("\n")).unwrap_or_default()
    }

    pub fn failure(&self, program: &Path, cause: &str) -> Error {
        let fix = self.fixes.known.iter().find(|(sign, _)| cause.contains(sign)).map(|(_, fix)| *fix);
        Error::new(ErrorCode::LaunchFailed, format!("{} would not start: {}", program.display(), cause.trim_end()))
            .hint(fix.unwrap_or(self.fixes.otherwise))
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.group.kill();
        for member in &mut self.members {
            member.child.kill().and_then(|()| member.child.wait()).ok();
        }
        self.wait_for_stderr_close();
    }
}

fn keep_last_lines(stderr: impl Read, kept: &Mutex<VecDeque<String>>) {
    for line in BufReader::new(stderr).split(b'\n').map_while(io::Result::ok) {
        let (mut kept, line) = (kept.lock(), String::from_utf8_lossy(&line));
        // Stack traces and the lack of a desktop bus would push out the cause.
        if !line.starts_with(['#', ' ']) && !line.contains("dbus") && !line.is_empty() {
            kept.push_back(line.chars().take(500).collect());
        }
        if kept.len() > LINES_KEPT {
            kept.pop_front();
        }
    }
}

#[cfg(unix)]
mod system {
    use std::{
        io,
        os::unix::process::CommandExt,
        process::{Child, Command, Stdio},
    };

    use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};

    /// A process group, out of the reach of Ctrl-C. Its leader is a shell that ends it when the pipe from us closes,
    /// which the system sees to even after `kill -9`.
    pub struct Group(Child);

    impl Group {
        pub fn new() -> io::Result<Self> {
            let mut leader = Command::new("/bin/sh");
            leader.args(["-c", "trap '' HUP; read -r line; kill -s KILL 0"]).process_group(0);
            leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            #[cfg(target_os = "linux")]
            keep_normal_priority(command);
            command.process_group(self.0.id().cast_signed()).spawn()
        }

        pub fn id(&self) -> Option<u32> {
            Some(self.0.id())
        }

        pub fn freeze(&self, id: u32) {
            let is_ours = |pid: &Pid| getpgid(Some(*pid)) == Ok(Pid::from_child(&self.0));
            if let Some(pid) = Pid::from_raw(id.cast_signed()).filter(is_ours) {
                kill_process(pid, Signal::STOP).ok();
            }
        }

        /// The number stays ours until the leader is reaped.
        pub fn kill(&self) {
            kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        }
    }

    /// As root, Chrome raises the priority of its compositor. When the processor is short, that starves its other
    /// threads, and a click on an animated page takes ten seconds.
    #[cfg(target_os = "linux")]
    fn keep_normal_priority(command: &mut Command) {
        const CAP_SYS_NICE: libc::c_ulong = 23;
        // SAFETY: the closure makes one system call, and allocates nothing. It fails for other users, who need none.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_NICE);
                Ok(())
            });
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            self.0.wait().ok();
        }
    }
}

#[cfg(windows)]
mod system {
    use std::{
        io,
        os::windows::{io::AsRawHandle, process::CommandExt},
        process::{Child, Command},
    };

    use parking_lot::Mutex;
    use win32job::{ExtendedLimitInfo, Job};

    /// Out of the reach of Ctrl-C.
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// A job, which the system ends when our handle to it closes.
    pub struct Group(Mutex<Option<Job>>);

    impl Group {
        pub fn new() -> io::Result<Self> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            Ok(Self(Mutex::new(Some(job))))
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
            if let Some(job) = &*self.0.lock() {
                job.assign_process(child.as_raw_handle() as isize)?;
            }
            Ok(child)
        }

        pub fn id(&self) -> Option<u32> {
            None
        }

        pub fn freeze(&self, _: u32) {}

        pub fn kill(&self) {
            self.0.lock().take();
        }
    }
}
