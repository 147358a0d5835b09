"""Registers the service worker, shows whether the app works offline, and offers updates."""

import js

from shell.dom import add_listener, get_element, run_in_background, set_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shell.workspace import Workspace

SKIP_WAITING_MESSAGE = "take over"  # see web/service-worker.js


class OfflineStatus:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._registration: Any = None
        self._was_installed = False
        self._can_register = hasattr(js.navigator, "serviceWorker")
        self._is_controlled = self._can_register and bool(js.navigator.serviceWorker.controller)
        if not self._can_register:
            self._set_badge("Online only", "Offline use needs HTTPS or localhost.")
            return
        add_listener(js.navigator.serviceWorker, "controllerchange", self._handle_controller_change)
        add_listener(get_element("update-now"), "click", self._activate_update)
        add_listener(js.document, "visibilitychange", self._check_for_update)
        if self._is_controlled:
            self.start_registration()

    def start_registration(self) -> None:
        if self._can_register:
            self._can_register = False
            run_in_background(self._register_service_worker())

    async def _register_service_worker(self) -> None:
        self._render_status()
        try:
            self._registration = await js.navigator.serviceWorker.register("service-worker.js")
            self._was_installed = bool(self._registration.active)
            add_listener(self._registration, "updatefound", self._track_installation)
        except Exception:
            if not self._is_controlled:
                self._set_badge(
                    "Online only", "This browser did not allow the app to be saved for offline use."
                )
            return
        self._track_installation()
        self._check_for_update()

    def _check_for_update(self, *_: Any) -> None:
        if self._registration and self._is_ready() and not js.document.hidden:
            self._registration.update().catch(lambda _: None)

    def _activate_update(self, _: Any) -> None:
        self._registration.waiting.postMessage(SKIP_WAITING_MESSAGE)

    def _track_installation(self, *_: Any) -> None:
        if self._registration.installing:
            add_listener(self._registration.installing, "statechange", self._render_status)
        self._render_status()

    def _render_status(self, event: Any = None) -> None:
        if self._is_ready():
            self._set_badge("Ready offline", "The app is saved on this device. Your work lists the encoders.")
            get_element("update").hidden = not (self._registration and self._registration.waiting)
        elif event and event.target.state == "redundant":
            self._set_badge("Online only", "The app could not be saved for offline use. Reload to try again.")
        else:
            self._set_badge("Saving for offline…", "")

    def _is_ready(self) -> bool:
        """Return whether the app is cached. After a hard reload it is, though the page has no controller."""
        return self._is_controlled or self._was_installed

    def _handle_controller_change(self, _: Any) -> None:
        """Reload if there was a controller already, since another build now serves this tab's requests."""
        if self._is_ready():
            run_in_background(self._reload_page())
        self._is_controlled = True
        self._render_status()

    async def _reload_page(self) -> None:
        await self._workspace.wait_until_saved()
        js.location.reload()

    def _set_badge(self, text: str, tooltip: str) -> None:
        badge = get_element("offline")
        set_text(badge, text)
        badge.title = tooltip
        badge.className = "ready" if self._is_ready() else ""
