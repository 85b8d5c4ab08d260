//! Claims on so few inputs that all can be tried. The plain test `tried::NAME` passes if the claim is true.

use morphcheck::metamorphic;

macro_rules! claims {
    ($($name:ident($a:ident: $s:ident, $b:ident: $t:ident) $body:block)*) => {
        $(#[metamorphic(ensures(out), overflow = fail)]
        pub fn $name($a: $s, $b: $t) -> bool $body)*

        #[cfg(test)]
        mod on_bytes {
            $(#[test]
            fn $name() {
                assert!(($s::MIN..=$s::MAX).all(|a| ($t::MIN..=$t::MAX).all(|b| super::$name(a, b))));
            })*
        }
    };
}

claims! {
    sum_commutes(a: u8, b: u8) { a.wrapping_add(b) == b.wrapping_add(a) }
    mean_fits(a: u8, b: u8) { (a & b) + ((a ^ b) >> 1) == a.midpoint(b) }
    mean_overflows(a: u8, b: u8) { (a + b) / 2 >= a.min(b) }
    abs_is_positive(a: i8, b: i8) { a.wrapping_abs() >= 0 || b == 0 }
    division_restores(a: u8, b: u8) { b == 0 || a / b * b + a % b == a }
    signed_division_restores(a: i8, b: i8) { b == 0 || a / b * b + a % b == a }
    euclid_is_positive(a: i8, b: i8) { a.checked_rem_euclid(b).is_none_or(|rest| rest >= 0) }
    rest_is_positive(a: i8, b: i8) { a.checked_rem(b).is_none_or(|rest| rest >= 0) }
    product_is_checked(a: i8, b: i8) { a.checked_mul(b) == i8::try_from(i16::from(a) * i16::from(b)).ok() }
    unsigned_product_is_checked(a: u8, b: u8) { a.checked_mul(b) == u8::try_from(u16::from(a) * u16::from(b)).ok() }
    product_has_a_hole(a: u8, b: u8) { u16::from(a) * u16::from(b) != 251 * 241 }
    prime_is_no_product(a: u8, b: u8) { u16::from(a) * u16::from(b) != 7919 }
    saturation_clamps(a: i8, b: i8) { i16::from(a.saturating_sub(b)) == (i16::from(a) - i16::from(b)).clamp(-128, 127) }
    saturation_undoes(a: u8, b: u8) { a.saturating_add(b).saturating_sub(b) == a }
    rotation_undoes(a: u8, b: u8) { a.rotate_left(b.into()).rotate_right(b.into()) == a }
    shift_undoes(a: i8, b: u8) { b > 7 || a < 0 || a << b >> b == a }
    ones_add_up(a: u8, b: u8) { (a | b).count_ones() + (a & b).count_ones() == a.count_ones() + b.count_ones() }
    zeros_mirror(a: u8, b: u8) { (a ^ b).reverse_bits().leading_zeros() == (a ^ b).trailing_zeros() }
    log_is_monotone(a: u8, b: u8) { a >= b || a.checked_ilog2() < b.checked_ilog2() }
    bytes_swap(a: u8, b: u8) { u16::from_le_bytes([a, b]).swap_bytes() == u16::from_le_bytes([b, a]) }
    order_reverses(a: i8, b: i8) { a.cmp(&b) == b.cmp(&a).reverse() }
    order_survives_a_cast(a: i8, b: i8) { a.cmp(&b) == (a as u8).cmp(&(b as u8)) }
    wide_difference(a: i8, b: u8) { (i128::from(a) - i128::from(b)).unsigned_abs() < 383 }
    table_is_sorted(a: u8, b: u8) { const T: [u16; 5] = [1, 4, 9, 300, 700]; a >= b || b > 4 || T[a as usize] < T[b as usize] }
    table_is_overrun(a: u8, b: u8) { const T: [u8; 4] = [3, 1, 2, 0]; a > 4 || T[a as usize] <= b.max(3) }
    slot_is_kept(a: u8, b: u8) { let mut v = vec![0; 8]; v[usize::from(a % 8)] = 1; v[usize::from(b % 8)] == u8::from(a % 8 == b % 8) }
    slot_is_lost(a: u8, b: u8) { let mut v = [0; 8]; v[usize::from(a % 8)] = 1; v[usize::from(b % 7)] += 1; v[6] < 2 }
    length_is_kept(a: u8, b: u8) { vec![b; usize::from(a % 6)].iter().filter(|&&x| x == b).count() == usize::from(a % 6) }
    case_folds(a: u8, b: u8) { a.eq_ignore_ascii_case(&b) == (a.to_ascii_uppercase() == b.to_ascii_uppercase()) }
    text_is_valid(a: u8, b: u8) { str::from_utf8(&[a, b]).is_ok() == (a.is_ascii() && b.is_ascii()) }
    digits_parse(a: u8, b: u8) { (a | b & 1).to_string().parse() == Ok(a | b & 1) }
    match_misses(a: u8, b: u8) { (match a { 1 | 7 | 9 => 3, 20..=29 => a, 200 => b, _ => 0 }) != 77 }
    loop_counts(a: u8, b: u8) { let (mut x, mut n) = (a & b, 0); while x != 0 { x &= x - 1; n += 1; } n == (a & b).count_ones() }
    set_counts(a: u8, b: u8) { std::collections::BTreeSet::from([a, b, 7]).len() > 1 }
    panic_is_caught(a: u8, b: u8) { b > 1 || a > 3 || std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(a))).is_err() }
    message_is_read(a: u8, b: u8) {
        b > 0 || std::panic::catch_unwind(|| panic!("{a}")).is_err_and(|payload| payload.downcast_ref::<String>().unwrap().len() < 3)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, morphcheck::Input)]
pub struct Small(#[input(in -1..=2)] pub i8);

macro_rules! relations {
    ($($name:ident($xs:ident) $body:block)*) => {
        $(#[metamorphic(permutative($xs), runtime = false)]
        pub fn $name($xs: &[Small]) -> Option<i8> $body)*

        /// Swaps of neighbours make up every permutation.
        #[cfg(test)]
        mod on_lists {
            $(#[test]
            fn $name() {
                for (length, digits) in (2..=3).flat_map(|length| (0..64).map(move |digits| (length, digits))) {
                    let xs: Vec<_> = (0..length).map(|at| super::Small((digits >> (2 * at) & 3) - 1)).collect();
                    for at in 1..length {
                        let mut swapped = xs.clone();
                        swapped.swap(at - 1, at);
                        assert_eq!(super::$name(&xs), super::$name(&swapped));
                    }
                }
            })*
        }
    };
}

relations! {
    median(xs) { let mut xs = xs.to_vec(); xs.sort(); xs.get(xs.len() / 2).map(|x| x.0) }
    furthest(xs) { xs.iter().max_by_key(|x| x.0.abs()).map(|x| x.0) }
    runs(xs) { Some(xs.chunk_by(|a, b| a == b).count() as i8) }
    product(xs) { xs.iter().map(|x| x.0).reduce(|a, b| a * b) }
    one_order_differs(xs) { Some(i8::from(xs == [Small(1), Small(2), Small(-1)])) }
}
