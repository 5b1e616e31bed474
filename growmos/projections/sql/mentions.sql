-- One row per naming of an entity that still counts.
SELECT * EXCLUDE (ended_by) FROM mention_history WHERE ended_by IS NULL
