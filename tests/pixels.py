"""Measures stimuli in a picture of the screen, and knows nothing of how they were drawn."""

import numpy as np
from robot import HEIGHT, PIXELS_PER_CM, WIDTH
from scipy import ndimage, optimize


def centimetres(picture):
    """Each pixel's x and y, from the middle of the screen, with y pointing up."""
    rows, columns = np.indices(picture.shape[:2]) + 0.5
    return (columns - picture.shape[1] / 2) / PIXELS_PER_CM, (picture.shape[0] / 2 - rows) / PIXELS_PER_CM


def has_gabor(picture):
    """On a grey screen, nothing else is light."""
    return picture[0, 0, 1] == 128 and picture.max() > 150


def gabor(picture):
    """Its cycles per cm, and its degrees clockwise from upright stripes, from the peak of the Fourier transform."""
    signal = picture[:, :, 1] - 128.0
    x, y = centimetres(picture)
    row, column = np.unravel_index(np.abs(np.fft.rfft2(signal)).argmax(), (len(signal), signal.shape[1] // 2 + 1))
    roughly = PIXELS_PER_CM * np.array([column / signal.shape[1], -np.fft.fftfreq(len(signal))[row]])

    def weakness(wave):
        return -abs(np.exp(-2j * np.pi * wave[1] * y[:, 0]) @ signal @ np.exp(-2j * np.pi * wave[0] * x[0]))

    near = [roughly, roughly + [0.02, 0], roughly + [0, 0.02]]
    across, up = optimize.minimize(weakness, roughly, method="Nelder-Mead", options={"initial_simplex": near}).x
    return np.hypot(across, up), np.degrees(np.arctan2(-up, across))


def degrees_apart(first, second):
    """Stripes are the same after half a turn."""
    return np.abs((np.asarray(first) - second + 90) % 180 - 90)


def blots(picture):
    """The x, y and area of each separate dark patch, in centimetres."""
    darkness = 1 - picture[:, :, 1] / 255
    labels, count = ndimage.label(darkness > 0.3)
    each = range(1, count + 1)
    mass = ndimage.sum(darkness, labels, each)
    x, y = (ndimage.sum(darkness * place, labels, each) / mass for place in centimetres(picture))
    return np.column_stack([x, y, mass / PIXELS_PER_CM**2])


def has_dots(picture):
    found = blots(picture)
    return len(found) == 9 and np.ptp(found[:, 1]) > 1  # a line of text is lower than that


def lines_of(is_ink):
    """Each band of rows that has ink, from the top down, without its empty margins."""
    labels, _ = ndimage.label(is_ink.any(axis=1))
    bands = [is_ink[rows] for (rows,) in ndimage.find_objects(labels)]
    return [band[:, np.flatnonzero(band.any(axis=0))[0] : np.flatnonzero(band.any(axis=0))[-1] + 1] for band in bands]


def size_with_caption(picture):
    """The centimetres of a square that has two lines at most under it, or else 0."""
    bands = lines_of((picture != picture[0, 0]).any(axis=2))
    is_square = len(bands) in (2, 3) and bands[0].shape[0] == bands[0].shape[1] and bands[0][0].all()
    return round(len(bands[0]) / PIXELS_PER_CM) if is_square else 0


def of_size(centimetres):
    return lambda picture: size_with_caption(picture) == centimetres


def is_cross(picture):
    bands = lines_of(picture[:, :, 1] < 128)
    return len(bands) == 1 and bands[0].shape in [(29, 29), (30, 30)] and picture[HEIGHT // 2, WIDTH // 2, 1] == 0
