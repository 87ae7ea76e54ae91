"""What every kind of stimulus provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from catwarp.plumbing.settings import Settings
from catwarp.stimuli.shapes import Shape


class Look(NamedTuple):
    """What a design says of one item's appearance."""

    levels: Mapping[str, int]  # for each feature that shows a dimension: which of its values, from 0
    image: Path | None


class StimulusKind(ABC):
    settings_type: ClassVar[type[Settings]]  # its keys of the [stimuli] table
    features: ClassVar[tuple[str, ...]] = ()  # its keys that can show a dimension, by having a value for each level

    def __init__(self, settings: Any) -> None:
        """`settings` is the design's [stimuli] table, of which each kind reads its own keys."""
        self.settings = settings

    @classmethod
    def suits(cls, features: Collection[str], has_images: bool) -> bool:
        """Whether this is the kind for a design whose dimensions are shown by these features."""
        return not has_images and set(features) <= set(cls.features)

    @abstractmethod
    def shapes(self, look: Look) -> list[Shape]:
        """What to paint, in order, in centimetres."""

    @abstractmethod
    def shapes_in_pixels(self, look: Look, pixels_per_cm: float) -> list[Shape]:
        """The same for a screen."""

    @property
    @abstractmethod
    def largest_cm(self) -> float:
        """The width and height that any of these stimuli fits into."""

    @property
    @abstractmethod
    def description(self) -> str:
        """For a methods section, to follow "The stimuli were"."""
