"""Starts Memdesk as users get it, outside the checkout: `make smoke`."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
_HELLO = (
    '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {'
    '"protocolVersion": "2025-06-18",'
    ' "capabilities": {}, "clientInfo": {"name": "smoke", "version": "1"}}}\n'
)


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True, timeout=600
    ).stdout


def expect(wanted: str, output: str) -> None:
    if wanted not in output:
        sys.exit(f"Expected {wanted!r} in:\n{output}")


def installed(requirement: str, folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    run(
        folder / "bin/pip",
        "install",
        "--quiet",
        "-c",
        CHECKOUT / "packaging/constraints.txt",
        requirement,
    )
    return folder / "bin/memdesk"


def try_fact_check(project: Path, memdesk: Path) -> None:
    (project / "memory").mkdir(parents=True)
    (project / "memory/MEMORY.md").write_text("## Limits\n- `RATE_LIMIT = 3` holds.\n")
    git = ("git", "-C", project, "-c", "user.name=Smoke", "-c", "user.email=smoke@example.invalid")
    run(*git, "init", "--quiet")
    for limit in (3, 50):
        (project / "limits.py").write_text(f"RATE_LIMIT = {limit}\n")
        run(*git, "add", "--all")
        run(*git, "commit", "--quiet", "--message", f"Allow {limit}")
    expect('"now": "50"', run(memdesk, "claims", project / "memory", "--format", "json"))
    expect("RATE_LIMIT", run(memdesk, "ask", project / "memory"))


def try_out(name: str, memdesk: Path) -> None:
    try_fact_check(Path(f"{name}-project"), memdesk)
    expect("source-changed", run("env", "-u", "DISPLAY", memdesk, "demo"))
    run(memdesk, "init", name, "--mission", "A smoke test.")
    item = run(memdesk, "propose", name, "--title", "It starts", "--body-file", "-", stdin="Yes.")
    run(memdesk, "promote", name, item.strip())
    expect("(it-starts.md)", run(memdesk, "loaded", name))
    expect("<em>", run(memdesk, "render-preview", stdin="*rendered*"))
    with subprocess.Popen([memdesk, "demo"]) as window:
        try:
            run("timeout", "60", "xdotool", "search", "--sync", "--name", r"^\([0-9]+\) Memdesk$")
        finally:
            window.terminate()
    if window.returncode:
        sys.exit(f"The window of the {name} ended with {window.returncode}.")
    print(f"The {name} works.")


def main() -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.chdir(scratch)
        os.environ["MEMDESK_HOME"] = str(scratch / "home")
        run(
            sys.executable,
            "-m",
            "pip",
            "wheel",
            "--quiet",
            "--no-deps",
            "--wheel-dir",
            scratch,
            CHECKOUT,
        )
        try_out("wheel", installed(str(next(scratch.glob("*.whl"))), scratch / "from-wheel"))
        try_out("checkout", installed(f"git+{CHECKOUT.as_uri()}", scratch / "from-git"))
        bundle = shutil.copytree(CHECKOUT / "dist/memdesk", scratch / "copy", symlinks=True)
        try_out("bundle", bundle / "memdesk")
        expect("serverInfo", run(bundle / "memdesk", "mcp", "bundle", stdin=_HELLO))


if __name__ == "__main__":
    main()
