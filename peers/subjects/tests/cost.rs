//! Relations that hold, on inputs that have the same size under every tool.

use std::hint::black_box;

use morphcheck::metamorphic;
use subjects::branch::{Tree, Tree8, Tree48, Tree1000};
use subjects::exact::{Numbers, Text};
use subjects::{peers, shuffled, sum};

macro_rules! sized {
    ($($module:ident $count:literal $tree:ty;)*) => {$(
        mod $module {
            use super::*;

            mod array {
                use super::*;

                #[metamorphic(permutative(xs), runtime = false)]
                fn total(xs: &[i32; $count]) -> i64 {
                    sum(xs)
                }

                peers!(|(xs, seed): ([i32; $count], u64)| Some(total(xs) == sum(&shuffled(xs, *seed))));
            }

            mod vector {
                use super::*;

                #[metamorphic(permutative(xs.0), runtime = false)]
                fn total(xs: &Numbers<$count>) -> i64 {
                    sum(&xs.0)
                }

                peers!(|(xs, seed): (Numbers<$count>, u64)| Some(total(xs) == sum(&shuffled(&xs.0, *seed))));
            }

            mod string {
                use super::*;

                #[metamorphic(reversed(text.0), runtime = false)]
                fn bytes(text: &Text<$count>) -> usize {
                    black_box(&text.0).len()
                }

                peers!(|text: Text<$count>| Some(bytes(text) == bytes(&Text(text.0.chars().rev().collect()))));
            }

            mod tree {
                use super::*;

                #[metamorphic(equivalent(tree = tree.flipped()), runtime = false)]
                fn leaves(tree: &$tree) -> usize {
                    tree.leaves()
                }

                peers!(|tree: $tree| Some(leaves(tree) == $count && leaves(&tree.flipped()) == $count));
            }
        }
    )*};
}

sized! {
    of_0008 8 Tree8;
    of_0048 48 Tree48;
    of_1000 1000 Tree1000;
}
