"""Rendering scene files, and scenes that are built call by call."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import Self, TypeAlias, TypeVar, Unpack

from . import _native
from ._image import Image
from ._options import Options, Path, words
from ._requests import Requests
from ._results import Error, report
from ._values import Handle, Parameter, Value, flatten

#: Told the share of the current frame that is done, on the calling thread. An exception cancels the render.
Progress: TypeAlias = Callable[[float], object] | None
T = TypeVar("T")


def render(scene: Path | bytes, *, progress: Progress = None, **options: Unpack[Options]) -> Image:
    """Renders a scene file, or RIB given as bytes, and returns the main image of its last frame.

    The only files written are `output`, and the maps and passes that the scene itself reads.
    """
    return _main_image(_render(scene, progress, options))


def render_frames(
    scene: Path | bytes, *, progress: Progress = None, **options: Unpack[Options]
) -> list[list[Image]]:
    """As `render`, but returns every display of every frame."""
    return _render(scene, progress, options)


def _render(scene: Path | bytes, progress: Progress, options: Options) -> list[list[Image]]:
    natives, errors, cautions = _native.render(scene, words(options), progress)
    frames = [[Image(image) for image in frame] for frame in natives]
    report(frames, errors, cautions, stacklevel=3)
    return frames


def _main_image(frames: list[list[Image]]) -> Image:
    if not frames or not frames[-1]:
        raise Error("no image has been rendered")
    return frames[-1][0]


class Ri(Requests):
    """The RenderMan Interface. Each request is a method, with the arguments that it has in RIB.

    `WorldEnd` renders; with `rib`, the calls are written to that file instead. A call that is at fault
    raises `Error` and is left out, and the scene can go on.
    """

    def __init__(
        self, *, rib: Path | None = None, progress: Progress = None, **options: Unpack[Options]
    ) -> None:
        if rib is not None and options:
            raise TypeError("options are for rendering, and are not written to RIB")
        self._stream = _native.Stream(rib, words(options), progress)
        self._handles = count(1)
        #: One for each display of the latest frame.
        self.images: list[Image] = []

    @property
    def image(self) -> Image:
        """The main image of the latest frame."""
        return _main_image([self.images])

    def End(self) -> None:
        """Ends the stream, as leaving its `with` block does. A RIB file is whole only after this."""
        self._end(finish=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._end(finish=kind is None)

    def _end(self, finish: bool) -> None:
        self._take(*self._stream.end(finish))

    def _call(self, name: str, arguments: Iterable[Parameter | None], keywords: Mapping[str, Value]) -> None:
        self._take(*self._stream.call(name, flatten(arguments, keywords)))

    def _take(self, natives: list[list[_native.Image]], errors: list[str], cautions: list[str]) -> None:
        if natives or errors or cautions:
            frames = [[Image(image) for image in frame] for frame in natives]
            self.images = frames[-1] if frames else self.images
            report(frames, errors, cautions, stacklevel=4)

    def _handle(self, given: Handle | None) -> Handle:
        # A name, so that it cannot be one of the numbers that the caller or an archive chose.
        return f"tomales:{next(self._handles)}" if given is None else given

    @contextmanager
    def _block(self, begun: T, end: Callable[[], None], renders: bool) -> Iterator[T]:
        try:
            yield begun
        except BaseException:
            if renders:
                # Half a world must not be rendered, nor replace a whole one's file.
                self._end(finish=False)
            else:
                with suppress(Error, ValueError):
                    end()
            raise
        end()
