suites += 'api/threads'
simd_suites += 'api/borrowed'

example = executable('bracket', '../../examples/bracket.c', dependencies: calotype_dep)

if not meson.is_cross_build()
  test('api/interface', find_program('bash'),
    args: [files('test_interface.sh'), fs.parent(calo.full_path()), libcalotype, libcalotype_static,
           example],
    env: {'CC': ' '.join(cc.cmd_array())},
    depends: [tools, sample_renderer],
    protocol: 'tap',
    suite: 'api',
    timeout: 300,
  )
endif
