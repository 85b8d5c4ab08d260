use super::*;
use crate::engine::Stop;
use crate::input::Input;
use crate::support::stable_hash;
use crate::value::{Int, ListKind, WideInt};

/// Shrinks one argument. `rerun` gives the argument as it ran, if it fails. The time limit is never reached.
fn shrunk_value(start: Value, rerun: &dyn Fn(&Value) -> Option<Value>) -> Value {
    let failure = |value| {
        let mut failure = Counterexample::without_input(Stop::Rejected);
        failure.evidence.case.arguments.push(value);
        failure
    };
    let rerun = &mut |case: &Case| rerun(&case.arguments[0]).map(failure);
    shrink(failure(start), Duration::from_secs(3600), rerun).evidence.case.arguments.remove(0)
}

#[allow(clippy::needless_pass_by_value, reason = "the callers read better")]
fn shrunk<T: Input>(start: T, fails: impl Fn(&T) -> bool) -> T {
    assert!(fails(&start));
    let rerun = |value: &Value| T::decode(value).filter(&fails).map(|value| value.encode());
    T::decode(&shrunk_value(start.encode(), &rerun)).unwrap()
}

#[test]
fn lists_reach_their_minimum() {
    let sum = |xs: &[u16]| xs.iter().copied().map(u32::from).sum::<u32>();
    assert_eq!(shrunk(vec![3, 90, 41, -7, 8], |xs| !xs.is_sorted()), [0, -1]);
    assert_eq!(shrunk(vec![400_u16, 7, 350, 900], |xs| sum(xs) > 999), [1000]);
    assert_eq!(shrunk(vec![vec![5_u8], vec![6, 7]], |rows| rows.concat().len() > 2), [[0, 0, 0]]);
    let parallel = |(xs, ys): &(Vec<u8>, Vec<bool>)| xs.len() == ys.len() && xs.contains(&9);
    assert_eq!(shrunk((vec![4, 9, 6], vec![true; 3]), parallel), (vec![9], vec![false]));
    let points_at_nine = |(xs, at): &(Vec<u8>, usize)| xs.get(*at) == Some(&9);
    assert_eq!(shrunk((vec![4, 5, 6, 9, 7], 3), points_at_nine), (vec![9], 0));
}

#[test]
fn scalars_and_strings_reach_their_minimum() {
    assert_eq!(shrunk(987_654_u32, |&n| n > 1000 && n % 7 == 3), 1004);
    assert_eq!(shrunk((5003_u32, 5000_u32), |&(a, b)| b >= 100 && a.abs_diff(b) == 3), (97, 100));
    assert_eq!(shrunk(-1234.5678_f64, |x| x.abs() > 99.5), 100.0);
    assert_eq!(shrunk(0.2871_f32, |&x| 0.25 < x && x < 0.3), 0.26);
    assert_eq!(shrunk("Grüße, 世界".to_owned(), |text| !text.is_ascii()), "é");
}

#[test]
fn recursive_enums_reach_their_minimum() {
    #[derive(Clone, Debug, PartialEq, crate::Input)]
    #[input(crate = crate)]
    enum Tree {
        Leaf(u8),
        Node(Box<Tree>, Box<Tree>),
    }
    let node = |left, right| Tree::Node(Box::new(left), Box::new(right));
    let start = node(Tree::Leaf(3), node(node(Tree::Leaf(8), Tree::Leaf(77)), Tree::Leaf(5)));
    assert_eq!(shrunk(start.clone(), |tree| format!("{tree:?}").contains("(77)")), Tree::Leaf(77));
    assert_eq!(shrunk(start, |tree| matches!(tree, Tree::Node(..))), node(Tree::Leaf(0), Tree::Leaf(0)));
}

#[test]
fn a_shrunk_case_still_fails_is_no_less_simple_and_keeps_its_bounds() {
    for seed in 0..30 {
        let [min, max] = [seed * 37 - 700, seed * 53 - 300].map(WideInt::signed);
        let int = |n| Value::Int(Int { value: WideInt::signed(n).clamp(min, max), min, max, bounded: true });
        let items = (0..seed % 5).map(|i| int(seed * i * 97 % 900 - 400));
        let start = Value::List(ListKind::Items, items.collect());
        // An arbitrary third of all cases fail, so no pass can rely on a pattern.
        let class = |value: &Value| stable_hash(0, &value.to_string()) % 3;
        let fails = |value: &Value| class(value) == class(&start);
        let end = shrunk_value(start.clone(), &|value| fails(value).then(|| value.clone()));
        assert!(fails(&end) && end.simplicity(&start).is_le(), "{start} became {end}");
        assert!(!end.any(&|node| matches!(node, Value::Int(n) if n.value < min || max < n.value)), "{end}");
    }
}

#[test]
fn numbers_do_not_trade_places_across_their_bounds() {
    let int = |n, min, max| {
        let [value, min, max] = [n, min, max].map(WideInt::signed);
        Value::Int(Int { value, min, max, bounded: true })
    };
    let start = Value::Tuple(vec![int(2024, 1900, 2199), int(7, 1, 12)]);
    assert_eq!(shrunk_value(start, &|value| Some(value.clone())).to_string(), "(1900, 1)");
}

#[test]
fn a_reserved_host_never_becomes_a_real_one() {
    let fails = |text: &String| text.contains("://crates.io");
    let is_elsewhere = |text: &String| text.contains(".test") || text.contains('@');
    let end = shrunk("see https://crates.ioa.test/x".to_owned(), |text| {
        assert!(!fails(text) || is_elsewhere(text), "{text} was tried");
        fails(text)
    });
    assert!(end.starts_with("://crates.io"), "{end}");
    // The user chose this host, in an example or a domain.
    assert_eq!(shrunk("https://crates.io/x".to_owned(), fails), "://crates.io");
}
