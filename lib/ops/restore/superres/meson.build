simd_sources += files('enlarge.c')
