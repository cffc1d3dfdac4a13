import os
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import tomales

ROOT = Path(__file__).parents[3]
COMMAND = Path(sys.executable).with_name("tomales")
BALL = (
    b'Format 32 24 1 Translate 0 0 5 WorldBegin Color 1 0.5 0 Surface "constant" Sphere 0.5 -1 1 360 WorldEnd'
)
# Hours of work.
ENDLESS = b"Format 4096 4096 1 PixelSamples 32 32 Translate 0 0 5 WorldBegin Sphere 2 -2 2 360 WorldEnd"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_methods_follow_the_table_of_requests():
    generator = runpy.run_path(str(ROOT / "crates/python/generate.py"))
    assert generator["source"]() == generator["OUTPUT"].read_text(), "run crates/python/generate.py"


def test_a_scene_becomes_an_array_and_no_file():
    image = tomales.render(b'Display "a.tif" "file" "rgbaz" ' + BALL, size=(64, 48), crop=(0.25, 1, 0, 1))
    assert (image.channels, image.origin) == (tuple("RGBAZ"), (16, 0))
    assert np.asarray(image).shape == (48, 48, 5)
    assert image.pixels[24, 16] == pytest.approx([1, 0.5, 0, 1, 4.5], abs=0.01)
    assert image.pixels[..., 3].sum() == pytest.approx(np.pi * 12**2, rel=0.02)
    assert image._repr_png_().startswith(b"\x89PNG")
    assert os.listdir() == []


def test_the_command_writes_what_an_image_saves():
    Path("é 1.rib").write_bytes(BALL)
    subprocess.run([COMMAND, "é 1.rib", "-o", "command.png"], check=True)
    tomales.render(Path("é 1.rib")).save("saved.png")
    assert Path("command.png").read_bytes() == Path("saved.png").read_bytes()
    assert subprocess.run([COMMAND, "absent.rib"], check=False).returncode == 2


def sheet(ri, side=20):
    y, x = np.mgrid[-1 : 1 : (side + 1) * 1j, -1 : 1 : (side + 1) * 1j]
    first = np.arange((side + 1) * side).reshape(side, -1)[:, :-1].ravel()
    faces = first[:, None, None] + np.array([[0, 1, side + 2], [0, side + 2, side + 1]])
    # Neither contiguous nor in the machine's byte order.
    points = np.array([x, y, 0.1 * np.sin(9 * x)], ">f8").transpose(1, 2, 0)
    ri.Format(40, np.int64(30), 1)
    ri.Projection("perspective", fov=40)
    ri.Translate(0, 0, np.float32(4))
    with ri.WorldBlock():
        light = ri.LightSource("distantlight", from_=(1, 1, -1), to=[0, 0, 0])
        ri.Illuminate(light, True)
        ri.Surface("plastic", {"Kd": 0.9}, "Ks", 0.2)
        with ri.ObjectBlock() as mesh:
            ri.PointsPolygons(np.full(2 * side**2, 3), faces, P=points)
        with ri.AttributeBlock():
            with ri.MotionBlock(0, 1):
                ri.Rotate(10, (1, 0, 0))
                ri.Rotate(20, 1, 0, 0)
            ri.ConcatTransform(np.eye(4))
            ri.ObjectInstance(mesh)


def test_arrays_give_the_image_that_their_rib_gives():
    with tomales.Ri() as direct, tomales.Ri(rib="sheet.rib") as written:
        sheet(direct)
        sheet(written)
    assert direct.image.pixels[15, 20, 3] == 1 and direct.image.pixels[..., 0].max() > 0.3
    assert np.array_equal(direct.image, tomales.render("sheet.rib"))


