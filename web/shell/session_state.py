"""The states of a session, and the transitions between them. MicroPython has no enum module."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Literal

    State = Literal["disconnected", "reading_link", "awaiting_consent", "connected", "closed"]

#: No worker has the document. The next command that is not passive opens it in one. The initial state.
DISCONNECTED: Final = "disconnected"
#: The shared worker is parsing the session's link. Commands are deferred until it has finished.
READING_LINK: Final = "reading_link"
#: The link holds code that the user has not agreed to run. Run and Step consent; other commands are dropped.
AWAITING_CONSENT: Final = "awaiting_consent"
#: The document is open in the session's worker, or the command that opens it is pending.
CONNECTED: Final = "connected"
#: Another session has replaced this one. Commands are dropped. The final state.
CLOSED: Final = "closed"

TRANSITIONS: dict[State, tuple[State, ...]] = {
    DISCONNECTED: (READING_LINK, CONNECTED, CLOSED),
    READING_LINK: (AWAITING_CONSENT, DISCONNECTED, CLOSED),
    AWAITING_CONSENT: (DISCONNECTED, CLOSED),
    CONNECTED: (DISCONNECTED, CLOSED),
    CLOSED: (),
}
