# For each shell: its folder, and the name that it looks for to complete a program.
shells = {
  'bash': ['bash-completion/completions', '@0@'],
  'fish': ['fish/vendor_completions.d', '@0@.fish'],
  # Debian's zsh does not search /usr/share/zsh/site-functions.
  'zsh': [get_option('prefix') == '/usr' and fs.is_file('/etc/debian_version') ?
          'zsh/vendor-completions' : 'zsh/site-functions', '_@0@'],
}

foreach shell, place : shells
  folder = get_option('datadir') / place[0]
  script = place[1].format('calo')
  configure_file(input: 'calo.' + shell, output: script,
    configuration: {'PROGRAMS': ' '.join(['calo'] + programs)},
    install_dir: folder,
  )
  # zsh finds the programs' names in the script itself.
  foreach program : shell == 'zsh' ? [] : programs
    install_symlink(place[1].format(program), pointing_to: script, install_dir: folder)
  endforeach
endforeach
