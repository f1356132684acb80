operations += 'shadow'
sources += files('../shadow.c')
simd_sources += files(
  'cast.c',
  'corner.c',
  'depth.c',
  'lift.c',
  'membrane.c',
  'page.c',
  'penumbra.c',
  'rim.c',
  'survey.c',
  'trace.c',
)
