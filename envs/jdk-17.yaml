# Compiles and tests the projects that need Java 17.
channels:
  - conda-forge
dependencies:
  - openjdk=17.0.18
