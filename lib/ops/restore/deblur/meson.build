sources += files('grain.c')
simd_sources += files('deconvolve.c', 'lucy.c', 'problem.c', 'sparse.c', 'wiener.c')
