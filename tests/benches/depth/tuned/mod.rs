//! The subjects that the generator was tuned on.

mod array_heap;
mod avl;
mod chunked;
mod cron;
mod csv;
mod disjoint_ranges;
mod ini;
mod iso_duration;
mod json;
mod leftist_heap;
mod range_sets;
mod red_black;
mod resp;
mod search_tree;
mod two_three_tree;
mod typed_expressions;
mod typed_terms;
mod unified_diff;
mod uri_template;
mod version_range;
