simd_sources += files(
  'blind.c',
  'glare.c',
  'latent.c',
  'shake.c',
  'survey.c',
  'trail.c',
  'verdict.c',
  'windows.c',
)
