scene_isa_libraries = []
foreach isa, flags : isa_flags
  scene_isa_libraries += static_library('scene-' + isa, files('render.c', 'trace.c'),
    c_args: flags + ['-DCALO_ISA_SUFFIX="_@0@"'.format(isa)],
    include_directories: lib_includes,
  )
endforeach

scene = static_library('scene', files('camera.c', 'room.c', 'scene.c', 'textures.c'),
  link_whole: scene_isa_libraries,
  dependencies: calotype_internal_dep,
)

# For the tests: see scene.h.
scene_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: scene,
  dependencies: calotype_internal_dep,
)

# Installed, since calo eval runs it when it is given no pictures.
sample_renderer = executable('calo-samples', 'main.c', dependencies: scene_dep, install: true)

# For the manual's pictures and its test: see manual/inputs.py.
props_renderer = executable('render-props', 'manual/props.c',
  include_directories: include_directories('../tools'),
  link_with: frame,
  dependencies: [scene_dep, tool_deps],
)
