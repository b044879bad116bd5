//! A command in, a reply out.
