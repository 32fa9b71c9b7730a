"""The typed classes against the JSON that Rust writes. It fails when either gains, loses or retypes a field."""

import json
import shutil
import unittest
from dataclasses import MISSING, fields
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import skilldb
from skilldb import Index, Library, answers
from skilldb.answers import Record
from support import BEST, REQUEST, SKILLS, command_json, example_index, index_copy, new_folder, write_skill

# Rust gives these by methods, so no command's JSON has them.
ADDED = {"Audit.passes", "Changes.is_regression", "Changes.markdown"}
# The command also prints these, which only the encoder and the ranker have a use for.
INTERNAL = {
    "Info": "cosine_scale",
    "ModelInfo": "pooling query_prefix passage_prefix layers heads intermediate vocabulary epsilon",
}
# These differ between two runs.
TIMES = {"Report.seconds", "Report.embed_seconds"}


def changed_library() -> tuple[Path, Path]:
    """The examples with a change of every kind that a report or a diff has, and a root that is an archive."""
    root = Path(shutil.copytree(SKILLS, new_folder() / "skills"))
    shutil.rmtree(root / BEST)
    (root / "engineering/git-bisect").rename(root / "engineering/find-bad-commit")
    more = "allowed-tools: Bash\nmetadata:\n  triggers: rebase, squash commits, git\n"
    write_skill(root, "engineering/git-rebase", "Rebase a branch in git, and squash its commits.", more=more)
    write_skill(root, "databases/postgres-restores", "Restore PostgreSQL backups with pg_restore to a point in time.")
    write_skill(root, "tea/broken", "[", more="name: [\n")
    write_skill(root, "tests/fixtures/sample", "A sample.")
    notes = new_folder()
    (notes / "rota.md").write_text("# Rota\n\nWho is on call.\n")
    return root, Path(shutil.make_archive(str(new_folder() / "notes"), "zip", notes))


class Answers(unittest.TestCase):
    def setUp(self) -> None:
        self.seen = set(ADDED)

    def check(self, hint: Any, value: Any, written: Any, where: str) -> None:
        """`value` must be of the type `hint`, and hold just what Rust has `written`."""
        origin, parts = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType) and written is not None:
            self.check(parts[0], value, written, where)
        elif origin in (list, tuple):
            self.assertEqual((type(value), len(value)), (origin, len(written)), where)
            for part, item, text in zip(parts * len(value) if origin is list else parts, value, written, strict=True):
                self.check(part, item, text, where)
        elif origin is Literal:
            self.assertIn(value, parts, where)
            self.assertEqual(value, written, where)
        elif origin is None and hint is not Any and issubclass(hint, Record):
            self.check_record(hint, value, written)
        else:
            self.assertTrue(hint is Any or origin is not None or type(value) is hint, f"{where} is {value!r}")
            self.assertTrue(value == written or where in TIMES, f"{where} is {value!r}, not {written!r}")

    def check_record(self, record: type[Record], value: Any, written: Any) -> None:
        self.assertIs(type(value), record)
        hints = get_type_hints(record)
        known = {name.removesuffix("_") for name in hints} | set(INTERNAL.get(record.__name__, "").split())
        self.assertEqual(set(written) - known, set(), f"{record} lacks these")
        for field in fields(record):
            key, where = field.name.removesuffix("_"), f"{record.__name__}.{field.name}"
            if key in written:
                self.seen.add(where)
                self.check(hints[field.name], getattr(value, field.name), written[key], where)
            elif where not in ADDED:
                self.assertFalse(field.default is field.default_factory is MISSING, f"Rust has no {where}")

    def compare(self, answer: Record, *command: str | Path, stdin: str = "") -> None:
        self.check_record(type(answer), answer, command_json(*command, stdin=stdin))

    def test_every_field_of_every_class_is_what_the_command_prints(self) -> None:
        (root, notes), old, new = changed_library(), example_index(), index_copy()
        report = skilldb.build(new, root, docs=notes, embed="cards")
        self.compare(report, "index", root, "--docs", notes, "--embed=cards", "--db", index_copy())

        index, db = Index(old), ["--db", str(old)]
        self.compare(index.search(REQUEST), "query", REQUEST, *db)
        self.compare(index.search(REQUEST, explain=True), "query", REQUEST, "--explain", *db)
        self.compare(index.info(), "info", *db)
        self.compare(index.show(BEST), "show", BEST, *db)
        self.compare(index.embed(REQUEST)[0], "embed", *db, stdin=json.dumps({"text": REQUEST}))
        self.check(list[answers.Summary], index.skills(), command_json("list", *db), "skills")

        library, db = Library(root, index=new), ["--root", str(root), "--db", str(new)]
        self.compare(library.audit(), "audit", *db)
        self.compare(library.overlap(), "overlap", *db)
        self.compare(library.overlap("git-rebase", "git-basics"), "overlap", "git-rebase", "git-basics", *db)
        self.compare(library.map(capabilities="squash commits"), "map", "--capability=squash commits", *db)
        for skill in ("git-rebase", "postgres-backups"):
            self.compare(library.suggest(skill), "suggest", skill, *db)
        draft = library.suggest(name="Prometheus", terms=["promql", "data"], actions="monitor", audiences="operators")
        flags = ["--name=Prometheus", "--term=promql", "--term=data", "--action=monitor", "--audience=operators"]
        self.compare(draft, "suggest", *flags, *db)

        queries = new_folder() / "queries.jsonl"
        queries.write_text(json.dumps({"query": REQUEST, "relevant": [BEST]}))
        changes = Library(index=old).diff(library, queries=queries)
        self.compare(changes, "diff", old, new, "--queries", queries)
        self.assertTrue(changes.is_regression and BEST in changes.markdown)

        records = [value for value in vars(answers).values() if isinstance(value, type) and issubclass(value, Record)]
        declared = {f"{record.__name__}.{field.name}" for record in records for field in fields(record)}
        self.assertEqual(declared - self.seen, set(), "no answer had these")

    def test_to_dict_has_the_names_of_the_json(self) -> None:
        written = json.dumps(Library(SKILLS).map().to_dict())
        self.assertIn('"from":', written)
        self.assertEqual(json.loads(written), command_json("map", "--root", SKILLS))
