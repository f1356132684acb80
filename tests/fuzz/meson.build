if cc.get_id() != 'clang'
  error('The fuzz targets need clang: see tests/fuzz/README.md')
endif

# Each name has a source, and the SUBJECT to compile it for.
fuzz_targets = {}
foreach name : ['cube', 'operation', 'stream', 'text']
  fuzz_targets += {name: ['fuzz_' + name + '.c', '']}
endforeach
foreach kind : ['exif', 'iptc', 'xmp']
  fuzz_targets += {kind: ['fuzz_metadata.c', kind]}
endforeach
foreach name : ['bmp', 'exr', 'hdr', 'jpeg', 'pfm', 'pfs', 'pipe', 'png', 'pnm', 'raw', 'tiff', 'webp']
  fuzz_targets += {name: ['fuzz_picture.c', name]}
endforeach

# These take their parsers from the tools.
tool_fuzz_targets = ['eval', 'recipe', 'results']
