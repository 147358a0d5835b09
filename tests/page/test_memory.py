"""A long run leaks nothing in the browser's heap, where even small objects pin whole pages."""

import json
from collections import Counter

SAVE_COUNT = 12
COUNT_SAVES_SCRIPT = """() => {
    const {commit} = IDBTransaction.prototype;
    window.saves = 0;
    IDBTransaction.prototype.commit = function () { saves++; commit.call(this); };
}"""


def count_live_objects(page):
    """Count the objects of each name that survive garbage collection, the browser's own included."""
    session, chunks = page.context.new_cdp_session(page), []
    session.on("HeapProfiler.addHeapSnapshotChunk", lambda event: chunks.append(event["chunk"]))
    session.send("HeapProfiler.takeHeapSnapshot", {"exposeInternals": True})
    session.detach()
    heap = json.loads("".join(chunks))
    fields = heap["snapshot"]["meta"]["node_fields"]
    return Counter(heap["strings"][name] for name in heap["nodes"][fields.index("name") :: len(fields)])


def test_saving_and_rendering_tables_do_not_leak(app):
    page = app.open_route("tetris").page
    page.locator("#speed").fill("5")
    page.evaluate(COUNT_SAVES_SCRIPT)
    app.click_button("Run")
    before = count_live_objects(page)
    assert before["IDBTransaction"] and before["blink::MediaQuerySet"], "Chromium has renamed them"
    page.wait_for_function("expected => saves >= expected", arg=page.evaluate("saves") + SAVE_COUNT)
    growth = count_live_objects(page) - before
    assert growth["IDBTransaction"] < SAVE_COUNT / 2
    assert growth["blink::MediaQuerySet"] < SAVE_COUNT / 2
