operations += 'align'
sources += files('align.c', 'group.c', 'padding.c', 'stack.c')

operations += 'tonemap'
sources += files('tonemap.c')
sources += files('companion.c')
subdir('tonemap')

operations += 'merge'
sources += files('merge.c')
subdir('bracket')

operations += 'fuse'
sources += files('fuse.c')
subdir('fuse')
