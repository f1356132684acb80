sources += files(
  'fft.c',
  'history.c',
  'homography.c',
  'linear.c',
  'outline.c',
  'register/fit.c',
  'turn.c',
)
simd_sources += files(
  'blur.c',
  'distance.c',
  'mix.c',
  'multigrid.c',
  'multigrid/cycle.c',
  'multigrid/field.c',
  'multigrid/grid.c',
  'project.c',
  'pyramid.c',
  'register.c',
  'register/match.c',
  'resample.c',
  'rescale.c',
  'shrink.c',
  'sliding_dct.c',
  'transpose.c',
)
lib_deps += dependency('fftw3f')
