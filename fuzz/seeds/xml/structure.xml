<scene version="0.6.0">
<path value="."/>
<include filename="included.xml"/>
<alias id="paint" as="coat"/>
<integrator type="path"><integer name="maxDepth" value="3"/><boolean name="hideEmitters" value="true"/></integrator>
<sensor type="thinlens"><string name="focalLength" value="50mm"/><float name="apertureRadius" value="0.1"/><float name="focusDistance" value="4"/><float name="nearClip" value="0.1"/>
<transform name="toWorld"><lookat origin="0, 1, 4" target="0, 0, 0" up="0, 1, 0"/></transform>
<sampler type="independent"><integer name="sampleCount" value="4"/></sampler>
<film type="hdrfilm"><integer name="width" value="8"/><integer name="height" value="6"/><integer name="cropOffsetX" value="1"/><integer name="cropWidth" value="6"/><rfilter type="gaussian"><float name="stddev" value="0.5"/></rfilter></film>
</sensor>
<shape type="shapegroup" id="group"><shape type="obj"><string name="filename" value="mesh.obj"/><ref id="coat"/></shape></shape>
<shape type="instance"><ref id="group"/><transform name="toWorld"><rotate y="1" angle="30"/><matrix value="1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"/></transform></shape>
<shape type="ply"><string name="filename" value="mesh.ply"/><bsdf type="diffuse"><texture type="mesh_attribute" name="reflectance"><string name="name" value="vertex_color"/></texture></bsdf></shape>
<emitter type="spot"><float name="cutoffAngle" value="40"/><spectrum name="intensity" value="5"/></emitter>
<emitter type="point"><point name="position" value="1, 2, 3"/></emitter>
<emitter type="directional"><vector name="direction" value="0, -1, -1"/></emitter>
<emitter type="constant"/>
</scene>
%%
<scene version="3.0.0">
<bsdf type="normalmap" id="paint"><texture type="srgb"><rgb name="color" value="0.5, 0.5, 1"/></texture><bsdf type="thindielectric"/></bsdf>
</scene>
