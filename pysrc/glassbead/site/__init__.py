"""The static site. The wheel carries it ready built; `glassbead.site.build` makes it from a checkout."""

import json
import shutil
from pathlib import Path

from glassbead.errors import InputError
from glassbead.inputs.examples import SITE_DIRECTORY

MANIFEST_NAME = "build.json"  # holds the version and the names of all files


def get_site_directory() -> Path:
    if not (SITE_DIRECTORY / MANIFEST_NAME).exists():
        raise InputError("The site has not been built. Run `make site` in the checkout.")
    return SITE_DIRECTORY


def list_site_files(site: Path) -> list[str]:
    return list(json.loads((site / MANIFEST_NAME).read_text(encoding="utf-8"))["files"])


def copy_site(directory: Path) -> None:
    """Copy the site into `directory`, replacing only the files of a previous build."""
    site = get_site_directory()
    try:
        previous_files = list_site_files(directory) if (directory / MANIFEST_NAME).exists() else []
        conflicts = [
            name
            for name in list_site_files(site)
            if name not in previous_files and (directory / name).exists()
        ]
        if conflicts:
            raise InputError(
                f"{directory} already holds a {conflicts[0]} of its own. Choose another directory."
            )
        shutil.copytree(site, directory, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for name in set(previous_files) - set(list_site_files(site)):
            if (directory / name).resolve().is_relative_to(directory.resolve()):
                (directory / name).unlink(missing_ok=True)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write the site to {directory}: {error.strerror or error}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{directory} already holds a {MANIFEST_NAME} of its own. Choose another directory."
        ) from error
