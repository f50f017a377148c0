from agent.drafting.parallel import branches
from agent.upgrade import upgraded


def test_a_parallel_draft_that_format_1_halted_writes_only_what_is_missing():
    outline = [{"id": f"s{number}"} for number in range(1, 6)]
    halted = {"brief": {"length": 900}, "unfinished": "prepare", "bodies": {"s3": "Done."}}
    state = upgraded(halted | {"outline": outline})
    assert state["unfinished"] == "stitch"
    assert [send.arg["unwritten"] for send in branches(state)] == [["s2"], ["s4"]]
