-- One row per journal entry.
SELECT
    id, written_at, coalesce(data ->> 'author', author) AS author, data ->> 'text' AS text,
    coalesce(data ->> 'kind', 'note') AS kind, coalesce(data ->> '$.files[*]', []) AS files, clock
FROM live_log
WHERE live_log.kind = 'journal'
