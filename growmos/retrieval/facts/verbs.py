"""English verb forms: the root that all forms of a verb share, and which forms are past.

A search stemmer would be too eager here: it takes "manager" for "manages" and "container" for "contains".
"""

import re

_IRREGULAR = """
    arise:arose:arisen bear:bore:borne beat:beaten become:became begin:began:begun bend:bent bind:bound
    bite:bitten bleed:bled blow:blew:blown break:broke:broken breed:bred bring:brought build:built burn:burnt
    buy:bought catch:caught choose:chose:chosen come:came deal:dealt dig:dug do:did:done draw:drew:drawn
    drink:drank:drunk drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt fight:fought find:found
    flee:fled fly:flew:flown forbid:forbade:forbidden forget:forgot:forgotten forgive:forgave:forgiven
    forsake:forsook:forsaken freeze:froze:frozen get:got:gotten give:gave:given go:went:gone grow:grew:grown hang:hung
    hear:heard hide:hid:hidden hold:held keep:kept know:knew:known lay:laid lead:led learn:learnt leave:left
    lend:lent light:lit lose:lost make:made mean:meant meet:met pay:paid prove:proven ride:rode:ridden ring:rang:rung
    rise:rose:risen run:ran say:said see:saw:seen seek:sought sell:sold send:sent sew:sewn shake:shook:shaken
    shoot:shot show:shown shrink:shrank:shrunk sing:sang:sung sink:sank:sunk sit:sat slay:slew:slain sleep:slept
    slide:slid sow:sown speak:spoke:spoken speed:sped spell:spelt spend:spent spill:spilt spin:spun spoil:spoilt
    spring:sprang:sprung stand:stood steal:stole:stolen stick:stuck sting:stung strike:struck:stricken string:strung
    swear:swore:sworn sweep:swept swim:swam:swum swing:swung take:took:taken teach:taught tear:tore:torn tell:told
    think:thought throw:threw:thrown wake:woke:woken wear:wore:worn weave:wove:woven win:won wind:wound
    write:wrote:written
"""
# Their participle is their plain form, so only the words around them show a passive: "is split by".
_UNCHANGED = (
    "beat bid broadcast burst cast come cost cut hit hurt input let put quit read run set shed shut split spread"
)
# A verb keeps its forms behind a prefix: "overridden", "undone", "reset".
_PREFIX = re.compile(r"^(?:fore|mis|out|over|pre|re|under|un|up|with)(?=..)")
# Verbs in their own right, which only look like past forms.
_NOT_PAST = (
    "need",
    "feed",
    "embed",
    "exceed",
    "proceed",
    "seed",
    "shed",
    "shred",
    "speed",
    "succeed",
    "relent",
    "resent",
)
# One short vowel and one consonant. After that, a final e makes another verb: scrap and scrape, hop and hope.
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def _plain_forms() -> dict[str, str]:
    forms = {}
    for verb in _IRREGULAR.split():
        plain, *past = verb.split(":")
        forms.update(dict.fromkeys(past, plain))
    return forms


_PLAIN_FORMS = _plain_forms()


def _plain_form(word: str) -> str | None:
    """Return the plain form of an irregular past form, or None for any other word."""
    if word in _NOT_PAST:
        return None
    if word in _PLAIN_FORMS:
        return _PLAIN_FORMS[word]
    prefix = _PREFIX.match(word)
    if prefix and word[prefix.end() :] in _PLAIN_FORMS:
        return prefix[0] + _PLAIN_FORMS[word[prefix.end() :]]
    return None


def is_past(word: str) -> bool:
    """Whether the word is a past tense or a past participle."""
    return _plain_form(word) is not None or (word.endswith("ed") and word not in _NOT_PAST)


def is_own_participle(word: str) -> bool:
    """Whether the verb's past participle is spelled like its plain form."""
    return not {word, _PREFIX.sub("", word)}.isdisjoint(_UNCHANGED.split())


def _without_ending(word: str) -> str:
    if len(word) <= 3 or word in _NOT_PAST:
        return word
    if word.endswith("eed"):
        return word[:-1]
    inflected = re.fullmatch(r"(.*[aeiouy].*)(?:ed|ing)", word)
    if inflected and _SHORT_SYLLABLE.fullmatch(inflected[1]):
        return f"{inflected[1]}e"  # "Scraped" is from scrape. From scrap it would be "scrapped".
    if inflected:
        return inflected[1]
    return re.sub(r"(?<![su])s$", "", word)


def root(word: str) -> str:
    """Return the same text for every form of a verb. It need not be a word itself."""
    word = _plain_form(word) or _without_ending(word)
    if word.endswith("e") and not word.endswith("ee") and not _SHORT_SYLLABLE.fullmatch(word[:-1]):
        word = word[:-1]
    word = re.sub(r"(?<=..)([b-df-hj-np-tv-z])\1$", r"\1", word)
    return re.sub(r"y$", "i", word)


def roots(phrase: str) -> tuple[str, ...]:
    return tuple(map(root, phrase.split()))
