"""`build` and `merge`."""

import os
import shutil
import threading
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import skilldb
from skilldb import Index, Progress, errors
from support import SKILLS, command_json, ctrl_c, example_index, index_copy, new_folder, posix_only, write_skill


def long_library() -> Path:
    """The examples, and a skill with far more text than is embedded between two checks for cancellation."""
    root = Path(shutil.copytree(SKILLS, new_folder() / "skills"))
    for part in range(8):
        sections = (f"## Step {part}.{n}\n" + f"Steep pot {n} and then pour it slowly. " * 20 for n in range(600))
        write_skill(root, f"tea/part-{part}", f"Brew tea, part {part}.", "\n\n".join(sections))
    return root


class Writing(unittest.TestCase):
    def assert_untouched(self, file: Path) -> None:
        self.assertEqual(file.read_bytes(), example_index().read_bytes())
        self.assertLessEqual(set(os.listdir(file.parent)), {"skills.db", "skills.db.resume"})
        # The lock is free again.
        self.assertEqual(skilldb.build(file, SKILLS, embed="cards").embedded, 0)

    def test_it_writes_the_bytes_that_the_command_does(self) -> None:
        file = new_folder() / "skills.db"
        command_json("index", SKILLS, "--embed", "cards", "--db", file)
        self.assertEqual(file.read_bytes(), example_index().read_bytes())

    def test_a_settings_file_means_what_it_does_to_the_command_and_keywords_win(self) -> None:
        folder, ours, theirs = new_folder(), index_copy(), index_copy()
        shutil.copytree(SKILLS, folder / "skills")
        (folder / "notes").mkdir()
        (folder / "notes/rota.md").write_text("# Rota\n\nWho is on call.\n")
        config = folder / "skilldb.toml"
        config.write_text(
            'roots = ["skills"]\ndocs = ["notes"]\nexcludes = ["git-bisect"]\nembed = "cards"\nbundle = true\n'
            '[skills."engineering/git-rebase"]\nexamples = ["tidy my branch"]\n'
        )
        report = skilldb.build(ours, config=config, allow_shrink=True)
        command_json("index", "--config", config, "--allow-shrink", "--db", theirs)
        self.assertEqual((report.skills, report.documents), (17, 1))
        self.assertEqual(ours.read_bytes(), theirs.read_bytes())
        self.assertEqual(skilldb.build(ours, config=config, excludes="git-*", allow_shrink=True).skills, 14)

    def test_roots_are_text_paths_or_a_mapping_of_labels(self) -> None:
        root = new_folder() / "thé vert"
        write_skill(root, "brew", "Brew green tea.")
        forms: list[tuple[Any, str]] = [
            (str(root), "brew"),
            (iter([root]), "brew"),
            ({"team": root}, "team/brew"),
            ([f"team={root}"], "team/brew"),
        ]
        file = index_copy()
        for roots, id in forms:
            skilldb.build(str(file), roots, embed="cards", allow_shrink=True)
            self.assertEqual([skill.id for skill in Index(str(file)).skills()], [id])

    def test_merged_shards_are_the_whole_index(self) -> None:
        folder, stages = new_folder(), []
        for number in (1, 2):
            skilldb.build(
                folder / f"{number}.db", SKILLS, embed="cards", shard=f"{number}/2", reuse_from=example_index()
            )
        with self.assertRaisesRegex(skilldb.Error, "2/2"):
            skilldb.merge(folder / "whole.db", [folder / "1.db"])
        shards = [folder / "1.db", folder / "2.db"]
        report = skilldb.merge(folder / "whole.db", shards, progress=lambda step: stages.append(step.stage))
        self.assertEqual((report.skills, report.embedded, stages[-1]), (18, 0, "finish"))
        self.assertEqual((folder / "whole.db").read_bytes(), example_index().read_bytes())

    def test_progress_rises_to_its_total_on_the_calling_thread(self) -> None:
        heard: list[tuple[Progress, int]] = []
        skilldb.build(index_copy(), SKILLS, progress=lambda step: heard.append((step, threading.get_ident())))
        self.assertEqual({thread for _, thread in heard}, {threading.get_ident()})
        *steps, last = [step for step, _ in heard]
        done = [step.done for step in steps]
        self.assertEqual(({step.stage for step in steps}, last.stage), ({"index"}, "finish"))
        self.assertEqual((done[0], done[-1], done), (0, steps[0].total, sorted(set(done))))

    def test_an_exception_in_the_callback_is_raised_and_nothing_is_published(self) -> None:
        def failing_at(stage: str) -> Callable[[Progress], None]:
            def callback(step: Progress) -> None:
                if step.stage == stage:
                    raise ZeroDivisionError(stage)

            return callback

        for stage in ("index", "finish"):
            file = index_copy()
            with self.assertRaisesRegex(ZeroDivisionError, stage):
                skilldb.build(file, SKILLS, embed="cards", stamp="new", progress=failing_at(stage))
            self.assert_untouched(file)

    @posix_only
    def test_ctrl_c_leaves_the_old_file_whole(self) -> None:
        file, root = index_copy(), long_library()
        journal = file.with_name("skills.db.resume")
        with self.assertRaises(KeyboardInterrupt), ctrl_c(lambda: journal.exists() and journal.stat().st_size > 10_000):
            skilldb.build(file, root)
        # This waits for the lock, so a run that had carried on in the background would have published by now.
        self.assertRaises(errors.FileError, skilldb.build, file, root / "absent", wait=True)
        self.assert_untouched(file)

    def test_failures_have_kinds(self) -> None:
        file = index_copy()
        cases: list[tuple[type[Exception], str, dict[str, Any]]] = [
            (errors.BadArgumentError, '`embed` is "most"; use one of "cards"', {"embed": "most"}),
            (errors.BadArgumentError, "`threads` is 0", {"threads": 0}),
            (errors.BadArgumentError, "shard", {"shard": "3/2"}),
            (errors.BadArgumentError, "nothing to index", {"roots": []}),
            (errors.BadArgumentError, 'device="cpu"', {"device": "cuda"}),
            (errors.FileError, "absent", {"roots": file.parent / "absent"}),
            (errors.RefusedError, "allow_shrink", {"roots": SKILLS / "databases"}),
            (errors.ModelError, "model.safetensors", {"model": new_folder()}),
            (errors.BusyError, "wait", {"stamp": "new", "progress": lambda _: skilldb.build(file, SKILLS)}),
            (TypeError, "", {"stamp": 3}),
        ]
        usual: dict[str, Any] = {"roots": SKILLS, "embed": "cards"}
        for kind, message, keywords in cases:
            with self.subTest(keywords), self.assertRaisesRegex(kind, message):
                skilldb.build(file, **(usual | keywords))
        self.assert_untouched(file)
