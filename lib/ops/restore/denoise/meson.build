sources += files(
  'fit.c',
  'noise.c',
)
simd_sources += files(
  'burst.c',
  'estimate.c',
  'hidden.c',
  'jpeg_step.c',
  'local.c',
  'methods.c',
  'network.c',
  'noisy.c',
  'survey.c',
)

# The methods.
simd_sources += files(
  'bilateral.c',
  'dct.c',
  'dct_pyramid.c',
  'gaussian.c',
  'guided.c',
  'median.c',
  'tv.c',
  'wavelet.c',
)
simd_sources += files(
  'bm3d.c',
  'bm3d/filter.c',
  'bm3d/match.c',
  'learned.c',
  'nlm.c',
)
