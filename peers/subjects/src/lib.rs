//! What the subjects share.
//!
//! A subject is a module. It has an annotated function for morphcheck, and a [`Property`] that says the same by
//! hand, which [`peers!`] turns into one test for each peer. The functions state `runtime = false`, so that the
//! peers call them as they were written.

pub mod branch;
pub mod exact;
pub mod expression;
pub mod runners;

/// A test as it is written for a peer.
pub trait Property: 'static {
    type Input: runners::Drawn;

    /// `None` discards the case. A panic is a failure.
    fn holds(input: &Self::Input) -> Option<bool>;
}

/// One test for each peer, on its default generator of the type.
#[macro_export]
macro_rules! peers {
    (|$input:tt: $type:ty| $holds:expr) => {
        struct ByHand;

        impl $crate::Property for ByHand {
            type Input = $type;

            #[inline(always)]
            fn holds($input: &$type) -> Option<bool> {
                $holds
            }
        }

        $crate::peers!(proptest quickcheck bolero hegel);
    };
    ($($tool:ident)*) => {$(
        #[test]
        fn $tool() {
            $crate::runners::$tool::<ByHand>();
        }
    )*};
}

/// A cheap stream of random numbers.
#[inline(always)]
fn next(state: &mut u64) -> u32 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    (*state >> 32) as u32
}

/// The peers draw a seed for a shuffle, which is much faster than drawing a permutation.
pub fn shuffled<T: Clone>(items: &[T], mut seed: u64) -> Vec<T> {
    let mut result = items.to_vec();
    for i in 1..result.len() {
        result.swap(i, next(&mut seed) as usize % (i + 1));
    }
    result
}

/// A function that does next to nothing, and that the optimiser cannot see through.
pub fn sum(xs: &[i32]) -> i64 {
    let mut sum = 0;
    for &x in std::hint::black_box(xs) {
        sum += i64::from(x);
    }
    sum
}
