simd_sources += files(
  'burst.c',
  'estimate.c',
  'methods.c',
  'noisy.c',
)

# The methods.
simd_sources += files(
  'gaussian.c',
)
simd_sources += files(
  'bm3d.c',
  'bm3d/filter.c',
  'bm3d/match.c',
  'nlm.c',
)
