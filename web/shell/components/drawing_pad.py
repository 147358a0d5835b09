"""A canvas to draw on, in black on white."""

from shell.dom import add_listener, create_element

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PAD_SIZE, LINE_WIDTH = 308, 9


class DrawingPad:
    def __init__(self, on_stroke_end: Callable[[], object]) -> None:
        self.element = create_element("canvas")
        self.element.width = self.element.height = PAD_SIZE
        self.element.className = "drag"
        self.element.setAttribute("role", "img")
        self.element.setAttribute("aria-label", "Drawing pad")
        self.is_blank = True
        self._context = self.element.getContext("2d")
        self._context.lineWidth, self._context.lineCap = LINE_WIDTH, "round"
        self._last_position: tuple[float, float] | None = None
        self._on_stroke_end = on_stroke_end
        add_listener(self.element, "pointerdown pointermove pointerup pointercancel", self._handle_pointer)

    def clear(self) -> None:
        self._context.clearRect(0, 0, PAD_SIZE, PAD_SIZE)
        self.is_blank = True

    def _handle_pointer(self, event: Any) -> None:
        event.stopPropagation()  # The lab page treats every other canvas as a figure.
        scale = PAD_SIZE / self.element.clientWidth
        position = (event.offsetX * scale, event.offsetY * scale)
        if event.type == "pointerdown":
            self.element.setPointerCapture(event.pointerId)
            self._last_position = (position[0] - 0.1, position[1])
        if not self._last_position:
            return
        if event.type in ("pointerup", "pointercancel"):
            self._last_position = None
            self._on_stroke_end()
            return
        context = self._context
        context.beginPath()
        context.moveTo(*self._last_position)
        context.lineTo(*position)
        context.stroke()
        self._last_position, self.is_blank = position, False
