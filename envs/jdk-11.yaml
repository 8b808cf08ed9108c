# Compiles and tests the projects that need Java 11.
channels:
  - conda-forge
dependencies:
  - openjdk=11.0.30
