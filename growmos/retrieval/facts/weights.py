"""The numbers by which `query` ranks. They are set by hand; `benchmarks.ablation` shows what each is worth."""

# Seeds.
# What a guessed spelling counts for.
MISSPELLING = 0.85
# A name that the question holds in part counts for that share to this power.
PARTIAL_NAME_POWER = 3
# The factor for a name in lower case, where the question has others with capitals.
LOWER_CASE_NAME = 0.3
# The factor for a name made of words that the graph mostly uses as predicates.
PREDICATE_AS_NAME = 0.3
# The factor for a name inside a longer one that the question holds.
INNER_NAME = 0.2
# What a description is worth, and the factor for it where the question also names an entity.
DESCRIPTION = 0.8
DESCRIPTION_BESIDE_NAME = 0.3
# The gain for each unit of cosine above chance.
SEED_MEANING = 4
CHANCE_COSINE = 0.4
# A seed below this share of the strongest is left out.
WEAKEST_SEED = 0.03

# Steps. Each multiplies its path's score by STEP, and by e to the sum of its gains.
STEP = 0.6
# The gains for the question's terms in the step's predicate, and in the name and description of where it leads.
PREDICATE_GAIN = 2.5
NAME_GAIN = 1.6
DESCRIPTION_GAIN = 0.7
# The least weight of a predicate's terms. "Owns" may stand in every description, and still says which edge is meant.
LEAST_PREDICATE = 0.7
# The gain for reaching what the question word asks for, such as a person for "who".
ANSWER_GAIN = 1.5
# The gain for each unit of cosine above that of unrelated texts.
MEANING_GAIN = 2.5
UNRELATED_COSINE = 0.2
# The factor for an edge that points the other way than the question.
WRONG_DIRECTION = 0.2
# The score is divided by the number of predicates at the node, and of edges with this predicate, to these powers.
PREDICATES_POWER = 0.5
SIBLINGS_POWER = 0.7
CONFIDENCE_POWER = 0.2
# The score of an edge that only its predicate ties to the question, and the least share of the question for that.
PREDICATE_ALONE = 0.3
PREDICATE_ALONE_SHARE = 0.4

# The match.
# The weight of a term that no entity has. It may name a predicate, and otherwise counts against a chance match.
UNKNOWN_TERM = 0.7
# For `strong`, how much of the question the best paths must cover: where it names an entity, and where it does not.
STRONG_IF_NAMED = 0.5
STRONG_IF_DESCRIBED = 0.8
# For `weak`, the cosine that the nearest entity needs where at most one word is unknown, and where more are.
NEAR_COSINE = 0.35
CLOSE_COSINE = 0.5
