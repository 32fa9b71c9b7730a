//! Runs the real binary with the real model and real SQLite, a file for each topic.

mod audit;
mod bundle;
mod chunks;
mod diff;
mod docs;
mod download;
mod embed;
mod eval;
mod faults;
mod fix;
mod hook;
mod inspect;
mod library;
mod map;
mod nightly;
mod overlap;
mod query;
mod reading;
mod sandbox;
mod serve;
mod shards;
mod stranger;
mod suggest;
mod system;
mod tables;
mod walking;
