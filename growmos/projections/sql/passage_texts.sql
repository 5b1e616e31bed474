-- One row per searchable thing, as text. A profile that rests on a fact that is gone is left out.
SELECT 'entity' AS kind, id, names, concat_ws(' ', descriptions, type) AS text
FROM entities
JOIN (
    SELECT entity AS id, array_to_string(list_sort(list(alias)), chr(10)) AS names
    FROM aliases WHERE in_scope(entity) GROUP BY entity
) USING (id)
LEFT JOIN (
    -- Each source says something else of an entity. The few fullest are enough.
    SELECT entity AS id, array_to_string(list_transform(min((-strlen(text), text), 8), lambda d: d[2]), ' ') AS descriptions
    FROM (SELECT DISTINCT entity, description AS text FROM mentions WHERE description <> '' AND in_scope(entity))
    GROUP BY entity
) USING (id)
UNION ALL
SELECT 'profile', entity, '', concat_ws(' ', summary, array_to_string(key_facts, ' '))
FROM profiles WHERE NOT undermined AND in_scope(entity)
UNION ALL
SELECT 'journal', id, '', text FROM journal WHERE in_scope(id)
UNION ALL
SELECT
    'record', id,
    concat_ws(' ', fields ->> 'name', fields ->> 'title', array_to_string(tags, ' ')),
    array_to_string(json_merge_patch(fields, '{
        "name": null, "title": null, "tags": null, "tier": null, "status": null, "origin": null,
        "evidence": null, "confidence": null, "relates_to": null, "supersedes": null
    }') ->> '$.*', ' ')
FROM records WHERE status <> 'archived' AND in_scope(id)
