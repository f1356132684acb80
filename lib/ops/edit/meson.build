operations += 'convert'
sources += files('convert.c')
operations += 'mask'
sources += files(
  'mask.c',
  'mask/conform.c',
  'shape/outline.c',
  'shape/parse.c',
  'shape/path.c',
  'shape/terms.c',
)
simd_sources += files('mask/reading.c', 'shape/cover.c', 'shape/draw.c', 'shape/range.c')

operations += 'hybrid'
sources += files('hybrid.c', 'hybrid/sheets.c')
simd_sources += files('hybrid/blend.c', 'hybrid/place.c')

operations += 'quilt'
sources += files('quilt.c', 'quilt/seam.c')
simd_sources += files('quilt/features.c', 'quilt/search.c', 'quilt/sew.c')
