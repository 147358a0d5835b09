"""Translates pointer and keyboard events on a frame into commands for its session."""

import json

import js

from shell.components.canvas_renderer import FIGURE_WIDTH
from shell.dom import add_listener, create_options, get_element, query_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from glassbead.host.protocol import Command, EventKind
    from shell.components.figure import FigureElement
    from shell.components.frame_renderer import FrameRenderer
    from shell.session import Session

ARROW_DIRECTIONS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}
ACTIVATION_KEYS = ("Enter", " ")
TEXT_INPUT_SELECTOR = "input:not([type=radio],[type=checkbox],[type=file]),textarea,select,[contenteditable]"
FINE_HIT_RADIUS, COARSE_HIT_RADIUS = 14, 24  # in CSS pixels: for a mouse, and for a finger or the keyboard
CURSOR_STEP, LARGE_CURSOR_STEP = 0.02, 0.1  # as fractions of the plot
ROTATION_STEP = 150  # in figure units


class InputHandler:
    def __init__(self, get_session: Callable[[], Session | None], frame_renderer: FrameRenderer) -> None:
        self._get_session = get_session
        self._frame_renderer = frame_renderer
        self._dragged_figure: FigureElement | None = None
        self._last_drag_position = (0.0, 0.0)
        self._keyboard_cursor = (0.5, 0.5)
        self._hovered_action = ""
        self._was_activated_on_press = False
        self._pressed_keys: set[str] = set()
        page, game_pad = get_element("lab"), get_element("pad")
        add_listener(page, "pointerdown pointermove pointerup pointercancel", self._handle_pointer)
        add_listener(page, "pointerover focusin", self._handle_hover)
        add_listener(page, "click", self._handle_click)
        add_listener(page, "input", self._handle_form_input)
        add_listener(game_pad, "pointerdown pointerup pointerout pointercancel click", self._handle_game_pad)
        add_listener(game_pad, "contextmenu", lambda event: event.preventDefault())
        add_listener(js.document, "keydown keyup", self._handle_key)
        add_listener(js.window, "blur", self._release_all_keys)
        page.addEventListener("scroll", self._mark_scrolled, True)

    def _send_command(self, command: Command) -> None:
        if session := self._get_session():
            session.send_command(command)

    def _send_event(self, kind: EventKind, name: str) -> None:
        self._send_command({"type": "event", "kind": kind, "name": name})

    def _rotate_figure(self, figure: FigureElement, delta_x: float, delta_y: float) -> None:
        self._send_command(
            {"type": "rotate", "figure_id": figure.view["id"], "delta_x": delta_x, "delta_y": delta_y}
        )

    def _is_running(self) -> bool:
        session = self._get_session()
        return bool(session and session.view.playback["running"])

    def _find_interactive_figure(self, target: Any) -> FigureElement | None:
        if target.tagName != "CANVAS":
            return None
        figure = self._frame_renderer.get_figure(target.closest(".view").dataset.key)
        return figure if figure and figure.view["touch"] else None

    def _dispatch_position(
        self, figure: FigureElement, kind: EventKind, canvas_x: float, canvas_y: float, hit_radius: float
    ) -> None:
        """Handle a "down", "move" or "up" at a position in CSS pixels from the canvas's top left corner."""
        renderer, view = figure.renderer, figure.view
        x = (canvas_x - renderer.left) / renderer.x_scale
        y = (canvas_y - renderer.top) / renderer.y_scale
        if view["touch"] == "turn":
            if kind == "move":
                self._rotate_figure(figure, x - self._last_drag_position[0], y - self._last_drag_position[1])
            self._last_drag_position = (x, y)
        else:
            clamped_x, clamped_y = min(max(x, 0), FIGURE_WIDTH), min(max(y, 0), view["height"])
            if kind == "down" and (clamped_x != x or clamped_y != y):
                return
            position = [clamped_x, clamped_y, hit_radius / renderer.x_scale, hit_radius / renderer.y_scale]
            self._send_command({"type": "event", "kind": kind, "name": view["id"], "position": position})
        self._dragged_figure = figure if kind != "up" and view["touch"] != "click" else None

    def _dispatch_pointer_event(self, figure: FigureElement, kind: EventKind, event: Any) -> None:
        rect = figure.canvas.getBoundingClientRect()
        hit_radius = COARSE_HIT_RADIUS if getattr(event, "pointerType", "") == "touch" else FINE_HIT_RADIUS
        self._dispatch_position(figure, kind, event.clientX - rect.left, event.clientY - rect.top, hit_radius)

    def _handle_pointer(self, event: Any) -> None:
        event_type = event.type
        if event_type == "pointerdown":
            self._handle_pointer_down(event)
        elif self._dragged_figure and event_type != "pointermove":
            self._dispatch_pointer_event(self._dragged_figure, "up", event)
        elif self._dragged_figure and event.buttons:
            self._dispatch_pointer_event(self._dragged_figure, "move", event)

    def _handle_pointer_down(self, event: Any) -> None:
        target = event.target
        # A running lab may replace a row between press and release, which would lose the click.
        is_left_mouse_button = event.pointerType == "mouse" and not event.button
        self._was_activated_on_press = (
            is_left_mouse_button and self._is_running() and self._activate_control(target)
        )
        figure = self._find_interactive_figure(target)
        if figure and not event.button and figure.view["touch"] != "click":
            target.setPointerCapture(event.pointerId)
            self._dispatch_pointer_event(figure, "down", event)

    def _handle_click(self, event: Any) -> None:
        is_duplicate = self._was_activated_on_press and event.detail  # `detail` is 0 for a keyboard click.
        self._was_activated_on_press = False
        figure = self._find_interactive_figure(event.target)
        if figure and figure.view["touch"] == "click":
            self._dispatch_pointer_event(figure, "down", event)
        elif not is_duplicate:
            self._activate_control(event.target)

    def _activate_control(self, target: Any) -> bool:
        """Send the changes and the action of the control that contains `target`. Return whether there is one."""
        control, session = target.closest("[data-action],[data-changes]"), self._get_session()
        if control and session:
            if changes_json := control.getAttribute("data-changes"):
                session.change_settings(json.loads(changes_json))
            if action := control.getAttribute("data-action"):
                self._send_event("action", action)
        return bool(control)

    def _handle_hover(self, event: Any) -> None:
        row = event.target.closest("[data-point]")
        action = row.getAttribute("data-action") if row else ""
        if action != self._hovered_action:
            self._hovered_action = action
            self._send_event("point", action)

    def _handle_form_input(self, event: Any) -> None:
        if form := event.target.closest("[data-entry]"):
            values = {field.name: field.value for field in query_all(form, "input")}
            self._send_command(
                {"type": "event", "kind": "entry", "name": form.dataset.entry, "values": values}
            )

    def _mark_scrolled(self, event: Any) -> None:
        """Mark the element, so that its scroll position is restored when its view is rendered again."""
        event.target.dataset.scrolled = ""

    def _set_key_state(self, key: str, is_pressed: bool) -> None:
        if is_pressed == (key in self._pressed_keys):
            return
        if not is_pressed:
            self._pressed_keys.discard(key)
            self._send_event("release", key)
            return
        if not self._is_running() and (figures := self._frame_renderer.list_figures("stage")):
            figures[0].element.scrollIntoView(create_options(block="nearest"))
        self._pressed_keys.add(key)
        self._send_event("press", key)

    def _release_all_keys(self, _: Any) -> None:
        for key in list(self._pressed_keys):
            self._set_key_state(key, False)

    def _handle_game_pad(self, event: Any) -> None:
        key = event.target.getAttribute("data-press")
        if key and event.type != "click":
            self._set_key_state(key, event.type == "pointerdown")
        elif key and not event.detail:  # activated with the keyboard
            self._set_key_state(key, True)
            self._set_key_state(key, False)

    def _handle_key(self, event: Any) -> None:
        has_modifier = event.ctrlKey or event.metaKey or event.altKey
        key, is_pressed = getattr(event, "key", ""), event.type == "keydown"
        if key == "Enter" and is_pressed and (form := event.target.closest("[data-submit]")):
            event.target.blur()  # a focused field would keep its text when the form is refilled
            self._send_event("action", form.dataset.submit)
        if get_element("lab").hidden or has_modifier or event.target.matches(TEXT_INPUT_SELECTOR):
            return
        game_key = key.lower() if len(key) == 1 else key
        if game_key in self._frame_renderer.game_keys:
            self._set_key_state(game_key, is_pressed)
            event.preventDefault()
        elif is_pressed and self._handle_navigation_key(event.target, key, event.shiftKey):
            event.preventDefault()

    def _handle_navigation_key(self, target: Any, key: str, is_shifted: bool) -> bool:
        """Return whether `key` acted on the focused figure or inline button."""
        figure = self._find_interactive_figure(target)
        if figure and (key in ARROW_DIRECTIONS or key in ACTIVATION_KEYS):
            self._emulate_pointer(figure, key, LARGE_CURSOR_STEP if is_shifted else CURSOR_STEP)
            return True
        return (
            key in ACTIVATION_KEYS and target.matches("span[data-action]") and self._activate_control(target)
        )

    def _emulate_pointer(self, figure: FigureElement, key: str, step: float) -> None:
        """Move, press or release the keyboard's cursor on `figure`."""
        x_direction, y_direction = ARROW_DIRECTIONS.get(key, (0, 0))
        if figure.view["touch"] == "turn":
            self._rotate_figure(figure, x_direction * ROTATION_STEP, y_direction * ROTATION_STEP)
            return
        x_fraction = min(1, max(0, self._keyboard_cursor[0] + x_direction * step))
        y_fraction = min(1, max(0, self._keyboard_cursor[1] + y_direction * step))
        self._keyboard_cursor = (x_fraction, y_fraction)
        renderer = figure.renderer
        x = renderer.left + x_fraction * FIGURE_WIDTH * renderer.x_scale
        y = renderer.top + y_fraction * figure.view["height"] * renderer.y_scale
        figure.plot.style.cssText = f"--x:{x:.0f}px;--y:{y:.0f}px"
        if self._dragged_figure is figure:
            self._dispatch_position(
                figure, "move" if key in ARROW_DIRECTIONS else "up", x, y, COARSE_HIT_RADIUS
            )
        elif key in ACTIVATION_KEYS:
            self._dispatch_position(figure, "down", x, y, COARSE_HIT_RADIUS)
            if key == "Enter" and self._dragged_figure:
                self._dispatch_position(figure, "up", x, y, COARSE_HIT_RADIUS)
