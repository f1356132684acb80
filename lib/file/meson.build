sources += files('companions.c', 'conform.c', 'input.c', 'load.c', 'output.c', 'save.c')
sources += files('kernel.c')
sources += files('mask.c')
sources += files('raw.c')
