from memdesk.text.phrases import Phrases


def test_phrases_are_found_where_they_overlap_and_counted_in_characters():
    phrases = Phrases("key", "private key", "token")
    assert phrases.found_in("a private key") == {"key", "private key"}
    assert phrases.spans_in("é token") == [(2, 7)]
