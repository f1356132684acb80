sources += files('curves.c', 'print.c')
simd_sources += files(
  'durand.c',
  'fattal.c',
  'gradients.c',
  'laplacian.c',
  'mantiuk.c',
  'reinhard_local.c',
  'render.c',
  'scene.c',
  'tone.c',
)
