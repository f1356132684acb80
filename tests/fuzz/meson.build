if cc.get_id() != 'clang'
  error('The fuzz targets need clang: see tests/fuzz/README.md')
endif

# Each name has a source, and the SUBJECT to compile it for.
fuzz_targets = {'text': ['fuzz_text.c', '']}
fuzz_targets += {'cube': ['fuzz_cube.c', '']}
foreach kind : ['exif', 'iptc', 'xmp']
  fuzz_targets += {kind: ['fuzz_metadata.c', kind]}
endforeach
foreach name : ['bmp', 'exr', 'hdr', 'jpeg', 'pfm', 'pfs', 'pipe', 'png', 'pnm', 'tiff', 'webp']
  fuzz_targets += {name: ['fuzz_picture.c', name]}
endforeach
