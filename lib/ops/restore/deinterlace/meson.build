simd_sources += files('motion.c', 'rows.c')
