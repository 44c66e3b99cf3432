"""The least that a frame costs a GPU: its images cross the bus from and to pinned memory, and no more."""

from .cuda import driver
from .images import Image
from .native import Array, Loop, NativeCall
from .scene import Case, Settings


class TransferJob:
    def __init__(self, case: Case, settings: Settings) -> None:
        scene, outputs = case.describe(settings)
        cuda = driver()

        def copy(image: Image) -> NativeCall:
            size = image.array.nbytes // (8 if image.format == "U1" else 1)
            device, host = cuda.allocate(size), cuda.allocate_pinned(size)
            if image.given:
                return cuda.library.cuMemcpyHtoDAsync_v2, [device, host, size, cuda.stream]
            return cuda.library.cuMemcpyDtoHAsync_v2, [host, device, size, cuda.stream]

        images = (data for data in (*scene.inputs(), *outputs) if isinstance(data, Image))
        self.loop = Loop([*map(copy, images), cuda.wait])

    def seconds(self, times: int) -> float:
        return self.loop.seconds(times)

    def results(self) -> list[Array]:
        return []

    def close(self) -> None:
        driver().free_all()
