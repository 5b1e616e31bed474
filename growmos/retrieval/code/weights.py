"""The numbers by which `code scope` ranks. They are set by hand; `benchmarks.ablation` shows what each is worth."""

# The factor for each kind of declaration. Those that hold no behaviour seldom say how something works.
KINDS = {"interface": 0.6, "type": 0.5, "constant": 0.7, "module": 0.5, "route": 0.8, "test": 0.5}
# The choice is also among the parts of one file, so what a passage scores by itself counts this many times more.
OWN_PASSAGE = 2
# A function scores as the better of itself and a function inside it, plus this share of the other.
INNER_FUNCTION = 0.2

# The share of a good match's score that its callers and callees get.
NEIGHBOUR = 0.5
# What a second such gain counts for.
FURTHER_NEIGHBOURS = 0.2
# The gain is divided by (1 + neighbours / CROWD) to this power.
CROWD = 8
CROWD_POWER = 0.5
# The factor for a neighbour in a test or an example.
TEST_NEIGHBOUR = 0.3
# The factor for a second declaration of the same name and size in a file, such as the async form of a method.
TWIN = 0.7

# A declaration that scores less than this share of the best one is noise.
FLOOR = 0.35
# A file whose best declaration has this share of the best score gets it shown first.
RIVAL_FILE = 0.8
# After the first few, a score is divided by (lines + LENGTH_OFFSET) to this power.
LENGTH_OFFSET = 30
LENGTH_POWER = 0.15

# The share of the task's words that the best three must hold, for each grade of evidence.
STRONG_EVIDENCE = 0.6
MODERATE_EVIDENCE = 0.35
