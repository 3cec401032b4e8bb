"""A long-lived service keeps the operations that it has read."""


def test_an_open_store_sees_what_another_process_undoes_and_purges(hub):
    hub.ok("promote", hub.propose("Private plan"))
    service = hub.service
    assert "Private plan" in service.scan().history[0].label
    hub.ok("undo")
    assert [each.undone for each in service.scan().history] == [False, True]
    hub.ok("purge", "private-plan.md", "--yes")
    labels = [each.label for each in service.scan().history]
    assert len(labels) == 3 and "Private plan" not in " ".join(labels)
