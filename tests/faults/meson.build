# A sanitiser dies where it cannot map memory for itself.
suites += get_option('b_sanitize') == 'none' ? ['faults/address_space'] : []
