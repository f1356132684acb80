# A project of its own. It uses an installed Calotype, or else a copy in subprojects/calotype.
project('bracket', 'c', default_options: ['c_std=c11', 'buildtype=release'])

executable('bracket', 'bracket.c', dependencies: dependency('calotype', version: '>= 0.2'))
