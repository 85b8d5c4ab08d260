//! The objects of a sequence, and what each borrows from which.
//!
//! Objects are stored without their lifetimes, so this does at run time what the borrow checker does. Before an object is
//! changed or moved, all that borrow from it are dropped. It assumes more borrows than there may be, never fewer.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use super::messages::{Hold, ObjectUse, Product};

/// A pointer to an object, which may own it. A `Box` or a reference would promise that nothing else points there.
struct Pointer<T: ?Sized>(NonNull<T>, bool);

impl<T: ?Sized> Drop for Pointer<T> {
    fn drop(&mut self) {
        if self.1 {
            // SAFETY: an owning pointer comes from `Box::leak`, and is not copied.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

/// An object of any type, or a reference to one.
pub(super) struct Erased {
    pointer: Box<dyn Any>,
    has_destructor: bool,
}

impl Erased {
    pub(super) fn owning<T: Any>(object: T) -> Self {
        let pointer = Box::new(Pointer(NonNull::from(Box::leak(Box::new(object))), true));
        Self { pointer, has_destructor: std::mem::needs_drop::<T>() }
    }

    pub(super) fn pointing<T: Any + ?Sized>(to: NonNull<T>) -> Self {
        Self { pointer: Box::new(Pointer(to, false)), has_destructor: false }
    }

    pub(super) fn pointer<T: Any + ?Sized>(&self) -> NonNull<T> {
        self.pointer.downcast_ref::<Pointer<T>>().expect("an object has the type of its kind").0
    }

    /// Moves the object out.
    pub(super) fn take<T: Any>(&mut self) -> T {
        let pointer = self.pointer.downcast_mut::<Pointer<T>>().expect("an object has the type of its kind");
        assert!(std::mem::take(&mut pointer.1), "only an owned object is moved");
        // SAFETY: the pointer came from `Box::leak`, and no longer owns the object.
        *unsafe { Box::from_raw(pointer.0.as_ptr()) }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Loan {
    from: usize,
    is_unique: bool,
}

struct Slot {
    /// What the calls of a case name it by.
    name: usize,
    kind: usize,
    hold: Hold,
    /// `None` once it has been moved or dropped.
    object: Option<Erased>,
    /// All that it borrows from, also through others.
    loans: Vec<Loan>,
}

#[derive(Default)]
pub(super) struct Objects(Vec<Slot>);

impl Objects {
    /// Whether `borrower` must be gone before `owner` is passed in this way.
    fn is_in_the_way(&self, borrower: usize, owner: usize, hold: Hold) -> bool {
        let is_exclusive = matches!(hold, Hold::Owned | Hold::Unique);
        self.0[borrower].loans.iter().any(|loan| loan.from == owner && (is_exclusive || loan.is_unique))
    }

    /// Whether one call may take both objects.
    fn go_together(&self, a: (usize, &ObjectUse), b: (usize, &ObjectUse)) -> bool {
        let is_shared = |usage: &ObjectUse| matches!(usage.hold, Hold::Shared | Hold::Forever);
        let allows = |(a, own): (usize, &ObjectUse), (b, other): (usize, &ObjectUse)| {
            // If each borrowed from the other, neither could be dropped first.
            let is_circle = own.may_be_kept && other.can_borrow && self.is_in_the_way(a, b, Hold::Owned);
            !self.is_in_the_way(b, a, own.hold) && !is_circle
        };
        let both_kept = a.1.may_be_kept && a.1.can_borrow && b.1.may_be_kept && b.1.can_borrow;
        if a.0 == b.0 { is_shared(a.1) && is_shared(b.1) } else { allows(a, b) && allows(b, a) && !both_kept }
    }

    /// The objects for a call: each one that is named, or else the newest that fits, as its call may have been deleted.
    pub(super) fn choose(&self, uses: &[ObjectUse], names: &[usize]) -> Option<Vec<usize>> {
        let mut chosen: Vec<usize> = Vec::with_capacity(uses.len());
        for (usage, &name) in uses.iter().zip(names) {
            let fits = |&at: &usize| {
                let slot = &self.0[at];
                (slot.kind == usage.kind && slot.object.is_some() && slot.hold.allows(usage.hold))
                    && chosen.iter().copied().zip(uses).all(|other| self.go_together((at, usage), other))
            };
            let named = self.0.iter().position(|slot| slot.name == name).filter(fits);
            chosen.push(named.or_else(|| (0..self.0.len()).rfind(fits))?);
        }
        Some(chosen)
    }

    /// The objects that must be dropped before a call, each before those that it borrows from.
    pub(super) fn in_the_way(&self, chosen: &[usize], uses: &[ObjectUse]) -> Vec<usize> {
        let mut doomed = Vec::new();
        for (&owner, usage) in chosen.iter().zip(uses) {
            self.add_borrowers(owner, usage.hold, &mut doomed);
        }
        doomed
    }

    fn add_borrowers(&self, owner: usize, hold: Hold, doomed: &mut Vec<usize>) {
        for at in (0..self.0.len()).rev() {
            if self.0[at].object.is_some() && self.is_in_the_way(at, owner, hold) && !doomed.contains(&at) {
                // It is listed at once and then moved to the end, so that the recursion ends whatever the loans are.
                doomed.push(at);
                self.add_borrowers(at, Hold::Owned, doomed);
                doomed.retain(|&other| other != at);
                doomed.push(at);
            }
        }
    }

    pub(super) fn has_destructor(&self, at: usize) -> bool {
        self.0[at].object.as_ref().is_some_and(|object| object.has_destructor)
    }

    pub(super) fn get(&mut self, at: usize) -> &mut Erased {
        self.0[at].object.as_mut().expect("a chosen object is live")
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.0[at].object = None;
    }

    /// The objects that a call may change: those that it takes as `&mut`, and those that its arguments borrow so.
    pub(super) fn changed_by(&self, chosen: &[usize], uses: &[ObjectUse]) -> Vec<usize> {
        let changed = chosen.iter().zip(uses).filter(|(_, usage)| usage.hold != Hold::Shared);
        let with_lenders = |(&at, _): (&usize, _)| {
            self.0[at].loans.iter().filter(|loan| loan.is_unique).map(|loan| loan.from).chain([at])
        };
        changed.flat_map(with_lenders).collect()
    }

    fn loans_of(&self, at: usize, usage: &ObjectUse, is_lent: bool) -> Vec<Loan> {
        let is_lent = is_lent && matches!(usage.hold, Hold::Shared | Hold::Unique);
        let own = is_lent.then_some(Loan { from: at, is_unique: usage.hold == Hold::Unique });
        self.0[at].loans.iter().copied().chain(own).collect()
    }

    /// Call this before a call. Each argument with a lifetime may come to borrow whatever the others lend.
    pub(super) fn share_loans(&mut self, chosen: &[usize], uses: &[ObjectUse]) {
        for (&keeper, _) in chosen.iter().zip(uses).filter(|(_, usage)| usage.can_borrow) {
            for (&at, usage) in chosen.iter().zip(uses).filter(|(at, _)| **at != keeper) {
                let gained = self.loans_of(at, usage, usage.may_be_kept);
                // The keeper may be a view, through which its owners gain the loans too.
                let owners = self.0[keeper].loans.iter().filter(|loan| loan.is_unique).map(|loan| loan.from);
                for taker in owners.chain([keeper]).collect::<Vec<_>>() {
                    for loan in gained.iter().filter(|loan| loan.from != taker && loan.from != keeper) {
                        if !self.0[taker].loans.contains(loan) {
                            self.0[taker].loans.push(*loan);
                        }
                    }
                }
            }
        }
    }

    /// Adds what a call on these objects gave, and returns its number.
    pub(super) fn add(
        &mut self,
        name: usize,
        product: &Product,
        object: Erased,
        (chosen, uses): (&[usize], &[ObjectUse]),
    ) -> usize {
        let lenders = chosen.iter().zip(uses).filter(|_| product.can_borrow);
        let loans = lenders.flat_map(|(&at, usage)| self.loans_of(at, usage, true)).collect();
        self.0.push(Slot { name, kind: product.kind, hold: product.hold, object: Some(object), loans });
        self.0.len() - 1
    }

    /// Drops all objects, the newest first. After a destructor has panicked, it can be called again for the rest.
    pub(super) fn clear(&mut self) {
        for at in (0..self.0.len()).rev() {
            if self.0[at].object.is_some() {
                let mut doomed = Vec::new();
                self.add_borrowers(at, Hold::Owned, &mut doomed);
                doomed.into_iter().chain([at]).for_each(|at| self.remove(at));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn usage(kind: usize, hold: Hold) -> ObjectUse {
        ObjectUse { kind, hold, can_borrow: false, may_be_kept: false }
    }

    /// Adds an object of this kind, which borrows from the objects that are given.
    fn add(objects: &mut Objects, kind: usize, from: &[(usize, Hold)]) -> usize {
        let (chosen, uses): (Vec<_>, Vec<_>) = from.iter().map(|&(at, hold)| (at, usage(0, hold))).unzip();
        let product = Product { kind, hold: Hold::Owned, can_borrow: true };
        objects.add(objects.0.len(), &product, Erased::owning(String::new()), (&chosen, &uses))
    }

    #[test]
    fn borrowers_go_before_their_owner_is_used() {
        let objects = &mut Objects::default();
        let list = add(objects, 0, &[]);
        let iterator = add(objects, 1, &[(list, Hold::Shared)]);
        let item = add(objects, 2, &[(iterator, Hold::Unique)]);
        let in_the_way = |at, hold| objects.in_the_way(&[at], &[usage(0, hold)]);
        assert_eq!(in_the_way(list, Hold::Shared), [0; 0]);
        assert_eq!(in_the_way(iterator, Hold::Shared), [item]);
        assert_eq!(in_the_way(list, Hold::Unique), [item, iterator]);
    }

    #[test]
    fn a_call_never_gets_an_object_beside_a_conflicting_borrow_of_it() {
        let objects = &mut Objects::default();
        let list = add(objects, 0, &[]);
        let view = add(objects, 1, &[(list, Hold::Shared)]);
        let choose = |holds: [Hold; 2], kinds: [usize; 2]| {
            objects.choose(&[usage(kinds[0], holds[0]), usage(kinds[1], holds[1])], &[list, view])
        };
        assert_eq!(choose([Hold::Shared, Hold::Owned], [0, 1]), Some(vec![list, view]));
        assert_eq!(choose([Hold::Unique, Hold::Shared], [0, 1]), None);
        assert_eq!(choose([Hold::Shared, Hold::Shared], [0, 0]), Some(vec![list, list]));
        assert_eq!(choose([Hold::Unique, Hold::Shared], [0, 0]), None);
    }

    #[test]
    fn a_circle_of_assumed_loans_dooms_the_owner_too() {
        let objects = &mut Objects::default();
        let first = add(objects, 0, &[]);
        let second = add(objects, 0, &[(first, Hold::Shared)]);
        let third = add(objects, 0, &[(second, Hold::Shared)]);
        objects.share_loans(&[first, third], &[ObjectUse { can_borrow: true, ..usage(0, Hold::Shared) }; 2]);
        assert!(objects.in_the_way(&[first], &[usage(0, Hold::Unique)]).contains(&first));
        objects.clear();
        assert!(objects.0.iter().all(|slot| slot.object.is_none()));
    }

    #[test]
    fn an_object_that_was_given_a_reference_goes_before_its_target() {
        let objects = &mut Objects::default();
        let (builder, part) = (add(objects, 0, &[]), add(objects, 1, &[]));
        let keeper = ObjectUse { can_borrow: true, ..usage(0, Hold::Unique) };
        let kept = ObjectUse { may_be_kept: true, ..usage(1, Hold::Shared) };
        objects.share_loans(&[builder, part], &[keeper, kept]);
        assert_eq!(objects.in_the_way(&[part], &[usage(1, Hold::Owned)]), [builder]);
    }
}
