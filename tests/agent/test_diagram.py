from agent.diagram import CONDITIONS
from agent.graph import STEPS
from agent.nodes import successors


def test_every_label_has_its_arrow_and_only_the_usual_way_has_no_label():
    assert CONDITIONS.keys() <= STEPS.keys()
    for name, step in STEPS.items():
        onward, labelled = set(successors(step)) - {"listen"}, set(CONDITIONS.get(name, ()))
        assert labelled <= onward, name
        assert len(onward - labelled) <= 1, name
