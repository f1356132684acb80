install_man('calo-samples.1')

# The others are written by a program, which a cross build can run only through an emulator.
man_pages = []
if meson.can_run_host_binaries()
  write_page = executable('write-page', 'write_page.c',
    include_directories: include_directories('..'),
    link_with: frame,
    dependencies: tool_deps,
  )
  foreach program : ['calo'] + programs
    man_pages += custom_target(
      output: program + '.1',
      command: [write_page, program],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endforeach
endif
