"""A follower with nothing to do makes no queries, until there is a commit."""

from workstead.application.followers import follower


def test_idle_followers_rest_until_the_next_commit(workstead, alice, monkeypatch):
    now = [follower.monotonic()]
    monkeypatch.setattr(follower, "monotonic", lambda: now[0])
    following = [it for it in workstead.followers if it is not workstead.scanner]

    def still_due():
        for _ in range(2):
            for it in following:
                if it.is_due():
                    it.step()
        return [it for it in following if it.is_due()]

    for _ in range(2):
        alice.start_conversation()
        assert still_due() == following
        now[0] += follower.REST_SECONDS
        assert still_due() == []
    now[0] += follower.REST_SECONDS
    assert all(it.is_due() for it in following)
