//! `runtime = isolate`
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex, OnceLock};
use std::{io, ptr, thread};

use morphcheck::Unchecked::{ChildFailed, Stopped, TimedOut};
use morphcheck::{metamorphic, sequences};

use crate::{expect, is_test, stats, violations};

crate::programs!(
    effects_vanish descriptors_are_cut_off a_read_is_no_violation a_lock_of_another_thread a_stalled_relation
    crashes_and_exits other_children_and_signals isolated_invariants
);

static CALLS: AtomicU32 = AtomicU32::new(0);

#[metamorphic(permutative(prices), runtime = isolate)]
fn bill(prices: &[u8]) -> u32 {
    CALLS.fetch_add(1, Relaxed);
    prices.iter().skip(1).map(|&price| u32::from(price)).sum()
}

/// Calls until a violation is found, and returns it with the number of calls.
fn first_violation(mut call: impl FnMut()) -> (String, u32) {
    (1..).find_map(|calls| (call(), violations().pop()).1.map(|message| (message, calls))).unwrap()
}

fn effects_vanish() {
    let (message, calls) = first_violation(|| _ = bill(&[1, 9, 4]));
    assert!(message.contains("bill(&[0, 1])") && message.contains("real call bill(&[1, 9, 4])"), "{message}");
    assert_eq!(CALLS.load(Relaxed), calls);
}

static FILES: OnceLock<[File; 2]> = OnceLock::new();

#[metamorphic(swap(a, b), ensures(out == b'x'), runtime = isolate)]
fn logged_read(a: u8, b: u8) -> u8 {
    let ([log, data], mut byte) = (FILES.get().unwrap(), [0]);
    println!("printed once");
    write!(&*log, "{}", a + b).unwrap();
    (&*data).read_exact(&mut byte).unwrap();
    byte[0]
}

fn descriptors_are_cut_off() {
    let folder = tempfile::tempdir().unwrap();
    let [log, data] = ["log", "data"].map(|name| folder.path().join(name));
    std::fs::write(&data, "x".repeat(100)).unwrap();
    FILES.set([File::create(&log).unwrap(), File::open(data).unwrap()]).unwrap();
    logged_read(1, 2);
    assert_eq!(std::fs::read_to_string(log).unwrap(), "3");
    assert_eq!((&FILES.get().unwrap()[1]).stream_position().unwrap(), 1);
    if cfg!(target_os = "linux") {
        expect("logged_read", 1, &[]);
    }
}

static SERVER: OnceLock<UnixStream> = OnceLock::new();

#[metamorphic(ensures(out.is_some()), runtime = isolate, timeout = 0.1)]
fn ask() -> Option<u8> {
    let mut answer = [0];
    SERVER.get()?.read_exact(&mut answer).ok().map(|()| answer[0])
}

fn a_read_is_no_violation() {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    theirs.write_all(&[1, 2]).unwrap();
    SERVER.set(ours).unwrap();
    assert_eq!([ask(), ask()], [Some(1), Some(2)]);
    expect("ask", 0, &[(Stopped, 1), (TimedOut, 1)]);
}

static CACHE: Mutex<()> = Mutex::new(());

#[metamorphic(invertive(is_cached), runtime = isolate, timeout = 0.1)]
fn look_up(is_cached: bool) -> u8 {
    drop(is_cached.then(|| CACHE.lock()));
    1
}

fn has_no_child() -> bool {
    #[cfg(target_os = "linux")]
    const OPTIONS: i32 = libc::WNOHANG | libc::__WALL;
    #[cfg(not(target_os = "linux"))]
    const OPTIONS: i32 = libc::WNOHANG;
    // SAFETY: no status is asked for.
    let waited = unsafe { libc::waitpid(-1, ptr::null_mut(), OPTIONS) };
    waited < 0 && io::Error::last_os_error().raw_os_error() == Some(libc::ECHILD)
}

fn a_lock_of_another_thread() {
    let barrier = Barrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| (CACHE.lock().unwrap(), barrier.wait(), barrier.wait()).2);
        barrier.wait();
        assert_eq!(look_up(false), 1);
        barrier.wait();
    });
    expect("look_up", 0, &[(TimedOut, 1)]);
    assert!(has_no_child());
}

#[metamorphic(additive(n, 1) => out, multiplicative(n, 2) => out * 2, runtime = isolate, timeout = 1)]
fn half(mut n: u64) -> u64 {
    let mut steps = 0;
    while std::hint::black_box(n) != 0 {
        (n, steps) = (n.wrapping_sub(2), steps + 1);
    }
    steps
}

fn a_stalled_relation() {
    assert_eq!([half(8), half(8)], [4, 4]);
    expect("half", 1, &[(TimedOut, 1)]);
    assert!(has_no_child());
}

#[metamorphic(additive(n, 1), additive(n, 2), runtime = isolate)]
fn fragile(n: u8) -> bool {
    match n {
        1 => std::process::abort(),
        2 => std::process::exit(0),
        _ => true,
    }
}

fn crashes_and_exits() {
    static FOLDER: OnceLock<tempfile::TempDir> = OnceLock::new();
    extern "C" fn clean_up() {
        std::fs::remove_dir(FOLDER.get().unwrap()).unwrap();
    }
    FOLDER.set(tempfile::tempdir().unwrap()).unwrap();
    // SAFETY: the callback has the right type.
    unsafe { libc::atexit(clean_up) };
    assert!(fragile(0) && fragile(0) && fragile(0) && FOLDER.get().unwrap().path().exists());
    expect("fragile", 0, &[(Stopped, 1), (ChildFailed, 2)]);
}

fn other_children_and_signals() {
    static SIGNALS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn count(_: i32) {
        SIGNALS.fetch_add(1, Relaxed);
    }
    let mut own = Command::new("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    // SAFETY: the handler has the right type, and only touches an atomic.
    unsafe { libc::signal(libc::SIGCHLD, count as *const () as libc::sighandler_t) };
    first_violation(|| _ = bill(&[1, 2]));
    // An emulator has only the ordinary fork.
    let is_silent =
        cfg!(all(target_os = "linux", target_env = "gnu")) && std::env::var_os("SUBJECT_RUNNER").is_none();
    assert!(!is_silent || SIGNALS.load(Relaxed) == 0);
    assert!(own.try_wait().unwrap().is_none() && own.wait().unwrap().success() && has_no_child());
}

#[derive(Default)]
struct Counter(usize);

#[sequences(invariant(CACHE.lock().is_ok() && self.0 < 3), runtime = isolate)]
impl Counter {
    pub fn add(&mut self, n: usize) {
        self.0 += n;
    }

    pub fn clear(&mut self) {
        self.0 = 0;
    }
}

fn isolated_invariants() {
    let (message, _) = first_violation(|| Counter::default().add(3));
    assert!(message.contains("does not hold after a real call of `Counter::add`"), "{message}");
    let _held = CACHE.lock();
    Counter::default().clear();
    assert!(!is_test() || stats("Counter::clear").unchecked == [(TimedOut, 1)]);
}
