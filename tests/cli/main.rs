//! Runs the real binary with the real model and real SQLite, a file for each topic.

mod audit;
mod chunks;
mod diff;
mod docs;
mod download;
mod embed;
mod eval;
mod faults;
mod fix;
mod inspect;
mod map;
mod nightly;
mod overlap;
mod query;
mod reading;
mod sandbox;
mod suggest;
mod tables;
mod walking;
