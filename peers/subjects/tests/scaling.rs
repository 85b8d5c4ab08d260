//! A relation that holds, on inputs of several sizes, for morphcheck alone.

macro_rules! subjects {
    ($($module:ident $type:ty;)*) => {$(
        mod $module {
            #[morphcheck::metamorphic(permutative(xs), runtime = false)]
            fn total(xs: &$type) -> i64 {
                subjects::sum(xs)
            }
        }
    )*};
}

subjects! {
    array_100 [i32; 100];
    array_1000 [i32; 1000];
    array_10000 [i32; 10_000];
    vector [i32];
}
