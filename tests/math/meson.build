suites += [
  'math/homography',
  'math/linear',
  'math/outline',
  'math/quantile',
]
simd_suites += [
  'math/blur',
  'math/distance',
  'math/fft',
  'math/kernel',
  'math/multigrid',
  'math/network',
  'math/pyramid',
  'math/register',
  'math/resample',
  'math/sliding_dct',
]
