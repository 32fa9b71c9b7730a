//! Builds an index, then answers several requests at once through one handle.
//!
//!     cargo run --release --example search -- "my pods keep crashing" "squash my commits"

use skilldb::{BuildOptions, Index, Query, Root};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("skills.db");
    let report = skilldb::build(&file, &BuildOptions::new([Root::new("examples/skills")]), &|_| {})?;
    println!("{} skills in {:.1} s", report.skills, report.seconds);

    let index = &Index::open(&file)?;
    std::thread::scope(|scope| {
        let search = |request| scope.spawn(move || index.search(&Query::new(request)));
        for thread in std::env::args().skip(1).map(search).collect::<Vec<_>>() {
            let answer = thread.join().expect("a search does not panic")?;
            let best = answer.results.first().filter(|_| answer.fits);
            println!("{}: {}", answer.query, best.map_or("nothing fits", |hit| &hit.summary.id));
        }
        Ok(())
    })
}
