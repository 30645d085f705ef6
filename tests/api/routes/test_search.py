"""Keyword search, grep and stats. No embedding model is set."""

import math

from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient


def hits(kb, q, **params):
    return ok(kb.get("/search", q=q, **params))["items"]


def lines(kb, pattern, **params):
    return [(it.filename, it.line, it.text) for it in kb.items("/grep", pattern=pattern, **params)]


def test_a_hit_is_a_passage_with_its_heading_and_its_bm25_score(kb):
    document = kb.add("a.md", "# Café\nTea.\n\n## Refunds\nAsk twice, ask.\n")
    score = math.log(1 + 1.5 / 1.5) * 2 / (2 + 1.5 * (0.25 + 0.75 * 6 / 4.5))
    hit = {
        "document_id": document.id,
        "filename": "a.md",
        "project_id": "global",
        "knowledge_base": "kb",
        "owner": "alice",
        "heading": "Refunds",
        "line": 4,
        "text": "## Refunds\nAsk twice, ask.",
        "score": round(score, 6),
    }
    answer = ok(kb.get("/search", q="ask", mode="keyword"))
    assert answer == {"mode": "keyword", "degraded": None, "items": [hit]}
    assert [hit.heading for hit in hits(kb, "cafe")] == ["Café", "Refunds"]


def test_a_document_is_found_by_its_name(kb):
    for filename in ("parking-policy.md", "parking-policy.txt", "TravelRules.md", "發票.md"):
        kb.add(filename, "# Cars\nAsk first.\n# Fees\nTen a day.")
    assert set(kb.found("parking")) == {"parking-policy.md", "parking-policy.txt"}
    assert kb.found("Parking-Policy.txt", top_k=1) == ["parking-policy.txt"]
    assert (kb.found("发票", top_k=1), kb.found("txt")) == (["發票.md"], [])
    best = hits(kb, "travel fees")[0]
    assert (best.filename, best.heading) == ("TravelRules.md", "Fees")


def test_an_identifier_is_found_by_its_parts_and_first_by_its_whole(kb):
    kb.add("prose.md", "Get the user profile. " * 3)
    kb.add("code.md", "Call getUserProfile once.")
    assert sorted(kb.found("user profile")) == ["code.md", "prose.md"]
    assert kb.found("getUserProfile") == kb.found("get_user_profile") == ["code.md", "prose.md"]
    assert kb.found("getuserprofile") == ["code.md"]


def test_a_hit_in_a_table_begins_with_the_header_and_has_its_own_line(kb):
    rows = "".join(f"{number},Bolt\n" for number in range(1000, 1400))
    document = kb.add("stock.csv", f"Code,Article\n{rows}")
    [hit] = hits(kb, "1377")
    header, delimiter, *rest = hit.text.split("\n")
    assert (header, delimiter) == ("| Code | Article |", "| --- | --- |")
    assert "| 1377 | Bolt |" in rest
    assert kb.read(document).split("\n")[hit.line - 1 :][: len(rest)] == rest
    assert len(hits(kb, "article", top_k=100)) == ok(kb.get("/stats")).chunks > 1


def test_without_a_model_the_search_runs_by_keyword_and_says_so(kb):
    kb.add()
    for params in ({}, {"mode": "vector"}):
        answer = ok(kb.get("/search", q="draft", **params))
        assert (answer.mode, len(answer["items"])) == ("keyword", 1)
        assert "WORKSTEAD_EMBEDDING_MODEL is none" in answer.degraded


def test_queries_are_words_and_never_syntax(kb):
    texts = {
        "travel.md": "差旅报销流程",
        "tax.md": "个人所得税申报",
        "docker.md": "Run docker-compose up.",
        "its.md": "Yes, it's open.",
        "cpp.md": "Written in C++.",
        "c.md": "Written in C.",
        "and.md": "Salt and pepper.",
        "refund.md": "The manager approves each refund.",
    }
    for filename, text in texts.items():
        kb.add(filename, text)
    expected = {
        "报销": ["travel.md", "tax.md"],
        "税": ["tax.md"],
        "docker-compose": ["docker.md"],
        "it's": ["its.md"],
        '"open': ["its.md"],
        "C++": ["cpp.md"],
        "AND": ["and.md"],
        "*": [],
        "How are refunds approved?": ["refund.md"],
    }
    assert {q: kb.found(q) for q in expected} == expected


def test_text_with_a_nul_is_searchable(kb):
    text = "Plenty of ordinary words come before\0after, and plenty more follow them. " * 3
    ok(kb.put(kb.add(), text))
    assert kb.found("after") == ["plan.md"]
    assert [line for _, line, _ in lines(kb, "after")] == [1]


