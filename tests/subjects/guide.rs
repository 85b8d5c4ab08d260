//! The snippets of the README and the guide. Some are meant to fail, so only `suite` runs them.

#![allow(dead_code, clippy::all, reason = "snippets stand alone, and some show a mistake")]

include!(concat!(env!("OUT_DIR"), "/snippets.rs"));
