"""Knowledge tied to code: the index, retrieval, anchors, drift, the wiki and the harvest."""
