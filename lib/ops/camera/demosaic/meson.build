simd_sources += files('mosaic.c', 'patch.c', 'survey.c')

# The methods.
simd_sources += files('ahd.c', 'bilinear.c', 'gbtf.c', 'guided.c', 'learned.c', 'malvar.c', 'rcd.c')
