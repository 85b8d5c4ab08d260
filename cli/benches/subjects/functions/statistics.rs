use morphcheck::metamorphic;

// ensures: out.is_none() == xs.is_empty()
#[metamorphic()]
pub fn mean(xs: &[f64]) -> Option<f64> {
    if xs.is_empty() {
        return None;
    }
    let mut sum = 0.0;
    for x in xs {
        sum += x;
    }
    Some(sum / xs.len() as f64)
}

// ensures: out >= 0.0
#[metamorphic(requires(xs.len() >= 2))]
pub fn sample_variance(xs: &[f64]) -> f64 {
    let n = xs.len() as f64;
    let mean = xs.iter().sum::<f64>() / n;
    let mut squares = 0.0;
    for x in xs {
        squares += (x - mean) * (x - mean);
    }
    squares / (n - 1.0)
}

// ensures: out.is_none_or(|(low, high)| low <= high)
#[metamorphic()]
pub fn min_max(xs: &[i32]) -> Option<(i32, i32)> {
    let mut low = *xs.first()?;
    let mut high = low;
    for &x in xs {
        if x < low {
            low = x;
        } else if x > high {
            high = x;
        }
    }
    Some((low, high))
}

// ensures: xs.iter().any(|&x| f64::from(x) <= out) && xs.iter().any(|&x| f64::from(x) >= out)
#[metamorphic(requires(!xs.is_empty()))]
pub fn median(xs: &[i32]) -> f64 {
    let mut sorted = xs.to_vec();
    sorted.sort_unstable();
    let middle = sorted.len() / 2;
    if sorted.len() % 2 == 1 {
        f64::from(sorted[middle])
    } else {
        (f64::from(sorted[middle - 1]) + f64::from(sorted[middle])) / 2.0
    }
}

/// The largest fall from an earlier price to a later one.
// ensures: out <= prices.iter().copied().max().unwrap_or(0)
#[metamorphic()]
pub fn max_drawdown(prices: &[u32]) -> u32 {
    let (mut peak, mut worst) = (0, 0);
    for &price in prices {
        if price > peak {
            peak = price;
        } else if peak - price > worst {
            worst = peak - price;
        }
    }
    worst
}

// ensures: out.len() == (xs.len() + 1).saturating_sub(window)
#[metamorphic(requires(window > 0))]
pub fn moving_sums(xs: &[i32], window: usize) -> Vec<i64> {
    let mut sums = Vec::new();
    let mut sum = 0;
    for i in 0..xs.len() {
        sum += i64::from(xs[i]);
        if i >= window {
            sum -= i64::from(xs[i - window]);
        }
        if i + 1 >= window {
            sums.push(sum);
        }
    }
    sums
}
