sources += files('codec.c', 'formats.c', 'lengths.c', 'pieces.c', 'room.c', 'seams.c', 'stream.c')

# The formats that need no library.
sources += files('bmp.c', 'dump.c', 'hdr.c', 'pfs.c', 'pnm.c')
simd_sources += files('rgbe.c')

# Metadata, and the directories that EXIF shares with TIFF.
sources += files(
  'ifd.c',
  'ifd_plan.c',
  'metadata.c',
  'metadata/exif.c',
  'metadata/exif_shot.c',
  'metadata/history.c',
  'metadata/iptc.c',
  'metadata/lens_name.c',
  'metadata/notes.c',
  'metadata/photoshop.c',
  'metadata/xmp.c',
)
lib_deps += dependency('expat')

# Slow to start, libtiff, OpenEXR, libheif and LibRaw are loaded when needed: see library.h.
sources += files('library.c')
lib_deps += cc.find_library('dl', required: false)
module_dir = get_option('prefix') / get_option('libdir') / 'calotype'

# These become io/config.h.
config = configuration_data()
config.set_quoted('CALO_MODULE_DIR', module_dir)

objdump = find_program('objdump')
on_demand = {
  'lensfun': lensfun,
  'tiff': dependency('libtiff-4', version: '>= 4.5'),
  'heif': dependency('libheif', version: '>= 1.14', required: get_option('heif')),
  'raw_r': dependency('libraw_r', version: '>= 0.20', required: get_option('libraw'),
                      include_type: 'system'),
}
foreach name, library : on_demand
  if library.found()
    not_linked += library.name()
    path = library.get_variable('libdir') / 'lib' + name + '.so'
    soname = run_command(objdump, '-p', path, check: true).stdout().split('SONAME')[1].split()[0]
    config.set_quoted('CALO_LIB' + name.to_upper(), soname)
    headers = library.partial_dependency(compile_args: true, includes: true)
    if name == 'tiff'
      lib_deps += headers
    else
      optional_deps += headers
    endif
  endif
endforeach

sources += files(
  'pipe.c',
  'strips.c',
  'tiff/handle.c',
  'tiff/head.c',
  'tiff/read.c',
  'tiff/samples.c',
  'tiff/write.c',
)
simd_sources += files('stored_colour.c')
lib_deps += dependency('libdeflate')

webp = [
  dependency('libwebpdemux', required: get_option('webp')),
  dependency('libwebpmux', required: get_option('webp')),
  dependency('libwebp', required: get_option('webp')),
]
openexr = dependency('OpenEXR', version: '>= 3', required: get_option('openexr'),
  include_type: 'system',
)
built_in = {
  'openexr': openexr.found() and add_languages('cpp', native: false,
                                               required: get_option('openexr')),
  'webp': webp[0].found() and webp[1].found() and webp[2].found(),
  'heif': on_demand['heif'].found(),
  'libraw': on_demand['raw_r'].found(),
}
foreach feature, present : built_in
  config.set10('CALO_HAS_' + feature.to_upper(), present)
endforeach
summary(built_in, section: 'Optional formats', bool_yn: true)

if built_in['openexr']
  exr_module = shared_module('calotype-exr-' + meson.project_version(), 'exr/module.cpp',
    name_prefix: '',
    include_directories: include_directories('..', '../include'),
    dependencies: openexr,
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: module_dir,
  )
  modules += exr_module
  config.set_quoted('CALO_EXR_MODULE', fs.name(exr_module.full_path()))
  optional_sources += files('exr/read.c', 'exr/write.c')
endif
if built_in['webp']
  optional_sources += files('webp.c')
  optional_deps += webp
endif
if built_in['heif']
  optional_sources += files('heif.c')
endif
sources += files('raw/tiff.c')
if built_in['libraw']
  optional_sources += files('raw.c', 'raw/leash.c', 'raw/levels.c', 'raw/metadata.c')
endif
configure_file(output: 'config.h', configuration: config)

# PNG and JPEG.
sources += files(
  'jpeg.c',
  'jpeg/compress.c',
  'jpeg/decompress.c',
  'jpeg/metadata.c',
  'jpeg/segments.c',
  'jpeg/trap.c',
  'jpeg/ultra_hdr.c',
  'png/chunks.c',
  'png/metadata.c',
  'png/read.c',
  'png/write.c',
)
simd_sources += files('jpeg/gain_map.c', 'png/filter.c')
lib_deps += [dependency('libjpeg'), dependency('libpng'), dependency('libisal'), dependency('zlib')]
