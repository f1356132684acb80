sources += files(
  'map.c',
  'map/subject.c',
  'map/survey.c',
)
simd_sources += files(
  'map/enlarge.c',
  'map/nearness.c',
)

operations += 'defocus'
sources += files(
  'defocus.c',
  'defocus/aperture.c',
)
simd_sources += files(
  'defocus/glare.c',
  'defocus/layers.c',
  'defocus/render.c',
)

operations += 'relight'
sources += files(
  'relight.c',
  'relight/lights.c',
)
simd_sources += files(
  'relight/fog.c',
  'relight/normals.c',
  'relight/shade.c',
  'relight/slopes.c',
)
