//! A forked child that the program cannot notice, and that cannot reach the program's descriptors.
//!
//! The child has only the thread that forked it. If it needs a lock that another thread held, it waits until it is killed.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, IntoRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use super::Unchecked;
use crate::support::CollectVec;
use crate::value::Value;

/// What a child does, given the means to send a message to its parent.
pub(super) type Work<'a> = dyn FnMut(&dyn Fn(&Value)) + 'a;

/// Dropping it kills the process and whatever that started, and waits for it.
pub(super) struct Child {
    pid: libc::pid_t,
    messages: UnixStream,
    unread: Vec<u8>,
    pub(super) fork_time: Duration,
}

impl Child {
    /// Runs `work` in a child. If this process dies, the child still ends once it has sent
    /// nothing for `lifetime`.
    pub(super) fn start(lifetime: Duration, work: &mut Work<'_>) -> io::Result<Self> {
        let (messages, sender) = UnixStream::pair()?;
        let started = Instant::now();
        // SAFETY: all zeros is a valid set of signals, and each pointer is to a live one. Signals are blocked until the
        // child has dropped the program's handlers. The child never returns into the program's code.
        let forked = unsafe {
            let [mut all, mut previous]: [libc::sigset_t; 2] = mem::zeroed();
            libc::sigfillset(&raw mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut previous);
            let forked = match fork() {
                0 => live(&sender, lifetime, work),
                -1 => Err(io::Error::last_os_error()),
                pid => Ok(pid),
            };
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const previous, ptr::null_mut());
            forked
        };
        Ok(Self { pid: forked?, messages, unread: Vec::new(), fork_time: started.elapsed() })
    }

    /// The next message, if it comes within `limit`.
    pub(super) fn receive(&mut self, limit: Duration) -> Result<Value, Unchecked> {
        let (started, mut buffer) = (Instant::now(), [0; 4096]);
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=end).collect_vec();
                return Value::parse(&String::from_utf8_lossy(&line)).ok_or(Unchecked::ChildFailed);
            }
            // Even with no time left, what has already arrived is read.
            let left = limit.saturating_sub(started.elapsed());
            let _ = self.messages.set_read_timeout(Some(left.max(Duration::from_micros(1))));
            match self.messages.read(&mut buffer).map_err(|error| error.kind()) {
                Ok(count @ 1..) => self.unread.extend_from_slice(&buffer[..count]),
                Err(ErrorKind::Interrupted | ErrorKind::WouldBlock | ErrorKind::TimedOut)
                    if left.is_zero() =>
                {
                    return Err(Unchecked::TimedOut);
                }
                Err(ErrorKind::Interrupted | ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                _ => return Err(Unchecked::ChildFailed),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        const ANY_KIND: c_int = libc::__WALL;
        #[cfg(not(target_os = "linux"))]
        const ANY_KIND: c_int = 0;
        // SAFETY: these calls touch no memory. The child has not been waited for, so its ID and its group are still its own.
        unsafe {
            libc::kill(self.pid, libc::SIGKILL);
            libc::kill(-self.pid, libc::SIGKILL);
            while libc::waitpid(self.pid, ptr::null_mut(), ANY_KIND) < 0
                && io::Error::last_os_error().kind() == ErrorKind::Interrupted
            {}
        }
    }
}

/// Forks. With glibc on Linux the child's end raises no `SIGCHLD`, and the program's own `wait` never sees it.
///
/// # Safety
/// The child must end with `_exit`.
unsafe fn fork() -> libc::pid_t {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the version is a static C string. With no flags, `clone` is a fork without a signal. It does not tell the C
    // library, whose `abort` would then signal the parent if that library cached IDs, as glibc did before 2.25.
    unsafe {
        let version = std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()).to_string_lossy();
        if version.split('.').map(|part| part.parse().unwrap_or(0)).ge([2, 25]) {
            let none: libc::c_long = 0;
            // An emulator may know only the flags of an ordinary fork.
            if let pid @ 0.. = libc::syscall(libc::SYS_clone, none, none, none, none, none) {
                return pid as libc::pid_t;
            }
        }
    }
    // SAFETY: the caller ends the child, and kills it if it waits for a lock.
    unsafe { libc::fork() }
}

