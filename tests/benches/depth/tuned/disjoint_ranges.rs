//! Insertion into a sorted list of half-open ranges that neither overlap nor touch.
//!
//! Fault: the first range that the new one meets is widened, but then absorbs only one of its followers.
//!
//! Least input: three ranges, and a new one that reaches from the first to the third.

#[derive(Clone, Copy, Debug, morphcheck::Input)]
struct Span {
    start: u32,
    end: u32,
}

fn is_normal(spans: &[Span]) -> bool {
    spans.iter().all(|span| span.start < span.end) && spans.windows(2).all(|pair| pair[0].end < pair[1].start)
}

fn covers(spans: &[Span], point: u32) -> bool {
    spans.get(spans.partition_point(|span| span.end <= point)).is_some_and(|span| span.start <= point)
}

/// Coverage changes only at the ends of ranges, so it is compared there.
fn is_union(union: &[Span], spans: &[Span], new: Span) -> bool {
    let mut ends = union.iter().chain(spans).chain([&new]).flat_map(|span| [span.start, span.end]);
    ends.all(|point| covers(union, point) == (covers(spans, point) || covers(&[new], point)))
}

#[morphcheck::metamorphic(
    requires(is_normal(spans) && new.start < new.end),
    ensures(is_normal(&out) && is_union(&out, spans, new)),
    runtime = false,
)]
fn insert(spans: &[Span], new: Span) -> Vec<Span> {
    let mut spans = spans.to_vec();
    let at = spans.partition_point(|span| span.end < new.start);
    if spans.get(at).is_none_or(|span| new.end < span.start) {
        spans.insert(at, new);
        return spans;
    }
    spans[at] = Span { start: spans[at].start.min(new.start), end: spans[at].end.max(new.end) };
    while spans.get(at + 1).is_some_and(|next| next.start <= spans[at].end) {
        let next = spans.remove(at + 1);
        spans[at].end = spans[at].end.max(next.end);
        if crate::is_buggy() {
            break;
        }
    }
    spans
}

#[test]
fn the_fault_is_real() {
    let spans = [0, 2, 4].map(|start| Span { start, end: start + 1 });
    assert!(is_normal(&spans));
    assert_eq!(!is_normal(&insert(&spans, Span { start: 1, end: 4 })), crate::is_buggy());
}
