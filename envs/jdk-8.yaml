# Compiles and tests the projects that need Java 8.
channels:
  - conda-forge
dependencies:
  - openjdk=8.0.472
