//! What a program that builds or merges can count on: cancelling, and the guards.

use std::fs::File;

use skilldb::{BuildOptions, CancelHandle, FailureKind, MergeOptions, Progress, Root, Shard};

use crate::sandbox::Sandbox;

const SAMPLE: &[u8] = include_bytes!("../frozen/format-1.db");

#[test]
fn a_cancelled_build_keeps_the_old_file_and_its_vectors() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "", "Boil water.").skill("mate", "Brew mate.", "", "Warm water.");
    let target = sandbox.write("skills.db", SAMPLE).path("skills.db");
    let mut options = BuildOptions::new([Root::new(sandbox.path("lib"))]);
    let cancel = options.cancel.clone();
    let cancel_once_embedding = |progress: Progress| {
        if matches!(progress, Progress::Index { done: 1.., .. }) {
            cancel.cancel();
        }
    };
    assert_eq!(options.run(&target, &cancel_once_embedding).unwrap_err().kind(), FailureKind::Cancelled);
    assert!(sandbox.read("skills.db") == SAMPLE);
    assert_eq!(sandbox.listing(), ["lib", "skills.db", "skills.db.resume"]);

    options.cancel = CancelHandle::default();
    let report = options.run(&target, &|_| {}).unwrap();
    assert_eq!([report.embedded, report.reused], [0, 4]);
}

#[test]
fn a_merge_is_cancelled_at_its_last_step_or_while_it_waits() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("part.db", SAMPLE).path("merged.db");
    let mut options = MergeOptions::new([Root::new(sandbox.path("part.db"))]);
    let cancel_at_finish = |progress: Progress| {
        if matches!(progress, Progress::Finish) {
            options.cancel.cancel();
        }
    };
    assert_eq!(options.run(&target, &cancel_at_finish).unwrap_err().kind(), FailureKind::Cancelled);
    assert_eq!(sandbox.listing(), ["part.db"]);

    let other_run = File::create(sandbox.path("merged.db.resume")).unwrap();
    other_run.lock().unwrap();
    options.cancel = CancelHandle::default();
    assert_eq!(options.run(&target, &|_| {}).unwrap_err().kind(), FailureKind::Busy);
    options.wait = true;
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| options.run(&target, &|_| {}));
        std::thread::sleep(std::time::Duration::from_millis(200));
        options.cancel.cancel();
        assert_eq!(waiting.join().unwrap().unwrap_err().kind(), FailureKind::Cancelled);
    });
}

#[test]
fn a_shard_may_replace_a_copy_of_the_whole_index_but_not_the_index() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "", "").write("skills.db", SAMPLE).write("copy.db", SAMPLE);
    let mut options = BuildOptions::new([Root::new(sandbox.path("lib"))]);
    options.shard = Some(Shard::new(1, 1).unwrap());
    let build = |name: &str| options.run(sandbox.path(name), &|_| {}).map_err(|failure| failure.kind());
    assert_eq!(build("skills.db").unwrap_err(), FailureKind::Refused);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("skills.db", sandbox.path("link.db")).unwrap();
        assert_eq!(build("link.db").unwrap_err(), FailureKind::Refused);
    }
    assert!(sandbox.read("skills.db") == SAMPLE);
    assert_eq!(build("copy.db").unwrap().skills, 1);
}
