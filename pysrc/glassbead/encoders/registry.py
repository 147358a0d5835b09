"""The pretrained encoders, and where their converted files are.

A model file stores its encoder's name and revision, so an entry is never changed or removed: other weights
get another name.
"""

from collections.abc import Sequence
from typing import NamedTuple

from glassbead.errors import InputError
from glassbead.inputs.examples import SITE_DIRECTORY


class Encoder(NamedTuple):
    """A model on Hugging Face.

    Attributes:
        title: What the page calls it, in the list of downloads and beside the progress bar.
        revision: The commit of `repository` that the build downloads.
        source_files: The files that the build downloads.
        converter: The module of `glassbead.site.converters` that turns `source_files` into `files`.
        files: The files that the site and the wheel hold.
    """

    name: str
    title: str
    repository: str
    revision: str
    author: str
    licence: str
    source_files: Sequence[str]
    converter: str
    files: Sequence[str]

    def get_asset_name(self, file_name: str) -> str:
        """Return the path of one of `files` in the site, which is also its name in `host.dependencies`."""
        return f"encoders/{self.name}/{file_name}"

    def read_file(self, file_name: str) -> bytes:
        """Return one of `files`. In the page, it exists only if the lab declares it in `host.dependencies`."""
        path = SITE_DIRECTORY / self.get_asset_name(file_name)
        if not path.exists():
            raise InputError(f"The encoder {self.name} has not been built. Run `make site` in the checkout.")
        return path.read_bytes()

    def format_credit(self) -> str:
        return (
            f"{self.repository}, revision {self.revision}, by {self.author}, from Hugging Face.\n"
            "glassbead changed the format of the weights and quantised them to 8 bits.\n"
            f"Licence: https://spdx.org/licenses/{self.licence}.html"
        )


DINOV2_SMALL = Encoder(
    name="dinov2-small",
    title="Image encoder",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    author="Meta Platforms, Inc.",
    licence="Apache-2.0",
    source_files=("model.safetensors",),
    converter="dinov2",
    files=("model.onnx",),
)
POTION_BASE_8M = Encoder(
    name="potion-base-8M",
    title="Text encoder",
    repository="minishlab/potion-base-8M",
    revision="bf8b056651a2c21b8d2565580b8569da283cab23",
    author="The Minish Lab (Stephan Tulkens and Thomas van Dongen)",
    licence="MIT",
    source_files=("model.safetensors", "tokenizer.json"),
    converter="potion",
    files=("model.npz",),
)
ENCODERS = {encoder.name: encoder for encoder in (DINOV2_SMALL, POTION_BASE_8M)}


def get_encoder(name: str, revision: str) -> Encoder:
    """Return the encoder that a model file names. Raise InputError if this release does not have it."""
    encoder = ENCODERS.get(name)
    if encoder is None or encoder.revision != revision:
        raise InputError(
            f"The model needs the encoder {name!r} at revision {revision[:7]!r}, "
            "which this glassbead does not have. Update glassbead to use it."
        )
    return encoder
