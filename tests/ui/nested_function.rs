fn main() {
    #[morphcheck::metamorphic(swap(a, b))]
    fn gap(a: u8, b: u8) -> u8 {
        a.abs_diff(b)
    }
    gap(0, 0);
}
