suites += [
  'io/bmp',
  'io/dump',
  'io/history',
  'io/jpeg',
  'io/library',
  'io/metadata',
  'io/notes',
  'io/pfs',
  'io/pipe',
  'io/pnm',
  'io/seams',
]
simd_suites += [
  'io/hdr',
  'io/png',
  'io/tiff',
  'io/ultra_hdr',
]
foreach feature, suite : {'openexr': 'io/exr', 'webp': 'io/webp', 'heif': 'io/heif',
                          'libraw': 'io/raw'}
  suites += built_in[feature] ? [suite] : []
endforeach
# These write the suites' inputs. The linker drops them from the programs that don't call them.
test_dep = declare_dependency(
  dependencies: [test_dep, on_demand['tiff'], on_demand['heif'], openexr],
)
