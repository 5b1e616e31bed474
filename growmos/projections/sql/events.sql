-- One row per event, undone ones included.
SELECT log.id, clock, written_at, author, kind, data::JSON AS data, coalesce(undone, false) AS undone
FROM log LEFT JOIN fates ON fates.event = log.id
