//! The same subjects for `cargo fuzz`. `SUBJECT` chooses one.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{self, Arbitrary, Unstructured};
use subjects::guards::*;
use subjects::published::*;

static SUBJECT: LazyLock<fn(&[u8])> = LazyLock::new(|| match &*std::env::var("SUBJECT").unwrap() {
    "arithmetic" => |bytes| with(bytes, |(a, b)| arithmetic(a, b)),
    "keyword" => |bytes| with(bytes, keyword),
    "checksum" => checksum,
    "lock" => |bytes| with(bytes, lock),
    "jaro" => |bytes| with(bytes, |(a, b)| jaro(a, b)),
    "digits" => |bytes| with(bytes, |(mantissa, scale)| digits(mantissa, scale)),
    "slab" => |bytes| with(bytes, slab),
    _ => |bytes| with(bytes, queue),
});

fn with<'a, T: Arbitrary<'a>>(bytes: &'a [u8], run: impl FnOnce(T)) {
    _ = T::arbitrary_take_rest(Unstructured::new(bytes)).map(run);
}

/// An enum of calls, and a function that makes a list of them.
macro_rules! sequence {
    ($name:ident, $owner:ident, $calls:ident: $($method:ident($($argument:ident: $ty:ty),*)),*) => {
        #[derive(Arbitrary)]
        #[allow(non_camel_case_types)]
        enum $calls {
            $($method($($ty),*)),*
        }

        fn $name(calls: Vec<$calls>) {
            let mut object = $owner::default();
            for call in calls {
                match call {
                    $($calls::$method($($argument),*) => object.$method($($argument),*)),*
                }
            }
        }
    };
}

sequence!(lock, Lock, LockCall: left(by: u16), right(by: u16), pull(force: u8));
sequence!(slab, Slab, SlabCall: insert(value: u8), remove(key: u8), shrink(), rebuild());
sequence!(queue, Queue, QueueCall: push(item: u8, priority: i32), remove(item: u8), ends());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| SUBJECT(bytes));
