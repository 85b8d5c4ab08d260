use morphcheck::sequences;

#[derive(Default)]
struct Stack(Vec<u8>);

#[sequences(invarient(self.0.len() < 9), requires(true))]
impl Stack {
    #[sequences(steps = 3)]
    fn clear(&mut self) {}
}

#[sequences(part)]
impl Stack {
    #[sequences(z in 0..9)]
    fn push(&mut self, x: u8) {
        self.0.push(x);
    }
    #[sequences(ensures(self.0.is_empty()))]
    fn finish(self) {}
}

struct Lonely;

pub struct OnlyAPart;

#[sequences(part)]
impl OnlyAPart {}

#[sequences(same_effect(|s, x| {}, |s, x| {}))]
impl Lonely {
    fn new() -> Self {
        Self
    }
}

#[sequences]
fn main() {
    Stack::default().push(0);
    Stack::default().clear();
    Stack::default().finish();
    Lonely::new();
}

pub struct Twice;

#[sequences(steps = 3, steps = 4)]
impl Twice {
    #[sequences(types(T = u8), types(T = i8))]
    pub fn take<T>(&self, _: T) {}
}
