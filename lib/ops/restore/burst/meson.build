simd_sources += files('burst.c', 'drift.c', 'measure.c', 'trust.c')
