"""What an agent is told when a prompt corrects it or lays down a rule, which is when a lesson is cheapest to keep."""

INVITATION = (
    "If this corrects you or sets a rule that will hold next week, keep it once you have dealt with it: "
    '`growmos record DOMAIN "…" --files A` or the tool growmos_record. That is for the whole team: '
    "for this user's own taste or set-up add `--personal`, and `--everywhere` if it holds in any repository."
)
