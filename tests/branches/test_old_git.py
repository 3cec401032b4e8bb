"""Git 2.30, which Debian 11 has, is enough."""

import os
import shutil

from tests.support import needs_sh, process, topic

OLD_GIT = """#!/bin/sh
case "$*" in *--diff-merges=*|*--path-format*|*fsmonitor=false*) exit 129;; esac
exec "{}" "$@"
"""


@needs_sh
def test_no_later_option_is_used_and_a_merge_still_shows_its_changes(first, tmp_path):
    first.write("retry.md", topic("retry", "The limit is `RETRY_LIMIT` in `app.py`.")).push()
    copy = first.worktree("side")
    copy.git("checkout", "-qb", "cleanup")
    copy.git("rm", "-q", "../app.py")
    copy.commit()
    copy.git("checkout", "-q", "side")
    copy.git("merge", "-q", "--no-ff", "-m", "Clean up", "cleanup")
    copy.git("config", "log.diffMerges", "combined")
    program = tmp_path / "bin/git"
    program.parent.mkdir()
    program.write_text(OLD_GIT.format(shutil.which("git")))
    program.chmod(0o755)
    env = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    ran = process("check", copy.root, "--base", "origin/main", env=env)
    assert ran.code != 2 and "retry.md" in ran.out, ran
