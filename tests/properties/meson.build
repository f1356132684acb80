# See probes.h.
probed = ['calo_cpu', 'calo_pack_row_baseline', 'calo_tile_alloc', 'calo_tile_plane', 'posix_memalign']
test('properties',
  executable('properties', 'probes.c', 'test_properties.c', 'trial.c',
    link_args: '-Wl,--wrap=' + ',--wrap='.join(probed),
    dependencies: test_dep,
  ),
  protocol: 'tap', timeout: 900, suite: 'properties', priority: 1,
)
