"""`Library`. test_answers.py compares its answers with the commands'."""

import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from skilldb import Library, errors
from support import SKILLS, command_json, example_index, new_folder, write_skill


class Analysis(unittest.TestCase):
    def setUp(self) -> None:
        self.root = shutil.copytree(SKILLS, new_folder() / "skills")
        write_skill(self.root, "tea/brew", "Helps.")
        write_skill(self.root, "tea/broken", "[", more="name: [\n")

    def test_an_audit_of_some_skills_does_not_narrow_another(self) -> None:
        library = Library(self.root)
        with ThreadPoolExecutor(4) as threads:
            audits = list(threads.map(library.audit, ["databases", [], ["git-rebase", "git-bisect"], []] * 3))
        self.assertEqual([audit.summary.skills for audit in audits], [6, 20, 2, 20] * 3)
        self.assertRaises(errors.UnknownSkillError, library.audit, "coffee")
        self.assertEqual(library.audit(), audits[1])

    def test_rules_baselines_and_settings(self) -> None:
        library, baseline, config = Library(self.root), new_folder() / "accepted.json", new_folder() / "skilldb.toml"
        self.assertFalse(library.audit().passes)
        self.assertEqual(
            {finding.rule for finding in library.audit(rules="description-vague").findings}, {"description-vague"}
        )
        self.assertRaises(errors.NotFoundError, library.audit, rules="no-such-rule")
        command_json("audit", "--root", self.root, "--write-baseline", baseline)
        self.assertTrue(library.audit(baseline=baseline).passes)
        config.write_text(f'roots = ["{self.root.as_posix()}"]\nexcludes = ["tea"]\n')
        self.assertEqual(Library(config=config).audit().summary.skills, 18)
        self.assertEqual(Library(config=config, excludes="databases").audit().summary.skills, 14)
        self.assertTrue(Library(config=config, index=example_index()).audit().summary.with_index)

    def test_it_says_what_is_unusable_or_not_in_the_index(self) -> None:
        library = Library(self.root, index=example_index())
        self.assertEqual(library.unusable_skills(), ["tea/broken"])
        self.assertEqual(library.stale_skills(), 1)

    def test_maps_are_rendered(self) -> None:
        library = Library(SKILLS)
        self.assertIn("postgres-backups", library.render_map("markdown", "databases"))
        self.assertTrue(library.render_map("mermaid").startswith("flowchart"))
        self.assertTrue(library.render_map("dot").startswith("digraph"))
        self.assertTrue(library.render_map("html").lower().startswith("<!doctype html>"))

    def test_a_diff_needs_indexes(self) -> None:
        indexed = Library(index=example_index())
        self.assertFalse(indexed.diff(indexed).is_regression)
        self.assertRaises(errors.NoIndexError, indexed.diff, Library(SKILLS))
        self.assertRaises(errors.BadArgumentError, Library)
