"""A lab's own picture for each item."""

from collections.abc import Collection

from catwarp.errors import CatwarpError
from catwarp.plumbing.settings import Centimetres, Settings
from catwarp.stimuli.kind import Look, StimulusKind
from catwarp.stimuli.shapes import Picture, Shape


class ImageSettings(Settings):
    image_size_cm: Centimetres = 7.5  # the longer side


class Images(StimulusKind):
    settings_type = ImageSettings
    settings: ImageSettings

    @classmethod
    def suits(cls, features: Collection[str], has_images: bool) -> bool:
        return has_images

    def shapes(self, look: Look) -> list[Shape]:
        return [self._picture(look, self.largest_cm)]

    def shapes_in_pixels(self, look: Look, pixels_per_cm: float) -> list[Shape]:
        return [self._picture(look, self.largest_cm * pixels_per_cm)]

    @property
    def largest_cm(self) -> float:
        return self.settings.image_size_cm

    @property
    def description(self) -> str:
        return f"images of {self.largest_cm:g} cm"

    def _picture(self, look: Look, longer_side: float) -> Picture:
        if look.image is None or not look.image.is_file():
            raise CatwarpError(f"There is no image {look.image}. Paths start at the design file.")
        return Picture(look.image, longer_side)
