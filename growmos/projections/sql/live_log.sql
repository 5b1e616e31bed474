-- One row per event that has not been undone.
SELECT * FROM log WHERE NOT EXISTS (SELECT 1 FROM fates WHERE undone AND fates.event = log.id)
