from memdesk.model.trends import Sample, Trend, direction
from tests.support import ago


def test_a_stores_first_few_entries_do_not_set_its_direction():
    figures = ((20, 1, 1.0), (15, 20, 0.25), (0, 33, 0.94))
    samples = [Sample(ago(days), 0.1, 0, entries, wrong) for days, entries, wrong in figures]
    assert direction(Trend(samples)).word == "Worse"
