sources += files('colour.c', 'fit.c')
simd_sources += files('holes.c', 'unmix.c')

operations += 'matte'
sources += files('matte.c')
simd_sources += files(
  'matte/cascade.c',
  'matte/guide.c',
  'matte/key.c',
  'matte/laplacian.c',
  'matte/palette.c',
  'matte/sampling.c',
  'matte/trimap.c',
  'matte/widen.c',
)

operations += 'background'
sources += files('background.c')
simd_sources += files(
  'background/compose.c',
  'background/plate.c',
  'background/survey.c',
)
