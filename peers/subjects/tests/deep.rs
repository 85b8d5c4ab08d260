//! The deep subjects of the main workspace, with their claims written by hand for the peers.
//!
//! Those that take a recursive type are left out: the peers have no default generator for one.

/// `FIXED=1` switches the faults off.
fn is_buggy() -> bool {
    static IS_BUGGY: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("FIXED").is_none());
    *IS_BUGGY
}

macro_rules! subjects {
    ($($name:ident: |$input:tt: $type:ty| $holds:expr;)*) => {$(
        mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
            subjects::peers!(|$input: $type| $holds);
        }
    )*};
}

fn each<P: Copy, T>(parts: &[P], make: fn(P) -> T) -> Vec<T> {
    parts.iter().copied().map(make).collect()
}

// The subjects that morphcheck was tuned on.
subjects! {
    array_heap: |(heap, index): (Vec<i32>, usize)| {
        // Any `usize` would hardly ever be in range.
        let index = index.checked_rem(heap.len()).filter(|_| is_heap(heap))?;
        let out = remove(heap, index);
        Some(is_heap(&out) && sorted(&out, Some(heap[index])) == sorted(heap, None))
    };
    chunked: |body: Vec<u8>| Some(decode(body).iter().all(|data| data.len() < body.len()));
    cron: |text: String| Some(parse(text).iter().all(Schedule::is_valid));
    csv: |text: String| Some(parse(text).iter().all(|rows| rows.len() == line_count(text)));
    disjoint_ranges: |(spans, start, end): (Vec<(u32, u32)>, u32, u32)| {
        let spans = crate::each(spans, |(start, end)| Span { start, end });
        let new = Span { start: *start, end: *end };
        let out = (is_normal(&spans) && start < end).then(|| insert(&spans, new))?;
        Some(is_normal(&out) && is_union(&out, &spans, new))
    };
    ini: |text: String| Some(parse(text).iter().all(|sections| agrees(sections, text)));
    iso_duration: |text: String| Some(parse(text).iter().all(|span| span.nanos < NANOS_PER_SECOND));
    json: |text: String| Some(parse(text) == parse(&format!(" {text}\n")));
    range_sets: |(ranges, cuts): (Vec<(i32, i32)>, Vec<(i32, i32)>)| {
        let [ranges, cuts] = [ranges, cuts].map(|set| crate::each(set, |(from, to)| Interval { from, to }));
        let out = (is_set(&ranges) && is_set(&cuts)).then(|| difference(&ranges, &cuts))?;
        Some(is_set(&out) && is_difference(&out, &ranges, &cuts))
    };
    resp: |bytes: Vec<u8>| Some(decode(bytes).iter().all(|frame| encode(frame) == *bytes));
    unified_diff: |text: String| Some(parse(text).iter().flatten().all(Hunk::matches_its_header));
    uri_template: |template: String| Some(expand(template).iter().all(|uri| is_uri_text(uri)));
    version_range: |text: String| Some(parse(text).iter().all(|all| respects_named_versions(all, text)));
}

// Those that were written afterwards.
subjects! {
    arithmetic: |text: String| {
        let out = evaluate(text).ok()?;
        Some(evaluate(&format!("{text} + 1")) == Ok(out.wrapping_add(1)))
    };
    bencode: |data: Vec<u8>| Some(decode(data).iter().all(|value| encode(value) == *data));
    http_range: |header: String| Some(parse(header).iter().all(|served| serves_all(served, header)));
    shell_words: |line: String| Some(split(line).iter().all(|words| split(&join(words)).as_ref() == Ok(words)));
    sparse_vector: |(first, second): (Vec<(u32, i32)>, Vec<(u32, i32)>)| {
        let [first, second] = [first, second].map(|all| crate::each(all, |(index, value)| Entry { index, value }));
        let out = (is_normal(&first) && is_normal(&second)).then(|| merge(&first, &second))?;
        Some(is_normal(&out) && is_sum(&out, &first, &second))
    };
    stack_program: |program: Vec<(u8, bool, i32)>| {
        let program = crate::each(program, |(kind, is_int, n)| {
            let push = Op::Push(if is_int { Value::Int(n) } else { Value::Bool(n % 2 != 0) });
            let all = [push, Op::Discard, Op::Duplicate, Op::Swap, Op::Add, Op::Subtract, Op::Less, Op::Greater, Op::Not, Op::Select];
            all[usize::from(kind) % all.len()]
        });
        let (result, out) = (run(&program)?, optimise(&program));
        Some(run(&out) == Some(result) && out.len() <= program.len())
    };
    timestamp: |text: String| Some(parse(text).iter().all(|stamp| stamp.has_the_offset_of(text)));
}
