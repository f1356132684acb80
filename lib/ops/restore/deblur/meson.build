sources += files('grain.c')
simd_sources += files('dct.c', 'deconvolve.c', 'lucy.c', 'problem.c', 'sparse.c', 'wiener.c')
