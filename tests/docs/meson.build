# The manual's commands use every optional library.
if false not in [lensfun.found(), built_in['libraw'], built_in['openexr'], built_in['webp']]
  test('docs/manual', find_program('python3'),
    args: [
      '-B',
      files('test_manual.py'),
      fs.parent(calo.full_path()),
      props_renderer,
      cc.cmd_array(),
      '-D_GNU_SOURCE',
      '-DCALO_ISA_SUFFIX="_baseline"',
      '-I' + meson.project_source_root() / 'lib/include',
      '-I' + meson.project_source_root() / 'lib',
      '-I' + meson.project_build_root() / 'lib',
      '-I' + meson.project_build_root() / 'lib/include',
    ],
    depends: [tools, sample_renderer, exr_module],
    protocol: 'tap',
    suite: 'docs',
    priority: 1,
    timeout: 900,
  )
endif
