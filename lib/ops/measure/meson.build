# Measuring pictures, and spoiling them in known ways.
sources += files('compare.c')
simd_sources += files(
  'compare/ciede2000.c',
  'compare/contrast.c',
  'compare/errors.c',
  'compare/pair.c',
  'compare/shift.c',
  'compare/ssim.c',
  'compare/tmqi.c',
)

operations += 'degrade'
sources += files(
  'degrade.c',
  'degrade/shoot.c',
)
simd_sources += files(
  'degrade/optics.c',
  'degrade/sensor.c',
)
