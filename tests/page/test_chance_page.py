import pytest
from playwright.sync_api import expect


@pytest.mark.shared_page
def test_typed_weights_are_sampled_a_million_times(app):
    app.open_route("chance")
    app.set_setting("weights", "tea=-3")
    expect(app.alert).to_contain_text("'tea' is negative")
    app.set_setting("weights", "tea=3\ncoffee=1")
    app.set_full_speed().click_button("Run").wait_until_stopped()
    expect(app.result).to_contain_text("Its share of 1,000,000 draws")
    expect(app.result).to_contain_text("75%")


@pytest.mark.shared_page
def test_column_becomes_a_chain_with_clickable_states(app):
    app.open_route("chance")
    app.upload_file("diary.csv", "day,sky\n1,sun\n2,sun\n3,sun\n4,rain\n5,sun\n")
    app.set_setting("chain", True)
    expect(app.result).to_contain_text("2 steps after sun")
    before = app.result.inner_text()
    for x_fraction in (0.25, 0.75):
        app.drag_in_figure((x_fraction, 0.5))
        if app.result.inner_text() != before:
            break
    expect(app.result).to_contain_text("2 steps after rain")
