"""GitHub on loopback. It runs each query against the part of GitHub's schema that review threads need."""

from graphql import build_schema, graphql_sync

from tests.loopback import Server

SCHEMA = """
type Query { repository(owner: String!, name: String!): Repository, node(id: ID!): Node }
interface Node { id: ID! }
interface Actor { login: String! }
type User implements Actor { login: String! }
type Bot implements Actor { login: String! }
type PageInfo { hasNextPage: Boolean!, endCursor: String }
enum PullRequestState { OPEN CLOSED MERGED }
enum IssueOrderField { COMMENTS CREATED_AT UPDATED_AT }
enum OrderDirection { ASC DESC }
input IssueOrder { field: IssueOrderField!, direction: OrderDirection! }
type Repository {
  pullRequests(states: [PullRequestState!], first: Int, after: String, orderBy: IssueOrder): PullRequestConnection!
}
type PullRequestConnection { pageInfo: PageInfo!, nodes: [PullRequest] }
type PullRequest implements Node {
  id: ID!, number: Int!, updatedAt: String!, author: Actor, mergedBy: Actor
  reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
}
type PullRequestReviewThreadConnection { pageInfo: PageInfo!, nodes: [PullRequestReviewThread] }
type PullRequestReviewThread implements Node {
  id: ID!, path: String!, isResolved: Boolean!, isOutdated: Boolean!
  resolutionReason: String
  comments(first: Int, after: String): PullRequestReviewCommentConnection!
}
type PullRequestReviewCommentConnection { pageInfo: PageInfo!, nodes: [PullRequestReviewComment] }
type PullRequestReviewComment {
  url: String!, body: String!, diffHunk: String!, isMinimized: Boolean!, minimizedReason: String
  authorAssociation: String!, author: Actor
}
"""


def comment(body, login="lead", association="MEMBER", kind="User"):
    return {
        "url": f"https://github.example/shop/pull/1#{len(body)}",
        "body": body,
        "diffHunk": "@@ -1 +1 @@\n+time.sleep(5)",
        "isMinimized": False,
        "authorAssociation": association,
        "author": {"__typename": kind, "login": login},
    }


def _connection(items):
    def page(_, first, after=None, **__):
        assert first <= 100
        start = int(after or 0)
        end = min(start + first, len(items))
        return {"pageInfo": {"hasNextPage": end < len(items), "endCursor": str(end)}, "nodes": items[start:end]}

    return page


class GitHub(Server):
    """`failures` has the reply to give in place of an answer, by the number of the request."""

    def __init__(self):
        super().__init__()
        self.respond = self._respond
        self.schema = SCHEMA
        self.pulls = []
        self.nodes = {}
        self.failures = {}

    def _node(self, kind, **fields):
        node = {"__typename": kind, "id": f"node{len(self.nodes)}", **fields}
        self.nodes[node["id"]] = node
        return node

    def merge(self, *threads, resolution=None):
        """Add a merged pull request. Each thread is a list of comments."""
        state = {"path": "jobs.py", "isResolved": True, "isOutdated": False, "resolutionReason": resolution}
        nodes = [self._node("PullRequestReviewThread", comments=_connection(each), **state) for each in threads]
        number = len(self.pulls) + 1
        updated = f"2026-01-01T00:{number // 60:02}:{number % 60:02}Z"
        pull = self._node("PullRequest", number=number, updatedAt=updated, reviewThreads=_connection(nodes))
        pull["mergedBy"] = {"__typename": "User", "login": "lead"}
        self.pulls.insert(0, pull)

    def _respond(self, request):
        if len(self.requests) in self.failures:
            return self.failures[len(self.requests)]
        assert request.path == "/api/graphql"
        root = {"repository": {"pullRequests": _connection(self.pulls)}, "node": lambda _, id: self.nodes[id]}
        body = request.body
        result = graphql_sync(build_schema(self.schema), body["query"], root, variable_values=body["variables"])
        return 200, {}, result.formatted
