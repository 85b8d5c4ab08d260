//! Locks that a check could poison, or wait for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};

use morphcheck::Unchecked::{Panicked, Stopped, TakesLock};
use morphcheck::{metamorphic, sequences};

use crate::{expect, stats};

crate::programs!(a_follow_up_that_panics a_poisoned_cache an_invariant_with_a_lock an_invariant_with_a_borrow a_returned_lock);

#[metamorphic(multiplicative(n, 3) => >= out)]
fn millis(n: u32) -> u32 {
    n * 1000
}

fn a_follow_up_that_panics() {
    assert_eq!([2_000_000, 1].map(millis), [2_000_000_000, 1000]);
    expect("millis", 0, &[(Panicked, 1), (Stopped, 1)]);
}

#[metamorphic(multiplicative(n, 3) => >= out)]
fn cached_millis(n: u32) -> u32 {
    static CACHE: Mutex<BTreeMap<u32, u32>> = Mutex::new(BTreeMap::new());
    *CACHE.lock().unwrap().entry(n).or_insert_with(|| n * 1000)
}

/// The suite looks for the note that explains the panic.
fn a_poisoned_cache() {
    while catch_unwind(|| cached_millis(2_000_000)).is_ok() {}
    assert_eq!(stats("cached_millis").stopped[0].1, Panicked);
}

#[derive(Default)]
struct Client {
    log: Arc<Mutex<Vec<u8>>>,
    sent: usize,
}

#[sequences(invariant(self.sent >= self.logged()))]
impl Client {
    pub fn send(&mut self) {
        self.sent += 1;
    }

    fn logged(&self) -> usize {
        self.log.lock().unwrap().len()
    }
}

fn an_invariant_with_a_lock() {
    let mut client = Client::default();
    let log = client.log.clone();
    let _held = log.lock();
    client.send();
    assert_eq!(stats("Client::send").unchecked, [(TakesLock, 1)]);
}

struct View(Rc<RefCell<Vec<u8>>>);

#[sequences(invariant(self.0.borrow().len() < 9))]
impl View {
    pub fn of(items: Rc<RefCell<Vec<u8>>>) -> Self {
        Self(items)
    }
}

fn an_invariant_with_a_borrow() {
    let items = Rc::<RefCell<Vec<u8>>>::default();
    let _held = items.borrow_mut();
    View::of(items.clone());
    expect("View::of", 0, &[(TakesLock, 1)]);
}

struct Session(MutexGuard<'static, u8>);

#[metamorphic(ensures(*out.0 == n))]
fn open(n: u8) -> Session {
    static CURRENT: Mutex<u8> = Mutex::new(0);
    let mut current = CURRENT.lock().unwrap();
    *current = n;
    Session(current)
}

fn a_returned_lock() {
    assert_eq!(*open(7).0, 7);
    expect("open", 1, &[]);
}
