//! Two faults, and ordinary tests that fail on them. `cargo morphcheck locate --example shipping` finds both lines.

#[derive(Clone, Copy)]
enum Zone {
    Home,
    Abroad,
}

/// In cents. Each started kilo above the first costs more, and an order of 50 euros ships free at home.
fn postage(grams: u32, zone: Zone, order_cents: u32) -> u32 {
    let mut cents = 400;
    if grams > 1000 {
        cents += 150 * grams.div_ceil(1000);
    }
    match zone {
        Zone::Home if order_cents >= 5000 => 0,
        Zone::Home => cents,
        Zone::Abroad => cents + customs(order_cents),
    }
}

/// A tenth of an order above 150 euros, and a flat fee.
fn customs(order_cents: u32) -> u32 {
    if order_cents > 15_000 {
        return 600 + order_cents / 100;
    }
    600
}

fn main() {
    println!("{} and {} cents", postage(2500, Zone::Home, 1200), postage(500, Zone::Abroad, 20_000));
}

#[cfg(test)]
mod tests {
    use super::Zone::{Abroad, Home};
    use super::postage;

    macro_rules! costs {
        ($($name:ident: $grams:literal, $zone:ident, $order:literal => $cents:literal;)*) => {$(
            #[test]
            fn $name() {
                assert_eq!(postage($grams, $zone, $order), $cents);
            }
        )*};
    }

    costs! {
        letter: 20, Home, 900 => 400;
        one_kilo: 1000, Home, 900 => 400;
        two_kilos: 2000, Home, 900 => 550;
        parcel: 4500, Home, 900 => 1000;
        free: 300, Home, 5000 => 0;
        abroad: 300, Abroad, 900 => 1000;
        no_duty: 300, Abroad, 15_000 => 1000;
        duty: 300, Abroad, 20_000 => 3000;
        high_duty: 900, Abroad, 90_000 => 10_000;
    }
}
