sources += files('grain.c')
simd_sources += files(
  'dct.c',
  'deconvolve.c',
  'fit.c',
  'hidden.c',
  'learned.c',
  'lights.c',
  'lucy.c',
  'mismatch.c',
  'optics.c',
  'periodogram.c',
  'problem.c',
  'seams.c',
  'sparse.c',
  'wiener.c',
)
subdir('blind')
