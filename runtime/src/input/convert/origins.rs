//! Where recent values came from, for those that have no room for their seed and cannot be taken apart.
//!
//! A value is known by its `Debug` text, and by `==` if it has that. It is encoded long after it was drawn, but within the
//! same case, so only the newest few thousand are kept.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Debug;

use crate::draw::comparable_text;
use crate::support::stable_hash;
use crate::value::Value;

const BUCKETS: usize = 512;
const PER_BUCKET: usize = 16;

/// The `==` of a type, if it has one.
pub(crate) type Equality<T> = Option<fn(&T, &T) -> bool>;

struct Origin {
    key: (TypeId, u64),
    /// Tells apart values that print alike.
    copy: Option<Box<dyn Any>>,
    seed: Value,
}

thread_local! {
    static ORIGINS: RefCell<Vec<VecDeque<Origin>>> = const { RefCell::new(Vec::new()) };
}

/// `site` tells the conversions to one type apart.
pub(crate) fn remember<T: Any + Clone + Debug>(site: u64, value: &T, equal: Equality<T>, seed: Value) {
    let copy = equal.map(|_| Box::new(value.clone()) as Box<dyn Any>);
    let origin = Origin { key: key(TypeId::of::<T>(), site, value), copy, seed };
    // The user's `drop` runs only once the table is free again.
    drop(ORIGINS.try_with(|origins| add(&mut origins.borrow_mut(), origin)));
}

/// The newest seed that made this value.
pub(crate) fn recall<T: Any + Debug>(site: u64, value: &T, equal: Equality<T>) -> Option<Value> {
    // A value that holds a NaN equals nothing.
    let equal = equal.filter(|equal| equal(value, value));
    let is_equal = |copy: &dyn Any| equal.zip(copy.downcast_ref()).is_none_or(|(eq, copy)| eq(copy, value));
    find(key(TypeId::of::<T>(), site, value), &is_equal)
}

fn key(id: TypeId, site: u64, value: &dyn Debug) -> (TypeId, u64) {
    (id, stable_hash(site, &comparable_text(value)))
}

fn bucket((_, hash): (TypeId, u64)) -> usize {
    (hash ^ hash >> 32) as usize % BUCKETS
}

/// Returns the origin that had to make room.
fn add(origins: &mut Vec<VecDeque<Origin>>, origin: Origin) -> Option<Origin> {
    origins.resize_with(BUCKETS, VecDeque::new);
    let bucket = &mut origins[bucket(origin.key)];
    // One value that is drawn again and again must not crowd out the others.
    let is_old = |old: &Origin| old.key == origin.key && (old.copy.is_none() || old.seed == origin.seed);
    let old = bucket.iter().position(is_old).unwrap_or(PER_BUCKET - 1);
    let old = bucket.remove(old);
    bucket.push_front(origin);
    old
}

fn find(key: (TypeId, u64), is_equal: &dyn Fn(&dyn Any) -> bool) -> Option<Value> {
    let search = |origins: &RefCell<Vec<VecDeque<Origin>>>| {
        let is_wanted = |origin: &&Origin| origin.key == key && origin.copy.as_deref().is_none_or(is_equal);
        Some(origins.borrow().get(bucket(key))?.iter().find(is_wanted)?.seed.clone())
    };
    ORIGINS.try_with(search).ok()?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Drawable;

    #[derive(Clone, PartialEq)]
    struct Secret(u32);

    impl Debug for Secret {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("Secret")
        }
    }

    #[test]
    fn equality_tells_apart_values_that_print_alike() {
        let equal: Equality<Secret> = Some(PartialEq::eq);
        (0..3).for_each(|n| remember(1, &Secret(n), equal, n.encode()));
        assert_eq!([1, 3].map(|n| recall(1, &Secret(n), equal)), [Some(1.encode()), None]);
        assert_eq!(recall(2, &Secret(1), equal), None);
    }

    #[test]
    fn a_large_case_is_kept_whole_and_old_cases_are_forgotten() {
        (0..100_000).for_each(|n| remember(1, &n, None, n.encode()));
        assert!((98_000..100_000).all(|n| recall(1, &n, None) == Some(n.encode())));
        assert!(
            ORIGINS.with_borrow(|all| all.iter().map(VecDeque::len).sum::<usize>()) <= BUCKETS * PER_BUCKET
        );
    }
}
