//! Relations that hold, on functions that do next to nothing.

use std::hint::black_box;

use morphcheck::metamorphic;
use subjects::expression::Expr;
use subjects::runners::setting;
use subjects::{next, peers, shuffled, sum};

/// The test `bare`, with uniform draws and no shrinking, and the module `size`, whose tests print the size of
/// each input that a tool draws.
macro_rules! beside {
    (|$state:ident| $draw:expr, |$input:ident: $type:ty| $size:expr) => {
        #[test]
        fn bare() {
            let $state = &mut 1;
            for _ in 0..setting("PEERS_CASES").unwrap_or(1) {
                assert!(matches!(<ByHand as subjects::Property>::holds(&$draw), Some(true)));
            }
        }

        mod size {
            use super::*;

            #[metamorphic(runtime = false)]
            #[allow(clippy::ptr_arg)]
            fn print($input: &$type) -> bool {
                println!("\nsize: {}", $size);
                true
            }

            peers!(|input: $type| Some(print(input)));
        }
    };
}

mod array {
    use super::*;

    #[metamorphic(permutative(xs), runtime = false)]
    fn total(xs: &[i32; 48]) -> i64 {
        sum(xs)
    }

    peers!(|(xs, seed): ([i32; 48], u64)| Some(total(xs) == sum(&shuffled(xs, *seed))));
    beside!(|state| (std::array::from_fn(|_| next(state) as i32), *state), |xs: [i32; 48]| xs.len());
}

mod vector {
    use super::*;

    #[metamorphic(permutative(xs), runtime = false)]
    fn total(xs: &[i32]) -> i64 {
        sum(xs)
    }

    peers!(|(xs, seed): (Vec<i32>, u64)| Some(total(xs) == total(&shuffled(xs, *seed))));
    beside! {
        |state| ((0..next(state) % 17).map(|_| next(state) as i32).collect(), *state),
        |xs: Vec<i32>| xs.len()
    }
}

mod string {
    use super::*;

    #[metamorphic(reversed(text), runtime = false)]
    fn bytes(text: &str) -> usize {
        black_box(text).len()
    }

    peers!(|text: String| Some(bytes(text) == bytes(&text.chars().rev().collect::<String>())));
    beside!(
        |state| (0..next(state) % 17).map(|_| char::from(next(state) as u8)).collect(),
        |text: String| text.chars().count()
    );
}

mod tree {
    use super::*;

    #[metamorphic(equivalent(tree = mirrored(tree)), runtime = false)]
    fn nodes(tree: &Expr) -> usize {
        match tree {
            Expr::Int(_) => 1,
            Expr::Add(a, b) | Expr::Div(a, b) => 1 + nodes(a) + nodes(b),
        }
    }

    fn mirrored(tree: &Expr) -> Expr {
        match tree {
            Expr::Int(n) => Expr::Int(*n),
            Expr::Add(a, b) => Expr::Add(Box::new(mirrored(b)), Box::new(mirrored(a))),
            Expr::Div(a, b) => Expr::Div(Box::new(mirrored(b)), Box::new(mirrored(a))),
        }
    }

    fn grown(depth: u32, state: &mut u64) -> Expr {
        match next(state) % 3 {
            1 if depth > 0 => Expr::Add(Box::new(grown(depth - 1, state)), Box::new(grown(depth - 1, state))),
            2 if depth > 0 => Expr::Div(Box::new(grown(depth - 1, state)), Box::new(grown(depth - 1, state))),
            _ => Expr::Int(next(state) as i32),
        }
    }

    peers!(|tree: Expr| Some(nodes(tree) == nodes(&mirrored(tree))));
    beside!(|state| grown(4, state), |tree: Expr| nodes(tree));
}

/// Inputs of three sizes, for morphcheck alone.
macro_rules! sized {
    ($($module:ident $count:literal)*) => {$(
        mod $module {
            #[morphcheck::metamorphic(permutative(xs), runtime = false)]
            fn total(xs: &[i32; $count]) -> i64 {
                super::sum(xs)
            }
        }
    )*};
}

sized!(array_100 100 array_1000 1000 array_10000 10000);
