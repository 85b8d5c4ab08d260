#[derive(Clone, Debug, morphcheck::Input)]
struct Item {
    count: u32,
    price: f64,
}

#[morphcheck::metamorphic(permutative(n), additive(item, c), inclusive(triple), statistical(n), invertive(name))]
fn cost(n: u8, item: &Item, triple: [u8; 3], name: &str) -> f64 {
    f64::from(item.count) * item.price + f64::from(n + triple[0]) + name.len() as f64
}

fn main() {
    cost(0, &Item { count: 0, price: 0.0 }, [0; 3], "");
}
