simd_sources += files('enlarge.c', 'fusion.c', 'gather.c', 'solve.c')
