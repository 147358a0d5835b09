"""Renders index.html, and describes each lab for the shell."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from itertools import starmap
from string import Template
from typing import Any

from glassbead.host.dependencies import BOOT_BUNDLES, SANDBOX_BOOT_BUNDLES, list_lab_assets
from glassbead.host.form import describe_control, describe_file_input, get_page_controls
from glassbead.host.protocol import LabDescription, LabSummary, Snapshot
from glassbead.host.session import Session
from glassbead.labs import LAB_SUMMARIES
from glassbead.labs.base import Lab
from glassbead.site import art
from glassbead.site.bundles import WEB_DIRECTORY
from glassbead.site.lazy_assets import LazyAsset
from glassbead.views.marks import PALETTE

CATEGORY_LABELS = {"predict": "predict or categorise", "generate": "generate", "decide": "decide"}
EVAL_SOURCES = "'wasm-unsafe-eval' 'unsafe-eval'"  # Pyodide needs both.
STYLESHEET_NAMES = ("base", "navigation", "pages", "lab", "views", "images")
PRELOADED_MODULES = ("pyscript-main.js", "pyscript-error.js", "micropython.mjs")
DISABLED_PYSCRIPT_PLUGINS = (
    *("codemirror", "deprecations-manager", "donkey", "error"),
    *("py-editor", "py-game", "py-terminal"),
)


def describe_lab(lab: Lab) -> LabDescription:
    """Return everything that the shell knows about `lab`."""
    return {
        **_summarise_lab(lab),
        "lesson": lab.lesson,
        "try_this": lab.try_this,
        "export_warning": lab.export_warning,
        "has_tabs": bool(lab.tab_setting),
        "controls": [describe_control(control) for control in get_page_controls(lab.settings_class).values()],
        "example": _render_example(lab),
    }


def create_thumbnail(description: LabDescription) -> dict[str, Any] | None:
    """Return the first main figure of the lab's example without its text, or None if it has no figure."""
    views = (json.loads(text) for key, text in description["example"]["frame"] if key.startswith("stage."))
    figure: dict[str, Any] | None = next((view for view in views if view["type"] == "picture"), None)
    if figure is None:
        return None
    strokes = [stroke for stroke in figure["strokes"] if stroke[0] != "text"]
    return figure | {"title": "", "note": "", "legend": [], "touch": "", "axes": None, "strokes": strokes}


def render_index(
    labs: Sequence[Lab], asset_paths: Mapping[str, str], lazy_assets: Mapping[str, LazyAsset], version: str
) -> str:
    sandbox_script = _read_source("sandbox.js")
    sandbox_script_hash = base64.b64encode(hashlib.sha256(sandbox_script.encode()).digest()).decode()
    script_sources = f"blob: {EVAL_SOURCES} 'sha256-{sandbox_script_hash}'"
    page_policy = (
        f"default-src 'self' blob: data:; script-src 'self' {script_sources}; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'none'"
    )
    # The iframe inherits the page's policy and adds its own, which excludes even the page's origin.
    sandbox_policy = f"default-src 'none'; script-src {script_sources}; worker-src blob:"
    site_config = {
        "assetPaths": asset_paths,
        "lazyAssets": lazy_assets,
        "bootBundles": BOOT_BUNDLES,
        "sandboxBootBundles": SANDBOX_BOOT_BUNDLES,
        "labBundles": {lab.name: list_lab_assets(lab.name) for lab in labs},
        "sandboxHtml": f'<meta http-equiv="Content-Security-Policy" content="{sandbox_policy}">'
        f"<script>{sandbox_script}</script>",
    }
    pyscript_config = {
        "interpreter": f"./{asset_paths['micropython.mjs']}",
        "plugins": [f"!{name}" for name in DISABLED_PYSCRIPT_PLUGINS],
    }
    labs_by_category = {
        label: members
        for category, label in CATEGORY_LABELS.items()
        if (members := [lab for lab in labs if lab.category == category])
    }
    return Template(_read_source("index.html")).substitute(
        policy=page_policy,
        site_config=_encode_inline_json(site_config),
        lab_summaries=_encode_inline_json([_summarise_lab(lab) for lab in labs]),
        start_script_path=asset_paths["start.js"],
        preload_links=_render_preload_links(asset_paths),
        pyscript_path=asset_paths["pyscript.js"],
        style=_build_stylesheet(),
        navigation="".join(starmap(_render_menu_group, labs_by_category.items())),
        first_lab=labs[0].name,
        illustration=art.render_hero_svg(),
        cards="".join(starmap(_render_category, labs_by_category.items())),
        curriculum="".join(map(_render_curriculum_item, labs)),
        version=version,
        pyscript_config=json.dumps(pyscript_config),
        main_source=_read_source("main.py"),
    )


def _read_source(relative_path: str) -> str:
    return (WEB_DIRECTORY / relative_path).read_text(encoding="utf-8")


def _summarise_lab(lab: Lab) -> LabSummary:
    return {
        "name": lab.name,
        "title": lab.name.title(),
        "summary": LAB_SUMMARIES[lab.name],
        "file_inputs": list(map(describe_file_input, lab.file_inputs)),
    }


def _render_example(lab: Lab) -> Snapshot:
    """Return the lab's example as a worker would first show it."""
    session = Session(lab)
    session.restart_task(autorun=False)
    form = json.loads(session.serialise_form())
    snapshot: Snapshot = {
        "frame": session.render_frame(),
        "playback": session.get_playback_state(),
        "hidden": form["hidden"],
        "choices": form["choices"],
    }
    session.close()
    return snapshot


def _encode_inline_json(value: object) -> str:
    """Return JSON that is safe inside a script element."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def _build_stylesheet() -> str:
    colour_variables = "".join(
        f"--{name}:rgb({red} {green} {blue});" for name, (red, green, blue) in PALETTE.items()
    )
    rules = "".join(_read_source(f"styles/{name}.css") for name in STYLESHEET_NAMES)
    return f":root{{{colour_variables}}}{rules}"


def _render_preload_links(asset_paths: Mapping[str, str]) -> str:
    links = [f'<link rel="modulepreload" href="{asset_paths[name]}">' for name in PRELOADED_MODULES]
    links.append(f'<link rel="preload" as="fetch" crossorigin href="{asset_paths["micropython.wasm"]}">')
    return "".join(links)


def _render_menu_group(label: str, labs: Sequence[Lab]) -> str:
    links = "".join(f'<a href="#/{lab.name}">{lab.name.title()}</a>' for lab in labs)
    return (
        f'<div role="group" aria-label="{label.capitalize()}">'
        f'<span aria-hidden="true">{label.capitalize()}</span>{links}</div>'
    )


def _render_category(label: str, labs: Sequence[Lab]) -> str:
    cards = "".join(
        f'<li><a class="card" href="#/{lab.name}"><div data-thumbnail="{lab.name}" aria-hidden="true"></div>'
        f"<h3>{lab.name.title()}</h3><p>{escape(lab.question)}</p></a></li>"
        for lab in labs
    )
    heading = f"<h2><span>I want to</span> {label}</h2>"
    return f'<section class="category" style="--labs:{len(labs)}">{heading}<ul>{cards}</ul></section>'


def _render_curriculum_item(lab: Lab) -> str:
    return (
        f'<li><a href="#/path/{lab.name}"><b>{lab.name.title()}</b> {escape(lab.lesson)}'
        f"<span>Try this: {escape(lab.try_this)}</span></a></li>"
    )
