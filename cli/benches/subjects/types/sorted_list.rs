/// Numbers in ascending order. A value may occur more than once.
#[derive(Clone, Debug, Default)]
pub struct SortedList {
    items: Vec<i32>,
}

#[morphcheck::sequences]
impl SortedList {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn insert(&mut self, value: i32) {
        let at = self.items.partition_point(|&x| x <= value);
        self.items.insert(at, value);
    }

    /// Removes one occurrence of `value`.
    pub fn remove(&mut self, value: i32) -> bool {
        let at = self.rank(value);
        if self.items.get(at) != Some(&value) {
            return false;
        }
        if crate::fault("sorted_list", self.items.get(at + 1) == Some(&value)) {
            self.items.retain(|&x| x != value);
        } else {
            self.items.remove(at);
        }
        true
    }

    /// How many items are smaller than `value`.
    pub fn rank(&self, value: i32) -> usize {
        self.items.partition_point(|&x| x < value)
    }

    #[sequences(index in 0..self.items.len())]
    pub fn at(&self, index: usize) -> i32 {
        self.items[index]
    }

    pub fn as_slice(&self) -> &[i32] {
        &self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(values: &[i32]) -> SortedList {
        let mut list = SortedList::new();
        values.iter().for_each(|&value| list.insert(value));
        list
    }

    #[test]
    fn sorts_on_insert() {
        let list = list(&[7, 2, 9, 0, 4, 1, 8, 3, 6, 5]);
        for i in 0..10 {
            assert_eq!(list.at(i), i as i32);
            assert_eq!(list.rank(i as i32), i);
        }
    }

    #[test]
    fn keeps_duplicates() {
        assert_eq!(list(&[5, -3, 5, 1]).as_slice(), [-3, 1, 5, 5]);
    }

    #[test]
    fn removes_values() {
        let mut list = list(&[40, 10, 80, 30, 20, 60, 50, 70, 100, 90]);
        for i in 1..=10 {
            assert!(list.remove(i * 10));
            assert_eq!(list.as_slice().len(), 10 - i as usize);
        }
    }

    #[test]
    fn ignores_missing_values() {
        let mut list = list(&[1, 3]);
        assert!(!list.remove(2));
        assert!(!list.remove(4));
        assert_eq!(list.as_slice(), [1, 3]);
    }
}
