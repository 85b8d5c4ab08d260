//! Passes that lower numbers, chars and bools.

use super::lists::pairs;
use super::{Path, Shrinker};
use crate::value::{Float, Int, Value, WideInt, char_at_rank, char_rank, decimal_places};

/// The `rank`th simplest value of a scalar's kind and range: 0, 1, -1, 2, ...
pub(super) fn nth_simplest(like: &Value, rank: u32) -> Option<Value> {
    let offset = |both_ways: bool, downwards: bool| {
        let (negative, size) = if both_ways { (rank % 2 == 0, rank.div_ceil(2)) } else { (downwards, rank) };
        WideInt::new(negative, size.into())
    };
    match like {
        Value::Bool(_) => (rank < 2).then_some(Value::Bool(rank == 1)),
        Value::Char(_) => char_at_rank(rank).map(Value::Char),
        Value::Int(n) => {
            let start = WideInt::ZERO.clamp(n.min, n.max);
            with_int(n, start.plus(offset(n.min.negative && n.max > WideInt::ZERO, n.max <= WideInt::ZERO))?)
        }
        Value::Float(x) => {
            let start = 0.0_f64.clamp(x.min, x.max);
            let start = if start > 0.0 { start.ceil() } else { start.floor() };
            with_float(x, start + offset(x.min < 0.0 && x.max > 0.0, x.max <= 0.0).to_f64())
        }
        _ => None,
    }
}

pub(super) fn is_simplest(node: &Value) -> bool {
    nth_simplest(node, 0).is_some_and(|simplest| simplest.simplicity(node).is_eq())
}

/// `None` if the value is out of bounds. An integer that is already out of bounds may move towards them.
pub(super) fn with_int(like: &Int, value: WideInt) -> Option<Value> {
    (like.min.min(like.value) <= value && value <= like.max.max(like.value))
        .then_some(Value::Int(Int { value, ..*like }))
}

/// False if `new` is an integer that the bounds of `old` rule out.
pub(super) fn is_in_bounds(new: &Value, old: &Value) -> bool {
    !matches!((new, old), (Value::Int(new), Value::Int(old)) if with_int(old, new.value).is_none())
}

pub(super) fn with_float(like: &Float, value: f64) -> Option<Value> {
    let value = if like.single { f64::from(value as f32) } else { value } + 0.0;
    (like.min <= value && value <= like.max).then_some(Value::Float(Float { value, ..*like }))
}

/// Whether the node is a position, or an integer with a range as its domain.
pub(super) fn is_bounded(node: &Value) -> bool {
    matches!(node, Value::Int(n) if n.bounded)
}

