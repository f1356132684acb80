simd_sources += files(
  'blind.c',
  'glare.c',
  'imprint.c',
  'latent.c',
  'shake.c',
  'survey.c',
  'trail.c',
  'verdict.c',
  'windows.c',
)
