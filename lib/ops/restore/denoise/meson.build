sources += files(
  'fit.c',
  'noise.c',
)
simd_sources += files(
  'burst.c',
  'estimate.c',
  'jpeg_step.c',
  'methods.c',
  'noisy.c',
  'survey.c',
)

# The methods.
simd_sources += files(
  'dct.c',
  'gaussian.c',
)
simd_sources += files(
  'bm3d.c',
  'bm3d/filter.c',
  'bm3d/match.c',
  'nlm.c',
)
