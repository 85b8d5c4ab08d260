//! Sequences that check nothing, warn, hang or crash; and objects as arguments.

use morphcheck::{metamorphic, sequences};

struct Unmade;

#[sequences]
impl Unmade {
    fn poke(&self) {}
}

struct Uncalled;

#[sequences]
impl Uncalled {
    fn new() -> Self {
        Self
    }
    #[sequences(requires(false))]
    fn poke(&self) {}
}

#[derive(Default)]
struct Partly(Vec<u8>);

#[sequences]
impl Partly {
    fn push(&mut self, x: u8) {
        self.0.push(x);
    }
    /// # Panics
    /// If it is empty.
    fn first(&self) -> u8 {
        self.0[0]
    }
    #[sequences(requires(self.0.len() > 1000))]
    fn compact(&mut self) {}
    fn retain(&mut self, keep: impl Fn(&u8) -> bool) {
        self.0.retain(keep);
    }
    #[allow(dead_code)]
    unsafe fn take(&self, at: usize) -> u8 {
        // SAFETY: the caller keeps within the length.
        unsafe { *self.0.get_unchecked(at) }
    }
    fn label<T: ToString>(&self, _label: T) {}
    fn find<F>(&self, _is_it: F)
    where
        F: Fn(u8) -> bool,
    {
    }
    #[allow(dead_code)]
    fn share(self: std::rc::Rc<Self>) {}
    #[allow(dead_code)]
    fn save(&self, _to: std::fs::File) {}
    fn count<I: IntoIterator<Item = u8>>(&self, _among: I) {}
}

#[metamorphic(swap(a, b))]
fn longer(a: &Partly, mut b: Partly) -> usize {
    b.0.retain(|&x| x < 9);
    a.0.len() + b.0.len()
}

#[derive(Default)]
struct Stuck(u8);

#[sequences(timeout = 0.3)]
impl Stuck {
    fn turn(&mut self) {
        self.0 += 1;
        while self.0 == 3 {
            std::thread::park();
        }
    }
}

#[derive(Default)]
struct Brittle(u8);

#[sequences(isolate)]
impl Brittle {
    fn bend(&mut self, far: bool) {
        self.0 += u8::from(far);
        if self.0 == 3 {
            std::process::abort();
        }
    }
    fn rest(&mut self) {}
}

/// This type has no method that reveals its contents.
#[derive(Default)]
struct Opaque(Vec<u8>);

#[sequences(same_effect(|s, x: u8| s.insert(x), |s, x| {}), cases = 100)]
impl Opaque {
    fn insert(&mut self, x: u8) {
        self.0.push(x);
    }
    fn contains(&self, x: u8) -> bool {
        self.0.contains(&x)
    }
    fn is_huge(&self) -> bool {
        false
    }
}

/// Only `get`, which takes an argument, shows what `rotate` does.
#[derive(PartialEq, Eq)]
struct Rotor(u8);

#[sequences(laws, same_effect(|s| s.rotate(), |s| {}), cases = 100)]
impl Rotor {
    fn new(bits: u8) -> Self {
        Self(bits)
    }
    fn rotate(&mut self) {
        self.0 = self.0.rotate_left(1);
    }
    fn get(&self, at: u8) -> bool {
        self.0 >> (at % 8) & 1 == 1
    }
    fn ones(&self) -> u32 {
        self.0.count_ones()
    }
}