/// The whole life of a child.
fn live(sender: &UnixStream, lifetime: Duration, work: &mut Work<'_>) -> ! {
    extern "C" fn leave() {
        // SAFETY: `_exit` has no preconditions. Unlike `exit`, it runs no handler of the program's and flushes nothing.
        unsafe { libc::_exit(0) }
    }
    // SAFETY: `alarm` only sets a timer.
    let set_alarm = || unsafe { libc::alarm(lifetime.as_secs().min(1 << 20) as u32 + 1) };
    let send = |message: &Value| {
        set_alarm();
        let _ = { sender }.write_all(format!("{message}\n").as_bytes());
    };
    let _ = catch_unwind(AssertUnwindSafe(|| {
        set_alarm();
        detach();
        // SAFETY: the callback has the right type. It is the last one registered, so it runs before the program's.
        unsafe { libc::atexit(leave) };
        if cut_descriptors(sender.as_raw_fd()).is_ok() {
            work(&send);
        }
    }));
    leave();
    unreachable!()
}

/// Leaves the program's process group and signal handlers, and forbids a core dump.
fn detach() {
    // SAFETY: these calls change only settings of this process, and each pointer is to a live, valid value.
    unsafe {
        libc::setpgid(0, 0);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        for signal in 1..=64 {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN && signal != libc::SIGALRM {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        let mut none = mem::zeroed();
        libc::sigemptyset(&raw mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const none, ptr::null_mut());
    }
}

/// Puts a stand-in in the place of each descriptor but `kept`. Closing them would let a new file take an old number.
///
/// Writes succeed and go nowhere. A read never returns, as an error or an empty answer could look like a violation.
fn cut_descriptors(kept: RawFd) -> io::Result<()> {
    let inherited = open_descriptors()?;
    let null = File::options().write(true).open("/dev/null")?.into_raw_fd();
    let (silent, peer) = UnixStream::pair()?;
    let (silent, peer) = (silent.into_raw_fd(), peer.into_raw_fd());
    for fd in inherited.into_iter().filter(|fd| ![kept, null, silent, peer].contains(fd)) {
        // SAFETY: this only reads the flags of a descriptor, and fails if there is none.
        let access = unsafe { libc::fcntl(fd, libc::F_GETFL) };
        let own = (access & libc::O_ACCMODE == libc::O_RDONLY).then(|| reopened(fd)).flatten();
        let stand_in = match &own {
            _ if access < 0 => continue,
            Some(file) => file.as_raw_fd(),
            None if matches!(fd, 1 | 2) || access & libc::O_ACCMODE == libc::O_WRONLY => null,
            None => silent,
        };
        // SAFETY: the number stays open, so whatever owns it still has a valid descriptor.
        if unsafe { libc::dup2(stand_in, fd) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

fn open_descriptors() -> io::Result<Vec<RawFd>> {
    if cfg!(target_os = "linux") {
        let number = |entry: io::Result<std::fs::DirEntry>| entry.ok()?.file_name().to_str()?.parse().ok();
        return Ok(std::fs::read_dir("/proc/self/fd")?.filter_map(number).collect_vec());
    }
    // SAFETY: this only reads a limit.
    Ok((0..unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }.min(1 << 20) as RawFd).collect())
}

/// On Linux, a regular file opened again at the same position, so that reading it moves no position of the program's.
fn reopened(fd: RawFd) -> Option<File> {
    let path = format!("/proc/self/fd/{fd}");
    if !cfg!(target_os = "linux") || !std::fs::metadata(&path).ok()?.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    // SAFETY: the first call only reads the old position, and the second moves the new file's.
    unsafe { libc::lseek(file.as_raw_fd(), libc::lseek(fd, 0, libc::SEEK_CUR), libc::SEEK_SET) };
    Some(file)
}
