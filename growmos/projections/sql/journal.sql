-- One row per journal entry.
SELECT id, written_at, coalesce(data ->> 'author', author) AS author, data ->> 'text' AS text, clock
FROM live_log
WHERE kind = 'journal'
