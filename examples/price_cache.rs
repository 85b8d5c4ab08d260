//! A function with a cache and a log, whose real calls are checked in a forked child.
//!
//! `cargo run --example price_cache` logs two baskets and caches two, as it would with no checks. Without
//! `runtime = isolate`, every follow-up would be logged and cached too.

use std::collections::BTreeMap;
use std::sync::Mutex;

use morphcheck::metamorphic;

static CACHE: Mutex<BTreeMap<Vec<u16>, u64>> = Mutex::new(BTreeMap::new());

/// The price of a basket in cents. The cheapest of every three items is free.
#[metamorphic(runtime = isolate, permutative(basket), inclusive(basket) => >= out)]
fn price(basket: &[u16]) -> u64 {
    *CACHE.lock().unwrap().entry(basket.to_vec()).or_insert_with(|| {
        println!("pricing {basket:?}");
        let mut items = basket.to_vec();
        items.sort_by(|a, b| b.cmp(a));
        items.chunks(3).flat_map(|three| three.iter().take(2)).map(|&cents| u64::from(cents)).sum()
    })
}

fn main() {
    for basket in [&[250, 199, 120, 900][..], &[75, 75], &[250, 199, 120, 900]] {
        println!("{} cents", price(basket));
    }
    println!("{} baskets are cached", CACHE.lock().unwrap().len());
    for stats in morphcheck::runtime_stats() {
        println!("{stats}");
    }
}
