use std::collections::BTreeMap;

/// Stock by product name. Only products that are in stock are listed.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    stock: BTreeMap<String, u64>,
}

#[morphcheck::sequences]
impl Inventory {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn receive(&mut self, product: &str, quantity: u32) {
        if quantity > 0 || crate::fault("inventory", !self.stock.contains_key(product)) {
            *self.stock.entry(product.to_owned()).or_default() += u64::from(quantity);
        }
    }

    /// Ships the whole quantity or nothing.
    pub fn ship(&mut self, product: &str, quantity: u32) -> bool {
        let Some(left) = self.quantity(product).checked_sub(u64::from(quantity)) else {
            return false;
        };
        if left == 0 {
            self.stock.remove(product);
        } else {
            self.stock.insert(product.to_owned(), left);
        }
        true
    }

    pub fn quantity(&self, product: &str) -> u64 {
        self.stock.get(product).copied().unwrap_or(0)
    }

    pub fn products(&self) -> Vec<String> {
        self.stock.keys().cloned().collect()
    }

    pub fn units(&self) -> u64 {
        self.stock.values().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deliveries_add_up() {
        let mut inventory = Inventory::new();
        for week in 1..=10 {
            inventory.receive("nut", 20);
            inventory.receive("bolt", 5);
            assert_eq!(inventory.quantity("nut"), week * 20);
            assert_eq!(inventory.units(), week * 25);
            assert_eq!(inventory.products(), ["bolt", "nut"]);
        }
    }

    #[test]
    fn sold_out_products_are_not_listed() {
        let mut inventory = Inventory::new();
        inventory.receive("washer", 30);
        for _ in 0..10 {
            assert!(inventory.ship("washer", 3));
        }
        assert!(inventory.products().is_empty());
    }

    #[test]
    fn refuses_more_than_it_has() {
        let mut inventory = Inventory::new();
        inventory.receive("bolt", 4);
        assert!(!inventory.ship("bolt", 5));
        assert!(!inventory.ship("screw", 1));
        assert_eq!(inventory.quantity("bolt"), 4);
    }
}
