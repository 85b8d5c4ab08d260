//! Functions with no bug. A failure here is a false alarm.

#![allow(clippy::ptr_arg, clippy::boxed_local, reason = "unusual signatures are the point")]

mod arguments;
mod derived;
mod excuses;
mod floats;
mod guards;
mod integers;
mod random;
mod real_calls;
mod sequences;
mod signatures;
mod stated;
mod steps;
mod text;
