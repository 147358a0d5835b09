"""A bounded record of what the user's code prints."""

import io

MAX_OUTPUT_LENGTH = 2000  # characters


class OutputTail(io.StringIO):
    """A text stream that retains only the last MAX_OUTPUT_LENGTH characters, in `text`."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text[-MAX_OUTPUT_LENGTH:])[-MAX_OUTPUT_LENGTH:]
        return len(text)
