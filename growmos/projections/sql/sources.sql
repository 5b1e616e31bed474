-- One row per document or label that the log names.
WITH uses AS (
    SELECT coalesce(fates.source, log.source) AS ref, kind, written_at, ended_by
    FROM log LEFT JOIN fates ON fates.event = log.id
    WHERE kind IN ('source', 'extraction', 'harvest', 'remember', 'link') AND undone IS NOT true
),

additions AS (
    SELECT source AS ref, max((clock, id, data))[3] AS added FROM live_log WHERE kind = 'source' GROUP BY source
),

grouped AS (
    SELECT
        ref,
        count(*) FILTER (kind IN ('extraction', 'harvest')) AS extractions,
        count(*) FILTER (kind IN ('extraction', 'harvest') AND ended_by IS NULL) AS live_extractions,
        min(written_at) AS created,
        max(written_at) AS updated
    FROM uses
    GROUP BY ref
)

SELECT
    'src_' || sha256(ref)[:12] AS id,
    ref,
    coalesce(added ->> 'kind', if(extractions > 0, 'file', 'note')) AS kind,
    CASE
        WHEN live_extractions > 0 THEN 'extracted'
        WHEN extractions > 0 THEN 'retired'
        WHEN added IS NOT NULL THEN 'added'
        ELSE 'note'
    END AS status,
    coalesce(added ->> 'title', if(extractions > 0, split_part(ref, '/', -1), ref)) AS title,
    created, updated
FROM grouped LEFT JOIN additions USING (ref)
