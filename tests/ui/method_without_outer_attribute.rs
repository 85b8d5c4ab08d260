struct Basket(Vec<u8>);

impl Basket {
    #[morphcheck::metamorphic(permutative(self.0))]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[morphcheck::metamorphic(swap(a, b))]
    fn gap(a: u8, b: u8) -> u8 {
        a.abs_diff(b)
    }
}

#[morphcheck::metamorphic]
impl Basket {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[morphcheck::metamorphic]
pub trait Sizes {
    fn larger(&self, a: u8, b: u8) -> u8 {
        a.max(b)
    }
}

fn main() {
    Basket(vec![Basket::gap(0, 0)]).is_empty();
}
