//! Functions with a bug. The driver runs each test in a process of its own.

mod calls;
mod published;
mod seeded;
