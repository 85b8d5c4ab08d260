//! A fault that does not panic, and that the test below misses: a failed cancellation can free a seat.
//!
//! After `cargo morphcheck learn --example seats`, `cargo test --example seats` finds it.

#[derive(Debug)]
struct Seats {
    /// The numbers of the guests, in order.
    guests: Vec<u8>,
    free: usize,
}

#[morphcheck::sequences]
impl Seats {
    fn new(free: usize) -> Self {
        Self { guests: Vec::new(), free }
    }

    fn book(&mut self, guest: u8) -> bool {
        let (Err(at), 1..) = (self.guests.binary_search(&guest), self.free) else { return false };
        self.guests.insert(at, guest);
        self.free -= 1;
        true
    }

    fn cancel(&mut self, guest: u8) -> bool {
        let found = self.guests.binary_search(&guest);
        if let Ok(at) = found {
            self.guests.remove(at);
        }
        if found.is_ok() || self.guests.len() == 2 {
            self.free += 1;
        }
        found.is_ok()
    }
}

fn main() {
    let mut seats = Seats::new(2);
    println!("{} {} {seats:?}", seats.book(7), seats.cancel(7));
}

#[test]
fn guests_come_and_go() {
    for size in 3..6 {
        let mut seats = Seats::new(size);
        assert!(!seats.cancel(9));
        let booked: Vec<u8> = [4, 1, 8, 1, 2, 6, 0].into_iter().filter(|&guest| seats.book(guest)).collect();
        assert_eq!(booked.len(), size);
        assert!(!seats.cancel(7));
        assert!(booked.iter().all(|&guest| seats.cancel(guest)));
        assert_eq!(seats.free, size);
    }
}
