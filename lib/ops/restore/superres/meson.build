simd_sources += files('enlarge.c', 'fusion.c', 'gather.c', 'learned.c', 'solve.c')
