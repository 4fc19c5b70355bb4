"""A page's state survives its address, and whatever else an address holds is refused in words."""

import pytest

from mtcontrol.cli.explore import synth2_explorer
from mtcontrol.explorer.address import State, read_query, write_query


@pytest.fixture(scope="module")
def page():
    return synth2_explorer()._make_page()


@pytest.mark.parametrize("chosen", [[], ["SMTL", "LfO"]])
def test_every_stop_of_every_slider_comes_back_from_the_address(page, chosen):
    for name, slider in page.setup.sliders.items():
        for stop in slider.stops:
            state = State(chosen, page.start.settings | {name: stop}, (chosen or [None])[-1], 0, 2)
            assert read_query(write_query(state, page.start), page.setup, page.start) == (state, [])


def test_a_value_between_two_stops_is_used_as_it_is(page):
    answer = page.answer("rate=0.0123")
    assert answer["sliders"]["rate"]["label"] == "0.0123"
    assert "rate=0.0123" in answer["text"]["code"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        *(
            (f"rate={text}", "rate must be a number from 0.001 to 1, got")
            for text in ("", "fast", "nan", "inf", "-1", "2", "1e999", "0.01);print(1", "%ff%00")
        ),
        ("steps=7.5", "steps must be a whole number from 5 to 1000, got '7.5'"),
        ("steps=1000000000", "steps must be a whole number from 5 to 1000"),
        pytest.param("seed=" + "9" * 9000, "seed must be a whole number", id="huge"),
        ("step=51", "step must be a whole number from 0 to 50"),
        ("row=1", "row must be a whole number from 0 to 0"),
        ("seed=1&seed=2", "seed must be given once, got 2 values"),
        ("teacher=SMTL&teacher=SMTL", "teacher must name each teacher only once"),
        ("teacher=<b>me</b>", "got '&lt;b&gt;me&lt;/b&gt;'"),
        ("detail=LfO", "detail must be a ticked teacher"),
        ("<i>=1", "'&lt;i&gt;' is none of the settings teacher, rate,"),
        pytest.param("&".join(f"x{k}=1" for k in range(999)), "More of the address", id="many"),
    ],
)
def test_a_bad_entry_gets_a_short_sentence_and_changes_nothing(page, query, words):
    answer = page.answer(query)
    said, answer["html"]["messages"] = answer["html"]["messages"], ""
    assert words in said and len(said) < 1500
    assert answer == page.answer("")


def test_a_new_page_opens_where_code_has_put_it_and_not_where_a_visitor_has():
    explorer = synth2_explorer()
    explorer.run(["SMTL"], explorer.settings | {"seed": 4})
    explorer._make_page().answer("teacher=&seed=9")
    assert (explorer.chosen, explorer.settings["seed"]) == ([], 9)
    answer = explorer._make_page().answer("")
    assert (answer["chosen"], answer["sliders"]["seed"]["value"]) == (["SMTL"], "4")


def test_the_good_entries_beside_a_bad_one_are_kept(page):
    assert page.answer("step=80&rate=x&steps=100")["query"] == "steps=100&step=80"
