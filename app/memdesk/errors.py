"""Errors that say what happened and what to do next, in words fit for any front end."""


class MemdeskError(Exception):
    """The call is wrong, or something could not be assessed."""

    exit_code = 2

    def __init__(self, problem: str, advice: str = "", detail: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem
        self.advice = advice
        self.detail = detail


class Refused(MemdeskError):
    """A write was declined, and nothing changed."""

    exit_code = 3


class Stale(Refused):
    """What the curator decided on is gone, or is no longer the text that they saw."""


class OverBudget(Refused):
    """The write would push a budget over its limit, or further over."""


class Locked(Refused):
    """Someone else holds the store's lock."""


class HistoryLost(MemdeskError):
    """The database of an authorized store is gone, so nobody knows what has been reviewed."""


class Unconfirmed(Refused):
    """The write has a consequence outside the store, to which a person must agree first."""
