//! Functions with no bug. A failure here is a false alarm.

mod derived;
mod floats;
mod integers;
mod random;
mod signatures;
mod steps;
mod text;
