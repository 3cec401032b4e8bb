import random

import pytest

from memdesk.text.similarity import candidate_pairs, sketch


@pytest.mark.parametrize("length", [25, 80, 150, 400])
def test_a_copy_with_one_word_in_twenty_changed_is_a_candidate(length):
    rng = random.Random(length)
    vocabulary = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(3000)]
    texts = []
    for _ in range(40):
        words = rng.choices(vocabulary, k=length)
        texts += [words, ["changed" if at % 20 == 7 else word for at, word in enumerate(words)]]
    pairs = set(candidate_pairs([sketch(" ".join(words)) for words in texts]))
    assert pairs >= {(at, at + 1) for at in range(0, len(texts), 2)}
