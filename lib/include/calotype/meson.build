version = meson.project_version().split('.')
configure_file(input: 'version.h.in', output: 'version.h',
  configuration: {
    'VERSION': meson.project_version(),
    'MAJOR': version[0],
    'MINOR': version[1],
    'PATCH': version[2],
  },
  install_dir: get_option('includedir') / 'calotype',
)
install_subdir(meson.current_source_dir(),
  install_dir: get_option('includedir'),
  exclude_files: ['meson.build', 'version.h.in'],
)
