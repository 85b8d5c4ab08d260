//! Removal at an index from a binary min-heap in a `Vec`.
//!
//! Fault: the last element, which fills the gap, is only sifted down. If it comes from another branch, it
//! may be less than its new parent, and must rise.
//!
//! Least input: six elements. The fourth is removed, and the sixth is less than the second.

fn is_heap(items: &[i32]) -> bool {
    (1..items.len()).all(|at| items[(at - 1) / 2] <= items[at])
}

fn sorted(items: &[i32], extra: Option<i32>) -> Vec<i32> {
    let mut items: Vec<i32> = items.iter().copied().chain(extra).collect();
    items.sort_unstable();
    items
}

fn sift_up(items: &mut [i32], mut at: usize) {
    while at > 0 && items[at] < items[(at - 1) / 2] {
        items.swap(at, (at - 1) / 2);
        at = (at - 1) / 2;
    }
}

fn sift_down(items: &mut [i32], mut at: usize) {
    loop {
        let children = (2 * at + 1..items.len()).take(2);
        match children.min_by_key(|child| items[*child]) {
            Some(child) if items[child] < items[at] => {
                items.swap(at, child);
                at = child;
            }
            _ => return,
        }
    }
}

#[morphcheck::metamorphic(
    requires(is_heap(heap) && index < heap.len()),
    ensures(is_heap(&out) && sorted(&out, Some(heap[index])) == sorted(heap, None)),
    runtime = false,
)]
fn remove(heap: &[i32], index: usize) -> Vec<i32> {
    let mut items = heap.to_vec();
    items.swap_remove(index);
    if index < items.len() {
        sift_down(&mut items, index);
        if !crate::is_buggy() {
            sift_up(&mut items, index);
        }
    }
    items
}

#[test]
fn the_fault_is_real() {
    let heap = [0, 1, 0, 1, 1, 0];
    assert!(is_heap(&heap));
    assert_eq!(!is_heap(&remove(&heap, 3)), crate::is_buggy());
}
