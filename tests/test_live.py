import pytest

from huoji.live import Live


def test_views_of_views_follow_a_replacement():
    source = Live({"hours": 8})
    minutes = source.view(lambda config: config["hours"]).view(lambda hours: hours * 60)
    source.replace({"hours": 2})
    assert (source.current, minutes.current) == ({"hours": 2}, 120)


def test_a_snapshot_that_one_view_refuses_changes_nothing():
    source = Live(2)
    double, inverse = source.view(lambda n: n * 2), source.view(lambda n: 1 / n)
    with pytest.raises(ZeroDivisionError):
        source.replace(0)
    assert (source.current, double.current, inverse.current) == (2, 4, 0.5)
