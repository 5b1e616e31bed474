import random

import regex

from growmos.triggers.patterns import Triggers

PIECES = ["ab", "Cd", "e", r"\w", ".", "[ab]", "(?:ab|cd)", "(?:cd|)", "(?=ab)", "(?!cd)", "(?<=ab)", "(?i:AB)", "ß"]


def test_the_quick_test_never_rules_out_a_line_that_matches():
    rng, ruled_out = random.Random(3), 0
    for _ in range(600):
        parts = [piece + rng.choice(["", "", "", "?", "*", "+"]) for piece in rng.choices(PIECES, k=3)]
        text = rng.choice(["", "(?i)"]) + rng.choice(["", "", "|"]).join(parts)
        (pattern,) = Triggers.of({"when": [text]}).prepare().when
        for _ in range(20):
            line = "".join(rng.choices(["ab", "AB", "cd", "Cd", "e", " ", "ß", "SS"], k=4))
            if not pattern.may_match(line.casefold()):
                ruled_out += 1
                assert not regex.search(text, line), (text, line)
    assert ruled_out > 1000
