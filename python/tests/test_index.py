"""`Index`."""

import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import skilldb
from skilldb import Index, errors
from support import (
    BEST,
    PROJECT,
    REQUEST,
    SKILLS,
    command_json,
    ctrl_c,
    example_index,
    index_copy,
    new_folder,
    posix_only,
    write_skill,
)

# The parent uses every kind of thread pool first. The alarm ends a child that hangs.
FORKING = """
import os, signal, sys, skilldb
file, root, request = sys.argv[1:]
index = skilldb.Index(file)
library = skilldb.Library(root, index=index)

def work():
    skilldb.build(f"{file}.{os.getpid()}", root, embed="cards")
    return index.search(request), index.search_batch([request] * 3), library.audit(), library.map()

expected = work()
if os.fork() == 0:
    signal.alarm(200)
    sys.exit(work() != expected)
sys.exit(os.wait()[1] != 0 or index.search(request) != expected[0])
"""


class Reading(unittest.TestCase):
    def setUp(self) -> None:
        self.index = Index(example_index())

    def test_search_and_its_filters(self) -> None:
        answer = self.index.search(REQUEST)
        self.assertEqual((answer.fits, answer.results[0].id, len(answer.results)), (True, BEST, 5))
        self.assertFalse(self.index.search("what is the capital of Peru").fits)
        for narrowed in (
            self.index.search(REQUEST, 2, under="databases"),
            self.index.search(REQUEST, 2, domain="databases"),
        ):
            self.assertEqual([hit.domain for hit in narrowed.results], ["databases"] * 2)
        self.assertEqual(self.index.search(REQUEST, passages=0).results[0].passages, [])
        self.assertEqual(self.index.search(REQUEST, kind="document").results, [])
        self.assertEqual(self.index.search(REQUEST + " \ud83d").results[0].id, BEST)

    def test_info_says_what_the_file_holds(self) -> None:
        info = self.index.info()
        self.assertEqual((info.skills, info.bytes), (len(self.index.skills()), example_index().stat().st_size))
        self.assertEqual((info.embed, info.model.dimensions, info.sources[0].kind), ("cards", 384, "folder"))

    def test_the_default_file_is_the_commands_and_a_tilde_is_home(self) -> None:
        home = new_folder()
        per_user = home / ".local/share/skilldb/skills.db"
        per_user.parent.mkdir(parents=True)
        shutil.copy(example_index(), per_user)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(home)
        with mock.patch.dict(os.environ, HOME=str(home), USERPROFILE=str(home), XDG_DATA_HOME="", SKILLDB=""):
            self.assertEqual([Index().path, Index("~/.local/share/skilldb/skills.db").path], [per_user] * 2)
            skilldb.merge("~/skills.db", "~/.local/share/skilldb/skills.db")
            self.assertEqual(Index().path, home / "skills.db")
            os.environ["SKILLDB"] = str(example_index())
            self.assertEqual(Index().path, example_index())

    def test_batches_and_threads_answer_as_one_search_does(self) -> None:
        texts = [skill.description for skill in self.index.skills()] * 2
        with ThreadPoolExecutor(8) as threads:
            at_once = list(threads.map(self.index.search, texts))
        expected = [self.index.search(text) for text in texts]
        self.assertEqual(at_once, expected)
        self.assertEqual(self.index.search_batch(iter(texts)), expected)
        self.assertEqual(self.index.search_batch(texts[0]), expected[:1])
        self.assertEqual(self.index.search_batch([]), [])

    def test_a_search_releases_the_gil(self) -> None:
        self.index.search(REQUEST)
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        # With this, another thread runs only when this one lets go.
        sys.setswitchinterval(1000)
        go, ran = threading.Event(), threading.Event()

        def other() -> None:
            go.wait()
            ran.set()

        threading.Thread(target=other).start()
        go.set()
        self.assertTrue(any(self.index.search(REQUEST) and ran.is_set() for _ in range(500)))

    @posix_only
    def test_ctrl_c_ends_a_batch_of_hours(self) -> None:
        texts, started = [REQUEST * 20] * 1_000_000, threading.Event()
        threading.Timer(0.5, started.set).start()
        with self.assertRaises(KeyboardInterrupt), ctrl_c(started.is_set):
            self.index.search_batch(texts)
        self.assertEqual(self.index.search(REQUEST).results[0].id, BEST)

    def test_show_files_and_read(self) -> None:
        self.assertEqual(self.index.show("k8s-crash-loops").id, BEST)
        self.assertEqual(self.index.files("incident-response"), ["SKILL.md", "references/postmortem.md"])
        self.assertEqual(self.index.read(BEST), (SKILLS / BEST / "SKILL.md").read_text())
        reference = SKILLS / "operations/incident-response/references/postmortem.md"
        self.assertEqual(self.index.read("incident-response", "references/postmortem.md"), reference.read_text())
        self.assertTrue(self.index.read(BEST, section="Match it to a cause").startswith("## Match it to a cause"))
        self.assertEqual(len(self.index.skills(under="databases")), 6)

    def test_embed_gives_the_commands_vectors(self) -> None:
        texts = [REQUEST, "tea " * 2000]
        embeddings = self.index.embed(texts, role="query")
        for text, embedding in zip(texts, embeddings, strict=True):
            line = json.dumps({"text": text})
            self.assertEqual(
                embedding.to_dict(), command_json("embed", "--db", self.index.path, "--role=query", stdin=line)
            )
        self.assertEqual([embedding.truncated for embedding in embeddings], [False, True])

    def test_a_file_of_format_1_answers(self) -> None:
        index = Index(shutil.copy(PROJECT / "tests/frozen/format-1.db", new_folder()))
        first = index.skills()[0]
        self.assertIsNone(index.show(first.id).source)
        self.assertTrue(index.search(first.description).results)

    def test_failures_have_kinds(self) -> None:
        file = new_folder() / "skills.db"
        with self.assertRaises(errors.NoIndexError) as missing:
            Index(file)
        self.assertIsInstance(missing.exception, FileNotFoundError)
        self.assertEqual(missing.exception.path, file)
        whole = example_index().read_bytes()
        for kind, content in [
            (errors.BadInputError, b"notes" * 100),
            (errors.DamagedError, whole[: len(whole) // 2]),
            (errors.NewerFormatError, whole[:63] + b"\x63" + whole[64:]),
        ]:
            file.write_bytes(content)
            self.assertRaises(kind, lambda: Index(file).verify())
        self.assertRaises(errors.NotFoundError, self.index.read, BEST, "absent.md")
        self.assertRaisesRegex(errors.NotFoundError, r"Index\.skills", self.index.search, REQUEST, domain="tea")
        self.assertRaises(errors.BadArgumentError, self.index.search, REQUEST, limit=0)
        self.assertRaises(errors.BadArgumentError, self.index.search, "x" * 2_000_000)
        with self.assertRaises(errors.UnknownSkillError) as unknown:
            self.index.show("git-rebas")
        # A worker's exception reaches its parent as a pickle.
        self.assertIn("engineering/git-rebase", pickle.loads(pickle.dumps(unknown.exception)).candidates)

    def test_an_ambiguous_name_has_candidates(self) -> None:
        root, file = new_folder(), index_copy()
        write_skill(root, "tea/brew", "Brew tea.")
        write_skill(root, "beer/brew", "Brew beer.")
        skilldb.build(file, root, allow_shrink=True)
        with self.assertRaises(errors.AmbiguousSkillError) as ambiguous:
            Index(file).show("brew")
        self.assertEqual(ambiguous.exception.candidates, ["beer/brew", "tea/brew"])

    def test_a_closed_index_says_so(self) -> None:
        with self.index as index:
            index.verify()
        self.assertRaisesRegex(ValueError, "closed", index.search, REQUEST)

    def test_an_index_goes_to_another_process_and_its_answers_come_back(self) -> None:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.assertEqual(pool.map(self.index.search, [REQUEST]), [self.index.search(REQUEST)])

    @posix_only
    def test_everything_works_after_a_fork(self) -> None:
        # The kernel that Arm uses keeps a thread of its own.
        command = [sys.executable, "-c", FORKING, str(index_copy()), str(SKILLS), REQUEST]
        subprocess.run(command, env=os.environ | {"SKILLDB_KERNEL": "rten"}, check=True)
