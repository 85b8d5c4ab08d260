//! Calls of `exit` on other threads. Each module is run on its own.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;
use std::{process, thread};

use morphcheck::metamorphic;
use morphcheck::relations::Subject;

fn exit_at_seven(n: u8) {
    thread::spawn(move || (n == 7).then(|| process::exit(0))).join().unwrap();
}

fn wait_for(flag: &AtomicBool) {
    while !flag.load(SeqCst) {
        thread::sleep(Duration::from_millis(1));
    }
}

mod joined {
    #[super::metamorphic(n in 0..10)]
    fn exits(n: u8) {
        super::exit_at_seven(n);
    }
}

mod isolated {
    #[super::metamorphic(n in 0..10, isolate)]
    fn exits(n: u8) {
        super::exit_at_seven(n);
    }
}

mod subject {
    #[test]
    fn exits() {
        super::Subject::new("exits", |&n: &u8| super::exit_at_seven(n))
            .domain(0..10)
            .ensures(|_, ()| true)
            .check();
    }
}

mod beside_others {
    use super::*;

    static IS_BUSY: AtomicBool = AtomicBool::new(false);

    #[metamorphic(cases = u64::MAX)]
    fn busy(_: u8) {
        IS_BUSY.store(true, SeqCst);
        thread::sleep(Duration::from_millis(1));
    }

    #[metamorphic(n in 0..10)]
    fn exits(n: u8) {
        wait_for(&IS_BUSY);
        exit_at_seven(n);
    }

    #[metamorphic(cases = 1)]
    fn finishes(_: u8) {}
}

mod detached {
    use super::*;

    #[metamorphic(cases = u64::MAX)]
    fn exits(_: u8) {
        static START: std::sync::Once = std::sync::Once::new();
        START.call_once(|| drop(thread::spawn(|| process::exit(0))));
        thread::sleep(Duration::from_millis(1));
    }
}

mod afterwards {
    use super::*;

    static WAS_CALLED: AtomicBool = AtomicBool::new(false);

    #[metamorphic(cases = 1)]
    fn finishes(_: u8) {
        WAS_CALLED.store(true, SeqCst);
    }

    #[test]
    fn exits() {
        wait_for(&WAS_CALLED);
        thread::sleep(Duration::from_secs(1));
        process::exit(0);
    }
}

/// The harness exits while a check still runs.
mod left_running {
    use super::*;

    static WAS_CALLED: AtomicBool = AtomicBool::new(false);

    #[metamorphic(cases = 1)]
    fn finishes(_: u8) {}

    #[test]
    fn in_the_background() {
        let note = |_: &u8| WAS_CALLED.store(true, SeqCst);
        thread::spawn(move || Subject::new("note", note).cases(u64::MAX).ensures(|_, ()| true).check());
        wait_for(&WAS_CALLED);
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod forks {
    unsafe extern "C" {
        fn fork() -> i32;
        fn exit(status: i32) -> !;
        fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
    }

    #[super::metamorphic(ensures(out == 0), cases = 2)]
    fn status_of_a_child(_: u8) -> i32 {
        let mut status = -1;
        // SAFETY: the child does nothing but exit, and `status` outlives the wait.
        unsafe {
            match fork() {
                0 => exit(0),
                child => waitpid(child, &mut status, 0),
            }
        };
        status
    }
}
