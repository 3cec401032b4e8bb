import pkgutil
import re
from importlib import import_module

import memdesk
from memdesk.text.patterns import Phrases, regex


def test_a_pattern_is_compiled_when_first_used_and_with_its_flags():
    assert regex("(").pattern == "("
    assert regex("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]


def test_every_pattern_of_the_product_compiles():
    names = [each.name for each in pkgutil.walk_packages(memdesk.__path__, "memdesk.")]
    modules = [import_module(name) for name in names if name != "memdesk.__main__"]
    values = [value for module in modules for value in vars(module).values()]
    patterns = [each for each in values if type(each) is type(regex(""))]
    assert len([each.groups for each in patterns]) > 100


def test_phrases_are_found_where_they_overlap_and_counted_in_characters():
    phrases = Phrases("key", "private key", "token")
    assert phrases.found_in("a private key") == {"key", "private key"}
    assert phrases.spans_in("é token") == [(2, 7)]
