operations += ['devignette', 'vignetting']
sources += files('devignette.c', 'vignetting.c')
subdir('devignette')

sources += files('model.c', 'profile.c')
simd_sources += files('model_mesh.c')
lib_deps += dependency('jansson')

operations += 'undistort'
sources += files('undistort.c', 'undistort/lens.c', 'undistort/map.c')
simd_sources += files('fringes.c', 'undistort/apply.c')

# Loaded on demand, as lib/io does with its larger libraries.
lensfun = dependency('lensfun', version: ['>= 0.3.2', '< 0.3.90'],
  required: get_option('lensfun'),
  include_type: 'system',
)
if lensfun.found()
  optional_sources += files('database.c', 'database_match.c')
else
  optional_sources += files('database_absent.c')
endif
summary({'lensfun': lensfun.found()}, section: 'Optional databases', bool_yn: true)
operations += 'calibrate'
sources += files('calibrate.c')
subdir('calibrate')
