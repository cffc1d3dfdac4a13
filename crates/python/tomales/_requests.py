"""The requests as methods. Written by generate.py: do not edit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager as Block
from typing import TypeVar

from numpy.typing import ArrayLike

from ._values import Handle, Parameter, Text, Value

T = TypeVar("T")


class Requests(ABC):
    @abstractmethod
    def _call(
        self, name: str, arguments: Iterable[Parameter | None], keywords: Mapping[str, Value]
    ) -> None: ...

    @abstractmethod
    def _handle(self, given: Handle | None) -> Handle: ...

    @abstractmethod
    def _block(self, begun: T, end: Callable[[], None], renders: bool) -> Block[T]: ...

    def FrameBegin(self, number: int | None = None) -> None:
        self._call("FrameBegin", [number], {})

    def FrameBlock(self, number: int | None = None) -> Block[None]:
        self.FrameBegin(number)
        return self._block(None, self.FrameEnd, renders=True)

    def FrameEnd(self) -> None:
        self._call("FrameEnd", [], {})

    def WorldBegin(self) -> None:
        self._call("WorldBegin", [], {})

    def WorldBlock(self) -> Block[None]:
        self.WorldBegin()
        return self._block(None, self.WorldEnd, renders=True)

    def WorldEnd(self) -> None:
        self._call("WorldEnd", [], {})

    def AttributeBegin(self) -> None:
        self._call("AttributeBegin", [], {})

    def AttributeBlock(self) -> Block[None]:
        self.AttributeBegin()
        return self._block(None, self.AttributeEnd, renders=False)

    def AttributeEnd(self) -> None:
        self._call("AttributeEnd", [], {})

    def TransformBegin(self) -> None:
        self._call("TransformBegin", [], {})

    def TransformBlock(self) -> Block[None]:
        self.TransformBegin()
        return self._block(None, self.TransformEnd, renders=False)

    def TransformEnd(self) -> None:
        self._call("TransformEnd", [], {})

    def SolidBegin(self, operation: Text) -> None:
        self._call("SolidBegin", [operation], {})

    def SolidBlock(self, operation: Text) -> Block[None]:
        self.SolidBegin(operation)
        return self._block(None, self.SolidEnd, renders=False)

    def SolidEnd(self) -> None:
        self._call("SolidEnd", [], {})

    def MotionBegin(self, *more: Value) -> None:
        """`more`: times."""
        self._call("MotionBegin", [*more], {})

    def MotionBlock(self, *more: Value) -> Block[None]:
        self.MotionBegin(*more)
        return self._block(None, self.MotionEnd, renders=False)

    def MotionEnd(self) -> None:
        self._call("MotionEnd", [], {})

    def ObjectBegin(self, handle: Handle | None = None) -> Handle:
        handle = self._handle(handle)
        self._call("ObjectBegin", [handle], {})
        return handle

    def ObjectBlock(self, handle: Handle | None = None) -> Block[Handle]:
        return self._block(self.ObjectBegin(handle), self.ObjectEnd, renders=False)

    def ObjectEnd(self) -> None:
        self._call("ObjectEnd", [], {})

    def ObjectInstance(self, handle: Handle) -> None:
        self._call("ObjectInstance", [handle], {})

    def ArchiveBegin(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("ArchiveBegin", [name, *more], parameters)

    def ArchiveBlock(self, name: Text, /, *more: Parameter, **parameters: Value) -> Block[None]:
        self.ArchiveBegin(name, *more, **parameters)
        return self._block(None, self.ArchiveEnd, renders=False)

    def ArchiveEnd(self) -> None:
        self._call("ArchiveEnd", [], {})

    def ResourceBegin(self) -> None:
        self._call("ResourceBegin", [], {})

    def ResourceBlock(self) -> Block[None]:
        self.ResourceBegin()
        return self._block(None, self.ResourceEnd, renders=False)

    def ResourceEnd(self) -> None:
        self._call("ResourceEnd", [], {})

    def Resource(self, name: Text, kind: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Resource", [name, kind, *more], parameters)

    def IfBegin(self, condition: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("IfBegin", [condition, *more], parameters)

    def IfBlock(self, condition: Text, /, *more: Parameter, **parameters: Value) -> Block[None]:
        self.IfBegin(condition, *more, **parameters)
        return self._block(None, self.IfEnd, renders=False)

    def ElseIf(self, condition: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("ElseIf", [condition, *more], parameters)

    def Else(self) -> None:
        self._call("Else", [], {})

    def IfEnd(self) -> None:
        self._call("IfEnd", [], {})

    def Format(self, width: float, height: float, pixel_aspect: float | None = None) -> None:
        self._call("Format", [width, height, pixel_aspect], {})

    def FrameAspectRatio(self, ratio: float) -> None:
        self._call("FrameAspectRatio", [ratio], {})

    def ScreenWindow(self, *more: Value) -> None:
        """`more`: window."""
        self._call("ScreenWindow", [*more], {})

    def CropWindow(self, *more: Value) -> None:
        """`more`: window."""
        self._call("CropWindow", [*more], {})

    def Projection(self, name: str | None = None, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Projection", [name, *more], parameters)

    def Clipping(self, near: float, far: float) -> None:
        self._call("Clipping", [near, far], {})

    def ClippingPlane(self, *more: Value) -> None:
        """`more`: point, normal."""
        self._call("ClippingPlane", [*more], {})

    def DepthOfField(
        self,
        f_stop: float | None = None,
        focal_length: float | None = None,
        focal_distance: float | None = None,
    ) -> None:
        self._call("DepthOfField", [f_stop, focal_length, focal_distance], {})

    def Shutter(self, open: float, close: float) -> None:
        self._call("Shutter", [open, close], {})

    def Camera(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Camera", [name, *more], parameters)

    def PixelVariance(self, variance: float) -> None:
        self._call("PixelVariance", [variance], {})

    def PixelSamples(self, x: float, y: float) -> None:
        self._call("PixelSamples", [x, y], {})

    def PixelFilter(self, name: Text, width: float, height: float) -> None:
        self._call("PixelFilter", [name, width, height], {})

    def Exposure(self, gain: float, gamma: float) -> None:
        self._call("Exposure", [gain, gamma], {})

    def Imager(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Imager", [name, *more], parameters)

    def Quantize(self, kind: Text, one: float, min: float, max: float, dither: float) -> None:
        self._call("Quantize", [kind, one, min, max, dither], {})

    def Display(self, name: Text, driver: Text, mode: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Display", [name, driver, mode, *more], parameters)

    def DisplayChannel(self, channel: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("DisplayChannel", [channel, *more], parameters)

    def Hider(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Hider", [name, *more], parameters)

    def ColorSamples(self, to_rgb: ArrayLike, from_rgb: ArrayLike) -> None:
        self._call("ColorSamples", [to_rgb, from_rgb], {})

    def RelativeDetail(self, factor: float) -> None:
        self._call("RelativeDetail", [factor], {})

    def Option(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Option", [name, *more], parameters)

    def Attribute(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Attribute", [name, *more], parameters)

    def Color(self, *more: Value) -> None:
        """`more`: color."""
        self._call("Color", [*more], {})

    def Opacity(self, *more: Value) -> None:
        """`more`: color."""
        self._call("Opacity", [*more], {})

    def TextureCoordinates(self, *more: Value) -> None:
        """`more`: corners."""
        self._call("TextureCoordinates", [*more], {})

    def LightSource(
        self, name: Text, /, *more: Parameter, handle: Handle | None = None, **parameters: Value
    ) -> Handle:
        handle = self._handle(handle)
        self._call("LightSource", [name, handle, *more], parameters)
        return handle

    def AreaLightSource(
        self, name: Text, /, *more: Parameter, handle: Handle | None = None, **parameters: Value
    ) -> Handle:
        handle = self._handle(handle)
        self._call("AreaLightSource", [name, handle, *more], parameters)
        return handle

    def Illuminate(self, handle: Handle, on: bool | int) -> None:
        self._call("Illuminate", [handle, on], {})

    def Surface(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Surface", [name, *more], parameters)

    def Displacement(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Displacement", [name, *more], parameters)

    def Atmosphere(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Atmosphere", [name, *more], parameters)

    def Interior(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Interior", [name, *more], parameters)

    def Exterior(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Exterior", [name, *more], parameters)

    def ShadingRate(self, area: float) -> None:
        self._call("ShadingRate", [area], {})

    def ShadingInterpolation(self, kind: Text) -> None:
        self._call("ShadingInterpolation", [kind], {})

    def Matte(self, on: bool | int) -> None:
        self._call("Matte", [on], {})

    def Bound(self, *more: Value) -> None:
        """`more`: bound."""
        self._call("Bound", [*more], {})

    def Detail(self, *more: Value) -> None:
        """`more`: bound."""
        self._call("Detail", [*more], {})

    def DetailRange(self, *more: Value) -> None:
        """`more`: range."""
        self._call("DetailRange", [*more], {})

    def GeometricApproximation(self, kind: Text, value: float) -> None:
        self._call("GeometricApproximation", [kind, value], {})

    def Orientation(self, orientation: Text) -> None:
        self._call("Orientation", [orientation], {})

    def ReverseOrientation(self) -> None:
        self._call("ReverseOrientation", [], {})

    def Sides(self, sides: int) -> None:
        self._call("Sides", [sides], {})

    def Basis(self, u_basis: str | ArrayLike, u_step: int, v_basis: str | ArrayLike, v_step: int) -> None:
        self._call("Basis", [u_basis, u_step, v_basis, v_step], {})

    def TrimCurve(
        self,
        curve_counts: ArrayLike,
        orders: ArrayLike,
        knots: ArrayLike,
        min: ArrayLike,
        max: ArrayLike,
        point_counts: ArrayLike,
        u: ArrayLike,
        v: ArrayLike,
        w: ArrayLike,
    ) -> None:
        self._call("TrimCurve", [curve_counts, orders, knots, min, max, point_counts, u, v, w], {})

    def Identity(self) -> None:
        self._call("Identity", [], {})

    def Transform(self, *more: Value) -> None:
        """`more`: matrix."""
        self._call("Transform", [*more], {})

    def ConcatTransform(self, *more: Value) -> None:
        """`more`: matrix."""
        self._call("ConcatTransform", [*more], {})

    def Perspective(self, field_of_view: float) -> None:
        self._call("Perspective", [field_of_view], {})

    def Translate(self, *more: Value) -> None:
        """`more`: offset."""
        self._call("Translate", [*more], {})

    def Rotate(self, angle: float, *more: Value) -> None:
        """`more`: axis."""
        self._call("Rotate", [angle, *more], {})

    def Scale(self, *more: Value) -> None:
        """`more`: factors."""
        self._call("Scale", [*more], {})

    def Skew(self, angle: float, *more: Value) -> None:
        """`more`: from, along."""
        self._call("Skew", [angle, *more], {})

    def Deformation(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Deformation", [name, *more], parameters)

    def CoordinateSystem(self, name: Text) -> None:
        self._call("CoordinateSystem", [name], {})

    def ScopedCoordinateSystem(self, name: Text) -> None:
        self._call("ScopedCoordinateSystem", [name], {})

    def CoordSysTransform(self, name: Text) -> None:
        self._call("CoordSysTransform", [name], {})

    def Polygon(self, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Polygon", [*more], parameters)

    def GeneralPolygon(self, vertex_counts: ArrayLike, /, *more: Parameter, **parameters: Value) -> None:
        self._call("GeneralPolygon", [vertex_counts, *more], parameters)

    def PointsPolygons(
        self, vertex_counts: ArrayLike, vertices: ArrayLike, /, *more: Parameter, **parameters: Value
    ) -> None:
        self._call("PointsPolygons", [vertex_counts, vertices, *more], parameters)

    def PointsGeneralPolygons(
        self,
        loop_counts: ArrayLike,
        vertex_counts: ArrayLike,
        vertices: ArrayLike,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("PointsGeneralPolygons", [loop_counts, vertex_counts, vertices, *more], parameters)

    def Patch(self, kind: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Patch", [kind, *more], parameters)

    def PatchMesh(
        self,
        kind: Text,
        u_count: int,
        u_wrap: Text,
        v_count: int,
        v_wrap: Text,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("PatchMesh", [kind, u_count, u_wrap, v_count, v_wrap, *more], parameters)

    def NuPatch(
        self,
        u_count: int,
        u_order: int,
        u_knots: ArrayLike,
        u_min: float,
        u_max: float,
        v_count: int,
        v_order: int,
        v_knots: ArrayLike,
        v_min: float,
        v_max: float,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call(
            "NuPatch",
            [u_count, u_order, u_knots, u_min, u_max, v_count, v_order, v_knots, v_min, v_max, *more],
            parameters,
        )

    def SubdivisionMesh(
        self,
        scheme: Text,
        vertex_counts: ArrayLike,
        vertices: ArrayLike,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        """`more`: tags, parameters."""
        self._call("SubdivisionMesh", [scheme, vertex_counts, vertices, *more], parameters)

    def HierarchicalSubdivisionMesh(
        self,
        scheme: Text,
        vertex_counts: ArrayLike,
        vertices: ArrayLike,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        """`more`: tags, parameters."""
        self._call("HierarchicalSubdivisionMesh", [scheme, vertex_counts, vertices, *more], parameters)

    def Sphere(
        self,
        radius: float,
        z_min: float,
        z_max: float,
        sweep: float,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("Sphere", [radius, z_min, z_max, sweep, *more], parameters)

    def Cone(
        self, height: float, radius: float, sweep: float, /, *more: Parameter, **parameters: Value
    ) -> None:
        self._call("Cone", [height, radius, sweep, *more], parameters)

    def Cylinder(
        self,
        radius: float,
        z_min: float,
        z_max: float,
        sweep: float,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("Cylinder", [radius, z_min, z_max, sweep, *more], parameters)

    def Hyperboloid(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: start, end, sweep, parameters."""
        self._call("Hyperboloid", [*more], parameters)

    def Paraboloid(
        self,
        radius: float,
        z_min: float,
        z_max: float,
        sweep: float,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("Paraboloid", [radius, z_min, z_max, sweep, *more], parameters)

    def Disk(
        self, height: float, radius: float, sweep: float, /, *more: Parameter, **parameters: Value
    ) -> None:
        self._call("Disk", [height, radius, sweep, *more], parameters)

    def Torus(
        self,
        major_radius: float,
        minor_radius: float,
        phi_min: float,
        phi_max: float,
        sweep: float,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("Torus", [major_radius, minor_radius, phi_min, phi_max, sweep, *more], parameters)

    def Points(self, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Points", [*more], parameters)

    def Curves(
        self, kind: Text, vertex_counts: ArrayLike, wrap: Text, /, *more: Parameter, **parameters: Value
    ) -> None:
        self._call("Curves", [kind, vertex_counts, wrap, *more], parameters)

    def Blobby(
        self,
        leaf_count: int,
        code: ArrayLike,
        floats: ArrayLike,
        strings: Sequence[Text],
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        self._call("Blobby", [leaf_count, code, floats, strings, *more], parameters)

    def Geometry(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Geometry", [name, *more], parameters)

    def Procedural(
        self, name: Text, arguments: Sequence[Text], /, *more: Parameter, **parameters: Value
    ) -> None:
        """`more`: bound, parameters."""
        self._call("Procedural", [name, arguments, *more], parameters)

    def Procedural2(self, name: Text, bounder: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Procedural2", [name, bounder, *more], parameters)

    def Declare(self, name: Text, declaration: Text) -> None:
        self._call("Declare", [name, declaration], {})

    def ErrorHandler(self, name: Text) -> None:
        self._call("ErrorHandler", [name], {})

    def ReadArchive(self, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("ReadArchive", [name, *more], parameters)

    def System(self, command: Text) -> None:
        self._call("System", [command], {})

    def MakeTexture(
        self,
        picture: Text,
        texture: Text,
        s_wrap: Text,
        t_wrap: Text,
        filter: Text,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        """`more`: widths, parameters."""
        self._call("MakeTexture", [picture, texture, s_wrap, t_wrap, filter, *more], parameters)

    def MakeBump(
        self,
        picture: Text,
        texture: Text,
        s_wrap: Text,
        t_wrap: Text,
        filter: Text,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        """`more`: widths, parameters."""
        self._call("MakeBump", [picture, texture, s_wrap, t_wrap, filter, *more], parameters)

    def MakeLatLongEnvironment(
        self, picture: Text, texture: Text, filter: Text, /, *more: Parameter, **parameters: Value
    ) -> None:
        """`more`: widths, parameters."""
        self._call("MakeLatLongEnvironment", [picture, texture, filter, *more], parameters)

    def MakeCubeFaceEnvironment(
        self,
        px: Text,
        nx: Text,
        py: Text,
        ny: Text,
        pz: Text,
        nz: Text,
        texture: Text,
        field_of_view: float,
        filter: Text,
        /,
        *more: Parameter,
        **parameters: Value,
    ) -> None:
        """`more`: widths, parameters."""
        self._call(
            "MakeCubeFaceEnvironment",
            [px, nx, py, ny, pz, nz, texture, field_of_view, filter, *more],
            parameters,
        )

    def MakeShadow(self, picture: Text, texture: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("MakeShadow", [picture, texture, *more], parameters)

    def Integrator(self, kind: Text, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Integrator", [kind, name, *more], parameters)

    def Bxdf(self, kind: Text, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Bxdf", [kind, name, *more], parameters)

    def Pattern(self, kind: Text, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Pattern", [kind, name, *more], parameters)

    def Light(self, kind: Text, name: Text, /, *more: Parameter, **parameters: Value) -> None:
        self._call("Light", [kind, name, *more], parameters)

    def LightFilter(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("LightFilter", [*more], parameters)

    def EnableLightFilter(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("EnableLightFilter", [*more], parameters)

    def Displace(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("Displace", [*more], parameters)

    def DisplayFilter(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("DisplayFilter", [*more], parameters)

    def SampleFilter(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("SampleFilter", [*more], parameters)

    def PixelSampleImager(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("PixelSampleImager", [*more], parameters)

    def Shader(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("Shader", [*more], parameters)

    def ShaderLayer(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("ShaderLayer", [*more], parameters)

    def ConnectShaderLayers(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("ConnectShaderLayers", [*more], parameters)

    def VPSurface(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("VPSurface", [*more], parameters)

    def VPAtmosphere(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("VPAtmosphere", [*more], parameters)

    def VPInterior(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("VPInterior", [*more], parameters)

    def Volume(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("Volume", [*more], parameters)

    def MakeBrickMap(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("MakeBrickMap", [*more], parameters)

    def MakeOcclusion(self, /, *more: Parameter, **parameters: Value) -> None:
        """`more`: arguments."""
        self._call("MakeOcclusion", [*more], parameters)
