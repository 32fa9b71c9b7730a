//! The prompt hook: whether to offer skills for a prompt, and in which words.

pub mod prompt;
