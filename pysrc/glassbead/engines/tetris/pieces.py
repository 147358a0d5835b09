"""The seven tetrominoes, their rotations, and the seeded piece sequence."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Shape = tuple[str, ...]  # rows from the top; "#" is a filled cell

PIECE_NAMES = "IOTSZJL"
PIECE_COUNT = len(PIECE_NAMES)
SPAWN_SHAPES = ("####", "## ##", ".#. ###", ".## ##.", "##. .##", "#.. ###", "..# ###")


def list_rotations(shape: Shape) -> list[Shape]:
    """Return the distinct clockwise rotations of `shape`, starting with `shape` itself."""
    rotations = []
    while shape not in rotations:
        rotations.append(shape)
        shape = tuple("".join(column) for column in zip(*reversed(shape), strict=True))
    return rotations


def list_cells(shape: Shape) -> list[tuple[int, int]]:
    """Return the (row, column) of the four filled cells of `shape`."""
    return [
        (row, column) for row, line in enumerate(shape) for column, cell in enumerate(line) if cell == "#"
    ]


SHAPES = [list_rotations(tuple(pattern.split())) for pattern in SPAWN_SHAPES]  # indexed by piece, rotation


def sample_pieces(
    seed: int, game_indices: ArrayLike, turns: ArrayLike, s_z_piece_weight: int = 1
) -> NDArray[Any]:
    """Return independent piece indices for `game_indices` and `turns`, which are broadcast together.

    S and Z have the relative frequency `s_z_piece_weight`. A piece is a hash of (seed, game index, turn),
    so a game's sequence depends on neither the batch size nor the player.
    """
    seed_hash = _mix_bits(np.array([seed + 1], np.uint64))
    streams = _mix_bits(np.array(game_indices, np.uint64, ndmin=1) + seed_hash)
    hashes = _mix_bits(streams + np.array(turns, np.uint64, ndmin=1) * np.uint64(0x9E3779B97F4A7C15))
    extra_pieces = [PIECE_NAMES.index("S"), PIECE_NAMES.index("Z")] * (s_z_piece_weight - 1)
    population = np.array([*range(PIECE_COUNT), *extra_pieces])
    pieces: NDArray[Any] = population.take((hashes % np.uint64(len(population))).astype(np.intp))
    return pieces


def _mix_bits(bits: NDArray[Any]) -> NDArray[Any]:
    """Apply the finaliser of SplitMix64 (Steele, Lea and Flood)."""
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    hashes: NDArray[Any] = bits ^ bits >> 31
    return hashes
