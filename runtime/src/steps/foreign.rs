//! Steps on the elements of references, readers and the collections of other crates.
#![allow(unused_imports, reason = "each feature uses some")]

use std::hash::{BuildHasher, Hash};

use super::collection::{collections, each};
use super::{Collection, Each, Resizable};
use crate::input::{Reader, interned};

/// Collections that are edited as a copy of their elements. A row has the count, that copy, and how to put it back.
macro_rules! rebuilt {
    ($([$($generics:tt)*] $t:ty, $item:ty: |$this:ident, $items:ident| $count:expr, $to_vec:expr, $rebuild:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection for $t {
            type Item = $item;

            fn count(&self) -> usize {
                let $this = self;
                $count
            }

            fn edit(&mut self, edit: &mut dyn FnMut(&mut Vec<$item>)) {
                let $this = self;
                let mut $items: Vec<$item> = $to_vec;
                edit(&mut $items);
                $rebuild;
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Resizable for $t {}
    )*};
}

rebuilt! {
    [] &'static str, char: |text, chars| text.chars().count(), text.chars().collect(), *text = interned(&String::from_iter(chars));
    [T: Clone + 'static] &'static [T], T: |slice, items| slice.len(), slice.to_vec(), *slice = items.leak();
    [] Reader, u8: |reader, bytes| reader.bytes.len(), std::mem::take(&mut reader.bytes), reader.bytes = bytes;
}

each! {
    [T: Clone + 'static] &'static [T], T: |slice, found| slice.edit(&mut |items| items.each(found));
}

#[cfg(feature = "bytes")]
collections! {
    [] bytes::Bytes, u8: |bytes| bytes.len(), bytes.to_vec();
    [] bytes::BytesMut, u8: |bytes| bytes.len(), bytes.to_vec();
}

#[cfg(feature = "indexmap")]
const _: () = {
    use indexmap::{IndexMap, IndexSet};

    collections! {
        [K: Clone + Eq + Hash + 'static, V: Clone + 'static, S: BuildHasher + Default + Clone + 'static]
            IndexMap<K, V, S>, (K, V): |map| map.len(), map.into_iter().collect();
        [T: Clone + Eq + Hash + 'static, S: BuildHasher + Default + Clone + 'static]
            IndexSet<T, S>, T: |set| set.len(), set.into_iter().collect();
    }
    each! {
        [K, V, S] IndexMap<K, V, S>, V: |map, found| map.values_mut().for_each(found);
        [T: Clone + Eq + Hash + 'static, S: BuildHasher + Default + Clone + 'static]
            IndexSet<T, S>, T: |set, found| set.edit(&mut |items| items.each(found));
    }
};

#[cfg(feature = "smallvec")]
const _: () = {
    use smallvec::{Array, SmallVec};

    collections!([A: Array<Item: Clone> + 'static] SmallVec<A>, A::Item: |items| items.len(), items.into_vec(););
    each!([A: Array] SmallVec<A>, A::Item: |items, found| items.iter_mut().for_each(found););
};

#[cfg(feature = "serde_json")]
const _: () = {
    use serde_json::{Map, Value};

    collections!([] Map<String, Value>, (String, Value): |map| map.len(), map.into_iter().collect(););
    each!([] Map<String, Value>, Value: |map, found| map.values_mut().for_each(found););
};

#[cfg(feature = "ndarray")]
#[allow(clippy::needless_pass_by_value, reason = "a view is a reference")]
const _: () = {
    use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ShapeBuilder};

    fn rows<T: Clone>(table: ArrayView2<'_, T>) -> Vec<Array1<T>> {
        table.rows().into_iter().map(|row| row.to_owned()).collect()
    }

    /// A matrix like `old` with these rows, or `old` itself if one of them has another length.
    fn with_rows<T: Clone>(old: ArrayView2<'_, T>, rows: &[Array1<T>]) -> Array2<T> {
        if rows.iter().any(|row| row.len() != old.ncols()) {
            return old.to_owned();
        }
        let shape = (rows.len(), old.ncols()).set_f(!old.is_standard_layout());
        Array2::from_shape_fn(shape, |(row, column)| rows[row][column].clone())
    }

    rebuilt! {
        [T: Clone + 'static] Array1<T>, T: |array, items| array.len(), array.to_vec(), *array = items.into();
        [T: Clone + 'static] ArrayView1<'static, T>, T: |view, items| view.len(), view.to_vec(), *view = (&*items.leak()).into();
        [T: Clone + 'static] Array2<T>, Array1<T>:
            |table, items| table.nrows(), rows(table.view()), *table = with_rows(table.view(), &items);
        [T: Clone + 'static] ArrayView2<'static, T>, Array1<T>:
            |view, items| view.nrows(), rows(*view), *view = Box::leak(Box::new(with_rows(*view, &items))).view();
    }
    each! {
        [T] Array1<T>, T: |array, found| array.iter_mut().for_each(found);
        [T: Clone + 'static] Array2<T>, Array1<T>: |table, found| table.edit(&mut |rows| rows.each(found));
    }
};
