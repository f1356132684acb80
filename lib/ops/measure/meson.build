# Measuring pictures, and spoiling them in known ways.
