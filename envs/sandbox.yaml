channels:
  - conda-forge
# Build strings are not pinned, since every platform has its own.
dependencies:
  - bubblewrap=0.11.1
  - ripgrep=15.2.0
  - socat=1.8.1.3
