"""Selects the lab for a file that was opened outside any lab, and asks the user if several suit it."""

import js

from shell.components.markup import escape_html, render_tag
from shell.dom import add_listener, exceeds_size, get_element, set_text
from shell.lab_schema import BYTES_PER_MEGABYTE, accepts_file
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from glassbead.host.protocol import FileInputDescription, LabSummary
    from shell.worker import Worker

    Candidate = tuple[LabSummary, FileInputDescription]


class LabChooser:
    def __init__(self, lab_summaries: list[LabSummary], worker: Worker) -> None:
        self._lab_summaries = lab_summaries
        self._worker = worker
        self._dialog = get_element("lab-chooser")
        self._resolve_choice: Any = None
        add_listener(self._dialog, "close", lambda _: self._settle_choice(self._dialog.returnValue))
        add_listener(js.window, "hashchange", lambda _: self._dialog.close(""))

    async def select_lab(self, file: Any) -> str:
        """Return a lab's name, judged by the extension, size and content of `file`; "" if the user cancels."""
        candidates = self._list_candidates(file)
        if len(candidates) > 1:
            set_text(get_element("home-status"), "Looking at " + file.name + "…")
            by_name = {candidate[0]["name"]: candidate for candidate in candidates}
            lab_names = [lab["name"] for lab, _ in candidates]
            try:
                ranked_names, _ = await self._worker.run_query(
                    {"type": "rank_labs", "file_name": file.name, "lab_names": lab_names}, [file]
                )
            finally:
                set_text(get_element("home-status"), "")
            candidates = [by_name[name] for name in ranked_names]
        self._settle_choice("")  # This file supersedes any that still awaits a choice.
        if len(candidates) == 1:
            self._dialog.close("")
            return candidates[0][0]["name"]
        return str(await self._show_dialog(file.name, candidates))

    def _list_candidates(self, file: Any) -> list[Candidate]:
        """Return each lab that accepts `file`, with its first input that does. Raise RequestError if none."""
        is_directory = hasattr(file, "isDirectory")
        candidates = []
        for lab in self._lab_summaries:
            for file_input in lab["file_inputs"]:
                if file_input["image_encoder"] if is_directory else accepts_file(file_input, file.name):
                    candidates.append((lab, file_input))
                    break
        if not candidates:
            raise RequestError(
                f"No lab reads a file like {file.name}. "
                "Try a table, a text, images, a function or a game, or open a lab first."
            )
        within_limit = [
            (lab, file_input)
            for lab, file_input in candidates
            if is_directory or not exceeds_size(file, file_input["max_megabytes"] * BYTES_PER_MEGABYTE)
        ]
        return within_limit or candidates[:1]  # That lab reports its size limit.

    def _show_dialog(self, file_name: str, candidates: list[Candidate]) -> Any:
        """Return a promise of the chosen lab's name."""

        def store_resolver(resolve: Any, _: Any) -> None:
            self._resolve_choice = resolve

        set_text(get_element("lab-chooser-title"), "Open " + file_name + " in which lab?")
        get_element("lab-choices").innerHTML = "".join(
            [_render_choice(candidate, index == 0) for index, candidate in enumerate(candidates)]
        )
        self._dialog.returnValue = ""
        self._dialog.showModal()
        self._dialog.querySelector("button").focus()
        return js.Promise.new(store_resolver)

    def _settle_choice(self, lab_name: str) -> None:
        resolve, self._resolve_choice = self._resolve_choice, None
        if resolve:
            resolve(lab_name)


def _render_choice(candidate: Candidate, is_best: bool) -> str:
    lab, file_input = candidate
    content = render_tag("b", escape_html(lab["title"])) + (" <small>Best match</small> " if is_best else " ")
    content += render_tag("span", escape_html(file_input["summary"] or lab["summary"]))
    return render_tag("li", render_tag("button", content, value=lab["name"]))
