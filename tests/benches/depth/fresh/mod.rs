//! The subjects that were written after all tuning.

mod aa_tree;
mod arithmetic;
mod bencode;
mod http_range;
mod pairing_heap;
mod shell_words;
mod sparse_vector;
mod stack_program;
mod timestamp;
mod weight_balanced;
