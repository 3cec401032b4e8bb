from tests.facts.conftest import project

__all__ = ["project"]
