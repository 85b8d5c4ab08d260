//! FLITSR (Callaghan and Fischer) moves one line for each fault to the top of a ranking, so that a fault with many
//! failing tests does not hide a fault with few.

use super::ranking::{Ranked, Ranker};
use super::suite::Run;

/// Moves the lines that FLITSR picks for the `failing` runs to the top of `ranking`.
pub(super) fn improve(ranking: &mut [Ranked], ranker: &Ranker<'_>, failing: &[Run<'_>]) {
    let picks = picks(ranker, failing);
    let pick = |ranked: &Ranked| picks.iter().position(|pick| pick.contains(&ranked.line));
    ranking.iter_mut().for_each(|ranked| ranked.is_picked = pick(ranked).is_some());
    ranking.sort_by_cached_key(|ranked| pick(ranked).unwrap_or(usize::MAX));
}

/// Picks lines that together cover the `failing` runs. Each pick includes the lines that the spectra cannot distinguish
/// from it.
fn picks(ranker: &Ranker<'_>, failing: &[Run<'_>]) -> Vec<Vec<u32>> {
    let (mut left, mut rounds) = (failing.to_vec(), Vec::new());
    while let suspects @ [top, ..] = &ranker.suspects(&left)[..] {
        let is_indistinguishable = |other: &&Ranked| {
            other.covering == top.covering
                && failing.iter().all(|run| run.covers(other.line) == run.covers(top.line))
        };
        let tied = suspects.iter().take_while(|other| other.score == top.score);
        let pick: Vec<u32> = tied.filter(is_indistinguishable).map(|other| other.line).collect();
        let explained: Vec<Run<'_>> = left.extract_if(.., |run| run.covers(top.line)).collect();
        rounds.push((pick, explained));
    }
    let mut kept: Vec<Vec<u32>> = Vec::new();
    for (pick, explained) in rounds.into_iter().rev() {
        if !explained.iter().all(|run| kept.iter().any(|later| run.covers(later[0]))) {
            kept.insert(0, pick);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locate::tests::spectra;
    use crate::locate::{Formula, Suite};

    fn picked(failing: &[&[u32]], passing: &[&[u32]]) -> Vec<Vec<u32>> {
        let spectra = spectra(failing, passing);
        let suite = Suite::of(&spectra);
        picks(&Ranker::new(&suite, Formula::Ochiai, &[]), &suite.failing)
    }

    #[test]
    fn a_fault_with_one_failing_test_is_picked_too() {
        assert_eq!(
            picked(&[&[0, 1, 2], &[0, 1, 2], &[0, 1, 2], &[0, 3]], &[&[0], &[0], &[0]]),
            [vec![1, 2], vec![3]]
        );
    }

    #[test]
    fn a_pick_that_later_ones_explain_is_dropped() {
        // Line 0 is picked first, but every test that covers it also covers line 1 or line 2.
        assert_eq!(picked(&[&[0, 1], &[0, 1], &[0, 2], &[0, 2], &[1], &[2]], &[&[3]]), [[1], [2]]);
    }

    #[test]
    fn a_failing_test_that_covers_nothing_ends_the_search() {
        assert_eq!(picked(&[&[], &[1]], &[&[0]]), [[1]]);
    }
}
