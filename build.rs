//! Names this build by a hash of its sources, so that it knows which index files it would write the same way again.

use std::error::Error;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = blake3::Hasher::new();
    // Search terms depend on the standard library's tables of letters.
    hasher.update(&<[u8; 3]>::from(char::UNICODE_VERSION));
    for top in ["src", "sql", "models", "Cargo.lock"].into_iter().filter(|top| Path::new(top).exists()) {
        for entry in WalkDir::new(top).sort_by_file_name() {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            if entry.file_type().is_file() && !name.starts_with('.') && !name.ends_with(".md") {
                println!("cargo::rerun-if-changed={}", entry.path().display());
                hasher.update(blake3::hash(&fs::read(entry.path())?).as_bytes());
            }
        }
    }
    println!("cargo::rustc-env=SKILLDB_SOURCES_HASH={}", hasher.finalize());
    Ok(())
}
