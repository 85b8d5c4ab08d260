//! Noticing that the calls of a sequence have become slow, as they do if each doubles its object.

use std::time::{Duration, Instant};

const SLOW_CALL: Duration = Duration::from_millis(20);

/// A busy machine also delays calls, and must not change a sequence. So one slow call only starts a closer watch, which
/// counts the time that this thread really ran. That clock costs too much to be read for every call.
pub(super) struct Pace {
    started: Instant,
    /// The thread's time at the end of the last call, once one has seemed slow.
    worked: Option<Duration>,
}

impl Pace {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), worked: None }
    }

    /// Call this after each call.
    #[inline(always)]
    pub(super) fn has_slowed(&mut self) -> bool {
        if let Some(before) = self.worked {
            let now = self.thread_time();
            self.worked = Some(now);
            return now.saturating_sub(before) > SLOW_CALL;
        }
        let started = std::mem::replace(&mut self.started, Instant::now());
        if self.started.duration_since(started).as_millis() > SLOW_CALL.as_millis() {
            self.worked = Some(self.thread_time());
        }
        false
    }

    /// Without a clock for threads, it is the time that has passed.
    #[allow(unsafe_code)]
    fn thread_time(&self) -> Duration {
        #[cfg(unix)]
        {
            let mut time = std::mem::MaybeUninit::<libc::timespec>::zeroed();
            // SAFETY: the pointer is to a whole `timespec`, for which all zeros are a value too.
            let (status, time) = unsafe {
                (libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, time.as_mut_ptr()), time.assume_init())
            };
            if status == 0 {
                return Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
            }
        }
        #[cfg(windows)]
        {
            #[link(name = "kernel32")]
            unsafe extern "system" {
                safe fn GetCurrentThread() -> isize;
                safe fn GetThreadTimes(
                    thread: isize,
                    born: &mut u64,
                    ended: &mut u64,
                    kernel: &mut u64,
                    user: &mut u64,
                ) -> i32;
            }
            let [born, ended, kernel, user] = &mut [0; 4];
            if GetThreadTimes(GetCurrentThread(), born, ended, kernel, user) != 0 {
                return Duration::from_nanos((*kernel + *user) * 100);
            }
        }
        self.started.elapsed()
    }
}
