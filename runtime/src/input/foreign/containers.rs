//! The containers and wrappers of other crates that are drawn as one of `std` is.
#![allow(unused_imports, reason = "each feature uses some")]

use std::hash::{BuildHasher, Hash};

use crate::draw::Chooser;
use crate::input::number_types::{NumbersIn, same_as};
use crate::input::{Drawable, Input, NumberMap, Size, Survey};
use crate::value::Value;

#[cfg(feature = "bytes")]
const _: () = {
    use bytes::{Bytes, BytesMut};

    drawn_as! {
        [] Bytes as Vec<u8>: |bytes| bytes.into(), &bytes.to_vec(), "bytes::Bytes::from_iter::<Vec<u8>>({})",
            size = |size| size.shared() && size.leaves(1 + bytes.len()), survey = [is_new];
        [] BytesMut as Vec<u8>: |bytes| bytes[..].into(), &bytes.to_vec(), "bytes::BytesMut::from_iter::<Vec<u8>>({})",
            size = |size| size.leaves(1 + bytes.len()), survey = [is_new];
    }
    same_as!([] u8: Bytes, BytesMut;);
};

#[cfg(feature = "indexmap")]
const _: () = {
    use indexmap::{IndexMap, IndexSet};

    drawn_as! {
        [K: Input + Eq + Hash, V: Input, S: BuildHasher + Default + Clone + 'static] IndexMap<K, V, S> as Vec<(K, V)>:
            |map| map.into_iter().collect(), &map.clone().into_iter().collect(), "FromIterator::from_iter({})",
            size = |size| size.rebuilt(map.len()) && size.entries(map.iter()), survey = [is_new];
        [T: Input + Eq + Hash, S: BuildHasher + Default + Clone + 'static] IndexSet<T, S> as Vec<T>:
            |set| set.into_iter().collect(), &set.iter().cloned().collect(), "FromIterator::from_iter({})",
            size = |size| size.rebuilt(set.len()) && size.elements(set.iter()), survey = [is_new];
    }
    same_as!([K, V, S] (K, V): IndexMap<K, V, S>; [T, S] T: IndexSet<T, S>;);
};

#[cfg(feature = "smallvec")]
const _: () = {
    use smallvec::{Array, SmallVec};

    // Collecting keeps a short list inline, where `from_vec` might not.
    drawn_as! {
        [A: Array<Item: Input> + 'static] SmallVec<A> as Vec<A::Item>: |items| items.into_iter().collect(), &items.to_vec(),
            "FromIterator::from_iter({})", size = |size| size.nested::<Self>(&mut |size| size.elements(items.iter())),
            survey = [is_new];
    }
    same_as!([A: Array] A::Item: SmallVec<A>;);
};

#[cfg(feature = "ordered-float")]
const _: () = {
    use ordered_float::{FloatCore, NotNan, OrderedFloat};

    use crate::input::domain::{Ends, Ranged};

    drawn_as! {
        [T: Input] OrderedFloat<T> as T: |x| OrderedFloat(x), &x.0, "ordered_float::OrderedFloat({})", in_place = &mut x.0,
            survey = [is_new];
    }
    from_parts! {
        [T: Input + FloatCore] impl NotNan<T> as NotNan(value: T) {
            make = Self::new(value).ok(),
            parts = |x| (x.into_inner(),),
            code = "ordered_float::NotNan::new({value}).unwrap()",
            and = {
                fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                    <Self as Convertible>::conversion().map_numbers(self, map)
                }
            },
        }
    }
    same_as!([T] T: OrderedFloat<T>, NotNan<T>;);

    impl<T: Ranged + FloatCore> Ranged for OrderedFloat<T> {
        fn draw_in(ends: Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
            T::draw_in((ends.0.map(|end| &end.0), ends.1.map(|end| &end.0)), chooser).map(Self)
        }
    }
};
