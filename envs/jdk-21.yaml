# Compiles and tests the projects that need Java 21.
channels:
  - conda-forge
dependencies:
  - openjdk=21.0.10
