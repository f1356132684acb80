simd_sources += files(
  'estimate.c',
  'methods.c',
  'noisy.c',
)

# The methods.
simd_sources += files(
  'gaussian.c',
)
