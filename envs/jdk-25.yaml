# Compiles and tests the projects that need Java 25.
channels:
  - conda-forge
dependencies:
  - openjdk=25.0.2
