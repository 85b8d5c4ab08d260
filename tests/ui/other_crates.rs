//! Each type that cannot be drawn gets one error, however often it is used.

#[derive(Clone, Debug, PartialEq)]
pub struct Uuid;

#[derive(Clone, Debug, PartialEq)]
pub struct Decimal;

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Order {
    id: Uuid,
    parent: Option<Uuid>,
    prices: Vec<Decimal>,
    discount: Decimal,
}

#[morphcheck::metamorphic(permutative(orders), inclusive(ids, id), swap(a, b))]
pub fn find(orders: &[Order], ids: &[Uuid], a: Uuid, b: Uuid) -> usize {
    orders.len() + usize::from(a == b && ids.is_empty())
}

fn main() {}
