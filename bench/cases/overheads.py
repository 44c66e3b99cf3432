"""Fixed costs, on images so small that the pixels take no time. They do not depend on the frame's size."""

from functools import partial

from ..images import Image, grey_frame, image_of
from ..scene import Case, Scene
from .arithmetic import add, logic


def tiny(scene: Scene) -> Image:
    return image_of(scene, "U8", grey_frame(scene)[:16, :16])


def one_node(scene: Scene) -> Image:
    return logic("Not", tiny(scene))


def long_chain(scene: Scene, nodes: int) -> Image:
    image = first = tiny(scene)
    for _ in range(nodes // 2):
        image = logic("Xor", add(image, first, wrap=True), first)
    return image


CASES = [
    Case("vxProcessGraph, Not on 16x16", one_node, measure="node"),
    Case("vxuNot on 16x16", one_node, measure="vxu"),
    Case("map and unmap", one_node, measure="map"),
    *(
        Case(f"verification a node, {n} nodes", partial(long_chain, nodes=n), measure="verify")
        for n in (10, 100, 1000, 10000)
    ),
]
