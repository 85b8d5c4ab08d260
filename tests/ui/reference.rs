use morphcheck::sequences;

#[derive(Default)]
pub struct Stack(Vec<u8>);

#[sequences(reference = Vec<u8>)]
impl Stack {
    pub fn put(&mut self, x: u8) {
        self.0.push(x);
    }
}

#[derive(Default)]
pub struct NoReference;

#[sequences]
impl NoReference {
    #[sequences(reference = |r| r.len())]
    pub fn len(&self) -> usize {
        0
    }
}

// One mistake here gives one error, and none in the other block or the function.
#[derive(Default)]
pub struct Misspelt;

#[sequences(refrence = Vec<u8>)]
impl Misspelt {
    pub fn clear(&mut self) {}
}

#[sequences(part)]
impl Misspelt {
    pub fn again(&mut self) {}
}

#[morphcheck::metamorphic]
pub fn takes(_: &Misspelt) {}

fn main() {}
