-- One row per tie between a piece of knowledge and a place in the code: the latest, unless it was replaced.
WITH stated AS (
    SELECT
        id, coalesce(identity.entity, data ->> 'subject') AS subject, data ->> 'path' AS path,
        coalesce(data ->> 'symbol', '') AS symbol, coalesce(data ->> 'body', '') AS body,
        coalesce(data ->> 'fingerprint', '') AS fingerprint, coalesce(data ->> 'commit', '') AS commit_id,
        data ->> '$.replaces[*]' AS replaces, author, written_at, clock, file
    FROM live_log LEFT JOIN identity ON identity.written = (data ->> 'subject')
    WHERE kind = 'anchor'
)

SELECT * EXCLUDE (replaces), list_sort(list(id) OVER (PARTITION BY subject, path, symbol)) AS events
FROM stated
WHERE path IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM (SELECT unnest(replaces) AS replaced FROM stated) WHERE replaced = stated.id
)
QUALIFY row_number() OVER (PARTITION BY subject, path, symbol ORDER BY clock DESC, id DESC) = 1
