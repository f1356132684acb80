sources += files('grain.c')
simd_sources += files(
  'dct.c',
  'deconvolve.c',
  'fit.c',
  'hidden.c',
  'lights.c',
  'lucy.c',
  'mismatch.c',
  'optics.c',
  'problem.c',
  'sparse.c',
  'wiener.c',
)
simd_sources += files('dct.c', 'deconvolve.c', 'lucy.c', 'problem.c', 'sparse.c', 'wiener.c')
subdir('blind')