impl Shrinker<'_> {
    /// Zeroes many scalars at once, as most of a large case does not matter.
    pub(super) fn zero_runs(&mut self) {
        let scalars = self.best.paths(&Value::is_scalar);
        let mut run = scalars.len();
        while run >= 2 {
            for paths in scalars.chunks(run) {
                if self.is_late() || paths.iter().all(|path| self.best.at(path).is_none_or(is_simplest)) {
                    continue;
                }
                self.change_all(paths, &|node| nth_simplest(node, 0).or_else(|| Some(node.clone())));
            }
            run /= 2;
        }
    }

    pub(super) fn lower_scalars(&mut self) {
        for path in self.best.paths(&Value::is_scalar) {
            self.lower(&[path]);
        }
    }

    /// Lowers together the scalars that are equal, or equal but for their sign.
    pub(super) fn lower_equal_scalars(&mut self) {
        let magnitude = |value: &Value| match value {
            Value::Int(n) => Value::Int(Int { value: WideInt::unsigned(n.value.magnitude), ..*n }),
            Value::Float(x) => Value::Float(Float { value: x.value.abs(), ..*x }),
            other => other.clone(),
        };
        let mut seen = Vec::new();
        for path in self.best.paths(&Value::is_scalar) {
            let unseen =
                self.best.at(&path).map(magnitude).filter(|value| !self.is_late() && !seen.contains(value));
            let Some(value) = unseen else { continue };
            let is_equal = |node: &Value| node.is_scalar() && magnitude(node) == value;
            let group = self.best.paths(&is_equal);
            // A position or an unrelated argument may be equal by chance.
            let free = self.best.paths(&|node| is_equal(node) && !is_bounded(node));
            seen.push(value);
            if group.len() > 1 {
                self.lower(&group);
            }
            if free.len() > 1 && free.len() < group.len() {
                self.lower(&free);
            }
            if (3..=5).contains(&group.len()) {
                for (a, b) in pairs(&group) {
                    self.lower(&[a.clone(), b.clone()]);
                }
            }
        }
    }

    /// Gives every scalar of the group this value. A number whose sign differs from the first gets it negated.
    fn set(&mut self, group: &[Path], value: Option<Value>) -> bool {
        let Some(value) = value else { return false };
        let is_negative = |node: &Value| node.number().is_some_and(|number| number < 0.0);
        let Some(first_negative) = self.best.at(&group[0]).map(is_negative) else { return false };
        self.change_all(group, &|node| match (node, &value, is_negative(node) != first_negative) {
            (Value::Int(old), Value::Int(new), true) => with_int(old, new.value.negated()),
            (Value::Int(old), Value::Int(new), false) => with_int(old, new.value),
            (Value::Float(old), Value::Float(new), true) => with_float(old, -new.value),
            (Value::Float(old), Value::Float(new), false) => with_float(old, new.value),
            _ => Some(value.clone()),
        })
    }

    /// Lowers a group of scalars as one.
    fn lower(&mut self, group: &[Path]) {
        let Some(value) =
            self.best.at(&group[0]).filter(|value| !is_simplest(value) && !self.is_late()).cloned()
        else {
            return;
        };
        // Failures are often not monotonic, so the simplest values are tried one by one.
        let is_small = self.best.size() <= 8;
        let scan = match value {
            Value::Char(c) => char_rank(c).min(if is_small { 128 } else { 4 }),
            _ if is_small => 40,
            _ => 4,
        };
        for rank in 0..scan {
            let simplest = nth_simplest(&value, rank);
            let is_reached = simplest.as_ref().is_some_and(|simplest| simplest.simplicity(&value).is_ge());
            if is_reached || self.set(group, simplest) {
                return;
            }
        }
        match value {
            Value::Int(n) => self.lower_int(group, n),
            Value::Float(x) => self.lower_float(group, x),
            Value::Char(c) => {
                for simpler in ['A', '0', ' ', '\n', 'é', '€', '😀'] {
                    self.set(group, Some(Value::Char(simpler)));
                }
                let at_rank = |rank| char_at_rank(rank as u32).map(Value::Char);
                self.lower_magnitude(group, char_rank(c).into(), &at_rank);
            }
            _ => {}
        }
    }

    fn lower_int(&mut self, group: &[Path], n: Int) {
        let negative = n.value.negative && !self.set(group, with_int(&n, n.value.negated()));
        let signed = |magnitude| with_int(&n, WideInt::new(negative, magnitude));
        let lowest = self.lower_magnitude(group, n.value.magnitude, &signed);
        self.set(group, with_int(&n, WideInt::new(!negative, lowest.saturating_sub(1))));
    }

    /// Sets the group to what `make` gives for as small a magnitude as still fails, and returns that magnitude.
    fn lower_magnitude(&mut self, group: &[Path], start: u128, make: &dyn Fn(u128) -> Option<Value>) -> u128 {
        let works = |shrinker: &mut Self, magnitude| shrinker.set(group, make(magnitude));
        let mut high = start;
        // Keeping the low digits, or only the high ones, saves a remainder or a bit that matters.
        for base in [2_u128, 10] {
            let powers = (1..).map_while(|n| base.checked_pow(n)).take_while(|&power| power <= high);
            let mut parts = powers.flat_map(|power| [high % power, power]).filter(|&m| m < high);
            let mut last = 0;
            high = parts.find(|&m| std::mem::replace(&mut last, m) != m && works(self, m)).unwrap_or(high);
        }
        let mut low = 0;
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            if works(self, middle) { high = middle } else { low = middle }
        }
        for stride in (2..=16).chain([100, 256, 400, 1000]) {
            let from = high;
            high -=
                stride * self.bisect(from / stride, &mut |shrinker, n| works(shrinker, from - n * stride));
        }
        for bit in (0..128).rev().map(|bit| 1 << bit) {
            if high & bit != 0 && works(self, high ^ bit) {
                high ^= bit;
            }
        }
        high
    }

    /// Tries fewer decimal places first, and then a smaller magnitude.
    fn lower_float(&mut self, group: &[Path], x: Float) {
        let limit = if x.single { f32::MAX.into() } else { f64::MAX };
        let mut value = if x.value.is_finite() { x.value } else { limit.copysign(x.value) };
        if !x.value.is_finite() && !self.set(group, with_float(&x, value)) {
            return;
        }
        if value < 0.0 && self.set(group, with_float(&x, -value)) {
            value = -value;
        }
        let places = decimal_places(value, x.single);
        for places in (0..=places).filter(|&p| p < 20 || p + 20 > places) {
            // Going through text gives the float nearest to the decimal, at any exponent.
            let sign = if value < 0.0 { "-" } else { "" };
            let decimal = |digits: u128| with_float(&x, format!("{sign}{digits}e-{places}").parse().ok()?);
            let Ok(digits) = format!("{:.places$}", value.abs()).replace('.', "").parse::<u128>() else {
                let from_bits = |bits| with_float(&x, f64::from_bits(bits as u64).copysign(value));
                self.lower_magnitude(group, value.abs().to_bits().into(), &from_bits);
                return;
            };
            let is_current = |digits| matches!(decimal(digits), Some(Value::Float(y)) if y.value == value);
            let mut near = [digits, digits.saturating_sub(1), digits + 1, 1, 5].into_iter();
            if let Some(start) = near.find(|&digits| is_current(digits) || self.set(group, decimal(digits))) {
                self.lower_magnitude(group, start, &decimal);
                return;
            }
        }
    }
}
