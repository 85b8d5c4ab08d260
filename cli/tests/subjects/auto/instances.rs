//! A generic type whose impls each need another instance of it.

use std::io::{Read, Result as Io, Write};

pub struct Holder<T>(T);

impl<T> Holder<T> {
    pub fn new(inner: T) -> Self {
        Self(inner)
    }

    pub fn into_inner(self) -> T {
        self.0
    }
}

macro_rules! nested {
    ($($name:ident $inner:ty;)*) => {$(
        impl<T> Holder<$inner> {
            pub fn $name(self) -> $inner {
                self.0
            }
        }
    )*};
}

nested! {
    option Option<T>;
    result Result<T, T>;
    boxed Box<T>;
    pair (T, T);
    triple (T, T, T);
    shared std::rc::Rc<T>;
    reversed std::cmp::Reverse<T>;
    wrapping std::num::Wrapping<T>;
}

impl<T: Read> Read for Holder<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Io<usize> {
        self.0.read(buffer)
    }
}

impl<T: Write> Write for Holder<T> {
    fn write(&mut self, bytes: &[u8]) -> Io<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> Io<()> {
        self.0.flush()
    }
}

impl<T: Iterator> Iterator for Holder<T> {
    type Item = T::Item;

    fn next(&mut self) -> Option<T::Item> {
        self.0.next()
    }
}