def test_a_scope_is_searched_alone_and_scored_alone(alice, bob, kb):
    project = kb.of(alice.link("app"))
    project.add("own.md", "A budget, among other things.")
    alone = hits(project, "budget")
    for other in (
        kb,
        kb.of(alice.link("b")),
        ScopeClient.create(alice, "kb2"),
        ScopeClient.create(bob),
    ):
        other.add("other.md", "Budget budget.")
    assert hits(project, "budget") == alone
    both = [("other.md", "global"), ("own.md", project.project_id)]
    assert [
        (h.filename, h.project_id) for h in hits(project, "budget", include_global=True)
    ] == both
    assert project.found("budget", include_global=True, top_k=1) == ["other.md"]
    assert lines(project, "udget") == [("own.md", 1, "A budget, among other things.")]
    found = project.items("/grep", pattern="udget", include_global=True, limit=1)
    assert [(line.filename, line.project_id) for line in found] == both[::-1]


def test_a_scope_that_was_searched_is_refused_once_deleted_and_to_others(alice, bob, auditor, kb):
    scope = kb.of(project := alice.link("app"))
    scope.add()
    assert scope.found("draft") == ["plan.md"]
    asks = {"/search": {"q": "draft"}, "/grep": {"pattern": "draft"}, "/stats": {}}
    audited, bobs = (
        ScopeClient(auditor.acting_for("alice")).of(project),
        ScopeClient.create(bob).of(project),
    )
    assert [audited.get(path, **ask).status_code for path, ask in asks.items()] == [403, 403, 200]
    alice.delete_project(project)
    for path, ask in asks.items():
        problem(bobs.get(path, **ask), 404, "project_not_found")
        problem(scope.get(path, **ask), 409, "deleted")


def test_search_grep_and_stats_follow_a_document_through_its_life(kb):
    def state():
        stats = ok(kb.get("/stats"))
        assert (stats.pending_embeddings, stats.bytes) == (0, 13 * stats.documents)
        texts = [hit.text for hit in hits(kb, "draft")]
        return texts, lines(kb, "draft"), stats.chunks, stats.trashed

    document = kb.add()
    assert state() == (["First draft."], [("plan.md", 1, "First draft.")], 1, 0)
    ok(kb.put(document, "\nNext draft.\n"))
    assert state() == (["Next draft."], [("plan.md", 2, "Next draft.")], 1, 0)
    kb.trash(document)
    assert state() == ([], [], 0, 1)
    ok(kb.restore(document, filename="old.md"))
    assert state() == (["Next draft."], [("old.md", 2, "Next draft.")], 1, 0)
    kb.file(document).write_text("Other draft.\n")
    kb.read(document)
    assert state() == (["Other draft."], [("old.md", 1, "Other draft.")], 1, 0)


def test_grep_pages_through_lines_and_matches_within_each(kb):
    ok(kb.put(kb.add("a.md"), "x1 x2\r\n\r\nno\nx3"))
    kb.add("b.md", "x4\nx5\n")
    expected = [("a.md", 1, "x1 x2"), ("a.md", 4, "x3"), ("b.md", 1, "x4"), ("b.md", 2, "x5")]
    for limit in (1, 3, 50):
        assert lines(kb, r"x\d$", limit=limit) == expected
    assert lines(kb, "^$", limit=1) == [("a.md", 2, "")]
    assert lines(kb, r"no\s+x3") == []
    assert lines(kb, "(?i)^NO") == [("a.md", 3, "no")]


def test_grep_does_not_backtrack_and_cuts_a_long_line_around_its_match(kb):
    kb.add("a.md", "a" * 50_000 + "b" + "税" * 1000)
    assert lines(kb, "(a+)+$") == []
    assert lines(kb, "b") == [("a.md", 1, "…" + "a" * 250 + "b" + "税" * 249 + "…")]


def test_a_bad_query_or_pattern_is_refused(kb):
    for params in ({"q": " "}, {"q": "a\0"}, {"q": "a" * 2001}, {"q": "a", "top_k": 101}, {}):
        problem(kb.get("/search", **params), 422, "invalid_request")
    for pattern in ("(", r"(a)\1", "(?=a)", "*a"):
        assert "RE2" in problem(kb.get("/grep", pattern=pattern), 422, "invalid_request").detail
    problem(kb.get("/grep", pattern="a", cursor="x"), 422, "invalid_request")
