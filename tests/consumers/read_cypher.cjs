// Prints what Neo4j's parser and semantic analysis object to in the statements on stdin.
const { readFileSync } = require("node:fs");
const { lintCypherQuery } = require("@neo4j-cypher/language-support");

const found = lintCypherQuery(readFileSync(0, "utf8"), {});
const errors = (found.diagnostics ?? found).filter((each) => each.severity === 1);
console.log(JSON.stringify(errors.map((each) => [each.range.start.line, each.message])));
