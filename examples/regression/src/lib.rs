//! Ridge regression from smartcore, behind the scaling that it needs, on the diabetes data that smartcore ships.
//!
//! Nobody knows what the model should predict for a patient, but it must not depend on units or on the table's layout.
//! It is a package of its own, as `score` makes faults only in libraries:
//!
//! ```sh
//! cargo morphcheck score -p morphcheck-example-regression contract   # what the assertions kill
//! cargo morphcheck score -p morphcheck-example-regression            # what the relations add
//! ```

use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};

/// The measurements of one patient.
pub type Row = [f64; 10];

/// The penalty on the weights, for each row of the table.
const PENALTY: f64 = 0.05;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre).powi(2)).collect::<Vec<_>>()).sqrt()
}

/// Each measurement of `row` in standard deviations from the mean, given those two for each column.
fn scaled(row: &Row, columns: &[(f64, f64)]) -> Vec<f64> {
    row.iter().zip(columns).map(|(value, (centre, spread))| (value - centre) / spread).collect()
}

/// Trains on the table, and predicts how the disease of one more patient will progress.
///
/// # Panics
/// If there are fewer rows than columns.
#[morphcheck::metamorphic(
    examples((rows, outcomes, patient) = tests::splits()),
    generator = examples,
    requires(rows.len() == outcomes.len() && rows.len() >= 30),
    ensures((0.0..400.0).contains(&out)),
    rows_in_any_order: permutative((rows, outcomes)),
    columns_in_any_order: permutative((rows[_], patient)),
    other_origin: additive((rows[_][2], patient[2]), c in -9.0..9.0),
    other_unit: multiplicative((rows[_][2], patient[2]), k in 0.1..10.0),
    higher_outcomes: additive(outcomes, c in -99.0..99.0) => out + c,
    rescaled_outcomes: multiplicative(outcomes, k in 0.1..10.0) => out * k,
    each_row_twice: equivalent(rows = rows.repeat(2), outcomes = outcomes.repeat(2)),
    tolerance = 1e-6,
    cases = 12,
    runtime = false,
)]
#[must_use]
pub fn predict(rows: &[Row], outcomes: &[f64], patient: &Row) -> f64 {
    let column = |at: usize| rows.iter().map(|row| row[at]).collect::<Vec<_>>();
    let columns: Vec<(f64, f64)> =
        (0..patient.len()).map(column).map(|all| (mean(&all), deviation(&all))).collect();
    let matrix = |rows: &[Row]| {
        DenseMatrix::from_2d_vec(&rows.iter().map(|row| scaled(row, &columns)).collect())
            .expect("the rows are alike")
    };
    let usual = mean(outcomes);
    let differences: Vec<f64> = outcomes.iter().map(|outcome| outcome - usual).collect();
    let parameters =
        RidgeRegressionParameters::default().with_alpha(PENALTY * rows.len() as f64).with_normalize(false);
    let model = RidgeRegression::fit(&matrix(rows), &differences, parameters).expect("there are enough rows");
    usual + model.predict(&matrix(&[*patient])).expect("the patient has every column")[0]
}

#[cfg(test)]
mod tests {
    use super::Row;

    /// Three stretches of the data set, each with the patient that follows it.
    pub(super) fn splits() -> impl Iterator<Item = (Vec<Row>, Vec<f64>, Row)> {
        let set = smartcore::dataset::diabetes::load_dataset();
        let rows: Vec<Row> =
            set.data.as_chunks().0.iter().map(|row: &[f32; 10]| row.map(f64::from)).collect();
        let outcomes: Vec<f64> = set.target.iter().copied().map(f64::from).collect();
        [0..60, 100..220, 0..441]
            .into_iter()
            .map(move |part| (rows[part.clone()].to_vec(), outcomes[part.clone()].to_vec(), rows[part.end]))
    }
}
