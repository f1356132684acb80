bench_driver = executable('driver', 'driver.c',
  dependencies: [calotype_dep, cc.find_library('m', required: false)],
)

# Its jobs use these optional libraries.
if built_in['libraw'] and built_in['openexr'] and built_in['webp'] and lensfun.found()
  test('bench/smoke', find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('test_smoke.py'), meson.project_build_root()],
    depends: [bench_driver, calo, sample_renderer],
    protocol: 'tap',
    suite: 'bench',
    timeout: 600,
  )
endif