@pytest.mark.parametrize(
    ("numbers", "kinds", "text"),
    [
        ([0, 1], "? u1 i2 u4 i4 >i4 i8 u8 f2 f4 f8 g", "0 1"),
        ([-(2**31), 2**31 - 1], "i4 i8", "-2147483648 2147483647"),
        ([2**31, 1], "u4 i8 u8", "2.1474836e9 1"),
        ([2**63], "u8", "9.223372e18"),
        ([], "i8 f8", ""),
    ],
)
def test_every_kind_of_number_keeps_its_value(numbers, kinds, text):
    with tomales.Ri(rib="a.rib") as ri:
        for kind in kinds.split():
            ri.Option("user", a=np.array(numbers, kind))
    assert Path("a.rib").read_text().count(f'"a" [{text}]') == len(kinds.split())


def test_a_program_may_write_anywhere_but_its_archives_may_not(tmp_path_factory):
    own, foreign = (tmp_path_factory.mktemp("elsewhere") / name for name in ("own.png", "foreign.png"))
    Path("more.rib").write_text(f'Display "+{foreign}" "file" "rgb"')
    ri = tomales.Ri(size=(4, 4))
    ri.Display(own, "file", "rgb")
    ri.ReadArchive("more.rib")
    ri.WorldBegin()
    with pytest.raises(tomales.Error, match="foreign.png"):
        ri.WorldEnd()
    with pytest.raises(tomales.Error, match="allow-exec"):
        ri.System("touch ran")
    assert own.exists() and not foreign.exists() and not Path("ran").exists()


def test_a_fault_is_raised_at_its_call_and_the_scene_goes_on():
    with tomales.Ri(size=(4, 4)) as ri, ri.WorldBlock():
        for _ in range(2):
            with pytest.raises(tomales.Error, match="plastik"):
                ri.Surface("plastik")
        for arguments in [(1, 2), (1, 2, 3, 4), (1, 2, {3}), (1, 2, 3j)]:
            with pytest.raises(TypeError):
                ri.Translate(*arguments)
        with pytest.warns(tomales.SceneWarning, match="mood") as caught:
            ri.Disk(1, 9, 360, mood=1)
    assert caught[0].filename == __file__
    assert ri.image.pixels[2, 2, 3] == 1


def test_a_damaged_scene_raises_with_its_images():
    with pytest.raises(tomales.Error, match="Spehre") as caught:
        tomales.render(BALL.replace(b"Sphere", b"Spehre"))
    assert caught.value.frames[0][0].width == 32
    with pytest.raises(ValueError, match="size"):
        tomales.render(BALL, size=(0, 1))
    with pytest.raises(TypeError, match="colour"):
        tomales.render(BALL, colour=1)


def test_an_exception_inside_a_world_leaves_no_file():
    with pytest.raises(ZeroDivisionError), tomales.Ri() as ri:
        ri.Display("half.png", "file", "rgb")
        with ri.WorldBlock(), ri.AttributeBlock():
            raise ZeroDivisionError
    assert os.listdir() == []


def test_other_threads_run_during_a_render_and_ctrl_c_ends_it():
    # A job that was started in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    begun = threading.Event()

    def interrupt():
        begun.wait()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tomales.render(ENDLESS, progress=lambda _: begun.set())
    shares = []
    assert tomales.render(BALL, progress=shares.append).width == 32
    assert shares[-1] == 1 and shares == sorted(shares)


def test_a_plug_in_finds_the_c_binding():
    source, headers = ROOT / "examples/c/flake.c", ROOT / "crates/c/include"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", headers, source, "-o", "flake.so"], check=True)
    scene = BALL.replace(b"Sphere 0.5 -1 1 360", b'Procedural "DynamicLoad" ["flake" "0"] [-2 2 -2 2 -2 2]')
    assert tomales.render(scene, allow_exec=True).pixels[12, 16, 3] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*/*.py")), ids=lambda script: script.stem)
def test_an_example_renders_a_picture_in_silence(script):
    with tomales.Ri(size=(48, 27), samples=4, crop=(0.4, 0.6, 0.2, 0.8)) as ri:
        runpy.run_path(str(script))["describe"](ri)
    assert Path(f"{script.stem}.png").is_file()
    assert ri.image.pixels.std(axis=(0, 1)).min() > 0.01
