subdir('camera')
subdir('depth')
subdir('edit')
subdir('geometry')
subdir('gradient')
subdir('hdr')
subdir('layer')
subdir('lens')
subdir('measure')
subdir('restore')
subdir('tone')

operation_list = ''
foreach name : operations
  operation_list += ' X(@0@)'.format(name)
endforeach
configure_file(output: 'list.h', configuration: {'CALO_OPERATIONS(X)': operation_list})

sources += files('registry.c')
