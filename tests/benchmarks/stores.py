"""Generates hub stores with topics of about 2 KB of varied text."""

import random
from datetime import date, timedelta

_SYLLABLES = "ra te mi con ver lo pa sen dor qui ban tu ex ly ing pro cess ma ni fold".split()
_COMMON = "the a of to and in is that for when with on it by not before after every".split()
_TYPES = ("project", "feedback", "reference", "user")
_LISTED_IN_HUB = 100


def generate(root, count):
    rng = random.Random(count)
    vocabulary = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(6000)]

    def sentence():
        words = [
            rng.choice(_COMMON if rng.random() < 0.4 else vocabulary)
            for _ in range(rng.randint(8, 18))
        ]
        return " ".join(words).capitalize() + "."

    names = [f"{rng.choice(vocabulary)}-{rng.choice(vocabulary)}-{n}" for n in range(count)]
    root.mkdir(parents=True)
    for number, name in enumerate(names):
        verified = f"last_verified: {date.today() - timedelta(rng.randrange(140))}\n" * (
            number % 5 == 0
        )
        body = [
            f"# {sentence()[:40]}",
            " ".join(sentence() for _ in range(7))
            + f" See `src/{rng.choice(vocabulary)}.py` — and [[{rng.choice(names)}]].",
            "\n".join(f"- {sentence()}" for _ in range(6)),
            f"**Why:** {sentence()} {sentence()}\n**How to apply:** {sentence()} {sentence()}",
            *[f"```sh\nmake {rng.choice(vocabulary)}\n```"] * (number % 4 == 0),
            f"Next: [{names[(number + 1) % count]}]({names[(number + 1) % count]}.md)",
        ]
        block = (
            f"---\nname: {name}\ndescription: {sentence()}\ntype: "
            f"{rng.choice(_TYPES)}\n{verified}---\n\n"
        )
        (root / f"{name}.md").write_text(block + "\n\n".join(body) + "\n", "utf-8")
    lines = [f"- [{name}]({name}.md) — {sentence()[:60]}" for name in names[:_LISTED_IN_HUB]]
    (root / "MEMORY.md").write_text("\n".join(["# Hub", "", "## References", *lines, ""]), "utf-8")
    return root
