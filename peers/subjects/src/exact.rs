//! Vectors and strings of one length, which each tool fills as it does those of its default generator.
//!
//! morphcheck has no public way to state a length, other than a proptest strategy. So its `impl`s here call the hidden
//! functions that its `Vec` and `String` call, once they have drawn a length.

use hegel::generators::{self as gs, DefaultGenerator, Generator};
use morphcheck::__private::{Chooser, Drawable, Value};
use proptest::collection::vec;
use proptest::prelude::{BoxedStrategy, Strategy, any};

macro_rules! exact {
    ($($name:ident($whole:ty, $item:ty): |$chooser:ident| $draw:expr, $hegel:expr;)*) => {$(
        #[derive(Clone, Debug)]
        pub struct $name<const N: usize>(pub $whole);

        impl<const N: usize> Drawable for $name<N> {
            fn draw($chooser: &mut Chooser) -> Self {
                Self($draw)
            }

            fn encode(&self) -> Value {
                self.0.encode()
            }

            fn decode(value: &Value) -> Option<Self> {
                <$whole>::decode(value).map(Self)
            }
        }

        impl<const N: usize> proptest::arbitrary::Arbitrary for $name<N> {
            type Parameters = ();
            type Strategy = BoxedStrategy<Self>;

            fn arbitrary_with((): ()) -> Self::Strategy {
                vec(any::<$item>(), N).prop_map(|items| Self(items.into_iter().collect())).boxed()
            }
        }

        impl<const N: usize> quickcheck::Arbitrary for $name<N> {
            fn arbitrary(source: &mut quickcheck::Gen) -> Self {
                Self((0..N).map(|_| <$item as quickcheck::Arbitrary>::arbitrary(source)).collect())
            }
        }

        impl<const N: usize> bolero::TypeGenerator for $name<N> {
            fn generate<D: bolero::Driver>(driver: &mut D) -> Option<Self> {
                (0..N).map(|_| <$item as bolero::TypeGenerator>::generate(driver)).collect::<Option<_>>().map(Self)
            }
        }

        impl<const N: usize> DefaultGenerator for $name<N> {
            type Generator = gs::BoxedGenerator<'static, Self>;

            fn default_generator() -> Self::Generator {
                $hegel.min_size(N).max_size(N).map(Self).boxed()
            }
        }
    )*};
}

exact! {
    Numbers(Vec<i32>, i32): |chooser| i32::draw_many(chooser, N), gs::vecs(gs::integers::<i32>());
    Text(String, char): |chooser| chooser.text_of(N), gs::text();
}
