//! The vectors and matrices of ndarray, and views of them.

use std::any::TypeId;

use ndarray::{Array, Array1, Array2, ArrayView, Dimension, ShapeBuilder};

use super::Within;
use crate::draw::Chooser;
use crate::input::number_types::{NumbersIn, same_as};
use crate::input::{Drawable, Input, NumberMap, Size, Survey, listed};
use crate::value::Value;

/// The most elements of a drawn matrix.
const MAX_ELEMENTS: usize = 1200;

drawn_as! {
    [T: Input] Array1<T> as Vec<T>: |items| items.into(), &items.to_vec(), "ndarray::Array1::from_vec({})",
        size = |size| size.elements(items.iter()), survey = [is_new];
}

/// `columns` counts only if there are no rows. Longer rows are cut to the shortest, so that shrinking can drop a column.
fn matrix<T: Clone>(rows: &[Vec<T>], columns: usize, by_column: bool) -> Array2<T> {
    let shape = (rows.len(), rows.iter().map(Vec::len).min().unwrap_or(columns));
    Array2::from_shape_fn(shape.set_f(by_column), |(row, column)| rows[row][column].clone())
}

/// The lengths are those that the theme gives a vector, so that the shapes of several arguments often fit together.
fn draw_matrix<T: Input>(chooser: &mut Chooser) -> (Vec<Vec<T>>, Within<0, 300>, bool) {
    let (height, width) = (chooser.length(TypeId::of::<Vec<T>>()), chooser.length(TypeId::of::<T>()));
    let width = if chooser.sometimes(3) { height } else { width };
    let height = height.min(MAX_ELEMENTS / width.max(1));
    chooser.nesting += 1;
    let mut rows: Vec<Vec<T>> = Vec::new();
    for _ in 0..height {
        let is_copy = !rows.is_empty() && chooser.theme.repeats > 0 && chooser.sometimes(4);
        rows.push(if is_copy {
            rows[chooser.position(rows.len())].clone()
        } else {
            T::draw_many(chooser, width)
        });
    }
    chooser.nesting -= 1;
    // A transposed matrix has this layout, in which a row is not a slice.
    let by_column = chooser.bool() && !chooser.sometimes(2);
    (rows, Within(width as i64), by_column)
}

from_parts! {
    [T: Input] impl Array2<T> as Matrix(rows: Vec<Vec<T>>, columns: Within<0, 300>, by_column: bool) {
        make = Some(matrix(&rows, columns.get()?, by_column)),
        parts = |table| {
            let columns = if table.nrows() == 0 { table.ncols() as i64 } else { 0 };
            (table.rows().into_iter().map(|row| row.to_vec()).collect(), Within(columns), !table.is_standard_layout())
        },
        written = |table| {
            let (shape, is_plain) = (table.dim(), table.is_standard_layout());
            let items = listed("vec![", if is_plain { table.view() } else { table.t() }.iter().map(T::code), "]");
            let shape = if is_plain { format!("{shape:?}") } else { format!("ndarray::ShapeBuilder::f({shape:?})") };
            format!("ndarray::Array2::from_shape_vec({shape}, {items}).unwrap()")
        },
        draw = draw_matrix,
        and = {
            const CONSTRAINED: bool = T::CONSTRAINED;

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                self.iter_mut().all(|element| element.map_numbers(map))
            }

            fn is_legal(&self) -> bool {
                self.iter().all(T::is_legal)
            }
        },
    }
}

macro_rules! views {
    ($($dimension:ty),*) => {$(
        drawn_as! {
            [T: Input] ArrayView<'static, T, $dimension> as Array<T, $dimension>: |array| Box::leak(Box::new(array)).view(),
                &array.to_owned(), "Box::leak(Box::new({})).view()", size = |size| size.leaves(array.len()) && size.part(None);
        }
    )*};
}

views!(ndarray::Ix1, ndarray::Ix2);
same_as!([T, D: Dimension] T: Array<T, D>, ArrayView<'static, T, D>;);
