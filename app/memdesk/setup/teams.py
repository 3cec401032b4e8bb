"""A person's settings for a store that a team shares through git."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.errors import MemdeskError
from memdesk.hosts.registry import host_of
from memdesk.model.store import RECEIPTS_FOLDER, Store
from memdesk.storage import git

_REMOTES = "refs/remotes/"


def with_team_settings(store: Store, trust: str | None, share: bool | None) -> Store:
    """None leaves a setting as it is, and an empty `trust` ends it."""
    if (trust or share) and not git.repository_around(store.root):
        problem = f"{store.root} is not in a git repository."
        raise MemdeskError(problem, "Reviews are shared and trusted only through git.")
    if share and (why := host_of(store).memory.read_only):
        raise MemdeskError(why, "Shared reviews would leave receipts in its folder.")
    if trust is not None:
        store = store._replace(trusted_ref=trust and _full_ref(store, trust))
    return store if share is None else store._replace(shares_reviews=share)


def _full_ref(store: Store, name: str) -> str:
    """A remote's branch is preferred, since an agent can make a local one of the same name."""
    listing = git.git(
        git.repository_around(store.root) or store.root, "for-each-ref", "--format=%(refname)"
    )
    refs = listing.decode(errors="replace").split()
    names = (_REMOTES + name, f"refs/heads/{name}", f"refs/tags/{name}", name)
    if ref := next((each for each in names if each in refs), ""):
        return ref
    raise MemdeskError(f"There is no branch or tag {name!r}.", "Name one such as origin/main.")


def cautions(store: Store) -> Iterator[str]:
    if ref := store.trusted_ref:
        local = "" if ref.startswith(_REMOTES) else " An agent that commits there is not reviewed."
        yield f"Text on {ref} counts as reviewed.{local}"
    if store.shares_reviews:
        ignored = git.ignored(store.root, [f"{RECEIPTS_FOLDER}/receipt.json"])
        advice = "git ignores it, so no teammate will see them" if ignored else "commit it too"
        yield f"Your decisions leave receipts in {RECEIPTS_FOLDER}; {advice}."
