//! Formulas that score how suspicious a line is, from the runs that cover it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Formula {
    /// (ef/F) / (ef/F + ep/P)
    Tarantula,
    /// ef / sqrt(F (ef + ep))
    Ochiai,
    /// ef² / (ep + F − ef)
    Dstar,
    /// ef − ep / (P + 1)
    Op2,
}

/// A number of failing runs and a number of passing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub failed: u64,
    pub passed: u64,
}

impl Counts {
    /// The failing and the passing count, each as a fraction of its total in `all`.
    pub fn shares(self, all: Self) -> (f64, f64) {
        (self.failed as f64 / all.failed.max(1) as f64, self.passed as f64 / all.passed.max(1) as f64)
    }
}

impl Formula {
    pub fn score(self, covering: Counts, all: Counts) -> f64 {
        let (ef, ep, failed) = (covering.failed as f64, covering.passed as f64, all.failed as f64);
        match self {
            Self::Op2 => ef - ep / (all.passed as f64 + 1.0),
            _ if covering.failed == 0 => 0.0,
            Self::Tarantula => {
                let (failing, passing) = covering.shares(all);
                failing / (failing + passing)
            }
            Self::Ochiai => ef / (failed * (ef + ep)).sqrt(),
            // JSON cannot hold infinity. Dividing by 0.5 instead of zero still ranks the line above all others.
            Self::Dstar => ef * ef / (ep + failed - ef).max(0.5),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tarantula => "Tarantula",
            Self::Ochiai => "Ochiai",
            Self::Dstar => "DStar",
            Self::Op2 => "Op2",
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[morphcheck::metamorphic(
        formula in 0..4,
        ensures(out.is_finite()),
        more_failing: transform(ef = ef + 1, nf = nf - 1) => >= out,
        more_passing: transform(ep = ep + 1, np = np - 1) => <= out,
    )]
    fn score(formula: usize, ef: u8, nf: u8, ep: u8, np: u8) -> f64 {
        let covering = Counts { failed: ef.into(), passed: ep.into() };
        let all = Counts { failed: covering.failed + u64::from(nf), passed: covering.passed + u64::from(np) };
        Formula::value_variants()[formula].score(covering, all)
    }

    #[test]
    fn each_formula_gives_its_value() {
        let scores = [0, 1, 2, 3].map(|formula| format!("{:.4}", score(formula, 2, 2, 1, 5)));
        assert_eq!(scores, ["0.7500", "0.5774", "1.3333", "1.8571"]);
    }
}
