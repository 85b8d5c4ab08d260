//! The problems of <https://github.com/jlink/shrinking-challenge>, written from their descriptions.

mod heap;
mod sized;

use std::collections::BTreeSet;

use subjects::expression::Expr;

/// A false property, the same for every tool. `if` says which inputs are legal.
macro_rules! problem {
    ($name:ident: |$input:ident: $type:ty| $(if ($legal:expr))? => $holds:expr) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[morphcheck::metamorphic($(requires($legal),)? ensures(out), runtime = false)]
            #[allow(clippy::ptr_arg)]
            fn holds($input: &$type) -> bool {
                $holds
            }

            subjects::peers!(|$input: $type| (true $(&& $legal)?).then(|| holds($input)));
        }
    };
}

type Lists = (Vec<i16>, Vec<i16>, Vec<i16>, Vec<i16>, Vec<i16>);

fn sums((a, b, c, d, e): &Lists) -> [i16; 5] {
    [a, b, c, d, e].map(|xs| wrapping_sum(xs))
}

fn wrapping_sum(xs: &[i16]) -> i16 {
    xs.iter().fold(0, |sum, &x| sum.wrapping_add(x))
}

fn divides_by_literal_zero(expr: &Expr) -> bool {
    match expr {
        Expr::Int(_) => false,
        Expr::Div(_, divisor) if matches!(**divisor, Expr::Int(0)) => true,
        Expr::Add(a, b) | Expr::Div(a, b) => divides_by_literal_zero(a) || divides_by_literal_zero(b),
    }
}

fn evaluate(expr: &Expr) -> Option<i32> {
    Some(match expr {
        Expr::Int(n) => *n,
        Expr::Add(a, b) => evaluate(a)?.wrapping_add(evaluate(b)?),
        Expr::Div(a, b) => evaluate(a)?.wrapping_div(evaluate(b).filter(|&divisor| divisor != 0)?),
    })
}

fn is_positive(&(a, b): &(u32, u32)) -> bool {
    a > 0 && b > 0
}

problem!(binheap: |input: heap::Heap| => heap::wrongly_sorted(input).is_sorted());

problem!(bound5: |input: Lists|
    => sums(input).iter().any(|&sum| sum >= 256) || wrapping_sum(&sums(input)) < 5 * 256);

problem!(calculator: |input: Expr| if (!divides_by_literal_zero(input)) => evaluate(input).is_some());

problem!(coupling: |input: sized::Positions| if (input.0.iter().all(|&i| i < input.0.len()))
    => input.0.iter().enumerate().all(|(i, &j)| i == j || input.0[j] != i));

problem!(deletion: |input: (Vec<i32>, usize)| if (!input.0.is_empty()) => {
    let mut rest = input.0.clone();
    let removed = rest.remove(input.1 % rest.len());
    !rest.contains(&removed)
});

problem!(difference_zero: |input: (u32, u32)| if (is_positive(input)) => input.0 < 10 || input.0 != input.1);

problem!(difference_small: |input: (u32, u32)| if (is_positive(input))
    => input.0 < 10 || !(1..=4).contains(&input.0.abs_diff(input.1)));

problem!(difference_one: |input: (u32, u32)| if (is_positive(input))
    => input.0 < 10 || input.0.abs_diff(input.1) != 1);

problem!(distinct: |input: Vec<i32>| => BTreeSet::from_iter(input).len() < 3);

problem!(large_union_list: |input: Vec<Vec<i32>>| => BTreeSet::from_iter(input.iter().flatten()).len() < 5);

problem!(nested_lists: |input: Vec<Vec<i32>>| => input.iter().map(Vec::len).sum::<usize>() <= 10);

problem!(reverse: |input: Vec<i32>| => input.iter().eq(input.iter().rev()));

problem!(length_list: |input: sized::Bound| => input.0.iter().all(|&x| x < 900));
