//! Runs the real binary with the real model and real SQLite, a file for each topic.

mod chunks;
mod download;
mod embed;
mod eval;
mod faults;
mod inspect;
mod nightly;
mod query;
mod reading;
mod sandbox;
mod tables;
mod walking;
