-- One row per statement of an edge that still counts. A loop that only a merge made says nothing.
SELECT * EXCLUDE (ended_by)
FROM claim_history
WHERE ended_by IS NULL AND (source <> target OR written_source = written_target)
