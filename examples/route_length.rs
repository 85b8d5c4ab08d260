//! The length of a route: a derived type, places within it, and a method.
//!
//! `cargo test --example route_length`

use morphcheck::{Input, metamorphic};

#[derive(Clone, Debug, Input)]
struct Stop {
    #[input(fixed)]
    id: u32,
    x: f64,
    y: f64,
}

#[derive(Clone, Debug, Input)]
struct Route {
    stops: Vec<Stop>,
    returns_home: bool,
}

#[metamorphic]
impl Route {
    #[metamorphic(
        reversed(self.stops),
        moved: additive(self.stops[_].x, dx) + additive(self.stops[_].y, dy),
        mirrored: swap(self.stops[_].x, self.stops[_].y),
        scaled: multiplicative(self.stops, k) => out * k.abs(),
        detour: inclusive(self.stops) => >= out,
        ensures(out >= 0.0),
    )]
    fn length(&self) -> f64 {
        let leg = |from: &Stop, to: &Stop| (to.x - from.x).hypot(to.y - from.y);
        let outward: f64 = self.stops.windows(2).map(|pair| leg(&pair[0], &pair[1])).sum();
        match &self.stops[..] {
            [home, .., last] if self.returns_home => outward + leg(last, home),
            _ => outward,
        }
    }
}

fn main() {
    let stops = [(1, 0.0, 0.0), (2, 3.0, 0.0), (3, 3.0, 4.0)].map(|(id, x, y)| Stop { id, x, y });
    let route = Route { stops: stops.to_vec(), returns_home: true };
    println!("{} from stop {}", route.length(), route.stops[0].id);
}
