"""Run from the folder above: python -m unittest discover -s tests"""

import errno
import itertools
import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from backend import make
from disk import DRAFT, MAX_FILE_BYTES, Refusal

A = "/memories/a.md"
EDIT = {"command": "str_replace", "path": A, "old_str": "old", "new_str": "new"}


class BackendTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.outside = Path(folder.name)
        self.root = self.outside / "made" / "memories"
        self.file = self.root / "a.md"
        self.backend = make(str(self.root))

    def send(self, command, **fields):
        return self.backend.execute({"command": command, **fields})

    def refusal(self, command, **fields):
        with self.assertRaises(Refusal) as caught:
            self.send(command, **fields)
        return str(caught.exception)

    def test_an_edit_changes_only_what_it_names(self):
        for before, command, fields, after in [
            ("a\tb\r\nc\f", "str_replace", {"old_str": "b", "new_str": r"\1"}, "a\t\\1\r\nc\f"),
            ("ab", "str_replace", {"old_str": "a"}, "b"),
            ("a\fb\nc", "insert", {"insert_line": 1, "insert_text": "x"}, "a\fb\nx\nc"),
            ("a", "insert", {"insert_line": 1, "insert_text": "x\n"}, "a\nx\n"),
            ("\ufeffa\n", "insert", {"insert_line": 0, "insert_text": "x"}, "\ufeffx\na\n"),
        ]:
            self.file.write_bytes(before.encode())
            self.send(command, path=A, **fields)
            self.assertEqual(self.file.read_bytes().decode(), after)

    def test_a_bad_request_changes_nothing(self):
        self.file.write_text("aaa")
        for command, fields in [
            (["view"], {}),
            ("view", {"path": [A]}),
            ("view", {"view_range": [True, 1]}),
            ("view", {"view_range": [2, 2]}),
            ("create", {"file_text": "b"}),
            ("create", {"path": "/memories/d/b", "file_text": "\ud800"}),
            ("create", {"path": "/memories/d/b", "file_text": "b" * (MAX_FILE_BYTES + 1)}),
            ("create", {"path": f"/memories/{DRAFT}", "file_text": "b"}),
            ("str_replace", {"old_str": "aa"}),
            ("str_replace", {"old_str": ""}),
            ("str_replace", {"old_str": "aaa", "new_str": 0}),
            ("insert", {"insert_line": True, "insert_text": "b"}),
            ("insert", {"insert_line": -1, "insert_text": "b"}),
            ("delete", {"path": "/memories/"}),
            ("rename", {"old_path": "/memories/none", "new_path": "/memories/d/b"}),
        ]:
            self.refusal(command, **{"path": A, **fields})
            self.assertEqual((os.listdir(self.root), self.file.read_text()), (["a.md"], "aaa"))

    def test_a_failure_or_a_kill_at_any_call_leaves_a_whole_text(self):
        def fail():
            raise OSError(errno.ENOSPC, "No space left on device", str(self.root))

        def die():
            os._exit(1)

        for fault, call in itertools.product([fail, die], ["open", "fsync", "rename", "unlink"]):
            for nth in itertools.count():
                self.file.write_text("old")
                code = self.edit_in_a_child(call, nth, fault)
                self.assertIn(self.file.read_text(), ["old", "new"] if code else ["new"])
                if code == 0:
                    break
                self.assertEqual(code, 1 if fault is die else 2)
            self.assertGreater(nth, 0)
            self.assertEqual(os.listdir(self.root), ["a.md"])

    def edit_in_a_child(self, call, nth, fault):
        """Gives 0 for success, and 2 for a refusal that holds no host path."""
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        real, calls, code = getattr(os, call), itertools.count(), 3

        def faulty(*args, **options):
            return fault() if next(calls) == nth else real(*args, **options)

        try:
            with mock.patch.object(os, call, faulty):
                self.backend.execute(EDIT)
            code = 0
        except Refusal as error:
            code = 3 if str(self.root) in str(error) else 2
        finally:
            os._exit(code)

    def test_threads_lose_no_edit(self):
        def add(number):
            self.send("insert", path=A, insert_line=0, insert_text=str(number))

        self.file.touch()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add, range(20)))
        self.assertEqual(sorted(map(int, self.file.read_text().split())), list(range(20)))

    def test_all_that_it_makes_is_private(self):
        self.send("create", path="/memories/d/e/b.md", file_text="b")
        modes = [path.stat().st_mode & 0o777 for path in sorted(self.outside.rglob("*"))]
        self.assertEqual(modes, [0o700] * 4 + [0o600])

    def test_no_reply_tells_whether_a_links_target_exists(self):
        def replies():
            paths = ["/memories/file", "/memories/folder", "/memories/folder/x"]
            return [self.send("view", path="/memories")] + [
                self.refusal(command, path=path, file_text="b", old_str="secret")
                for path in paths
                for command in ("view", "create", "str_replace")
            ]

        (self.root / "file").symlink_to(self.outside / "d" / "x")
        (self.root / "folder").symlink_to(self.outside / "d")
        without = replies()
        (self.outside / "d").mkdir()
        (self.outside / "d" / "x").write_text("secret")
        self.assertEqual(replies(), without)

    def test_a_move_keeps_every_memory_within_the_limits(self):
        self.send("create", path="/memories/" + "d/" * 31 + "b.md", file_text="b")
        self.assertIn(
            "32", self.refusal("rename", old_path="/memories/d", new_path="/memories/e/d")
        )
        self.send("rename", old_path="/memories/d", new_path="/memories/e")
        self.assertIn("1\tb", self.send("view", path="/memories/e/" + "d/" * 30 + "b.md"))
