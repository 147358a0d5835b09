"""The worker's side of the page. Only `bridge` needs a browser, so tests drive `dispatcher.Host` directly."""
