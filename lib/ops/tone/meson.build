operations += 'color2gray'
sources += files('color2gray.c')
simd_sources += files(
  'grey.c',
  'grey/gooch.c',
  'grey/grundland.c',
  'grey/hue.c',
  'grey/lu.c',
  'grey/palette.c',
  'grey/plain.c',
)

operations += 'adjust'
sources += files('adjust.c')
subdir('adjust')
subdir('shadow')
