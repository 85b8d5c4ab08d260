//! The difference of two sorted lists of disjoint half-open ranges.
//!
//! Fault: a cut that reaches past the end of a range must be kept for the next range. The code asks this of
//! the first cut that met the range, not of the last.
//!
//! Least input: two ranges and two cuts. Both cuts meet the first range, and the second reaches into the
//! second range.

#[derive(Clone, Copy, Debug, morphcheck::Input)]
struct Interval {
    from: i32,
    to: i32,
}

fn is_set(set: &[Interval]) -> bool {
    set.iter().all(|range| range.from < range.to) && set.is_sorted_by(|a, b| a.to <= b.from)
}

fn contains(set: &[Interval], point: i32) -> bool {
    set[..set.partition_point(|range| range.from <= point)].last().is_some_and(|range| point < range.to)
}

/// Membership changes only at the ends of ranges, so it is compared there.
fn is_difference(rest: &[Interval], ranges: &[Interval], cuts: &[Interval]) -> bool {
    let mut points = [rest, ranges, cuts].into_iter().flatten().flat_map(|range| [range.from, range.to]);
    points.all(|point| contains(rest, point) == (contains(ranges, point) && !contains(cuts, point)))
}

#[morphcheck::metamorphic(
    requires(is_set(ranges) && is_set(cuts)),
    ensures(is_set(&out) && is_difference(&out, ranges, cuts)),
    runtime = false,
)]
fn difference(ranges: &[Interval], cuts: &[Interval]) -> Vec<Interval> {
    let (mut rest, mut pending) = (Vec::new(), cuts);
    for range in ranges {
        pending = &pending[pending.partition_point(|cut| cut.to <= range.from)..];
        let met = &pending[..pending.partition_point(|cut| cut.from < range.to)];
        let mut from = range.from;
        for cut in met {
            if from < cut.from {
                rest.push(Interval { from, to: cut.from });
            }
            from = cut.to;
        }
        if from < range.to {
            rest.push(Interval { from, to: range.to });
        }
        let outermost = if crate::is_buggy() { met.first() } else { met.last() };
        let overhangs = outermost.is_some_and(|cut| cut.to > range.to);
        pending = &pending[met.len() - usize::from(overhangs)..];
    }
    rest
}

#[test]
fn the_fault_is_real() {
    let ranges = [Interval { from: 0, to: 2 }, Interval { from: 2, to: 3 }];
    let cuts = [Interval { from: 0, to: 1 }, Interval { from: 1, to: 3 }];
    assert!(is_set(&ranges) && is_set(&cuts));
    assert_eq!(!is_difference(&difference(&ranges, &cuts), &ranges, &cuts), crate::is_buggy());
}
