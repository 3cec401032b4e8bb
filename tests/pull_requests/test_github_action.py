"""Runs the action's script as the runner would, but for the install, which needs a network."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import MEMDESK, git, not_on_windows

pytestmark = not_on_windows("the action's steps run in bash")
FILE = Path(__file__).parents[2] / "packaging/github-action/action.yml"
ACTION = yaml.safe_load(FILE.read_text("utf-8"))


@pytest.fixture
def run_action(repo, tmp_path):
    """In a fresh clone at the merge commit, which is what a pull request's job checks out."""
    program = tmp_path / "runner/memdesk/bin/memdesk"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(MEMDESK)} "$@"\n')
    program.chmod(0o755)

    def run(target="main", **inputs):
        repo.commit()
        clone = tmp_path / os.urandom(4).hex()
        git(tmp_path, "clone", "-q", repo.root, clone)
        git(clone, "checkout", "-q", "--detach", "origin/main")
        git(clone, "merge", "-q", "--no-ff", "origin/work")
        values = {
            f"${{{{ inputs.{n} }}}}": inputs.get(n, i["default"])
            for n, i in ACTION["inputs"].items()
        }
        step = ACTION["runs"]["steps"][-1]
        files = {name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        for file in files.values():
            file.write_text("")
        runner = {"RUNNER_TEMP": tmp_path / "runner", "GITHUB_BASE_REF": target, **files}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=clone,
            env=os.environ | runner | {name: values[value] for name, value in step["env"].items()},
            capture_output=True,
            text=True,
        )
        return done, *(file.read_text("utf-8") for file in files.values())

    return run


def test_no_expression_is_put_into_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_it_reports_and_then_fails_at_the_chosen_severity(repo, run_action):
    repo.write("shop/retry.py", "MAX_ATTEMPTS = 5\n")
    done, summary, outputs = run_action()
    assert (done.returncode, "1 entry to check against this code" in summary) == (0, True), (
        done.stderr
    )
    assert Path(outputs.removeprefix("report=").strip()).read_text("utf-8") == summary
    done, summary, _ = run_action(**{"fail-on": "warning", "path": ".claude/memory"})
    assert (done.returncode, "retries.md" in summary) == (1, True)
    first, *_, last = done.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"


def test_a_missing_or_odd_base_fails_with_its_reason(run_action, tmp_path):
    done, *_ = run_action(target="")
    assert (done.returncode, "needs the input 'base'" in done.stdout) == (2, True)
    done, summary, _ = run_action(base=f"$(touch {tmp_path}/ran)")
    assert (done.returncode, "is not a branch" in done.stderr, summary) == (2, True, "")
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("has_own", [False, True])
def test_the_documented_comment_step_edits_only_its_own_comment(tmp_path, has_own):
    page = (FILE.parents[2] / "docs/pull-requests.md").read_text("utf-8")
    [step] = yaml.safe_load(page.split("```yaml\n")[-1].partition("```")[0])
    mark, bot = "<!-- memdesk-report -->\n", "github-actions[bot]"
    rows = [(bot, mark)] * has_own + [(bot, "Coverage"), ("someone", mark)]
    comments = [{"id": n, "user": {"login": who}, "body": b} for n, (who, b) in enumerate(rows, 1)]
    (tmp_path / "comments").write_text(json.dumps(comments))
    (tmp_path / "report").write_text("The report\n")
    gh = 'gh() { if [ "$2" = --paginate ]; then jq "$5" comments; else echo "$*"; cat; fi; }\n'
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", gh + step["run"]],
        cwd=tmp_path,
        env=os.environ | {"GITHUB_REPOSITORY": "o/r", "NUMBER": "7", "REPORT": "report"},
        capture_output=True,
        text=True,
    )
    call = "-X PATCH repos/o/r/issues/comments/1" if has_own else "repos/o/r/issues/7/comments"
    assert done.stdout == f"api --silent {call} -F body=@-\n{mark}The report\n"
