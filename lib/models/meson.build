# Made by tools/train: see docs/models.md.
foreach name : ['demosaic', 'denoise', 'superres_large', 'superres_small']
  sources += custom_target(
    input: name + '.weights',
    output: name + '.c',
    command: [embed, 'calo_@0@_weights'.format(name), '@INPUT@', '@OUTPUT@'],
  )
endforeach
