use morphcheck::metamorphic;

#[metamorphic(example(txet = "a"))]
fn misspelt_argument(text: &str) -> usize {
    text.len()
}

#[metamorphic(example(n = "seven"))]
fn example_of_the_wrong_type(n: u32) -> u32 {
    n
}

#[metamorphic(cover(out > 0, 30))]
fn share_in_percent(n: u32) -> u32 {
    n
}

#[metamorphic(cover(out))]
fn cover_is_no_condition(n: u32) -> u32 {
    n
}

#[metamorphic(examples(text = "a"))]
fn one_value_as_examples(text: &str) -> usize {
    text.len()
}

fn main() {}
