"""Words that prompts use in their plain sense, although a package, a status or a folder may have one as its name."""

import re

_WORDS = """
    able above accept accepted access account action active add address after again agent ahead alert allow along
    already always amount answer api app apply approved area argument around array ask assert async attempt author
    auto avoid away back bad base basic batch before begin behind below best better between big bin bit blank block
    board body book bottom box branch break bring broken browser buffer bug build built bump bundle button cache call
    cancel case catch cause chain chance change check child choice class clean clear cli click client clone close
    code color colour column come command comment commit common compare complete component config connect console
    content context continue control cookie copy core correct count cover crash create current custom cut data date
    day debug decide deep default define delay delete demo deploy deprecated design detail dev diff different direct
    directory disable doc document done down draft drop each early easy edit else empty enable end engine enough entry
    env error even event ever every exact example exist exit expect explain export express extend extra fail failure
    false far fast feature fetch few field file fill filter final find fine finish first fix flag flow folder follow
    force fork form format forward free fresh front full function general generate get give glob global good got
    great group guide half hand handle happen hard hash head header help here hide high history hold home hook host
    idea ignore image import include index info init input insert inside install instead interface internal issue item
    job join just keep key kind know label large last late latest layer layout lead learn least leave left less let
    level lib library light like limit line link lint list little live load local lock log long look loop lot low main
    make manage many map mark master match maybe mean media member memory menu merge message method might mind minor
    miss mock mode model module moment more most move much must name need never new next nice node none normal note
    nothing now null number object off old once only open option order other output over own pack package page parse
    part pass past patch path pause people pick pipe place plain plan play please plugin point port post prefer pretty
    print private problem process project prompt proposed public pull push put query question queue quick quite random
    range rather raw read ready real really reason record refactor reference rejected release remove rename render
    repeat replace reply repo report repository request require reset resolve response rest result retry return review
    rich right root route row rule run safe same sample save say scope screen script search second section see seem
    select send serve server service session set setting setup share sharp shell short show side simple since single
    site size skip slow small sort source space spec split src stack stage standard start state static status step stop
    storage store stream string style support sure switch sync system table tag take talk target task team tell temp
    template term test text thank theme think though three through throw time title today token too tool top total touch
    track tree true try turn two type under undo unit until update upgrade upload url use user util value variable
    verify version very view wait walk want warning watch way web week well whole window within without word work worker
    wrap write wrong year yes yet
"""
_EVERYDAY = frozenset(_WORDS.split())


def is_meant_as_a_name(phrase: str, prompt: str) -> bool:
    """An everyday word is a name only in quotes or backticks, or with a capital inside a sentence."""
    if phrase not in _EVERYDAY and phrase.removesuffix("s") not in _EVERYDAY:
        return True
    marked = rf"""[`"'“‘](?i:{phrase})s?[`"'”’]|(?<=[\w,] )(?=[A-Z])(?i:{phrase})s?\b"""
    return re.search(marked, prompt) is not None
