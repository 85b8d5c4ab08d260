trait Shape {
    fn area(&self) -> u32;
}

#[morphcheck::metamorphic]
fn double(shape: &dyn Shape) -> u32 {
    shape.area() * 2
}

#[morphcheck::metamorphic]
unsafe fn at(xs: &[u8], i: usize) -> u8 {
    unsafe { *xs.get_unchecked(i) }
}

#[morphcheck::metamorphic(permutative(shapes))]
fn largest<T: Shape>(shapes: &[T]) -> Option<u32> {
    shapes.iter().map(Shape::area).max()
}

#[morphcheck::metamorphic]
fn apply(f: fn(u8) -> u8) -> u8 {
    f(0)
}

fn main() {}
