-- One row: the shape of the graph.
WITH nodes AS (
    SELECT count(*) AS nodes, count(*) FILTER (degree = 0) AS isolated, count(*) FILTER (provisional) AS provisional
    FROM entities
),

edges AS (SELECT count(*) AS edges FROM relations),

forms AS (SELECT count(*) AS surface_forms FROM aliases),

parts AS (
    SELECT count(*) AS components, coalesce(max(size), 0) AS largest_component
    FROM (SELECT count(*) AS size FROM components GROUP BY component)
)

SELECT
    nodes, edges, components, largest_component, round(edges / greatest(nodes, 1), 2) AS density, isolated,
    surface_forms, round(surface_forms / greatest(nodes, 1), 2) AS compression_ratio, provisional
FROM nodes, edges, forms, parts
