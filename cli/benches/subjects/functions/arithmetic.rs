use morphcheck::metamorphic;

// ensures: a.is_multiple_of(out) && b.is_multiple_of(out)
#[metamorphic()]
pub fn gcd(a: u64, b: u64) -> u64 {
    let (mut a, mut b) = (a, b);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

// ensures: out.iter().product::<u32>() == n
#[metamorphic(requires(n > 0))]
pub fn prime_factors(n: u32) -> Vec<u32> {
    let mut factors = Vec::new();
    let (mut rest, mut divisor) = (n, 2);
    while divisor <= rest / divisor {
        if rest % divisor == 0 {
            factors.push(divisor);
            rest /= divisor;
        } else {
            divisor += 1;
        }
    }
    if rest > 1 {
        factors.push(rest);
    }
    factors
}

// ensures: out < modulus
#[metamorphic(requires(modulus > 0))]
pub fn pow_mod(base: u32, exponent: u32, modulus: u32) -> u32 {
    let modulus = u64::from(modulus);
    let (mut result, mut square, mut bits) = (1 % modulus, u64::from(base), exponent);
    while bits > 0 {
        if bits % 2 == 1 {
            result = result * square % modulus;
        }
        square = square * square % modulus;
        bits /= 2;
    }
    result as u32
}

// ensures: out % 9 == n % 9
#[metamorphic()]
pub fn digit_sum(n: u64) -> u64 {
    let (mut rest, mut sum) = (n, 0);
    while rest > 0 {
        sum += rest % 10;
        rest /= 10;
    }
    sum
}

/// Shares that differ by at most one, the larger ones first.
// ensures: out.iter().sum::<u32>() == total
#[metamorphic(requires(parts > 0))]
pub fn split_evenly(total: u32, parts: u8) -> Vec<u32> {
    let parts = u32::from(parts);
    let mut shares = Vec::new();
    for i in 0..parts {
        let extra = if i < total % parts { 1 } else { 0 };
        shares.push(total / parts + extra);
    }
    shares
}
