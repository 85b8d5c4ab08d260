//! How much stack the current thread has left.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::ops::Range;

/// What the engine needs for itself, which includes unwinding.
const ENGINE: usize = 128 << 10;
/// What is left when a recursive follow-up is interrupted.
const UNWINDING: usize = 64 << 10;

/// An address in the caller's frame, or just below it.
pub(super) fn position() -> usize {
    let marker = 0_u8;
    std::hint::black_box(&raw const marker) as usize
}

/// The bytes that a check has for the arguments and outputs, or `None` if it must not start.
///
/// A check calls the function again while its frame is live. That frame is at most all that is in use, so as much again
/// is set aside. Code that runs on a stack of its own, as a coroutine does, has an unknown amount left.
pub(super) fn room() -> Option<usize> {
    let (Some(stack), position) = (bounds(), position()) else { return Some(usize::MAX) };
    let (left, used) = (position.checked_sub(stack.start)?, stack.end.checked_sub(position)?);
    left.checked_sub(used + ENGINE)
}

/// The address below which a follow-up may not recurse.
pub(super) fn floor() -> usize {
    bounds().map_or(0, |stack| stack.start + UNWINDING)
}

/// `None` on a system that does not tell.
fn bounds() -> Option<Range<usize>> {
    thread_local!(static BOUNDS: OnceCell<Option<Range<usize>>> = const { OnceCell::new() });
    BOUNDS.with(|bounds| bounds.get_or_init(ask_the_system).clone())
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn ask_the_system() -> Option<Range<usize>> {
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they are filled in, and each pointer is to a live value.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &raw mut attributes) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(&raw const attributes, &raw mut start, &raw mut size);
        libc::pthread_attr_destroy(&raw mut attributes);
    }
    let end = start as usize + size;
    // For the main thread, musl tells only how far the stack has grown so far.
    #[cfg(target_env = "musl")]
    // SAFETY: these calls only read the IDs of the thread and the process, and write to a live value.
    unsafe {
        let mut limit: libc::rlimit = std::mem::zeroed();
        if libc::gettid() == libc::getpid() && libc::getrlimit(libc::RLIMIT_STACK, &raw mut limit) == 0 {
            size = limit.rlim_cur.min(1 << 30) as usize / 4 * 3;
        }
    }
    Some(end - size..end)
}

#[cfg(target_vendor = "apple")]
#[allow(clippy::unnecessary_wraps, reason = "other systems may not tell")]
fn ask_the_system() -> Option<Range<usize>> {
    // SAFETY: these calls only read the description of the running thread.
    let (end, size) = unsafe {
        (
            libc::pthread_get_stackaddr_np(libc::pthread_self()) as usize,
            libc::pthread_get_stacksize_np(libc::pthread_self()),
        )
    };
    Some(end - size..end)
}

#[cfg(windows)]
#[allow(clippy::unnecessary_wraps, reason = "other systems may not tell")]
fn ask_the_system() -> Option<Range<usize>> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadStackLimits(start: &mut usize, end: &mut usize);
    }
    let (mut start, mut end) = (0, 0);
    GetCurrentThreadStackLimits(&mut start, &mut end);
    Some(start..end)
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn ask_the_system() -> Option<Range<usize>> {
    None
}
