if cc.get_id() != 'clang'
  error('The fuzz targets need clang: see tests/fuzz/README.md')
endif

# Each name has a source, and the SUBJECT to compile it for.
fuzz_targets = {}
foreach name : ['cube', 'operation', 'response', 'seams', 'stream', 'text']
  fuzz_targets += {name: ['fuzz_' + name + '.c', '']}
endforeach
foreach kind : ['exif', 'iptc', 'xmp']
  fuzz_targets += {kind: ['fuzz_metadata.c', kind]}
endforeach
foreach name : ['bmp', 'exr', 'hdr', 'jpeg', 'pfm', 'pfs', 'pipe', 'png', 'pnm', 'raw', 'tiff', 'webp']
  fuzz_targets += {name: ['fuzz_picture.c', name]}
endforeach
if built_in['libraw']
  fuzz_targets += {'raw-metadata': ['fuzz_raw_metadata.c', '']}
endif

# These take their parsers from the tools.
tool_fuzz_targets = ['eval', 'recipe', 'results']

# The tools' targets and these read texts, so they get the mutator for numbers.
text_fuzz_targets = ['cube', 'operation', 'response', 'text', 'xmp']
number_mutator = files('numbers.c')
