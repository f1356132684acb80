sources += files(
  'context.c',
  'convert.c',
  'copy.c',
  'cpu.c',
  'headroom.c',
  'image.c',
  'machine.c',
  'memory.c',
  'mend.c',
  'operation.c',
  'params.c',
  'per_frame.c',
  'plane.c',
  'pool.c',
  'profile.c',
  'space.c',
  'text.c',
  'tiles.c',
)
simd_sources += files('block.c', 'lab.c', 'samples.c')

lib_deps += [
  cc.find_library('m', required: false),
  dependency('threads'),
  dependency('lcms2'),
]
