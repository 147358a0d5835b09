"""Assigns keys to a game's actions, by their names where those suggest one."""

import re
from string import ascii_lowercase

from glassbead.engines.reinforcement.environment import Action
from glassbead.formatting import truncate_text
from glassbead.inputs.games.interface import GameInterface
from glassbead.views import KeyBinding

KEY_WORDS = {
    "ArrowLeft": {"left", "west", "anticlockwise"},
    "ArrowRight": {"right", "east", "clockwise"},
    "ArrowUp": {"up", "north", "jump", "flap", "thrust", "forward"},
    "ArrowDown": {"down", "south", "duck", "brake", "back"},
}
IDLE_WORDS = {
    "stay",
    "wait",
    "idle",
    "none",
    "nothing",
    "noop",
    "straight",
    "coast",
    "still",
    "glide",
    "fall",
    "0",
}
KEY_SYMBOLS = {"ArrowLeft": "◀", "ArrowRight": "▶", "ArrowUp": "▲", "ArrowDown": "▼"}
SPARE_KEYS = "123456789" + ascii_lowercase
#: The keys for the low and the high bound of each continuous action.
AXIS_KEYS = (
    ("ArrowLeft", "ArrowRight"),
    ("ArrowUp", "ArrowDown"),
    ("a", "d"),
    ("w", "s"),
    ("j", "l"),
    ("i", "k"),
)


class KeyboardControls:
    """
    Attributes:
        has_idle_action: Whether an action means doing nothing. If none does, the last action is repeated.
    """

    def __init__(self, interface: GameInterface) -> None:
        self.bindings: list[KeyBinding] = []
        self._bounds = interface.action_bounds
        self._pressed_keys: list[str] = []
        self._actions_by_key: dict[str, int] = {}
        self._default_action = 0
        self.has_idle_action = bool(self._bounds)
        for index, (bounds, keys) in enumerate(zip(self._bounds, AXIS_KEYS, strict=False)):
            for bound, key in zip(bounds, keys, strict=True):
                self._add_binding(key, f"[{index}] = {bound:g}")
        self._bind_discrete_actions(interface.action_names)

    def set_key_state(self, key: str, is_pressed: bool) -> None:
        self._pressed_keys = [other for other in self._pressed_keys if other != key] + [key] * is_pressed
        if is_pressed and not self.has_idle_action:
            self._default_action = self._actions_by_key.get(key, self._default_action)

    def get_action(self) -> Action:
        """Return the action of the keys that are down."""
        if not self._bounds:
            last_key = self._pressed_keys[-1] if self._pressed_keys else ""
            return self._actions_by_key.get(last_key, self._default_action)
        action = [min(high, max(low, 0.0)) for low, high in self._bounds]
        for key in self._pressed_keys:
            for index, keys in enumerate(AXIS_KEYS[: len(action)]):
                if key in keys:
                    action[index] = self._bounds[index][keys.index(key)]
        return action

    def _bind_discrete_actions(self, names: tuple[str, ...]) -> None:
        is_numbered = names == tuple(map(str, range(len(names))))
        spare_keys = iter("0" * is_numbered + SPARE_KEYS)
        for index, name in enumerate(names):
            words = set(re.findall(r"[a-z]+|-?\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
            if words & IDLE_WORDS and not self.has_idle_action and not is_numbered:
                self._default_action, self.has_idle_action = index, True
                continue
            arrows = (key for key in KEY_WORDS if words & KEY_WORDS[key] and key not in self._actions_by_key)
            if key := next(arrows, "") or next(spare_keys, ""):
                self._actions_by_key[key] = index
                self._add_binding(key, "" if name == key else truncate_text(name, 14))

    def _add_binding(self, key: str, label: str) -> None:
        self.bindings.append(KeyBinding(key, f"{KEY_SYMBOLS.get(key, key.upper())} {label}".strip()))
