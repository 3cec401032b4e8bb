"""Line diffs, and moving a change from one version of a file onto another.

Lines are compared without their endings, so a checkout with CRLF or a missing final newline is
no change, while the bytes of every line that is kept survive.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memdesk.text.encoding import decode

_MAX_CELLS = 900_000_000  # The alignment needs one bit for each pair of lines.


class Hunk(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def byte_lines(data: bytes | None) -> list[bytes]:
    if data and b"\0" in data:
        return [data]  # UTF-16 and binary files cannot be cut at LF bytes.
    *whole, last = (data or b"").split(b"\n")
    return [line + b"\n" for line in whole] + ([last] if last else [])


def bare(lines: Sequence[bytes]) -> list[bytes]:
    return [line.rstrip(b"\r\n") for line in lines]


def same_lines(one: bytes | None, other: bytes | None) -> bool:
    if one is None or other is None or one == other:
        return one == other
    return bare(byte_lines(one)) == bare(byte_lines(other))


def hunks(old: Sequence[object], new: Sequence[object]) -> list[Hunk]:
    """The runs of lines that differ."""
    head, shorter = 0, min(len(old), len(new))
    while head < shorter and old[head] == new[head]:
        head += 1
    tail = 0
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    if head == old_end == new_end:
        return []
    if not 0 < (old_end - head) * (new_end - head) <= _MAX_CELLS:
        return [Hunk(head, old_end, head, new_end)]

    from rapidfuzz.distance import Indel  # Most scans never get this far.

    numbers: dict[object, int] = {}
    left = [numbers.setdefault(line, len(numbers)) for line in old[head:old_end]]
    right = [numbers.setdefault(line, len(numbers)) for line in new[head:new_end]]
    matches = Indel.opcodes(left, right).as_matching_blocks()[:-1]
    blocks = [(head + m.a, head + m.b, m.size) for m in matches]
    return _gaps(old, new, head, [*blocks, (old_end, new_end, tail)])


def _gaps(
    old: Sequence[object], new: Sequence[object], head: int, blocks: list[tuple[int, int, int]]
) -> list[Hunk]:
    """What lies between matching blocks.

    Each block runs on for as long as it can, so that a line that every entry has, such as a
    footer, is matched within its own entry and not within a later one.
    """
    found, at_old, at_new = [], head, head
    for in_old, in_new, size in [*blocks, (len(old), len(new), 1)]:
        overrun = max(at_old - in_old, at_new - in_new, 0)
        if overrun >= size:
            continue
        in_old, in_new = in_old + overrun, in_new + overrun
        if (at_old, at_new) != (in_old, in_new):
            found.append(Hunk(at_old, in_old, at_new, in_new))
        at_old, at_new = in_old, in_new
        while at_old < len(old) and at_new < len(new) and old[at_old] == new[at_new]:
            at_old, at_new = at_old + 1, at_new + 1
    return found


def changed_lines(before: bytes | None, after: bytes | None) -> tuple[list[bytes], list[bytes]]:
    """The lines that a change removes and those that it adds."""
    old, new = bare(byte_lines(before)), bare(byte_lines(after))
    runs = hunks(old, new)
    return (
        [line for run in runs for line in old[run.old_start : run.old_end]],
        [line for run in runs for line in new[run.new_start : run.new_end]],
    )


class Collision(Exception):
    """Both sides changed the same lines."""


def reapply(before: bytes | None, after: bytes | None, onto: bytes | None) -> bytes | None:
    """Make the change from `before` to `after` in `onto`, keeping what else changed there."""
    if same_lines(before, onto) and (before == onto or after is None):
        return after
    if before == after or same_lines(after, onto):
        return onto
    if before is None or after is None or onto is None:
        raise Collision
    if b"\0" in onto:
        wide = decode(onto)
        texts = (_as_utf8(before), _as_utf8(after), _as_utf8(onto))
        return wide.encode(_transplant(*texts, None).decode())
    return _transplant(before, after, onto, None)


def follow(
    reviewed: bytes | None,
    before: bytes | None,
    after: bytes | None,
    unreviewed: Callable[[bytes], bool] = lambda line: False,
) -> bytes | None:
    """The reviewed text once a curator's change to the live file is counted as reviewed.

    An agent's other changes stay outside it, and so do new lines that `unreviewed` recognises
    as an agent's words under another form.
    """
    if after is None or (reviewed is None and before is not None):
        return None
    if same_lines(reviewed, before) and not any(map(unreviewed, byte_lines(after))):
        return after
    if b"\0" in after or b"\0" in (before or b""):
        return reviewed
    followed = _transplant(before or b"", after, reviewed or b"", unreviewed)
    return followed if followed.strip() or reviewed is not None else None


def _as_utf8(data: bytes) -> bytes:
    decoded = decode(data)
    if decoded.bad_line:
        raise Collision
    return decoded.text.encode()


def _transplant(
    before: bytes, after: bytes, onto: bytes, withhold: Callable[[bytes], bool] | None
) -> bytes:
    """With `withhold`, do as much of the change as applies; without, all of it or none."""
    base = byte_lines(before)
    changed = byte_lines(after)
    target = byte_lines(onto)
    if b"\n" in before and (newline := _newline_of(onto)) != _newline_of(before):
        changed = [line + newline for line in bare(changed)]
    theirs = hunks(bare(base), bare(target))
    twins, anchors = _align(len(base), theirs)
    replaced = {run.old_start: run for run in theirs if run.old_end > run.old_start}
    strays = {target[at].strip(): at for run in theirs for at in range(run.new_start, run.new_end)}
    dropped: set[int] = set()
    inserted: dict[int, list[bytes]] = {}
    for run in hunks(bare(base), bare(changed)):
        lines = changed[run.new_start : run.new_end]
        span = range(run.old_start, run.old_end)
        dropped.update(twins[index] for index in span if index in twins)
        if withhold is None:
            if any(index not in twins and base[index].strip() for index in span):
                raise Collision
        else:
            kept = [line for line in lines if not withhold(line)]
            if len(kept) == len(lines):
                # The curator replaced an agent's edit whole, which settles the text under it too.
                for edit in (replaced[index] for index in span if index in replaced):
                    if edit.old_end <= run.old_end:
                        dropped.update(range(edit.new_start, edit.new_end))
            lines = kept
            # Among an agent's other changes, a line that is taken out may seem to have moved.
            unmatched = (base[index].strip() for index in span if index not in twins)
            dropped.update(strays[line] for line in unmatched if line and line in strays)
        position = twins.get(run.old_start) if span else None
        inserted.setdefault(anchors[run.old_start] if position is None else position, []).extend(
            lines
        )

    merged = []
    for index in range(len(target) + 1):
        merged += inserted.get(index, [])
        if index < len(target) and index not in dropped:
            merged.append(target[index])
    return joined(merged, like=onto)


def _newline_of(data: bytes) -> bytes:
    return b"\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else b"\n"


def joined(lines: list[bytes], like: bytes) -> bytes:
    """Every line gets an ending, but for the last where `like` has none."""
    newline = _newline_of(like)
    ended = [line if line.endswith(b"\n") else line + newline for line in lines]
    if ended and like and not like.endswith(b"\n"):
        ended[-1] = ended[-1].rstrip(b"\r\n")
    return b"".join(ended)


def _align(length: int, runs: list[Hunk]) -> tuple[dict[int, int], list[int]]:
    """Where each unchanged line went, and where to insert before each line."""
    twins: dict[int, int] = {}
    at_old = at_new = 0
    for run in [*runs, Hunk(length, length, 0, 0)]:
        twins.update(zip(range(at_old, run.old_start), range(at_new, 1 << 62), strict=False))
        at_old, at_new = run.old_end, run.new_end
    anchors = [0]
    for index in range(length):
        anchors.append(twins[index] + 1 if index in twins else anchors[-1])
    return twins, anchors
