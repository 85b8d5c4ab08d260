//! The transposed coverage matrix: for each entity, the tests that cover it.

pub(super) struct Columns {
    pub(super) tests: Vec<Vec<u32>>,
    /// The total number of tests.
    all: usize,
    /// How many tests the columns still hold.
    held: usize,
}

impl Columns {
    pub(super) fn of(rows: &[&[u32]]) -> Self {
        let entities = || rows.iter().flat_map(|row| row.iter().map(|&entity| entity as usize));
        let mut lengths = vec![0_u32; entities().max().map_or(0, |last| last + 1)];
        entities().for_each(|entity| lengths[entity] += 1);
        let mut tests: Vec<Vec<u32>> =
            lengths.into_iter().map(|length| Vec::with_capacity(length as usize)).collect();
        for (test, entities) in (0..).zip(rows) {
            entities.iter().for_each(|&entity| tests[entity as usize].push(test));
        }
        Self { tests, all: rows.len(), held: rows.len() }
    }

    /// Adds `amount` to a test's count once for each of `entities` that the test covers.
    pub(super) fn count(&self, entities: &[u32], counts: &mut [i32], amount: i32) {
        for some in entities.chunks(16) {
            let columns = || some.iter().map(|&entity| &self.tests[entity as usize]);
            // The columns are scattered in memory. Touching each cache line first lets the cache misses overlap.
            std::hint::black_box(
                columns().flat_map(|column| column.iter().step_by(16)).fold(0, |all, test| all ^ test),
            );
            columns().flatten().for_each(|&test| counts[test as usize] += amount);
        }
    }

    /// Drops the tests that are not in `waiting`, once there are enough of them to be worth the cost.
    pub(super) fn retain_waiting(&mut self, waiting: &[usize]) {
        if waiting.len() * 3 < self.held * 2 {
            let mut is_waiting = vec![false; self.all];
            waiting.iter().for_each(|&test| is_waiting[test] = true);
            for column in &mut self.tests {
                // A branchless `retain`, because the condition is unpredictable.
                let mut kept = 0;
                for at in 0..column.len() {
                    column[kept] = column[at];
                    kept += usize::from(is_waiting[column[at] as usize]);
                }
                column.truncate(kept);
            }
            self.held = waiting.len();
        }
    }
}
