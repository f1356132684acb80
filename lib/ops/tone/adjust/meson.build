sources += files(
  'cube.c',
  'curve.c',
  'estimate.c',
  'plan.c',
  'transfer.c',
)
simd_sources += files(
  'colours.c',
  'lighting.c',
  'look_up.c',
  'render.c',
  'sharpen.c',
  'tones.c',
  'vision.c',
)
