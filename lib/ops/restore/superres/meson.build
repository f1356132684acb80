simd_sources += files('enlarge.c', 'fusion.c', 'gather.c', 'solve.c')
simd_sources += files('enlarge.c')
simd_sources += files('learned.c')
