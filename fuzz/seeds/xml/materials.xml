<?xml version="1.0" encoding="utf-8"?>
<scene version="3.0.0">
<!-- Shapes in front of the default camera. -->
<default name="alpha" value="0.2"/>
<sensor type="perspective"><float name="fov" value="60"/><string name="fov_axis" value="diagonal"/><transform name="to_world"><translate z="-3"/></transform></sensor>
<texture type="bitmap" id="tile"><string name="filename" value="tile.png"/><boolean name="raw" value="true"/><transform name="to_uv"><scale x="2" y="3"/></transform></texture>
<shape type="sphere"><point name="center" x="1"/><float name="radius" value="0.9"/><bsdf type="roughconductor"><string name="material" value="Au"/><float name="alpha_u" value="$alpha"/><float name="alpha_v" value="0.1"/></bsdf></shape>
<shape type="cube"><bsdf type="mask"><float name="opacity" value="0.5"/><bsdf type="roughdielectric"><string name="int_ior" value="water"/><float name="ext_ior" value="1.1"/></bsdf></bsdf></shape>
<shape type="cylinder"><point name="p0" value="0, -1, 0"/><point name="p1" value="0, 1, 1"/><bsdf type="bumpmap"><ref id="tile"/><bsdf type="plastic"><spectrum name="diffuse_reflectance" value="400:0.1, 700:0.9"/></bsdf></bsdf></shape>
<shape type="disk"><bsdf type="twosided"><bsdf type="principled"><float name="specular" value="0.5"/><float name="spec_trans" value="0.3"/><texture type="checkerboard" name="base_color"><ref name="color0" id="tile"/></texture></bsdf></bsdf></shape>
<shape type="rectangle"><boolean name="flip_normals" value="true"/><emitter type="area"><rgb name="radiance" value="3, 2, 1"/></emitter></shape>
<emitter type="envmap"><string name="filename" value="tile.png"/><float name="scale" value="2"/></emitter>
</scene>
