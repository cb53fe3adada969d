"""Sliders carry every position with them, in the order in which their script counts."""

import json
import re

import pytest

from gradlearn.compendium.sliders import sliders


def line(slope, height):
    return {"</script>": {"estimate": ([0, 1], [height, height + slope])}}


def test_each_position_holds_what_the_function_drew():
    page = sliders(line, {"Slope": [1, 2], "Height": [0, 10, 20]}).data
    assert page.count("</script>") == 1  # a title stays text
    content = json.loads(re.search(r"parentElement, (.*)\);", page)[1])
    assert content["controls"] == [["Slope", ["1", "2"]], ["Height", ["0", "10", "20"]]]
    drawn = [content["arrays"][frame[0][1]["estimate"][1]] for frame in content["frames"]]
    assert drawn == [[0, 1], [10, 11], [20, 21], [0, 2], [10, 12], [20, 22]]


@pytest.mark.parametrize("values", [[], range(100)])
def test_no_positions_or_too_many_are_refused_before_any_is_drawn(values):
    with pytest.raises(ValueError, match="from 1 to 5000 positions"):
        sliders(None, {"Slope": values, "Height": range(100)})
