"""The page downloads the text encoder for a text column, and works without it."""

from playwright.sync_api import expect

from tests.text_support import format_topic_csv


def test_encoder_is_optional_and_lazy(app):
    requested_urls = []

    def serve_damaged_file(route):
        requested_urls.append(route.request.url)
        route.fulfill(body="damaged")

    app.page.route("**/encoders/**", serve_damaged_file)
    app.open_route("classify?model=linear")
    app.upload_file(
        "numbers.csv", "x,label\n" + "".join(f"{index},{'ab'[index > 9]}\n" for index in range(20))
    )
    assert requested_urls == []

    app.upload_file("topics.csv", format_topic_csv()).wait_until_stopped()
    assert len(requested_urls) == 1
    expect(app.page.get_by_text("The text encoder could not be loaded")).to_be_visible()

    app.page.unroute("**/encoders/**")
    app.upload_file("topics again.csv", format_topic_csv()).wait_until_stopped()
    expect(app.page.get_by_text("The meaning of text counts too")).to_be_visible()
    text_field = app.page.get_by_role("textbox", name="text", exact=True)
    text_field.fill("a limousine")
    expect(app.page.get_by_text("topic: vehicle")).to_be_visible()
    text_field.fill("quarterly tax law")
    expect(app.page.get_by_text("None of these")).to_be_visible()
